"""Running tasks in parallel, on this machine or on a Dask cluster.

A task is a function without arguments. It runs in a thread, and hands its real work to that thread's
`worker_process()`, so that a crash costs one call and not the whole job.
"""

import functools
import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from yukon_env.errors import YukonError, whole_number
from yukon_experiments.support.processor import joined_processors, processor
from yukon_experiments.support.worker_process import WorkerProcess

if TYPE_CHECKING:
    from distributed import Client

MAX_WORKERS = 256
CLUSTER_PATIENCE = 15  # seconds to wait for the scheduler, and then for a first worker
_CLUSTER_IDLE = 60  # seconds after which an idle worker process on a cluster exits, in case its client was killed
_TASK_SECONDS, _MAX_BATCH = 0.3, 200

Task = Callable[[], Any]
Item = TypeVar("Item")
_current = threading.local()
_processes: dict[str, dict[int, WorkerProcess]] = {}  # by job and thread
_ended: set[str] = set()


class Batches:
    """Cuts work into batches of a fraction of a second, which keeps both the overhead and the loss on a kill small."""

    def __init__(self) -> None:
        self._items, self._seconds = 0, 0.0

    def note(self, seconds: float) -> None:
        """Record how long one item took."""
        self._items, self._seconds = self._items + 1, self._seconds + seconds

    def cut(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        """Yield the items in batches, whose size follows the times that have been noted so far."""
        batch = []
        for item in items:
            batch.append(item)
            if len(batch) >= min(self._items, _MAX_BATCH, _TASK_SECONDS * self._items / (self._seconds + 1e-9)):
                yield batch
                batch = []
        if batch:
            yield batch


def in_this_process(tasks: Iterable[Task]) -> Iterator[Any]:
    """Run the tasks one after another in this process, and yield their results."""
    return (task() for task in tasks)


def worker_process() -> WorkerProcess:
    """Return the worker process of the thread that runs the current task."""
    return _current.process


def isolated(function: Task) -> Task:
    """Return a task that runs the function in its worker process."""
    return lambda: worker_process().call(function)


def _run(job: str, options: dict[str, Any], task: Task) -> Any:
    _current.process = _processes.setdefault(job, {}).setdefault(threading.get_ident(), WorkerProcess(**options))
    if job in _ended:
        raise YukonError("the work was stopped")
    return task()


def _end(job: str, gently: bool) -> None:
    _ended.add(job)
    if processes := list(_processes.pop(job, {}).values()):
        with ThreadPoolExecutor(len(processes)) as closers:
            list(closers.map(lambda process: process.close(gently), processes))


@dataclass(frozen=True)
class WorkerPool:
    """Runs tasks in parallel. Create one with `worker_pool`.

    Attributes:
        executor: Local threads, or a Dask cluster's executor.
        slots: Returns how many tasks can run at once.
        run: Runs a task in a thread that has a worker process.
        client: The cluster's client, or None on this machine.
    """

    executor: Executor
    slots: Callable[[], int]
    run: Callable[[Task], Any]
    client: "Client | None" = None

    def __call__(self, tasks: Iterable[Task], meanwhile: Callable[[], object] = bool) -> Iterator[Any]:
        """Run the tasks, and yield their results as they finish. `meanwhile` is called at least twice a second."""
        running: list[Future[Any]] = []
        waiting = iter(tasks)
        while True:
            room = 3 * self.slots()  # a short queue keeps memory flat
            while len(running) < room and (task := next(waiting, None)):
                running.append(self.executor.submit(self.run, task))
            if not running:
                return
            done = wait(running, 0.5, FIRST_COMPLETED).done
            yield from (future.result() for future in running if future in done)
            running = [future for future in running if future not in done]
            meanwhile()

    def one(self, task: Task) -> Any:
        """Run a single task, and return its result."""
        return next(self([task]))

    def processors(self) -> str | None:
        """Return the name of the processors that run the tasks."""
        return joined_processors(*self.client.run(processor).values()) if self.client else processor()


@contextmanager
def _local(workers: int) -> Iterator[WorkerPool]:
    job, threads, finished = uuid.uuid4().hex, ThreadPoolExecutor(workers), False
    try:
        yield WorkerPool(
            threads, lambda: workers, functools.partial(_run, job, {"threads": 1 if workers > 1 else None})
        )
        finished = True
    finally:
        _end(job, gently=finished)
        threads.shutdown(cancel_futures=True)


def _check_cluster(client: "Client", address: str) -> None:
    """Check that the cluster has workers and the same version of yukon. Otherwise a task could wait for ever."""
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
def _cluster(address: str, modules: Iterable[Path]) -> Iterator[WorkerPool]:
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
        job, finished = uuid.uuid4().hex, False
        run = functools.partial(_run, job, {"idle": _CLUSTER_IDLE})
        try:
            yield WorkerPool(
                client.get_executor(pure=False), lambda: max(1, sum(client.nthreads().values())), run, client
            )
            finished = True
        except distributed.KilledWorker:
            raise YukonError("one task killed several workers in a row; see their logs") from None
        except (distributed.CancelledError, distributed.comm.CommClosedError):
            raise YukonError(f"lost the scheduler at {address}") from None
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.run(_end, job, finished, on_error="ignore")


@contextmanager
def worker_pool(workers: int = 1, scheduler: str | None = None, modules: Iterable[Path] = ()) -> Iterator[WorkerPool]:
    """Start a pool of workers, and end their processes when the block ends.

    Args:
        workers: The number of local processes.
        scheduler: The address of a Dask cluster, to use instead.
        modules: The user's source files, which are sent to a cluster's workers.

    Raises:
        YukonError: If the cluster cannot be reached, has no workers, or runs another version of yukon.
    """
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if scheduler is not None and workers > 1:
        raise YukonError("give workers or a scheduler, not both")
    with _local(workers) if scheduler is None else _cluster(scheduler, modules) as pool:
        yield pool
