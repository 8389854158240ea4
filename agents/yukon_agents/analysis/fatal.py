"""The move that lost a game. The solver finds it, and looks at the face-down cards to do so."""

from itertools import pairwise
from typing import Any, Literal, NamedTuple

from yukon_agents.solver import solve
from yukon_env.core.state import GameState
from yukon_env.game import Game

Verdict = Literal["won", "still winnable", "never winnable", "thrown away", "undecided"]
NODES, MORE_NODES = 200_000, 2_000_000  # the solver's usual budgets: for each position, and for a hard one
_RETRIES = 2  # positions


class Finding(NamedTuple):
    verdict: Verdict
    fatal: int | None = None  # counted from 1: the game could be won before this move, and not after it
    keep: int | None = None  # the most moves after which a win is proved
    lost: bool = False  # whether the last position is proved lost


def positions_of(game: Game) -> list[Game]:
    """At the start, and after each move."""
    games = [Game(game.state.after(0))]
    for move in game.moves:
        games.append(Game(GameState(bytes(games[-1].state.buffer))))  # without the moves, which would add up
        games[-1].play(move)
    return games


def lasting_moves(games: list[Game]) -> list[int]:
    """The numbers of the moves that no other move takes back. The rest can neither lose a game nor cost anything."""
    fields = ["bad"] if games[0].foundation_return else ["bad", "home"]
    return [
        number
        for number, (before, later) in enumerate(pairwise(games), 1)
        if any(before.position[field] != later.position[field] for field in fields)
    ]


def find_fatal_move(games: list[Game], nodes: int, more_nodes: int = 0) -> Finding:
    """A bisection over `positions_of` a game. An undecided position that stands in the way gets `more_nodes`."""
    if games[-1].won:
        return Finding("won", keep=len(games) - 1)
    numbers, retries = [0, *lasting_moves(games)], _RETRIES * bool(more_nodes)
    last = len(numbers) - 1  # verdicts are by index into `numbers`; -1 stands before the start
    verdicts = {-1: "won", last: solve(games[numbers[last]], nodes).verdict}
    while verdicts[last] != "won":
        # A position that can be won follows only from others that can.
        good = max(index for index, verdict in verdicts.items() if verdict == "won")
        bad = min(index for index in verdicts if index > good)
        keep, lost = numbers[bad] - 1 if bad else None, "lost" in verdicts.values()
        if (middle := (good + bad) // 2) > good:
            verdicts[middle] = solve(games[numbers[middle]], nodes).verdict
        elif verdicts[bad] == "unknown" and retries:
            verdicts[bad] = solve(games[numbers[bad]], more_nodes).verdict
            retries = (retries - 1) * (verdicts[bad] == "won")
        elif verdicts[bad] == "unknown":
            return Finding("undecided", None, keep, lost)
        else:
            return Finding("thrown away", numbers[bad], keep, True) if bad else Finding("never winnable", lost=True)
    return Finding("still winnable", keep=len(games) - 1)


def winnable_until(game: Game) -> dict[str, Any]:
    """The solver's verdict now and, if that is no win, the most moves that can be kept with one still in reach."""
    found = find_fatal_move(positions_of(game), NODES, MORE_NODES)
    verdict = "lost" if found.lost else "unknown" if found.verdict == "undecided" else "won"
    deal = {} if found.keep is not None else {"deal": "unknown" if found.verdict == "undecided" else "lost"}
    return {"verdict": verdict, "keep": found.keep} | deal
