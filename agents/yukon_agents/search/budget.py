"""`Budget`: what a search may spend on one decision, and what it has spent."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real

from yukon_agents.cancelling import Cancelled, cancellable, check_cancelled
from yukon_env.errors import YukonError, excerpt, whole_number

MAX_SIMULATIONS = 10_000_000  # for one decision, however much time it has
MAX_SECONDS = 3600


def checked_limits(budget: object, seconds: object, min_budget: int = 1) -> tuple[int | None, float | None]:
    """Check an agent's options `budget` and `seconds`, of which exactly one must be set, and return them."""
    if seconds is None:
        return whole_number("budget", budget, min_budget, MAX_SIMULATIONS), None
    if budget is not None:
        raise YukonError("give budget (simulations per decision) or seconds (time per decision), not both")
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not 0 < float(seconds) <= MAX_SECONDS:
        raise YukonError(f"seconds must be a positive number of at most {MAX_SECONDS:,}, got {excerpt(seconds)}")
    return None, float(seconds)


class Budget:
    """The limit on one decision: a number of simulations, or a time that starts now.

    A search works in rounds. It asks `left()` how much to do, does no more than that, and reports it with `spend`,
    until `left()` is 0. Written that way, it works with either kind of limit.

    Args:
        simulations: The number of simulations allowed.
        seconds: The time allowed.

    Attributes:
        timed: Whether the limit is a time.
        spent: The simulations spent so far.
        work: Counts that the agent reports for this decision. A search may add its own, such as "nodes".
    """

    def __init__(self, simulations: int | None = None, seconds: float | None = None) -> None:
        self.simulations = MAX_SIMULATIONS if simulations is None else simulations
        self.timed, self.work = seconds is not None, Counter[str]()
        self._deadline = math.inf if seconds is None else time.perf_counter() + seconds
        self._first_asked: float | None = None

    @property
    def spent(self) -> int:
        """The simulations spent so far."""
        return self.work["simulations"]

    def left(self) -> int:
        """Return how many more simulations fit.

        With a time limit this is an estimate from the pace so far. It starts at 1 and is never more than twice the
        number spent, so a search must keep asking until it is 0.
        """
        check_cancelled()
        most = max(self.simulations - self.spent, 0)
        if not self.timed:
            return most
        now = time.perf_counter()
        if now >= self._deadline:
            return 0
        if self._first_asked is None or not self.spent:
            self._first_asked = now
            return 1
        pace = max(now - self._first_asked, 1e-9) / self.spent
        return min(most, 2 * self.spent, int((self._deadline - now) / pace))

    def spend(self, simulations: int) -> None:
        """Record simulations that were run.

        Args:
            simulations: How many. One simulation is one call of the evaluator's `value` for one state.
        """
        self.work["simulations"] += whole_number("simulations", simulations, 0)

    @contextmanager
    def until_deadline(self, share: float = 1.0) -> Iterator[None]:
        """Leave this block as soon as the time is up, even from the middle of one of our slow evaluators.

        Args:
            share: The part of the remaining time that the block may take.
        """
        if not self.timed:
            yield
            return
        now, expired = time.perf_counter(), Cancelled("the time for this decision is up")
        deadline = now + share * (self._deadline - now)

        def check() -> None:
            if time.perf_counter() > deadline:
                raise expired

        try:
            with cancellable(check):
                yield
        except Cancelled as reason:
            if reason is not expired:
                raise
