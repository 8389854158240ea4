"""Finding the few cards that make a question hard, so that it can be searched with the rest overlooked.

A *trap* is a set of tracked cards and paired twins. It starts empty. While the counted game with just the trap can be
won, bisection over the other cards finds one with which short searches stop winning, and that card joins the trap.
So either the trap is searched to the end, which proves a loss, or a search with nothing overlooked wins. If the trap
grows too hard to search, it sheds the parts that it is hard without, and grows again under longer searches.
"""

import functools
import operator
import random
from collections.abc import Iterable
from contextlib import suppress

from yukon_env.constants import CARDS, FIRST_KING

_GROWTH = 1.5  # by how much each new trap lengthens a short search
# A part of a trap is a set of tracked cards, with the paired ones among them 52 bits higher.
PARTS = [1 << card for card in range(CARDS)]
PARTS += [(1 << card | 1 << (card ^ 3)) * (1 | 1 << CARDS) for card in range(FIRST_KING) if card < card ^ 3]


def united(parts: Iterable[int]) -> int:
    return functools.reduce(operator.or_, parts, 0)


def tracked_and_paired(trap: int) -> tuple[int, int]:
    return trap & (1 << CARDS) - 1, trap >> CARDS


EVERYTHING = united(PARTS)


class Over(Exception):
    """The question is decided, or a budget is spent."""


class Trapper:
    """A subclass searches, and raises `Over` at a proof of loss or at a win with the whole of `refine`."""

    THOROUGH = 24  # how much longer the trap itself is searched

    def __init__(self) -> None:
        self.random = random.Random(0).random  # the one stream that Python keeps for ever

    def wins(self, trap: int, length: int, shaken: bool = False) -> bool:
        raise NotImplementedError

    def wins_soon(self, trap: int, length: int) -> bool:
        return self.wins(trap, length)

    def blame(self) -> list[int]:
        """By card, how often its move has gone wrong."""
        raise NotImplementedError

    def _shrunk(self, trap: list[int], length: int) -> list[int]:
        for part in trap.copy():
            if not self.wins(united(fewer := [other for other in trap if other != part]), length, shaken=True):
                trap = fewer
        return trap

    def _grown(self, trap: list[int], whole: int, length: int) -> list[int]:
        """Once it is too hard to search."""
        parts = sorted((part for part in PARTS if not part & ~whole), key=lambda _: self.random())
        while self.wins_soon(tracked := united(trap), length) or self.wins(tracked, self.THOROUGH * length):
            blame = self.blame()
            parts = [part for part in parts if part & ~tracked]
            parts.sort(key=lambda part: (part >> CARDS > 0, -blame[(part & -part).bit_length() - 1]))
            easy, hard = 0, len(parts) + 1
            while hard - easy > 1:
                middle = (easy + hard) // 2
                won = self.wins_soon(tracked | united(parts[:middle]), length)
                easy, hard = (middle, hard) if won else (easy, middle)
            trap = [*trap, parts[easy]]
        return trap

    def refine(self, whole: int, length: int) -> None:
        """Until it is over. `length` is that of the first short searches."""
        trap = list[int]()
        with suppress(Over):
            self.wins_soon(whole, length)  # enough for most questions
            while True:
                trap = self._shrunk(self._grown(trap, whole, length), length)
                length = int(length * _GROWTH)
