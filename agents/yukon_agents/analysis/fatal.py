"""The move that lost a game. The solver finds it, and looks at the face-down cards to do so."""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal, NamedTuple

from yukon_agents.solver import solve
from yukon_env.game import Game

Verdict = Literal["won", "still winnable", "never winnable", "thrown away", "undecided"]


class Hindsight(NamedTuple):
    verdict: Verdict
    fatal: int | None = None  # counted from 1: the game could be won before this move, and not after it


def positions_of(game: Game) -> list[Game]:
    """At the start, and after each move."""
    games = [Game(game.state.after(0))]
    for move in game.moves:
        games.append(games[-1].copy())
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


def hindsight(games: list[Game], nodes: int, tick: Callable[[], None] = lambda: None) -> Hindsight:
    """A bisection over `positions_of` a game, with `nodes` for each position. `tick` is called before each."""

    def verdict_after(moves: int) -> str:
        tick()
        return solve(games[moves], nodes).verdict

    if games[-1].won:
        return Hindsight("won")
    numbers = [0, *lasting_moves(games)]
    good, bad, at_bad = -1, len(numbers), "unknown"
    while bad - good > 1:  # a position that can be won follows only from others that can
        middle = (good + bad) // 2
        if (verdict := verdict_after(numbers[middle])) == "won":
            good = middle
        else:
            bad, at_bad = middle, verdict
    if bad == len(numbers):
        return Hindsight("still winnable")
    if at_bad != "lost":
        return Hindsight("undecided")
    return Hindsight("thrown away", numbers[bad]) if bad else Hindsight("never winnable")
