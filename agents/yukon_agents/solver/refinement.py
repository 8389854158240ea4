"""`Solver`: decides a position with bounded depth-first searches of ever finer abstractions."""

import numpy as np

from yukon_agents.cancelling import check_cancelled
from yukon_agents.solver.abstraction import Problem
from yukon_agents.solver.cores import ALL_PARTS, CoreRefiner, SearchOver, tracked_and_paired
from yukon_agents.solver.depth_first import KEY_WORDS, LOST, MAX_DEPTH, SEARCH, STEP, UNFINISHED, WON, advance, begin
from yukon_env.arrays import Array

_FIRST_LENGTH = 400  # positions
_TRIES, _DEAD_ENDS, _MAX_NOISE = 3, 20, 15  # of the short searches
_NODES_PER_SLICE = 2**12  # positions; a few milliseconds
_NO_LIMIT = 2**62


class Solver(CoreRefiner):
    """Decides positions, one after another. It tries its last win first, which is quick if the positions are similar.

    Args:
        megabytes: The most memory that its table may take.
    """

    def __init__(self, megabytes: int) -> None:
        super().__init__()
        self.search, self.path = np.zeros(1, SEARCH)[0], np.empty(MAX_DEPTH, STEP)
        self.table, self.max_slots = np.zeros((0, KEY_WORDS), np.int64), megabytes * 2**20 // (8 * KEY_WORDS)
        self.budget, self.whole = 0, ALL_PARTS
        self.verdict: int | None = None

    def wins(self, core: int, length: int, randomized: bool = False, dead_ends: int = _NO_LIMIT) -> bool:
        """Run one depth-first search of at most `length` positions and `dead_ends` dead ends."""
        search, slots, spent = self.search, 1 << (3 * length // 2).bit_length(), int(self.search["nodes"])
        if spent >= self.budget or slots > self.max_slots:
            raise SearchOver
        if slots > len(self.table):
            del self.table  # so that the two never take memory together
            self.table = np.zeros((slots, KEY_WORDS), np.int64)
        table, limit = self.table[:slots], min(spent + length, self.budget)
        noise = 1 + int(self.random() * _MAX_NOISE) if randomized else 0
        begin(search, self.path, table, *tracked_and_paired(core), noise, dead_ends)
        for pause in range(spent, limit, _NODES_PER_SLICE):
            check_cancelled()
            result = advance(search, self.path, table, min(pause + _NODES_PER_SLICE, limit))
            if result != UNFINISHED:
                break
        if result == LOST or (result == WON and core == self.whole):
            self.verdict = result
            raise SearchOver
        return result == WON

    def wins_soon(self, core: int, length: int) -> bool:
        """Run a few searches that give up early, all but the first in a random order."""
        return any(self.wins(core, length, attempt > 0, _DEAD_ENDS) for attempt in range(_TRIES))

    def failures(self) -> list[int]:
        """Return for each card how often its move has led to a dead end."""
        return self.search["failures"].tolist()

    def decide(self, problem: Problem, nodes: int, whole: int = ALL_PARTS) -> int | None:
        """Return WON or LOST, or None if the budget of positions or of memory runs out.

        Args:
            problem: A record from `problems_of`.
            nodes: The most positions to search.
            whole: The cards outside this core are always relaxed.
        """
        self.search["problem"], self.search["nodes"] = problem, 0
        self.budget, self.whole, self.verdict = nodes, whole, None
        self.refine(whole, _FIRST_LENGTH)
        return self.verdict

    def last_win(self) -> Array:
        """Return the winning path as STEP records, after `decide` has returned WON."""
        return self.path[: self.search["depth"] + 1]
