import os
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from yukon_experiments.cli import main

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
