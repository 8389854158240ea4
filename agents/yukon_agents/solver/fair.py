"""`best_play`: the most that any fair player can win from a position, and how."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from yukon_agents.solver.hops import with_hops
from yukon_agents.solver.lines import setups_of
from yukon_agents.solver.lookalikes import Lookalikes
from yukon_agents.solver.probe import STEP, WON
from yukon_agents.solver.refinement import Prober
from yukon_agents.solver.traps import EVERYTHING, Over, Trapper
from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.core.rules import replace_unseen
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game

MAX_UNSEEN = 7  # 5,040 orders
DEFAULT_EFFORT = 200_000
_MEGABYTES, _NODES = 100, 10_000_000
_PATIENCE, _EFFORT_A_SETBACK = 12, 30
_NO_PATH = np.zeros(0, STEP)


@dataclass(frozen=True)
class FairPlay:
    """Shares of the orders of the unseen cards. Where `least` equals `most`, that is the best fair play's."""

    least: float  # the play that starts with `moves` wins this many
    most: float  # it is proved that no fair play wins more
    seeing: float  # nor does a player who sees every card win more than this
    moves: tuple[str, ...]  # as far as the first card that they turn; none if `least` is 0


class _Improver(Trapper):
    """Looks for a play that wins one game more than the best so far, or for a trap which proves that there is none."""

    def __init__(self, setups: Array, effort: int) -> None:
        super().__init__()
        self.setups, self.prober, self.effort = setups, Prober(_MEGABYTES), effort
        self.last = Lookalikes(setups, EVERYTHING, self.prober, effort, _PATIENCE)
        self.best, self.first_effort = self.last.bounds(1), self.last.spent
        self.seeing, self.effort = self.last.winnable, effort - self.last.spent

    def wins(self, trap: int, length: int, shaken: bool = False) -> bool:
        effort, least = min(self.effort, self.first_effort + _EFFORT_A_SETBACK * length), self.best.least
        self.last = Lookalikes(self.setups, trap, self.prober, effort, length, shaken)
        found, self.effort = self.last.bounds(least + 1), self.effort - self.last.spent
        improved = trap == EVERYTHING and found.least > least
        self.best = (found if improved else self.best)._replace(most=min(self.best.most, found.most))
        if improved or self.done():
            raise Over
        return found.least > least

    def wins_soon(self, trap: int, length: int) -> bool:
        return self.wins(trap, length) or self.wins(trap, length, shaken=True)

    def blame(self) -> list[int]:
        return self.last.blame

    def done(self) -> bool:
        return self.best.least == self.best.most or self.effort <= 0

    def path(self) -> Array:
        """STEP records of the best play."""
        if self.best.line:
            return self.best.line.path()
        return self.prober.last_win() if self.prober.decide(self.setups[self.best.game], _NODES) == WON else _NO_PATH


def orders_of(game: Game, count: int | None = None, seed: int = 0) -> Array:
    """POSITION records that look like the game: with every order of its unseen cards, or so many distinct ones."""
    unseen = int(game.position["bad"] & ~game.position["up"])
    cards, rng = [card for card in range(CARDS) if unseen >> card & 1], np.random.default_rng(seed)
    if count is None or count >= math.factorial(len(cards)):
        if len(cards) > MAX_UNSEEN:
            raise YukonError(f"{len(cards)} cards lie face down, and every order can be tried for {MAX_UNSEEN}")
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
    """Over every order of the face-down cards, so it does not depend on where they lie.

    With `worlds`, the player is told that the order is one of so many random ones. That helps, so on average over
    seeds `most` still bounds fair play, with any number of cards unseen; `least` then holds for those orders alone.
    """
    if not isinstance(game, Game):
        raise YukonError(f"best_play takes a Game, such as Game(1), not {excerpt(game)}")
    if worlds is not None:
        worlds = whole_number("worlds", worlds, 1, math.factorial(MAX_UNSEEN))
    positions = orders_of(game, worlds, whole_number("seed", seed, 0))
    improver = _Improver(setups_of(positions), whole_number("effort", effort, 1))
    while not improver.done():
        improver.refine(EVERYTHING, _PATIENCE)
    best, played = improver.best, game.copy()
    for action in with_hops(positions[best.game], improver.path()).tolist() if best.least else ():
        if played.face_down == game.face_down:
            played.play(action)
    least, most, seeing = (games / len(positions) for games in (best.least, best.most, improver.seeing))
    return FairPlay(least, most, seeing, tuple(played.moves[len(game.moves) :]))
