"""Version 2 of the solver: find the few cards that make a position hard, and search with the rest overlooked.

A *trap* is a set of tracked cards and paired twins. It starts empty. While the counted game with just the trap can be
won, bisection over the other cards finds one with which short probes stop winning, and that card joins the trap.
So either the trap is searched to the end, which proves a loss, or a probe with nothing overlooked wins. If the trap
grows too hard to search, it sheds the parts that it is hard without, and grows again under longer probes.
"""

import functools
import operator
import random
from collections.abc import Iterable

import numpy as np

from yukon_agents.solver.counted import set_up
from yukon_agents.solver.hops import with_hops
from yukon_agents.solver.outcome import Outcome
from yukon_agents.solver.probe import DEEPEST, KEY_WORDS, LOST, SEARCH, STEP, UNFINISHED, WON, advance, begin
from yukon_env.core.cards import CARDS, FIRST_KING
from yukon_env.core.rules import Position

_FIRST_PROBE, _GROWTH = 400, 1.5  # positions, and by how much each new trap lengthens that
_TRIES, _DEAD_ENDS, _MOST_NOISE = 3, 20, 15  # of short probes
_THOROUGH = 24  # how much longer the trap itself is searched
_UNINTERRUPTED = 2**17  # positions; a fraction of a second
_NO_LIMIT = 2**62
# A part of a trap is a set of tracked cards, with the paired ones among them 52 bits higher.
_CARDS = [1 << card for card in range(CARDS)]
_PAIRS = [(1 << card | 1 << (card ^ 3)) * (1 | 1 << CARDS) for card in range(FIRST_KING) if card < card ^ 3]


def _united(parts: Iterable[int]) -> int:
    return functools.reduce(operator.or_, parts, 0)


_EVERYTHING = _united(_CARDS + _PAIRS)


class _Over(Exception):
    """The position is decided, or a budget is spent."""


class _Prober:
    def __init__(self, position: Position, nodes: int, megabytes: int) -> None:
        self.search, self.path = np.zeros(1, SEARCH)[0], np.empty(DEEPEST, STEP)
        self.table, self.most_slots = np.zeros((0, KEY_WORDS), np.int64), megabytes * 2**20 // (8 * KEY_WORDS)
        self.budget, self.random = nodes, random.Random(0).random  # the one stream that Python keeps for ever
        self.verdict: int | None = None
        set_up(self.search["setup"], position)

    def wins(self, trap: int, length: int, noise: int = 0, dead_ends: int = _NO_LIMIT) -> bool:
        search, slots, spent = self.search, 1 << (3 * length // 2).bit_length(), int(self.search["nodes"])
        if spent >= self.budget or slots > self.most_slots:
            raise _Over
        if slots > len(self.table):
            del self.table  # so that the two never take memory together
            self.table = np.zeros((slots, KEY_WORDS), np.int64)
        table, limit = self.table[:slots], min(spent + length, self.budget)
        begin(search, self.path, table, trap & (1 << CARDS) - 1, trap >> CARDS, noise, dead_ends)
        for pause in range(spent, limit, _UNINTERRUPTED):
            if (result := advance(search, self.path, table, min(pause + _UNINTERRUPTED, limit))) != UNFINISHED:
                break
        if result == LOST or (result == WON and trap == _EVERYTHING):
            self.verdict = result
            raise _Over
        return result == WON

    def _noise(self) -> int:
        return 1 + int(self.random() * _MOST_NOISE)

    def wins_soon(self, trap: int, length: int) -> bool:
        return any(self.wins(trap, length, attempt and self._noise(), _DEAD_ENDS) for attempt in range(_TRIES))

    def shrunk(self, trap: list[int], length: int) -> list[int]:
        for part in trap.copy():
            if not self.wins(_united(fewer := [other for other in trap if other != part]), length, self._noise()):
                trap = fewer
        return trap

    def grown(self, trap: list[int], length: int) -> list[int]:
        """Once it is too hard to search."""
        parts = sorted(_CARDS + _PAIRS, key=lambda _: self.random())
        while self.wins_soon(tracked := _united(trap), length) or self.wins(tracked, _THOROUGH * length):
            blame = self.search["blame"].tolist()
            parts = [part for part in parts if part & ~tracked]
            parts.sort(key=lambda part: (part >> CARDS > 0, -blame[(part & -part).bit_length() - 1]))
            easy, hard = 0, len(parts) + 1
            while hard - easy > 1:
                middle = (easy + hard) // 2
                won = self.wins_soon(tracked | _united(parts[:middle]), length)
                easy, hard = (middle, hard) if won else (easy, middle)
            trap = [*trap, parts[easy]]
        return trap


def refine(position: Position, nodes: int, megabytes: int) -> Outcome:
    prober, trap, length = _Prober(position, nodes, megabytes), list[int](), _FIRST_PROBE
    try:
        prober.wins_soon(_EVERYTHING, length)  # enough for most positions
        while True:
            trap = prober.shrunk(prober.grown(trap, length), length)
            length = int(length * _GROWTH)
    except _Over:
        path = prober.path[: prober.search["depth"] + 1]
        line = with_hops(position, path) if prober.verdict == WON else None
        return Outcome(line, prober.verdict == LOST, int(prober.search["nodes"]))
