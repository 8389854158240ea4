"""`sweep`: train every setting under several seeds, and benchmark the runs."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from os import PathLike
from typing import Any

from yukon_agents.networks.runs import Run
from yukon_env import YukonError
from yukon_experiments.benchmark.folder import PLAN_FILE, read_plan
from yukon_experiments.benchmark.judging import checked_luck
from yukon_experiments.benchmark.run import bench
from yukon_experiments.games.deal_lists import checked_deals
from yukon_experiments.support.storage import claimed
from yukon_experiments.support.typed import user_path
from yukon_experiments.support.workers import spread_over
from yukon_experiments.sweeps.figures import SweepSummary
from yukon_experiments.sweeps.grid import check_folder, trials, write_header
from yukon_experiments.sweeps.report import write_report
from yukon_experiments.sweeps.trainer import train_all


def sweep(
    vary: Mapping[str, Iterable[Any]] | Iterable[tuple[str, Iterable[Any]]],
    deals: str | int | Iterable[int] = "1-1000",
    *,
    out: str | PathLike[str],
    seeds: int = 3,
    luck: str | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    **settings: Any,
) -> SweepSummary:
    """`vary` gives values by setting, and `settings` are those of `TrainConfig` that all runs share.

    What `out` holds already is not done again. A run that fails is reported, and tried again the next time.
    """
    home, numbers, luck = user_path(out), checked_deals(deals), checked_luck(luck)
    grid = trials(vary, seeds, ({"threads": 1} if workers != 1 or scheduler else {}) | settings, home)
    check_folder(home, grid)
    with ExitStack() as stack:
        with spread_over(workers, scheduler, {file for trial in grid for file in trial.code().files()}) as spread:
            stack.enter_context(claimed(home))
            write_header(home, grid)
            failures = train_all(grid, home / "runs", spread)
        for trial in grid:
            try:
                Run.read(trial.config.out)
            except YukonError as damage:
                failures.setdefault(trial.name, str(damage))
        if not (runs := {trial.name: trial.config.out for trial in grid if trial.name not in failures}):
            raise YukonError(f"every run failed; the first: {failures[grid[0].name]}")
        if luck is None and not ((home / "bench" / PLAN_FILE).exists() and read_plan(home / "bench").judge):
            luck = "quick"
        returns = any(trial.config.foundation_return for trial in grid)
        bench(
            runs,
            numbers,
            out=home / "bench",
            foundation_return=returns,
            luck=luck,
            losses=0,
            workers=workers,
            scheduler=scheduler,
        )
        summary = SweepSummary.read(home / "bench", grid, list(numbers), luck != "off", failures)
        write_report(summary, home)
        return summary
