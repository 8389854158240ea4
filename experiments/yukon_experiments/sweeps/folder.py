"""A sweep's folder. It may get more values, seeds and deals, but it stays one experiment."""

from pathlib import Path

from pydantic import Field

from yukon_agents.networks.runs import CONFIG_FILE, read_config, read_settings, read_training
from yukon_agents.stored import Versioned, read_versioned
from yukon_env import YukonError
from yukon_experiments.benchmark.folder import MAX_AGENTS, read_setup
from yukon_experiments.benchmark.run import BENCHMARK_FOLDER
from yukon_experiments.support.folders import FolderKind, check_folder
from yukon_experiments.support.pages import SHARED_FILES
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.sameness import as_json, require_same
from yukon_experiments.support.storage import write_json
from yukon_experiments.support.users_code import UsersCode
from yukon_experiments.sweeps.grid import Settings, Trial, label_of
from yukon_experiments.training.config import overridden
from yukon_experiments.training.settling import MAY_CHANGE, settle

SWEEP_FORMAT, SWEEP_FILE = 2, "sweep.json"
_ADVICE = "Choose another --out"


class Header(Versioned):
    """`sweep.json`. Format 1 has only `varied`."""

    varied: list[str]
    given: list[str] = Field(default_factory=list)  # the shared settings that were not left to their defaults
    versions: dict[str, str] = Field(default_factory=dict)  # of the code that last ran the sweep


def read_header(out: Path) -> Header:
    """Of either format."""
    return read_versioned(out / SWEEP_FILE, Header, SWEEP_FORMAT, "sweep")


SWEEP_FOLDER = FolderKind("sweep", read_header, (*SHARED_FILES, "curves.png", "curves.pdf"))


def _stored_runs(out: Path) -> list[Path]:
    return [file.parent for file in sorted(out.glob(f"runs/*/seed-*/{CONFIG_FILE}"))]


def kept_settings(out: Path, header: Header, varied: list[str], shared: Settings) -> dict[str, Settings]:
    """By label, the settings that a stored run left to a default which is another one today.

    Raises if the `shared` settings differ in any other way from those of a stored run, be it asked for or not.
    """
    require_same(f"the sweep in {out}", {"--vary": " ".join(header.varied)}, {"--vary": " ".join(varied)}, _ADVICE)
    kept, said = {}, {*header.given, *shared, *["minutes", "steps"] * bool({"minutes", "steps"} & shared.keys())}
    for stored in (read_settings(run).model_dump() for run in _stored_runs(out)):
        today = as_json(settle(overridden(shared, {name: stored[name] for name in varied}) | {"out": out}).settled())
        changed = {name: stored[name] for name in today.keys() & stored.keys() if stored[name] != today[name]}
        changed = {name: value for name, value in changed.items() if name not in ("seed", *MAY_CHANGE)}
        require_same(f"the sweep in {out}", changed, {name: today[name] for name in today if name in said}, _ADVICE)
        kept[label_of(stored, varied)] = changed
    return kept


def require_same_code(out: Path, grid: list[Trial]) -> None:
    """Raises if the user's network or observation has changed since a stored run trained with it."""
    asked = [trial.code() for trial in grid]
    for run in _stored_runs(out):
        config, trained = read_config(run), read_training(run)
        code = UsersCode.of(config.settings.policy, config.settings.observation)
        if code in asked and config.code is not None and trained and trained.steps:
            require_same(f"the sweep in {out}", {"code": config.code}, {"code": code.digests()}, _ADVICE)


def write_header(out: Path, stored: Header, shared: Settings) -> None:
    """In today's format."""
    given = sorted({*stored.given, *shared})
    header = Header(format=SWEEP_FORMAT, varied=stored.varied, given=given, versions=versions())
    write_json(out / SWEEP_FILE, header.model_dump())


def checked_benchmark(out: Path, grid: list[Trial]) -> tuple[bool, str | None]:
    """The return rule of the sweep's benchmark, and its judge so far. Raises now what `bench` would after training."""
    returns = any(trial.config.foundation_return for trial in grid)
    if not check_folder(out / "bench", BENCHMARK_FOLDER):
        return returns, None
    setup = read_setup(out / "bench")
    if returns and not setup.foundation_return:
        cause = "its games were played without returns, and a run that has foundation_return plays with them"
        raise YukonError(f"cannot resume the sweep in {out}: {cause}. {_ADVICE}")
    if len({*setup.agents, *(trial.name for trial in grid)}) > MAX_AGENTS:
        raise YukonError(f"too many runs, with those that {out} has: the limit is {MAX_AGENTS}")
    return setup.foundation_return, setup.judge
