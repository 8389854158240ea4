"""`best_play`: bounds on what a fair player can win from an ending of the full game, and the moves that win it."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from yukon_agents.solver.abstract_games import problems_of
from yukon_agents.solver.cores import ALL_PARTS, CoreRefiner, SearchOver
from yukon_agents.solver.depth_first import STEP, WON
from yukon_agents.solver.hops import with_hops
from yukon_agents.solver.information_sets import InformationSetSearch
from yukon_agents.solver.refinement import Solver
from yukon_env.arrays import Array
from yukon_env.core.rules import replace_unseen
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game

MAX_UNSEEN = 7  # 5,040 orders
DEFAULT_EFFORT = 200_000
_MEGABYTES, _NODES = 100, 10_000_000
_PATIENCE, _EFFORT_PER_SETBACK = 12, 30
_NO_PATH = np.zeros(0, STEP)


@dataclass(frozen=True)
class FairPlay:
    """The result of `best_play`, in shares of the orders of the face-down cards.

    If `least` equals `most`, that is the exact win probability of the best fair play.

    Attributes:
        least: The share that the best play found is proved to win.
        most: It is proved that no fair play wins more than this share.
        seeing: Even a player who sees every card wins no more than this share.
        moves: The best play found, up to the first card that it turns. It is empty if `least` is 0.
    """

    least: float
    most: float
    seeing: float
    moves: tuple[str, ...]


class _PlayImprover(CoreRefiner):
    """Looks for a play that wins one game more than the best so far, or for a core that proves that there is none."""

    def __init__(self, problems: Array, effort: int) -> None:
        super().__init__()
        self.problems, self.solver, self.effort = problems, Solver(_MEGABYTES), effort
        self.last = InformationSetSearch(problems, ALL_PARTS, self.solver, effort, _PATIENCE)
        self.best, self.first_effort = self.last.bounds(1), self.last.spent
        self.seeing, self.effort = self.last.winnable, effort - self.last.spent

    def wins(self, core: int, length: int, randomized: bool = False) -> bool:
        effort, lower = min(self.effort, self.first_effort + _EFFORT_PER_SETBACK * length), self.best.lower
        self.last = InformationSetSearch(self.problems, core, self.solver, effort, length, randomized)
        found, self.effort = self.last.bounds(lower + 1), self.effort - self.last.spent
        improved = core == ALL_PARTS and found.lower > lower
        self.best = (found if improved else self.best)._replace(upper=min(self.best.upper, found.upper))
        if improved or self.done():
            raise SearchOver
        return found.lower > lower

    def wins_soon(self, core: int, length: int) -> bool:
        return self.wins(core, length) or self.wins(core, length, randomized=True)

    def failures(self) -> list[int]:
        return self.last.failures

    def done(self) -> bool:
        """Return whether the bounds have met or the effort is spent."""
        return self.best.lower == self.best.upper or self.effort <= 0

    def path(self) -> Array:
        """Return the best play as STEP records."""
        if self.best.node:
            return self.best.node.path()
        return self.solver.last_win() if self.solver.decide(self.problems[self.best.game], _NODES) == WON else _NO_PATH


def determinizations(game: Game, count: int | None = None, seed: int = 0) -> Array:
    """Return POSITION records that look like the game, each with another order of its face-down cards.

    Args:
        game: The position.
        count: How many random orders to take. By default, all of them.
        seed: Chooses those orders.
    """
    cards, rng = game.view().unseen, np.random.default_rng(seed)
    if count is None or count >= math.factorial(len(cards)):
        if len(cards) > MAX_UNSEEN:
            raise YukonError(
                f"exact search supports at most {MAX_UNSEEN} face-down cards, got {len(cards)}; "
                "pass worlds=12 to search a sample of their orders"
            )
        orders = dict.fromkeys(itertools.permutations(cards))
    else:
        orders = {}
        while len(orders) < count:
            orders[tuple(rng.permutation(cards).tolist())] = None
    positions = np.repeat(game.state.positions, len(orders))
    for position, order in zip(positions, orders, strict=True):
        replace_unseen(position, np.array(order, np.uint8))
    return positions


def best_play(
    game: Game,
    effort: int = DEFAULT_EFFORT,
    worlds: int | None = None,
    seed: int = 0,
) -> FairPlay:
    """Search for the fair play that wins the most orders of the face-down cards.

    The result does not depend on where those cards really lie. For Mini Yukon, use `optimal_value` instead.

    Args:
        game: A position with at most seven face-down cards, unless `worlds` is given.
        effort: The budget of the search. The default allows about ten seconds.
        worlds: Tell the player that the order is one of this many random ones. That can only help, so the mean of
            `most` over seeds still bounds fair play, with any number of face-down cards. `least` then holds only for
            those orders.
        seed: Chooses those orders.

    Returns:
        Bounds on the win probability, and the first moves of the best play found.

    Raises:
        YukonError: If there are too many face-down cards, or an argument is not valid.
    """
    if not isinstance(game, Game):
        raise YukonError(f"best_play takes a Game, such as Game(1), got {excerpt(game)}")
    if worlds is not None:
        worlds = whole_number("worlds", worlds, 1, math.factorial(MAX_UNSEEN))
    positions = determinizations(game, worlds, whole_number("seed", seed, 0))
    improver = _PlayImprover(problems_of(positions), whole_number("effort", effort, 1))
    while not improver.done():
        improver.refine(ALL_PARTS, _PATIENCE)
    best, played = improver.best, game.copy()
    for action in with_hops(positions[best.game], improver.path()).tolist() if best.lower else ():
        if played.face_down == game.face_down:
            played.play(action)
    least, most, seeing = (games / len(positions) for games in (best.lower, best.upper, improver.seeing))
    return FairPlay(least, most, seeing, tuple(played.moves[len(game.moves) :]))
