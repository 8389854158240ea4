"""The solver's search: probes of the counted game, in search of a trap."""

import numpy as np

from yukon_agents.cancelling import check_cancelled
from yukon_agents.solver.counted import Setup
from yukon_agents.solver.probe import DEEPEST, KEY_WORDS, LOST, SEARCH, STEP, UNFINISHED, WON, advance, begin
from yukon_agents.solver.traps import EVERYTHING, Over, Trapper, tracked_and_paired
from yukon_env.arrays import Array

_FIRST_PROBE = 400  # positions
_TRIES, _DEAD_ENDS, _MAX_NOISE = 3, 20, 15  # of short probes
_UNINTERRUPTED = 2**12  # positions; a few milliseconds
_NO_LIMIT = 2**62


class Prober(Trapper):
    """It can be asked again, and then tries the last win first. That is quick where the positions are alike."""

    def __init__(self, megabytes: int) -> None:
        super().__init__()
        self.search, self.path = np.zeros(1, SEARCH)[0], np.empty(DEEPEST, STEP)
        self.table, self.most_slots = np.zeros((0, KEY_WORDS), np.int64), megabytes * 2**20 // (8 * KEY_WORDS)
        self.budget, self.whole = 0, EVERYTHING
        self.verdict: int | None = None

    def wins(self, trap: int, length: int, shaken: bool = False, dead_ends: int = _NO_LIMIT) -> bool:
        search, slots, spent = self.search, 1 << (3 * length // 2).bit_length(), int(self.search["nodes"])
        if spent >= self.budget or slots > self.most_slots:
            raise Over
        if slots > len(self.table):
            del self.table  # so that the two never take memory together
            self.table = np.zeros((slots, KEY_WORDS), np.int64)
        table, limit = self.table[:slots], min(spent + length, self.budget)
        noise = 1 + int(self.random() * _MAX_NOISE) if shaken else 0
        begin(search, self.path, table, *tracked_and_paired(trap), noise, dead_ends)
        for pause in range(spent, limit, _UNINTERRUPTED):
            check_cancelled()
            if (result := advance(search, self.path, table, min(pause + _UNINTERRUPTED, limit))) != UNFINISHED:
                break
        if result == LOST or (result == WON and trap == self.whole):
            self.verdict = result
            raise Over
        return result == WON

    def wins_soon(self, trap: int, length: int) -> bool:
        return any(self.wins(trap, length, attempt > 0, _DEAD_ENDS) for attempt in range(_TRIES))

    def blame(self) -> list[int]:
        return self.search["blame"].tolist()

    def decide(self, setup: Setup, nodes: int, whole: int = EVERYTHING) -> int | None:
        """WON, LOST, or None if a budget runs out. Cards outside `whole` are always overlooked."""
        self.search["setup"], self.search["nodes"] = setup, 0
        self.budget, self.whole, self.verdict = nodes, whole, None
        self.refine(whole, _FIRST_PROBE)
        return self.verdict

    def last_win(self) -> Array:
        return self.path[: self.search["depth"] + 1]
