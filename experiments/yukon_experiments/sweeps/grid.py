"""The runs of a sweep: every combination of the varied values, under every seed."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from yukon_agents.networks.runs import CONFIG_FILE
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_experiments.benchmark.folder import MAX_AGENTS
from yukon_experiments.support.typed import split_values
from yukon_experiments.support.users_code import UsersCode
from yukon_experiments.training.config import TrainConfig, overridden
from yukon_experiments.training.settling import MAY_CHANGE, idle_settings, settle

Settings = dict[str, Any]  # of `TrainConfig`, by name
Vary = Mapping[str, Iterable[Any]] | Iterable[tuple[str, Iterable[Any]]]
_FRACTIONS = [name for name, kind in TrainConfig.__annotations__.items() if "float" in str(kind)]


class Trial(NamedTuple):
    """One run."""

    setting: str  # its label
    values: dict[str, str]  # of what is varied
    name: str  # its folder within `runs`, and its label in the benchmark
    config: TrainConfig

    def code(self) -> UsersCode:
        return UsersCode.of(self.config.policy, self.config.observation)


def _shown(value: Any) -> str:
    return "x".join(map(str, value)) or "none" if isinstance(value, list) else str(value).removesuffix("-v1")


def label_of(settings: Settings, varied: Iterable[str]) -> str:
    """Such as `learning_rate=0.001 hidden=96x48`, from settings as a run stores them."""
    return " ".join(f"{name}={_shown(settings[name])}" for name in varied) or "default"


def _folder_name(label: str) -> str:
    plain = re.sub(r"[^a-z0-9_.-]", "_", usual := label.replace("=", "-").replace(" ", "_"))[:80]
    return plain if plain == usual else f"{plain}-{hashlib.sha256(ascii(label).encode()).hexdigest()[:8]}"


def read_choices(vary: Vary) -> dict[str, list[Any]]:
    """The values of each varied setting, from lists or from text with commas."""
    choices: dict[str, list[Any]] = {}
    for key, values in vary.items() if isinstance(vary, Mapping) else vary:
        if (name := str(key).lstrip("-").lower().replace("-", "_")) in choices:
            raise YukonError(f"{name} is varied twice")
        if name in ("seed", "out"):
            raise YukonError(f"{name} is not for --vary: the sweep sets it")
        if isinstance(values, str) and name == "policy":
            values = [value.strip() for value in re.split(r",(?!\w+=)", values)]  # a network's options have commas too
        elif isinstance(values, str):  # but for steps, 256,512 is the list that one expects
            values = split_values(values, name, fractions=name in _FRACTIONS, warn=name == "steps")
        if not isinstance(values, Iterable):
            raise YukonError(f"the values of {name} must be a list, not {excerpt(values)}")
        choices[name] = list(islice(values, MAX_AGENTS + 1))
        if not choices[name] or "" in choices[name]:
            raise YukonError(f"a value of {name} is missing")
    return choices


def trials(
    choices: dict[str, list[Any]], seeds: int, shared: Settings, out: Path, kept: Mapping[str, Settings] | None = None
) -> list[Trial]:
    """Every run, checked as `train` would check it. Seeds go round first, so that a stopped sweep is even.

    `kept` has, by label, the earlier defaults with which a stored setting goes on. A new one gets those common to all.
    """
    if whole_number("seeds", seeds, 1) * prod(map(len, choices.values())) > MAX_AGENTS:
        raise YukonError(f"too many runs: the limit is {MAX_AGENTS}")
    first, *others = list((kept := kept or {}).values()) or [{}]
    common = {name: value for name, value in first.items() if all((name, value) in other.items() for other in others)}
    found: dict[str, Trial] = {}
    for number, *values in product(range(seeds), *choices.values()):
        given = overridden(shared, dict(zip(choices, values, strict=True)))
        settled = (plain := settle(given | {"out": out})).settled()
        label, seed = label_of(settled, choices), settled["seed"] + number
        if (name := f"{_folder_name(label)}/seed-{seed}") in found:
            raise YukonError(f"the setting {label} is given twice")
        home = out / "runs" / name
        earlier = {key: value for key, value in kept.get(label, common).items() if key not in idle_settings(plain)}
        config = settle(given | earlier | {"out": home, "seed": seed}, (home / CONFIG_FILE).exists())
        found[name] = Trial(label, {name: _shown(settled[name]) for name in choices}, name, config)
    return list(found.values())


def also_differing(grid: list[Trial]) -> list[str]:
    """The settings that are not varied and yet differ, since their defaults depend on those that are."""
    first, *others = (trial.config.settled() for trial in grid)
    names = (name for name in first if name not in ("seed", *MAY_CHANGE, *grid[0].values))
    return [name for name in names if any(other[name] != first[name] for other in others)]
