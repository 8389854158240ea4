"""Finding the few cards that make a position hard, so that it can be searched with all the others relaxed.

This is abstraction refinement, in the spirit of Clarke et al. (2000). A *core* is a set of tracked cards and paired
twins, and starts empty. As long as the abstraction with just the core can be won, a bisection over the other cards
finds one with which short searches stop winning, and that card joins the core. In the end, either the core is searched
completely and is unsolvable, which proves a loss, or a search with no card relaxed wins. If the core becomes too hard
to search, it drops each part without which it is still hard, and then grows again with longer searches.
"""

import functools
import operator
import random
from collections.abc import Iterable
from contextlib import suppress

from yukon_env.constants import CARDS, FIRST_KING

_GROWTH = 1.5  # the factor by which the short searches get longer for each new core
# A part of a core is a set of tracked cards, with the paired ones among them 52 bits higher.
PARTS = [1 << card for card in range(CARDS)]
PARTS += [(1 << card | 1 << (card ^ 3)) * (1 | 1 << CARDS) for card in range(FIRST_KING) if card < card ^ 3]


def union(parts: Iterable[int]) -> int:
    """Return the core that consists of these parts."""
    return functools.reduce(operator.or_, parts, 0)


def tracked_and_paired(core: int) -> tuple[int, int]:
    """Return a core's sets of tracked cards and of paired cards."""
    return core & (1 << CARDS) - 1, core >> CARDS


ALL_PARTS = union(PARTS)


class SearchOver(Exception):
    """Raised to end `CoreRefiner.refine` when the question is decided or a budget is spent."""


class CoreRefiner:
    """The loop that grows and shrinks a core. A subclass supplies the searches, and raises `SearchOver` to end it."""

    CORE_LENGTH_FACTOR = 24  # the core itself is searched this many times longer

    def __init__(self) -> None:
        self.random = random.Random(0).random  # the only method whose stream no Python version changes

    def wins(self, core: int, length: int, randomized: bool = False) -> bool:
        """Run one search, and return whether it found a win.

        Args:
            core: The cards that are not relaxed.
            length: The budget of this search.
            randomized: Whether to vary the order in which moves are tried.
        """
        raise NotImplementedError

    def wins_soon(self, core: int, length: int) -> bool:
        """Return whether a few short searches find a win. The arguments are those of `wins`."""
        raise NotImplementedError

    def failures(self) -> list[int]:
        """Return for each card how often its move has led to a loss."""
        raise NotImplementedError

    def _shrunk(self, core: list[int], length: int) -> list[int]:
        """Return the core without the parts that are not needed to keep it hard."""
        for part in core.copy():
            fewer = [other for other in core if other != part]
            if not self.wins(union(fewer), length, randomized=True):
                core = fewer
        return core

    def _grown(self, core: list[int], whole: int, length: int) -> list[int]:
        """Add parts to the core until it is too hard to search, and return it."""
        parts = sorted((part for part in PARTS if not part & ~whole), key=lambda _: self.random())
        while self.wins_soon(union(core), length) or self.wins(union(core), self.CORE_LENGTH_FACTOR * length):
            tracked, failures = union(core), self.failures()
            parts = [part for part in parts if part & ~tracked]
            parts.sort(key=lambda part: (part >> CARDS > 0, -failures[(part & -part).bit_length() - 1]))
            easy, hard = 0, len(parts) + 1
            while hard - easy > 1:
                middle = (easy + hard) // 2
                won = self.wins_soon(tracked | union(parts[:middle]), length)
                easy, hard = (middle, hard) if won else (easy, middle)
            core = [*core, parts[easy]]
        return core

    def refine(self, whole: int, length: int) -> None:
        """Search until the subclass raises `SearchOver`.

        Args:
            whole: The largest core that may be used. Other cards are always relaxed.
            length: The budget of the first short searches.
        """
        core = list[int]()
        with suppress(SearchOver):
            self.wins_soon(whole, length)  # enough for most questions
            while True:
                core = self._shrunk(self._grown(core, whole, length), length)
                length = int(length * _GROWTH)
