"""`sweep`: train every combination of settings under several seeds, and benchmark the runs."""

from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike

from yukon_agents.networks.runs import Run
from yukon_env import YukonError
from yukon_experiments.benchmark.run import MAX_GAMES, bench
from yukon_experiments.benchmark.scoring import checked_luck
from yukon_experiments.games.deal_lists import checked_deals
from yukon_experiments.support.folders import check_folder, locked, writing
from yukon_experiments.support.typed import user_path
from yukon_experiments.support.workers import worker_pool
from yukon_experiments.sweeps import folder
from yukon_experiments.sweeps.grid import Vary, read_choices, trials
from yukon_experiments.sweeps.summary import SweepSummary
from yukon_experiments.sweeps.trainer import train_all
from yukon_experiments.training.config import with_rules_expanded


def sweep(
    vary: Vary,
    deals: str | int | Iterable[int] = "1-1000",
    *,
    out: str | PathLike[str],
    seeds: int = 3,
    luck: str | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    **settings: object,
) -> SweepSummary:
    """Train every combination of values under several seeds, benchmark the runs, and compare the combinations.

    Work that is already in `out` is not repeated. A run that fails is listed in the summary's `failures`, and is tried
    again by the next call.

    Args:
        vary: The values to try for settings of `TrainConfig`, such as `{"learning_rate": [1e-3, 3e-3]}`.
        deals: The deals that every trained agent plays, such as "1-200".
        out: The folder for the runs, their benchmark and the report.
        seeds: The number of runs for each combination. Their seeds count up from the setting `seed`.
        luck: The luck adjustment: "off", "quick" or "deep". The default is that of the folder, or else "quick".
        workers: The number of local processes.
        scheduler: The address of a Dask cluster to use instead.
        **settings: The settings of `TrainConfig` that all runs share.

    Returns:
        The comparison. Print it for its tables; a notebook also shows the learning curves.

    Raises:
        YukonError: If a setting is invalid, if the folder holds another experiment, or if every run fails.
    """
    home, numbers, luck, choices = user_path(out), checked_deals(deals), checked_luck(luck), read_choices(vary)
    shared = ({"threads": 1} if workers != 1 or scheduler else {}) | with_rules_expanded(settings)
    exists = check_folder(home, folder.SWEEP_FOLDER)
    header = folder.read_header(home) if exists else folder.Header(format=folder.SWEEP_FORMAT, varied=list(choices))
    if choices.keys() == set(header.varied):
        choices = {name: choices[name] for name in header.varied}  # their order decides the names of the runs' folders
    grid = trials(choices, seeds, shared, home, folder.kept_settings(home, header, list(choices), shared))
    folder.require_same_code(home, grid)
    rules, judge = folder.checked_benchmark(home, grid)
    if len(grid) * len(numbers) > MAX_GAMES:
        raise YukonError(f"too many games: the limit is {MAX_GAMES:,}")
    with ExitStack() as stack:
        with worker_pool(workers, scheduler, {file for trial in grid for file in trial.code().files()}) as pool:
            stack.enter_context(locked(home))
            folder.write_header(home, header, shared)
            failures = train_all(grid, home / "runs", pool)
        for trial in grid:
            try:
                Run.read(trial.config.out)
            except YukonError as damage:
                failures.setdefault(trial.name, str(damage))
        runs = {trial.name: trial.config.out for trial in grid if trial.name not in failures}
        if not runs:
            raise YukonError(f"every run failed; the first failure was: {failures[grid[0].name]}")
        bench(
            runs,
            numbers,
            out=home / "bench",
            rules=rules,
            luck=luck or (None if judge else "quick"),
            losses=0,
            workers=workers,
            scheduler=scheduler,
        )
        summary = SweepSummary.read(home, grid, list(numbers), luck != "off", failures)
        with writing(home, folder.SWEEP_FOLDER):
            summary.write(home, "curves", "sweeps/report.html.jinja")
        return summary
