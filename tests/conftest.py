import os
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from yukon_experiments.cli import main

if sys.platform == "win32":
    import _winapi

    vars(_winapi).pop("CopyFile2", None)  # Wine lacks this call, and without it shutil copies in Python

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["OMP_NUM_THREADS"] = "1"  # on a busy machine, torch's waiting threads slow small models tenfold
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def examine_losses_only_on_request():
    """The suite runs many benchmarks, and each would spend seconds on it."""
    with patch("yukon_experiments.benchmark.losses.SAMPLE", 0):
        yield


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return Path()


@pytest.fixture
def no_sandbox(here, monkeypatch):
    """Agents given by name play in this process, which saves the seconds that one of their own takes to start."""
    from yukon_experiments.games import agent_process
    from yukon_experiments.support.worker_process import WorkerProcess

    def call(self, function, timeout=None):
        if agent_process._loaded.get("sandbox", self) is not self:
            agent_process._loaded.clear()
        result, agent_process._loaded["sandbox"] = function(), self
        return result

    def close(*_):
        agent_process._loaded.clear()
        for file in Path().glob("*.py"):
            sys.modules.pop(file.stem, None)

    monkeypatch.setattr(WorkerProcess, "call", call)
    monkeypatch.setattr(WorkerProcess, "close", close)
    monkeypatch.setattr(agent_process, "_first_folder", Path.cwd)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


@pytest.fixture
def no_reports(monkeypatch):
    """For tests that read only the games or the summary: drawing a report takes a second."""
    monkeypatch.setattr("yukon_experiments.benchmark.run.write_report", lambda *_: None)


@pytest.fixture
def yukon(here, capsys):
    """Runs a command in an empty folder. Gives its output or, with `fails`, its one line of complaint."""

    def run(command, *more, fails=False):
        capsys.readouterr()
        try:
            status = main([*command.split(), *map(str, more)])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        if not fails:
            return out
        [complaint] = [line for line in err.splitlines() if "compiling" not in line]
        return complaint

    return run
