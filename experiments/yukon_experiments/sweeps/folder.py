"""A sweep's folder. A sweep may get more values, seeds and deals, but it must remain one experiment."""

from pathlib import Path

from pydantic import Field

from yukon_agents.networks.fingerprints import check_fingerprint
from yukon_agents.networks.runs import CONFIG_FILE, Run, read_settings, read_training
from yukon_agents.stored import Versioned, read_versioned
from yukon_env import Rules, YukonError
from yukon_experiments.benchmark.folder import MAX_AGENTS, read_setup
from yukon_experiments.benchmark.run import BENCHMARK_FOLDER
from yukon_experiments.support.differences import as_json, require_same
from yukon_experiments.support.folders import FolderKind, check_folder
from yukon_experiments.support.pages import SHARED_FILES
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.storage import write_json
from yukon_experiments.sweeps.grid import Trial, label_of
from yukon_experiments.training.config import Settings, overridden
from yukon_experiments.training.settling import HARDWARE_SETTINGS, complete, idle_settings

SWEEP_FORMAT, SWEEP_FILE = 2, "sweep.json"
_RUN_CONFIGS = f"runs/*/seed-*/{CONFIG_FILE}"
_ADVICE = "Choose another --out"


class Header(Versioned):
    """The content of `sweep.json`. Format 1 has only `varied`.

    Attributes:
        varied: The names of the settings that are varied.
        given: The names of the shared settings that were not left to their defaults.
        versions: The versions of the code that last ran the sweep.
    """

    varied: list[str]
    given: list[str] = Field(default_factory=list)
    versions: dict[str, str] = Field(default_factory=dict)


def read_header(out: Path) -> Header:
    """Read the `sweep.json` in a folder, in any format. Raise `YukonError` if it is missing or damaged."""
    return read_versioned(out / SWEEP_FILE, Header, SWEEP_FORMAT, "sweep")


SWEEP_FOLDER = FolderKind(
    "sweep",
    read_header,
    outputs=(*SHARED_FILES, "curves.png", "curves.pdf"),
    data=(SWEEP_FILE, _RUN_CONFIGS, *(f"bench/{pattern}" for pattern in BENCHMARK_FOLDER.data)),
)


def _stored_runs(out: Path) -> list[Path]:
    return [file.parent for file in sorted(out.glob(_RUN_CONFIGS))]


def kept_settings(out: Path, header: Header, varied: list[str], shared: Settings) -> dict[str, Settings]:
    """Find the defaults that have changed since the stored runs began, so that the sweep can keep the old ones.

    Args:
        out: The sweep's folder.
        header: Its header.
        varied: The names of the settings that are to be varied.
        shared: The settings that were given for all runs.

    Returns:
        For the label of each stored combination, the settings whose stored value is not today's default.

    Raises:
        YukonError: If the command differs in any other way from a stored run, even one that it does not ask for.
    """
    work = f"the sweep in {out}"
    require_same(work, {"--vary": " ".join(header.varied)}, {"--vary": " ".join(varied)}, _ADVICE)
    kept, explicit = {}, {*header.given, *shared}
    if {"minutes", "steps"} & shared.keys():
        explicit |= {"minutes", "steps"}
    for stored in (read_settings(run).model_dump() for run in _stored_runs(out)):
        config = complete(overridden(shared, {name: stored[name] for name in varied}) | {"out": out})
        today, ignored = as_json(config.settled()), {"seed", *HARDWARE_SETTINGS, *idle_settings(config)}
        changed = {name: stored[name] for name in today.keys() & stored.keys() - ignored if stored[name] != today[name]}
        require_same(work, changed, {name: today[name] for name in today if name in explicit}, _ADVICE)
        kept[label_of(stored, varied)] = changed
    return kept


def require_same_code(out: Path, grid: list[Trial]) -> None:
    """Raise `YukonError` if a user's network or observation in `grid` has changed since a stored run used it."""
    asked = {(trial.config.policy, trial.config.observation) for trial in grid}
    for folder in _stored_runs(out):
        try:
            run, trained = Run.read(folder), read_training(folder)
        except YukonError:  # the sweep will train this run, or report it as failed
            continue
        if (run.settings.policy, run.settings.observation) in asked and trained and trained.steps:
            check_fingerprint(run.settings, run.tensors, run.file)


def write_header(out: Path, stored: Header, shared: Settings) -> None:
    """Write `sweep.json` in the current format, adding the names of the `shared` settings to those it has."""
    given = sorted({*stored.given, *shared})
    header = Header(format=SWEEP_FORMAT, varied=stored.varied, given=given, versions=versions())
    write_json(out / SWEEP_FILE, header.model_dump())


def checked_benchmark(out: Path, grid: list[Trial]) -> tuple[Rules, str | None]:
    """Check before training that the runs can be benchmarked together.

    Args:
        out: The sweep's folder.
        grid: Its runs.

    Returns:
        The rules of the benchmark, and the luck baseline of its stored games, if they have one.

    Raises:
        YukonError: If the runs need different rules, from each other or from the stored games, or are too many.
    """
    rules = Rules(any(trial.config.foundation_return for trial in grid), ranks=grid[0].config.ranks)
    if any(trial.config.ranks != rules.ranks for trial in grid):
        raise YukonError("runs with different ranks play different games, and cannot be compared: use a sweep for each")
    if not check_folder(out / "bench", BENCHMARK_FOLDER):
        return rules, None
    setup, work = read_setup(out / "bench"), f"the sweep in {out}"
    require_same(work, {"ranks": setup.rules.ranks}, {"ranks": rules.ranks}, _ADVICE)
    if rules.foundation_return and not setup.rules.foundation_return:
        cause = "its games were played without returns, and a run that has foundation_return plays with them"
        raise YukonError(f"cannot resume {work}: {cause}. {_ADVICE}")
    if len({*setup.agents, *(trial.name for trial in grid)}) > MAX_AGENTS:
        raise YukonError(f"too many runs, counting those already in {out}: the limit is {MAX_AGENTS}")
    return setup.rules, setup.judge
