"""Clocks that stand still while Numba compiles a kernel or loads one from its cache.

A kernel is compiled when it is first called, which can be in the middle of any game. That time says nothing about the
agent, so it counts neither in a game's times nor against its time limit.
"""

import threading
import time

from numba.core import event

COMPILING = "numba:compiler_lock"  # the event that Numba sends around all its compiling and loading


class _CompileTimer(threading.local, event.Listener):
    """Adds up the time that each thread spends in the compiler. The events can nest."""

    depth, seconds, cpu_seconds = 0, 0.0, 0.0

    def on_start(self, _: event.Event) -> None:
        if not self.depth:
            self.paused_at, self.cpu_paused_at = clock(), cpu_clock()
        self.depth += 1

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1
        if not self.depth:
            self.seconds = time.perf_counter() - self.paused_at
            self.cpu_seconds = time.process_time() - self.cpu_paused_at


_timer = _CompileTimer()
event.register(COMPILING, _timer)


def is_compiling() -> bool:
    """Return whether the current thread is inside Numba's compiler."""
    return _timer.depth > 0


def clock() -> float:
    """Return `time.perf_counter()`, less the time that this thread has spent compiling."""
    return _timer.paused_at if _timer.depth else time.perf_counter() - _timer.seconds


def cpu_clock() -> float:
    """Return `time.process_time()`, less the CPU time that passed while this thread was compiling."""
    return _timer.cpu_paused_at if _timer.depth else time.process_time() - _timer.cpu_seconds
