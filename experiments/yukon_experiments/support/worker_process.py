"""A worker process for code that may crash or hang.

It runs one call at a time, so if it dies, exactly one call is to blame. It protects the parent from accidents, and is
not a security boundary.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

import cloudpickle
import numpy as np
from loky.backend import resource_tracker as loky_tracker
from loky.backend.process import LokyProcess  # unlike Python's own, it does not run the user's script again
from numba.core import event

from yukon_agents.cancelling import check_cancelled
from yukon_env.arrays import Array
from yukon_env.errors import YukonError
from yukon_experiments.support.clock import COMPILING, clock, is_compiling

_POLL = 0.05  # seconds between two checks on the child
_GRACE = 2.0  # seconds that the child gets to finish a cancelled call, or to exit by itself
_MAX_UNTIMED = 900  # seconds that a call with a timeout may spend compiling, or before it starts its clock
# Indices into the shared memory: whether the child has taken the call, when the call's clock started, whether that
# clock is paused, the number of notes, and the first note.
_TAKEN, _STARTED, _PAUSED, _COUNT, _NOTES = range(5)
_SHARED_SIZE = 2048
_shared: Array = np.zeros(0)  # empty except in the child
Result = TypeVar("Result")


class Died(YukonError):
    """The worker process crashed, exited or timed out. The next call gets a new process.

    Args:
        cause: The message.
        timed_out: Whether the call passed its time limit.
        seconds: The time since the call's `start_clock`.
        notes: The numbers that the call passed to `note`.
    """

    def __init__(self, cause: str, timed_out: bool = False, seconds: float = 0.0, notes: Sequence[int] = ()) -> None:
        super().__init__(cause)
        self.timed_out, self.seconds, self.notes = timed_out, seconds, notes


def start_clock() -> None:
    """Start or restart the clock of the current call's time limit. Outside a worker process, this does nothing."""
    if len(_shared):
        _shared[_STARTED] = time.monotonic()


def note(number: int) -> None:
    """Leave a number that the parent can read even if this process dies. Outside a worker process, do nothing."""
    if len(_shared):
        _shared[_NOTES + int(_shared[_COUNT])] = number
        _shared[_COUNT] += 1


class _PauseWhileCompiling(event.Listener):
    """Keeps the time that the child's main thread spends in Numba's compiler out of the call's time limit."""

    def __init__(self) -> None:
        self._compile_seconds = time.perf_counter() - clock()

    def on_start(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            _shared[_PAUSED] = 1

    def on_end(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread() and not is_compiling():
            before, self._compile_seconds = self._compile_seconds, time.perf_counter() - clock()
            if _shared[_STARTED]:
                _shared[_STARTED] += self._compile_seconds - before
            _shared[_PAUSED] = 0


def _end_with_parent(lifeline: Connection) -> None:
    """Make the child, and any process that it starts, exit when its parent closes the pipe or is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # let the kernel send SIGKILL, since no thread can run while C code holds the GIL
        import fcntl

        os.setsid()
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=watch, daemon=True).start()


def _answer(request: bytes) -> bytes:
    """Run a pickled function. Return the pickled pair of its result and None, or of its error and the traceback."""
    try:
        return cloudpickle.dumps((cloudpickle.loads(request)(), None))
    except BaseException as error:
        if isinstance(error, Exception):  # a SystemExit that the parent raised again would end the parent
            with suppress(Exception):
                cloudpickle.loads(answer := cloudpickle.dumps((error, traceback.format_exc())))
                return answer
        return cloudpickle.dumps((YukonError(f"stopped by {error!r}"), traceback.format_exc()))


def _serve(calls: Connection, lifeline: Connection, shared_file: str, idle: float | None) -> None:
    global _shared
    _shared = np.asarray(np.memmap(shared_file, np.float64, "r+"))
    with suppress(OSError):
        Path(shared_file).unlink()  # so that not even a kill leaves it behind
    _end_with_parent(lifeline)
    event.register(COMPILING, _PauseWhileCompiling())
    multiprocessing.current_process().daemon = False  # it may start processes of its own
    with suppress(EOFError, OSError):
        while calls.poll(idle) and (request := calls.recv_bytes()):
            _shared[_TAKEN] = 1
            answer = _answer(request)
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            calls.send_bytes(answer)


@contextmanager
def _spawning() -> Iterator[None]:
    """Block Ctrl-C while a child starts, and let a daemon such as a Dask worker start one: it is never orphaned."""
    multiprocessing.current_process().daemon = False
    if sys.platform == "win32":
        yield
        return
    for tracker in resource_tracker, loky_tracker:  # first, since starting a tracker unblocks the signal
        tracker.ensure_running()
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


class _Child:
    def __init__(self, variables: dict[str, str], idle: float | None) -> None:
        handle, self._shared_file = tempfile.mkstemp(prefix="yukon-")
        with os.fdopen(handle, "w+b") as file:
            self.shared: Array = np.memmap(file, np.float64, "w+", shape=_SHARED_SIZE)
        (self.calls, its_calls), (its_lifeline, self._lifeline) = multiprocessing.Pipe(), multiprocessing.Pipe(False)
        arguments = its_calls, its_lifeline, self._shared_file, idle
        self._process = LokyProcess(target=_serve, args=arguments, env=variables, daemon=True)
        with its_calls, its_lifeline, _spawning():
            self._process.start()

    def ask(self, request: bytes, timeout: float | None, check: Callable[[], None]) -> bytes:
        """Send a request and return the answer, calling `check` while waiting. Raise `Died` if there is none."""
        self.shared[:_NOTES], asked, late = 0, time.monotonic(), False
        with suppress(EOFError, ConnectionError):
            self.calls.send_bytes(request)
            while not late and self._process.is_alive():
                if self.calls.poll(_POLL):
                    return self.calls.recv_bytes()
                check()
                if timeout is not None:
                    is_running = self.shared[_STARTED] and not self.shared[_PAUSED]
                    started = float(self.shared[_STARTED]) or asked
                    late = time.monotonic() > started + timeout + (0 if is_running else _MAX_UNTIMED)
        seconds = time.monotonic() - float(self.shared[_STARTED]) if self.shared[_STARTED] else 0.0
        cause = f"timed out after {timeout:g} s" if late else f"the process {self._fate()}"
        raise Died(cause, late, seconds, self.shared[_NOTES:][: int(self.shared[_COUNT])].astype(int).tolist())

    def _exit_status(self) -> int | None:
        """Wait briefly for the exit status, and return it or None. `join` would also wait for the child's children."""
        deadline = time.monotonic() + _GRACE
        while self._process.exitcode is None and time.monotonic() < deadline:
            time.sleep(0.005)
        return self._process.exitcode

    def _fate(self) -> str:
        if (status := self._exit_status()) is None:
            return "stopped answering"
        names = {-number: number.name for number in signal.Signals}
        return f"exited with status {status}" if status >= 0 else f"was killed by {names.get(status, 'a signal')}"

    def end(self, gently: bool = False) -> None:
        self.calls.close()
        if gently:
            self._exit_status()
        self._lifeline.close()
        self._process.terminate()
        if sys.platform == "linux":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._exit_status()
        self.shared = self.shared.copy()  # Windows cannot delete a file that is still mapped
        with suppress(OSError):
            Path(self._shared_file).unlink()


class WorkerProcess:
    """A child process that runs functions. It starts at the first call, and keeps its state between calls.

    Args:
        threads: Its `OMP_NUM_THREADS`, unless that variable is already set.
        idle: The process exits after this many seconds without a call. The next call starts another.
    """

    def __init__(self, threads: int | None = None, idle: float | None = None) -> None:
        self._variables = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", str(threads))} if threads else {}
        self._idle, self._turn, self._closed = idle, threading.RLock(), False
        self._child: _Child | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Keep other threads from calling the process while the block runs. Waiting for a turn is cancellable."""
        while not self._turn.acquire(timeout=_POLL):
            check_cancelled()
        try:
            check_cancelled()
            yield
        finally:
            self._turn.release()

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise YukonError("the work was stopped")

    def _ask(self, request: bytes, timeout: float | None) -> bytes:
        def still_wanted() -> None:
            self._refuse_if_closed()
            try:
                check_cancelled()
            except Exception:
                if child.calls.poll(_GRACE):  # if the call ends soon, the process can be kept for the next
                    child.calls.recv_bytes()
                    self._child = child
                raise

        self._refuse_if_closed()
        has_served, child, self._child = bool(self._child), self._child or _Child(self._variables, self._idle), None
        try:
            answer, self._child = child.ask(request, timeout, still_wanted), child
            return answer
        except Died:
            if child.shared[_TAKEN] or not has_served:
                raise
        finally:
            if not self._child:
                child.end()
        return self._ask(request, timeout)  # it ended between calls, which is not this call's fault

    def call(self, function: Callable[[], Result], timeout: float | None = None) -> Result:
        """Run a function in the process, and return its result or raise its error. The call is cancellable.

        Args:
            function: The function. It is pickled, and so is its result.
            timeout: The time limit in seconds. It counts from the function's `start_clock()`, without compiling.

        Raises:
            Died: If the process crashes, exits or times out.
        """
        with self.turn():
            result, trace = cloudpickle.loads(self._ask(cloudpickle.dumps(function), timeout))
        if trace is not None:
            raise result from RuntimeError(f"in a child process:\n{trace}")
        return result

    def close(self, gently: bool = False) -> None:
        """End the process and any running call. With `gently`, an idle process first gets time to close its files."""
        self._closed = True
        with self._turn:
            if self._child:
                self._child.end(gently)
                self._child = None
