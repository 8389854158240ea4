"""Running tasks in this process, in local workers, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from yukon_env.errors import YukonError, whole_number

MOST_WORKERS = 256
CLUSTER_PATIENCE = 15  # seconds to wait for the scheduler, and then for a first worker
_TASK_SECONDS, _LARGEST_TASK = 0.3, 200

Task = Callable[[], Any]
Spread = Callable[[Iterable[Task]], Iterator[Any]]  # runs tasks, and gives their results as they come


class Batches:
    """Cuts work into tasks of a fraction of a second: few enough to be cheap, short enough to lose little."""

    def __init__(self) -> None:
        self._items, self._seconds = 0, 0.0

    def note(self, seconds: float) -> None:
        self._items, self._seconds = self._items + 1, self._seconds + seconds

    def cut(self, items: Iterable[Any]) -> Iterator[list[Any]]:
        batch = []
        for item in items:
            batch.append(item)
            if len(batch) >= min(self._items, _LARGEST_TASK, _TASK_SECONDS * self._items / (self._seconds + 1e-9)):
                yield batch
                batch = []
        if batch:
            yield batch


def in_this_process(tasks: Iterable[Task]) -> Iterator[Any]:
    return (task() for task in tasks)


def _over(executor: Executor, slots: Callable[[], int]) -> Spread:
    def spread(tasks: Iterable[Task]) -> Iterator[Any]:
        running: set[Future[Any]] = set()
        for task in tasks:
            running.add(executor.submit(task))
            while len(running) >= 3 * slots():  # a short queue keeps memory flat
                done, running = wait(running, 0.5, FIRST_COMPLETED)
                yield from (future.result() for future in done)
        while running:
            done, running = wait(running, 0.5, FIRST_COMPLETED)
            yield from (future.result() for future in done)

    return spread


def _serve_while_open(lifeline: Any) -> None:
    """A worker ends when its parent closes the pipe or is killed, even in mid-task."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _local(workers: int) -> Iterator[Spread]:
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    executor = ProcessPoolExecutor(workers, context, _serve_while_open, (theirs,))
    try:
        yield _over(executor, lambda: workers)
    except BrokenExecutor:
        raise YukonError('a worker process died; in a script, start under `if __name__ == "__main__":`') from None
    finally:
        ours.close()
        executor.shutdown()


def _check_cluster(client: Any, address: str) -> None:
    """A worker that cannot import the package would leave us waiting for ever."""
    try:
        client.wait_for_workers(1, CLUSTER_PATIENCE)
    except TimeoutError:
        raise YukonError(f"the scheduler at {address} has no workers") from None
    found = client.run(metadata.version, "yukon", on_error="return")
    try:
        found["the scheduler"] = client.run_on_scheduler(metadata.version, "yukon")
    except metadata.PackageNotFoundError as error:
        found["the scheduler"] = error
    for machine, version in found.items():
        if version != metadata.version("yukon"):
            has = f"yukon {version}" if isinstance(version, str) else "no yukon"
            raise YukonError(f"{machine} has {has}: install yukon {metadata.version('yukon')} there")


@contextmanager
def _cluster(address: str, modules: Sequence[Path]) -> Iterator[Spread]:
    try:
        import distributed
    except ImportError:
        raise YukonError('a scheduler needs Dask: in the project\'s folder, run pip install ".[cluster]"') from None
    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        client = distributed.Client(address, timeout=CLUSTER_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise YukonError(f"cannot reach a scheduler at {address}: {error}") from None
    with client:
        _check_cluster(client, address)
        for module in modules:
            client.upload_file(str(module))
        try:
            yield _over(client.get_executor(pure=False), lambda: max(1, sum(client.nthreads().values())))
        except distributed.KilledWorker:
            raise YukonError("one task killed several workers in a row; see their logs") from None
        except (distributed.CancelledError, distributed.comm.CommClosedError):
            raise YukonError(f"lost the scheduler at {address}") from None


@contextmanager
def spread_over(workers: int = 1, scheduler: str | None = None, modules: Sequence[Path] = ()) -> Iterator[Spread]:
    """`modules` are users' source files that a cluster's workers need."""
    workers = whole_number("workers", workers, 1, MOST_WORKERS)
    if scheduler is None and workers == 1:
        yield in_this_process
    elif scheduler is None or workers == 1:
        with _local(workers) if scheduler is None else _cluster(scheduler, modules) as spread:
            yield spread
    else:
        raise YukonError("give workers or a scheduler, not both")
