"""Training a sweep's runs, each in a sandbox. A cluster shares no disk, so there the files travel both ways."""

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

from yukon_agents.networks.progress import RESULT_FILE
from yukon_agents.networks.runs import CONFIG_FILE
from yukon_env import YukonError
from yukon_experiments.games.playing import error_text
from yukon_experiments.support.storage import write_atomically
from yukon_experiments.support.users_code import UsersCode
from yukon_experiments.support.workers import Spread, sandbox
from yukon_experiments.sweeps.grid import Trial
from yukon_experiments.training.config import TrainConfig, make_config

FETCH_SECONDS = 30  # between two copies of a cluster's checkpoints
Files = dict[str, bytes]  # by path within a folder


def _pack(folder: Path) -> Files:
    files = {}
    for file in folder.rglob("[!.]*"):
        with suppress(FileNotFoundError, IsADirectoryError, PermissionError):
            files[file.relative_to(folder).as_posix()] = file.read_bytes()
    return files


def _unpack(files: Files, folder: Path) -> None:
    """In an order that a kill may cut short."""
    for name in sorted(files, key=lambda name: (name.endswith(RESULT_FILE), not name.endswith(CONFIG_FILE), name)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])


def _workplace(job: str) -> Path:
    return Path(tempfile.gettempdir(), f"yukon-sweep-{job}")


def _checkpoints(job: str) -> Files:
    return {name: content for name, content in _pack(_workplace(job)).items() if not name.endswith(RESULT_FILE)}


def _train(config: TrainConfig, out: Path, code: UsersCode) -> None:
    from yukon_experiments.training.run import train  # torch is imported in the sandbox alone

    code.install()
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, whose loss in a kill draws a warning
    with redirect_stderr(io.StringIO()):  # several progress bars would garble the sweep's
        train(make_config(config.given() | {"out": out}), resume=(out / CONFIG_FILE).exists())


def _task(trial: Trial, code: UsersCode, job: str | None, files: Files) -> tuple[str, str | None, Files]:
    """Gives the trial's name, why it failed, and on a cluster its files."""
    out, failure = _workplace(job) / trial.name if job else trial.config.out, None
    _unpack(files, out)
    try:
        sandbox().call(functools.partial(_train, trial.config, out, code))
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


def train_all(grid: list[Trial], runs: Path, spread: Spread) -> dict[str, str]:
    """Train the runs that are not finished. Gives the causes of failures, by trial."""
    due = [trial for trial in grid if not (trial.config.out / RESULT_FILE).exists()]
    job, failures, fetched_at = spread.client and uuid.uuid4().hex, {}, time.monotonic()

    def fetch() -> None:
        nonlocal fetched_at
        if job and time.monotonic() - fetched_at > FETCH_SECONDS:
            for files in spread.client.run(_checkpoints, job, on_error="ignore").values():
                _unpack(files, runs)
            fetched_at = time.monotonic()

    tasks = (
        functools.partial(_task, trial, trial.code(), job, _pack(trial.config.out) if job else {}) for trial in due
    )
    with tqdm(spread(tasks, fetch), "training", len(grid), initial=len(grid) - len(due), unit="run") as finished:
        for name, failure, files in finished:
            _unpack(files, runs / name)
            if failure:
                failures[name] = failure
    return failures
