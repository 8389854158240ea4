"""`sweep`: train every setting under several seeds, and benchmark the runs."""

from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike
from typing import Any

from yukon_agents.networks.runs import Run
from yukon_env import YukonError
from yukon_experiments.benchmark.run import MAX_GAMES, bench
from yukon_experiments.benchmark.scoring import checked_luck
from yukon_experiments.games.deal_lists import checked_deals
from yukon_experiments.support.folders import check_folder, locked, writing
from yukon_experiments.support.typed import user_path
from yukon_experiments.support.workers import spread_over
from yukon_experiments.sweeps import folder
from yukon_experiments.sweeps.grid import Vary, read_choices, trials
from yukon_experiments.sweeps.summary import SweepSummary
from yukon_experiments.sweeps.trainer import train_all


def sweep(
    vary: Vary,
    deals: str | int | Iterable[int] = "1-1000",
    *,
    out: str | PathLike[str],
    seeds: int = 3,
    luck: str | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    **settings: Any,
) -> SweepSummary:
    """Train every combination of values under several seeds, benchmark the runs, and give the comparison.

    What `out` holds already is not done again. A run that fails is in the summary's `failures`, and is tried again
    the next time.

    Args:
        vary: values by setting of `TrainConfig`, such as `{"learning_rate": [1e-3, 3e-3]}`.
        deals: those that every run plays.
        out: the folder for the runs, their benchmark and the report.
        seeds: how many runs each combination gets, from the setting `seed` on.
        luck: "off", "quick" or "deep". By default as the folder has it, else "quick".
        workers: local processes. Or else `scheduler`: the address of a Dask cluster.
        settings: those of `TrainConfig` that all runs share.
    """
    home, numbers, luck, choices = user_path(out), checked_deals(deals), checked_luck(luck), read_choices(vary)
    shared = ({"threads": 1} if workers != 1 or scheduler else {}) | settings
    known = check_folder(home, folder.SWEEP_FOLDER)
    header = folder.read_header(home) if known else folder.Header(format=folder.SWEEP_FORMAT, varied=list(choices))
    grid = trials(choices, seeds, shared, home, folder.kept_settings(home, header, list(choices), shared))
    folder.require_same_code(home, grid)
    returns, judge = folder.checked_benchmark(home, grid)
    if len(grid) * len(numbers) > MAX_GAMES:
        raise YukonError(f"too many games: the limit is {MAX_GAMES:,}")
    with ExitStack() as stack:
        with spread_over(workers, scheduler, {file for trial in grid for file in trial.code().files()}) as spread:
            stack.enter_context(locked(home))
            folder.write_header(home, header, shared)
            failures = train_all(grid, home / "runs", spread)
        for trial in grid:
            try:
                Run.read(trial.config.out)
            except YukonError as damage:
                failures.setdefault(trial.name, str(damage))
        if not (runs := {trial.name: trial.config.out for trial in grid if trial.name not in failures}):
            raise YukonError(f"every run failed; the first: {failures[grid[0].name]}")
        bench(
            runs,
            numbers,
            out=home / "bench",
            foundation_return=returns,
            luck=luck or (None if judge else "quick"),
            losses=0,
            workers=workers,
            scheduler=scheduler,
        )
        summary = SweepSummary.read(home, grid, list(numbers), luck != "off", failures)
        with writing(home, folder.SWEEP_FOLDER):
            summary.write(home, "curves", "sweeps/report.html.jinja")
        return summary
