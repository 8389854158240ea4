"""Running tasks in local threads or on a Dask cluster. A task does its work in its thread's `sandbox()`."""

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
from typing import Any

from yukon_env.errors import YukonError, whole_number
from yukon_experiments.support.sandbox import Sandbox

MAX_WORKERS = 256
CLUSTER_PATIENCE = 15  # seconds to wait for the scheduler, and then for a first worker
_CLUSTER_IDLE = 60  # seconds after which a sandbox on a cluster ends, should its client have been killed
_TASK_SECONDS, _LARGEST_TASK = 0.3, 200

Task = Callable[[], Any]
_current = threading.local()
_sandboxes: dict[str, dict[int, Sandbox]] = {}  # by job and thread
_ended: set[str] = set()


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
    """The tasks' results, one after another, with no sandbox."""
    return (task() for task in tasks)


def sandbox() -> Sandbox:
    """In a task: the child process of the thread that runs it."""
    return _current.sandbox


def isolated(function: Task) -> Task:
    """A task that just calls the function in its sandbox."""
    return lambda: sandbox().call(function)


def _run(job: str, options: dict[str, Any], task: Task) -> Any:
    _current.sandbox = _sandboxes.setdefault(job, {}).setdefault(threading.get_ident(), Sandbox(**options))
    if job in _ended:
        raise YukonError("the work was stopped")
    return task()


def _end(job: str, gently: bool) -> None:
    _ended.add(job)
    if boxes := list(_sandboxes.pop(job, {}).values()):
        with ThreadPoolExecutor(len(boxes)) as closers:
            list(closers.map(lambda box: box.close(gently), boxes))


@dataclass(frozen=True)
class Spread:
    """Runs tasks, and gives their results as they come."""

    executor: Executor
    slots: Callable[[], int]
    run: Callable[[Task], Any]
    client: Any = None  # of a cluster

    def __call__(self, tasks: Iterable[Task], meanwhile: Callable[[], object] = bool) -> Iterator[Any]:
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
        """The result of a single task."""
        return next(self([task]))


@contextmanager
def _local(workers: int) -> Iterator[Spread]:
    job, threads, finished = uuid.uuid4().hex, ThreadPoolExecutor(workers), False
    try:
        yield Spread(threads, lambda: workers, functools.partial(_run, job, {"threads": 1 if workers > 1 else None}))
        finished = True
    finally:
        _end(job, gently=finished)
        threads.shutdown(cancel_futures=True)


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
def _cluster(address: str, modules: Iterable[Path]) -> Iterator[Spread]:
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
            yield Spread(client.get_executor(pure=False), lambda: max(1, sum(client.nthreads().values())), run, client)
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
def spread_over(workers: int = 1, scheduler: str | None = None, modules: Iterable[Path] = ()) -> Iterator[Spread]:
    """`modules` are users' source files that a cluster's workers need."""
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if scheduler is not None and workers > 1:
        raise YukonError("give workers or a scheduler, not both")
    with _local(workers) if scheduler is None else _cluster(scheduler, modules) as spread:
        yield spread
