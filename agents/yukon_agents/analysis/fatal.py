"""Finding the move that lost a game. This uses the solver, which looks at the face-down cards."""

from itertools import pairwise
from typing import Any, Literal, NamedTuple

from yukon_agents.solver import solve
from yukon_env.game import Game

Verdict = Literal["won", "still winnable", "never winnable", "thrown away", "undecided"]
NODES, MORE_NODES = 200_000, 2_000_000  # the solver's usual budgets: for each position, and for a hard one
_RETRIES = 2  # positions


class Finding(NamedTuple):
    """What the solver found out about a played game."""

    verdict: Verdict
    fatal: int | None = None  # counted from 1: the game could be won before this move, and not after it
    keep: int | None = None  # the most moves after which a win is proved
    lost: bool = False  # whether the last position is proved lost


def positions_of(game: Game) -> list[Game]:
    """Return the position at the start and after each move, as games without a history."""
    replay, games = game.after(0), [game.after(0)]
    for move in game.moves:
        replay.play(move)
        games.append(Game(replay.state.without_history()))
    return games


def lasting_moves(games: list[Game]) -> list[int]:
    """Return the numbers of the moves that cannot be taken back. The others can never cost anything."""
    marks = [(game.bad_links, game.foundation_return or game.view().home) for game in games]
    return [number for number, (before, later) in enumerate(pairwise(marks), 1) if before != later]


def find_fatal_move(games: list[Game], nodes: int, more_nodes: int = 0) -> Finding:
    """Bisect the `positions_of` a game with the solver. An undecided position that is in the way gets `more_nodes`."""
    if games[-1].won:
        return Finding("won", keep=len(games) - 1)
    numbers, retries = [0, *lasting_moves(games)], _RETRIES if more_nodes else 0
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
            retries = retries - 1 if verdicts[bad] == "won" else 0
        elif verdicts[bad] == "unknown":
            return Finding("undecided", None, keep, lost)
        else:
            return Finding("thrown away", numbers[bad], keep, True) if bad else Finding("never winnable", lost=True)
    return Finding("still winnable", keep=len(games) - 1)


def winnable_until(game: Game) -> dict[str, Any]:
    """Return the solver's verdict on the game, and the most moves that can be kept with a win still possible."""
    found = find_fatal_move(positions_of(game), NODES, MORE_NODES)
    verdict = "lost" if found.lost else "unknown" if found.verdict == "undecided" else "won"
    deal = {} if found.keep is not None else {"deal": "unknown" if found.verdict == "undecided" else "lost"}
    return {"verdict": verdict, "keep": found.keep} | deal
