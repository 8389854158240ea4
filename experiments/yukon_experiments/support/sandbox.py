"""A child process for code that may crash or hang. It is a pool of one, so a death has exactly one culprit."""

import multiprocessing
import os
import re
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import loky
import numpy as np

from yukon_env.errors import YukonError

_POLL, _FAREWELL = 0.05, 3.0  # seconds
_LONGEST_START = 900  # seconds before the clock of a call with a timeout must have started; compiling takes minutes
_STARTED, _COUNT, _NOTES, _MOST_NOTES = 0, 1, 2, 2048  # places in the memory that both sides share
_shared: Any = None  # in the child


class Died(YukonError):
    """The process crashed, exited or ran out of time. The next call gets a new one."""

    def __init__(self, cause: str, timed_out: bool = False, seconds: float | None = None, notes: Any = ()) -> None:
        super().__init__(cause)
        self.timed_out, self.seconds, self.notes = timed_out, seconds, notes  # `seconds` since `start_clock`, if called


def start_clock() -> None:
    """In the child: the call's timeout counts from here."""
    _shared[_STARTED] = time.monotonic()


def note(number: int) -> None:
    """In the child: leave a number that outlasts a death."""
    _shared[_NOTES + int(_shared[_COUNT])] = number
    _shared[_COUNT] += 1


def _settle_in(lifeline: Any, shared: str, only_child: bool) -> None:
    """See to it that the child, with whatever it starts, ends when its parent closes the pipe or is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    global _shared
    _shared = np.asarray(np.memmap(shared, np.float64, "r+"))
    if only_child:
        with suppress(OSError):
            Path(shared).unlink()  # so that not even a kill leaves it behind
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # the kernel does it, as no thread runs while C code holds Python's lock
        import fcntl

        os.setsid()
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=watch, daemon=True).start()


def _serve(function: Callable[[], Any]) -> Any:
    try:
        return function()
    except Exception:
        raise
    except BaseException as error:  # raised again in the parent, an exit would pass for its own
        raise YukonError(f"stopped by {error!r}") from None
    finally:
        with suppress(OSError, ValueError):
            sys.stdout.flush()


@contextmanager
def _spawning() -> Iterator[None]:
    """A child must not hear Ctrl-C while it starts. It may be a daemon's, as on Dask, since it cannot be orphaned."""
    multiprocessing.current_process().daemon = False
    block = getattr(signal, "pthread_sigmask", None)
    usual = block and block(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if block:
            block(signal.SIG_SETMASK, usual)


def _cause(error: BrokenExecutor) -> str:
    if not (found := re.search(r"\{(\w+)\((-?\d+)\)", str(error))):
        return "the process died"
    return (
        f"the process exited with status {found[2]}" if int(found[2]) >= 0 else f"the process was killed by {found[1]}"
    )


class Sandbox:
    """The process starts at the first call, and keeps its state between calls unless it is `idle` for that long."""

    def __init__(self, threads: int | None = None, idle: float | None = None) -> None:
        self._variables = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}  # an agent's tables are no leak
        self._variables["PYTHONFAULTHANDLER"] = os.environ.get("PYTHONFAULTHANDLER", "")  # else a page for each crash
        self._variables |= {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", str(threads))} if threads else {}
        self._idle, self._lock, self._closed = idle, threading.RLock(), False
        self._pool: Any = None
        self._shared: Any = None

    def _submit(self, function: Callable[[], Any]) -> Future[Any]:
        with self._lock:
            if self._closed:
                raise YukonError("the work was stopped")
            if self._pool:
                self._shared[:_NOTES] = 0, 0
                with suppress(BrokenExecutor):
                    return self._pool.submit(_serve, function)
                self._stop()  # it died between calls, which is not this call's fault
            handle, self._file = tempfile.mkstemp(prefix="yukon-")
            with open(handle, "w+b") as file:  # noqa: PTH123
                self._shared = np.memmap(file, np.float64, "w+", shape=_MOST_NOTES)
            self._pipe = multiprocessing.Pipe(duplex=False)
            start: Any = {
                "initializer": _settle_in,
                "initargs": (self._pipe[0], self._file, self._idle is None),
                "env": self._variables,
            }
            self._pool = loky.ProcessPoolExecutor(1, timeout=self._idle, **start)
            with _spawning():
                return self._pool.submit(_serve, function)

    def call(self, function: Callable[[], Any], timeout: float | None = None) -> Any:
        future, asked, late = self._submit(function), time.monotonic(), False
        while not late and not wait([future], _POLL).done:
            started = float(self._shared[_STARTED])
            late = timeout is not None and time.monotonic() > (started + timeout if started else asked + _LONGEST_START)
        if not late and not isinstance(future.exception(), BrokenExecutor):
            return future.result()
        cause = f"no end within {timeout:g} s" if late else _cause(future.exception())  # type: ignore[arg-type]
        seconds = time.monotonic() - float(self._shared[_STARTED]) if self._shared[_STARTED] else None
        self._stop()
        raise Died(cause, late, seconds, [int(number) for number in self._shared[_NOTES:][: int(self._shared[_COUNT])]])

    def _stop(self, gently: bool = False) -> None:
        with self._lock:
            if self._pool:
                pool, self._pool = self._pool, None
                impatience = threading.Timer(_FAREWELL, self._pipe[1].close)
                impatience.start()
                try:
                    pool.shutdown(kill_workers=not gently)
                finally:
                    impatience.cancel()
                    self._pipe[1].close()
                    self._shared = self._shared.copy()  # Windows deletes no file that is mapped
                    with suppress(OSError):
                        Path(self._file).unlink()

    def close(self, gently: bool = False) -> None:
        """`gently` gives an idle process a moment to close its files."""
        self._closed = True
        self._stop(gently)
