"""What a search may spend on one decision, and what it has spent."""

import math
import time
from collections import Counter
from numbers import Real
from typing import Any

from yukon_env.errors import YukonError, excerpt, whole_number

MAX_SIMULATIONS = 10_000_000  # for one decision, however long it may take
MAX_SECONDS = 3600


class OutOfTime(Exception):
    """Ends work that is under way. The search then answers with what it knew before."""


def checked_limits(budget: Any, seconds: Any, default: int, fewest: int = 1) -> tuple[int | None, float | None]:
    """An agent's options `budget` and `seconds`, of which exactly one is then set."""
    if seconds is None:
        return whole_number("budget", default if budget is None else budget, fewest, MAX_SIMULATIONS), None
    if budget is not None:
        raise YukonError("give budget (simulations for a decision) or seconds (time for a decision), not both")
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not 0 < float(seconds) <= MAX_SECONDS:
        raise YukonError(f"seconds must be a positive number of at most {MAX_SECONDS:,}, not {excerpt(seconds)}")
    return None, float(seconds)


class Budget:
    """A number of simulations, or a time that starts now. With neither, there is no limit."""

    def __init__(self, simulations: int | None = None, seconds: float | None = None) -> None:
        self.simulations = MAX_SIMULATIONS if simulations is None else simulations
        self.timed = seconds is not None
        self.deadline = math.inf if seconds is None else time.perf_counter() + seconds
        self.spent = 0  # simulations
        self.work = Counter[str]()  # rollouts, evaluations and nodes
        self._first_asked: float | None = None

    def left(self) -> int:
        """How many more simulations fit. By the clock: at the pace so far, and at most twice those done."""
        most, now = self.simulations - self.spent, time.perf_counter()
        if not self.timed:
            return most
        if now >= self.deadline:
            return 0
        if self._first_asked is None or not self.spent:
            self._first_asked = now
            return 1
        pace = (now - self._first_asked) / self.spent
        return min(most, 2 * self.spent, int((self.deadline - now) / pace))

    def share(self, part: float) -> "Budget":
        """For one step of a search: as many simulations, or a part of the time that is left."""
        return Budget(self.simulations, part * (self.deadline - time.perf_counter()) if self.timed else None)

    def check(self) -> None:
        """Long steps call this often."""
        if time.perf_counter() > self.deadline:
            raise OutOfTime
