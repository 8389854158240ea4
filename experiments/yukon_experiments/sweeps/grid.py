"""The runs of a sweep: every combination of the varied values, under every seed."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import NamedTuple

from yukon_agents.networks.runs import CONFIG_FILE
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_experiments.benchmark.folder import MAX_AGENTS
from yukon_experiments.support.typed import split_values
from yukon_experiments.support.users_code import UsersCode
from yukon_experiments.training.config import Settings, TrainConfig, overridden
from yukon_experiments.training.settling import HARDWARE_SETTINGS, complete, idle_settings, settle

Vary = Mapping[str, Iterable[object]] | Iterable[tuple[str, Iterable[object]]]
Choices = dict[str, list[object]]  # the values of each varied setting
_FRACTIONS = [name for name, kind in TrainConfig.__annotations__.items() if "float" in str(kind)]


class Trial(NamedTuple):
    """One run of a sweep.

    Attributes:
        setting: The label of its combination of values, which it shares with the other seeds.
        values: Its value for each varied setting, as text.
        name: Its folder within `runs`, which is also its label in the benchmark.
        config: Its settings.
    """

    setting: str
    values: dict[str, str]
    name: str
    config: TrainConfig

    def code(self) -> UsersCode:
        """Return the user's network and observation, in a form that can be sent to another process."""
        return UsersCode.of(self.config.policy, self.config.observation)


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return "x".join(map(str, value)) or "none"
    return str(value).removesuffix("-v1")


def label_of(settings: Settings, varied: Iterable[str]) -> str:
    """Return a label such as `learning_rate=0.001 hidden=96x48` for a run's stored settings."""
    return " ".join(f"{name}={_as_text(settings[name])}" for name in varied) or "default"


def _folder_name(label: str) -> str:
    """Return a safe folder name. If characters had to be replaced, a hash keeps different labels apart."""
    readable = label.replace("=", "-").replace(" ", "_")
    safe = re.sub(r"[^a-z0-9_.-]", "_", readable)[:80]
    return safe if safe == readable else f"{safe}-{hashlib.sha256(ascii(label).encode()).hexdigest()[:8]}"


def read_choices(vary: Vary) -> Choices:
    """Return the values of each varied setting, which may be given as a list or as text with commas.

    Raises:
        YukonError: If a setting is varied twice or cannot be varied, or if a value is missing.
    """
    choices: Choices = {}
    for key, values in vary.items() if isinstance(vary, Mapping) else vary:
        name = str(key).lstrip("-").lower().replace("-", "_")
        if name in choices:
            raise YukonError(f"{name} is varied twice")
        if name in ("seed", "out"):
            raise YukonError(f"{name} cannot be varied, because the sweep sets it for each run")
        if name == "rules":
            raise YukonError("rules cannot be varied as a whole: vary foundation_return or face_down")
        if isinstance(values, str) and name == "policy":
            values = [value.strip() for value in re.split(r",(?!\w+=)", values)]  # a network's options have commas too
        elif isinstance(values, str):  # "256,512" is clearly a list, except for steps, where it could be one number
            values = split_values(values, name, fractions=name in _FRACTIONS, warn=name == "steps")
        if not isinstance(values, Iterable):
            raise YukonError(f"the values of {name} must be a list, got {excerpt(values)}")
        choices[name] = list(islice(values, MAX_AGENTS + 1))
        if not choices[name] or "" in choices[name]:
            raise YukonError(f"a value of {name} is missing")
    return choices


def _combinations(choices: Choices, shared: Settings) -> list[Settings]:
    """Return the settings of each combination. A shared setting is left out where only other combinations use it."""
    combinations = [
        overridden(shared, dict(zip(choices, values, strict=True))) for values in product(*choices.values())
    ]
    idle = [set(idle_settings(complete(settings))) for settings in combinations]
    droppable = shared.keys() - choices.keys() - set.intersection(*idle)
    return [
        {name: value for name, value in settings.items() if name not in droppable & names}
        for settings, names in zip(combinations, idle, strict=True)
    ]


def trials(
    choices: Choices, seeds: int, shared: Settings, out: Path, kept: Mapping[str, Settings] | None = None
) -> list[Trial]:
    """Return every run of a sweep. They are ordered by seed, so that a stopped sweep has covered its settings evenly.

    Args:
        choices: The values of each varied setting.
        seeds: The number of runs for each combination.
        shared: The settings of all runs.
        out: The sweep's folder.
        kept: By label, the earlier defaults with which a stored combination continues. A new combination gets those
            that all stored ones have in common.

    Raises:
        YukonError: If there are too many runs, if two are the same, or if `train` would refuse one.
    """
    if whole_number("seeds", seeds, 1) * prod(map(len, choices.values())) > MAX_AGENTS:
        raise YukonError(f"too many runs: the limit is {MAX_AGENTS}")
    kept = kept or {}
    first, *others = list(kept.values()) or [{}]
    common = {name: value for name, value in first.items() if all((name, value) in other.items() for other in others)}
    found: dict[str, Trial] = {}
    for number, given in product(range(seeds), _combinations(choices, shared | {"out": out})):
        with_defaults = settle(given)
        settled, idle = with_defaults.settled(), idle_settings(with_defaults)
        label, seed = label_of(settled, choices), settled["seed"] + number
        name = f"{_folder_name(label)}/seed-{seed}"
        if name in found:
            raise YukonError(f"the setting {label} is given twice")
        folder = out / "runs" / name
        earlier = {key: value for key, value in kept.get(label, common).items() if key not in idle}
        config = settle(given | earlier | {"out": folder, "seed": seed}, (folder / CONFIG_FILE).exists())
        found[name] = Trial(label, {key: _as_text(settled[key]) for key in choices}, name, config)
    return list(found.values())


def also_differing(grid: list[Trial]) -> list[str]:
    """Return the settings that are not varied but still differ between runs, because their defaults do."""
    values: dict[str, set[str]] = {}
    for trial in grid:
        ignored = {"seed", *HARDWARE_SETTINGS, *trial.values, *idle_settings(trial.config)}
        for name, value in trial.config.settled().items():
            if name not in ignored:
                values.setdefault(name, set()).add(repr(value))
    return [name for name in values if len(values[name]) > 1]
