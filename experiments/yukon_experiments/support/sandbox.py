"""A child process for code that may crash or hang. It runs one call at a time, so a death has exactly one culprit."""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from loky.backend import resource_tracker as loky_tracker
from loky.backend.process import LokyProcess  # unlike Python's own, it does not run the user's script again

from yukon_agents.cancelling import check_cancelled
from yukon_env.errors import YukonError

_POLL, _GRACE = 0.05, 2.0  # seconds: between two looks at the child, and for it to end a call or its life by itself
_LONGEST_START = 900  # seconds before the clock of a call with a timeout must have started; compiling takes minutes
_TAKEN, _STARTED, _COUNT, _NOTES, _SHARED_SIZE = 0, 1, 2, 3, 2048  # places in the memory that both sides share
_shared: Any = None  # in the child


class Died(YukonError):
    """The process crashed, exited or ran out of time. The next call gets a new one."""

    def __init__(self, cause: str, timed_out: bool = False, seconds: float = 0.0, notes: Any = ()) -> None:
        super().__init__(cause)
        self.timed_out, self.seconds, self.notes = timed_out, seconds, notes  # `seconds` since `start_clock`


def start_clock() -> None:
    """In the child: the call's timeout counts from here."""
    _shared[_STARTED] = time.monotonic()


def note(number: int) -> None:
    """In the child: leave a number that outlasts a death."""
    _shared[_NOTES + int(_shared[_COUNT])] = number
    _shared[_COUNT] += 1


def _end_with_parent(lifeline: Any) -> None:
    """See to it that the child, with whatever it starts, ends when its parent closes the pipe or is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # the kernel does it, as no thread runs while C code holds Python's lock
        import fcntl

        os.setsid()
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=watch, daemon=True).start()


def _answer(request: bytes) -> bytes:
    """The pickled result and None, or the error and its traceback."""
    try:
        return cloudpickle.dumps((cloudpickle.loads(request)(), None))
    except BaseException as error:
        if isinstance(error, Exception):  # raised again in the parent, an exit would pass for its own
            with suppress(Exception):
                cloudpickle.loads(answer := cloudpickle.dumps((error, traceback.format_exc())))
                return answer
        return cloudpickle.dumps((YukonError(f"stopped by {error!r}"), traceback.format_exc()))


def _serve(calls: Any, lifeline: Any, shared_file: str, idle: float | None) -> None:
    global _shared
    _shared = np.asarray(np.memmap(shared_file, np.float64, "r+"))
    with suppress(OSError):
        Path(shared_file).unlink()  # so that not even a kill leaves it behind
    _end_with_parent(lifeline)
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
    """A child must not hear Ctrl-C while it starts. It may be a daemon's, as on Dask, since it cannot be orphaned."""
    multiprocessing.current_process().daemon = False
    if sys.platform == "win32":
        yield
        return
    for tracker in resource_tracker, loky_tracker:  # first, as starting one lifts the block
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
            self.shared: Any = np.memmap(file, np.float64, "w+", shape=_SHARED_SIZE)
        (self.calls, its_calls), (its_lifeline, self._lifeline) = multiprocessing.Pipe(), multiprocessing.Pipe(False)
        arguments = its_calls, its_lifeline, self._shared_file, idle
        self._process = LokyProcess(target=_serve, args=arguments, env=variables, daemon=True)
        with its_calls, its_lifeline, _spawning():
            self._process.start()

    def ask(self, request: bytes, timeout: float | None, check: Callable[[], None]) -> bytes:
        """Gives the answer, or raises `Died`."""
        self.shared[:_NOTES], asked, late = 0, time.monotonic(), False
        with suppress(EOFError, ConnectionError):
            self.calls.send_bytes(request)
            while not late and self._process.is_alive():
                if self.calls.poll(_POLL):
                    return self.calls.recv_bytes()
                check()
                started = float(self.shared[_STARTED])
                if timeout is not None:
                    late = time.monotonic() > (started + timeout if started else asked + _LONGEST_START)
        seconds = time.monotonic() - float(self.shared[_STARTED]) if self.shared[_STARTED] else 0.0
        cause = f"no end within {timeout:g} s" if late else f"the process {self._fate()}"
        raise Died(cause, late, seconds, self.shared[_NOTES:][: int(self.shared[_COUNT])].astype(int).tolist())

    def _exit_status(self) -> int | None:
        """None if it still runs after a moment. Python's `join` would wait for all that the child started."""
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
        self.shared = self.shared.copy()  # Windows deletes no file that is mapped
        with suppress(OSError):
            Path(self._shared_file).unlink()


class Sandbox:
    """The process starts at the first call, and keeps its state between calls unless it is `idle` for that long."""

    def __init__(self, threads: int | None = None, idle: float | None = None) -> None:
        self._variables = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", str(threads))} if threads else {}
        self._idle, self._turn, self._closed = idle, threading.RLock(), False
        self._child: _Child | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Keeps other threads' calls out meanwhile. One that is withdrawn while it waits never starts."""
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
                if child.calls.poll(_GRACE):  # which spares the next call a new process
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

    def call(self, function: Callable[[], Any], timeout: float | None = None) -> Any:
        """Run the function in the process: give its result, raise its error, or raise `Died`.

        `timeout` is in seconds from the function's `start_clock()`. The call is cancellable.
        """
        with self.turn():
            result, trace = cloudpickle.loads(self._ask(cloudpickle.dumps(function), timeout))
        if trace is not None:
            raise result from RuntimeError(f"in a child process:\n{trace}")
        return result

    def close(self, gently: bool = False) -> None:
        """End the process, and any call that runs. `gently` gives an idle process a moment to close its files."""
        self._closed = True
        with self._turn:
            if self._child:
                self._child.end(gently)
                self._child = None
