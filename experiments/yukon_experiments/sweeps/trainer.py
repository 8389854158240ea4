"""Training a sweep's runs in worker processes. A cluster may share no disk, so a run's files are sent both ways."""

import functools
import io
import shutil
import tempfile
import threading
import time
import uuid
from contextlib import redirect_stderr, suppress
from pathlib import Path

from tqdm import tqdm

from yukon_agents.networks.progress import CHECKPOINT_FILE, RESULT_FILE
from yukon_agents.networks.runs import CONFIG_FILE
from yukon_env import YukonError
from yukon_experiments.games.playing import error_text
from yukon_experiments.support.storage import write_atomically
from yukon_experiments.support.users_code import UsersCode
from yukon_experiments.support.workers import WorkerPool, worker_process
from yukon_experiments.sweeps.grid import Trial
from yukon_experiments.training.config import TrainConfig, make_config
from yukon_experiments.training.files import run_files

FETCH_SECONDS = 30  # between two copies of a cluster's checkpoints
Files = dict[str, bytes]  # contents, by path within a folder


def _pack(folder: Path) -> Files:
    """Read the files of the run in a folder, which may be training meanwhile."""
    files = {}
    for file in run_files(folder):
        with suppress(FileNotFoundError, PermissionError):
            files[file.relative_to(folder).as_posix()] = file.read_bytes()
    return files


def _unpack(files: Files, folder: Path) -> None:
    """Write a run's files in the order that training does, so that it can be resumed if this is killed."""
    order = {CONFIG_FILE: -2, CHECKPOINT_FILE: -1, RESULT_FILE: 1}
    for name in sorted(files, key=lambda name: order.get(name, 0)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])


def _workplace(job: str) -> Path:
    return Path(tempfile.gettempdir(), f"yukon-sweep-{job}")


def _checkpoints(job: str) -> dict[str, Files]:
    """On a cluster's worker, return the files of each run in progress. Only a task's own result marks it finished."""
    runs = {run.relative_to(_workplace(job)).as_posix(): _pack(run) for run in _workplace(job).glob("*/seed-*")}
    for files in runs.values():
        files.pop(RESULT_FILE, None)
    return {name: files for name, files in runs.items() if CHECKPOINT_FILE in files}


def _train(config: TrainConfig, out: Path, code: UsersCode) -> None:
    from yukon_experiments.training.run import train  # so that only the worker imports torch

    code.install()
    tqdm.set_lock(threading.RLock())  # tqdm's own lock is a semaphore, which causes a warning after a kill
    with redirect_stderr(io.StringIO()):  # several progress bars would garble the sweep's
        train(make_config(config.given() | {"out": out}), resume=(out / CONFIG_FILE).exists())


def _task(trial: Trial, code: UsersCode, job: str | None, files: Files) -> tuple[str, str | None, Files]:
    """Train one run. Return its name, the cause of its failure if it failed, and on a cluster its files."""
    out, failure = _workplace(job) / trial.name if job else trial.config.out, None
    _unpack(files, out)
    try:
        worker_process().call(functools.partial(_train, trial.config, out, code))
    except YukonError as error:
        failure = str(error).replace(str(out), str(trial.config.out))
    except Exception as error:
        failure = error_text(error)
    if job:
        files = _pack(out)
        shutil.rmtree(out, ignore_errors=True)
        with suppress(OSError):  # other runs may still be there
            out.parent.rmdir()
            _workplace(job).rmdir()
    return trial.name, failure, files


def train_all(grid: list[Trial], runs: Path, pool: WorkerPool) -> dict[str, str]:
    """Train the runs that are not finished.

    Args:
        grid: All runs of the sweep.
        runs: The folder that holds their folders.
        pool: The workers, which are local or on a cluster.

    Returns:
        The cause of each failure, by the name of the run.
    """
    due = [trial for trial in grid if not (trial.config.out / RESULT_FILE).exists()]
    job, failures, fetched_at = pool.client and uuid.uuid4().hex, {}, time.monotonic()

    def fetch() -> None:
        nonlocal fetched_at
        if pool.client and time.monotonic() - fetched_at > FETCH_SECONDS:
            for on_worker in pool.client.run(_checkpoints, job, on_error="ignore").values():
                for name, files in on_worker.items():
                    _unpack(files, runs / name)
            fetched_at = time.monotonic()

    tasks = (
        functools.partial(_task, trial, trial.code(), job, _pack(trial.config.out) if job else {}) for trial in due
    )
    with tqdm(pool(tasks, fetch), "training", len(grid), initial=len(grid) - len(due), unit="run") as finished:
        for name, failure, files in finished:
            _unpack(files, runs / name)
            if failure:
                failures[name] = failure
    return failures
