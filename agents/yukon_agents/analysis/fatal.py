"""The move that lost a game. The solver finds it, and looks at the face-down cards to do so."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Literal, NamedTuple

from yukon_agents.solver import solve
from yukon_env.core.state import GameState
from yukon_env.game import Game

Verdict = Literal["won", "still winnable", "never winnable", "thrown away", "undecided"]
_RETRIES, _TICK = 2, 0.2  # positions, and seconds


class Hindsight(NamedTuple):
    verdict: Verdict
    fatal: int | None = None  # counted from 1: the game could be won before this move, and not after it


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


def _verdict(game: Game, nodes: int, tick: Callable[[], None]) -> str:
    """The solver has a thread of its own, so that `tick` goes on, and can cancel the wait."""
    tick()
    pool = ThreadPoolExecutor(1)
    solving = pool.submit(solve, game, nodes)
    pool.shutdown(wait=False)
    while not wait([solving], _TICK).done:
        tick()
    return solving.result().verdict


def hindsight(games: list[Game], nodes: int, more_nodes: int = 0, tick: Callable[[], None] = lambda: None) -> Hindsight:
    """A bisection over `positions_of` a game. An undecided position that stands in the way gets `more_nodes`."""
    if games[-1].won:
        return Hindsight("won")
    numbers, retries = [0, *lasting_moves(games)], _RETRIES * bool(more_nodes)
    verdicts = {-1: "won", len(numbers): "beyond the end"}  # by index into `numbers`
    while True:
        # A position that can be won follows only from others that can.
        good = max(index for index, verdict in verdicts.items() if verdict == "won")
        bad = min(index for index in verdicts if index > good)
        if (middle := (good + bad) // 2) > good:
            verdicts[middle] = _verdict(games[numbers[middle]], nodes, tick)
        elif verdicts[bad] == "unknown" and retries:
            verdicts[bad] = _verdict(games[numbers[bad]], more_nodes, tick)
            retries = (retries - 1) * (verdicts[bad] == "won")
        elif verdicts[bad] != "lost":
            return Hindsight("undecided" if verdicts[bad] == "unknown" else "still winnable")
        else:
            return Hindsight("thrown away", numbers[bad]) if bad else Hindsight("never winnable")
