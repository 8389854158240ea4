"""The runs of a sweep, and the file that heads its folder."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from yukon_agents.networks.runs import CONFIG_FILE, read_settings
from yukon_agents.stored import Versioned, read_versioned
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_experiments.benchmark.folder import MOST_AGENTS
from yukon_experiments.support.storage import is_unused, write_json
from yukon_experiments.support.typed import split_list
from yukon_experiments.support.users_code import UsersCode
from yukon_experiments.training.config import MAY_CHANGE, TrainConfig, following, make_config, overridden

SWEEP_FORMAT, SWEEP_FILE = 1, "sweep.json"


class Trial(NamedTuple):
    setting: str  # its label
    values: dict[str, Any]  # of what is varied
    name: str  # its folder within `runs`, and its label in the benchmark
    config: TrainConfig

    def code(self) -> UsersCode:
        return UsersCode.of(self.config.policy, self.config.observation)


class _Header(Versioned):
    varied: list[str]


def _shown(value: Any) -> str:
    return "x".join(map(str, value)) or "none" if isinstance(value, list) else str(value).removesuffix("-v1")


def _folder_name(label: str) -> str:
    plain = re.sub(r"[^a-z0-9_.-]", "_", usual := label.replace("=", "-").replace(" ", "_"))[:80]
    return plain if plain == usual else f"{plain}-{hashlib.sha256(ascii(label).encode()).hexdigest()[:8]}"


def parse_vary(texts: Iterable[str]) -> list[tuple[str, Any]]:
    """From words such as `learning-rate=1e-3,3e-3`."""
    for text in texts:
        if not re.fullmatch(r"[\w-]+=.+", text):
            raise YukonError(f"write what to vary as NAME=A,B, not {excerpt(text)}")
    return [(name, values) for name, _, values in (text.partition("=") for text in texts)]


def _choices(vary: Any) -> dict[str, list[Any]]:
    choices: dict[str, list[Any]] = {}
    for key, values in vary.items() if isinstance(vary, Mapping) else vary:
        if (name := str(key).lstrip("-").lower().replace("-", "_")) in (*choices, "seed", "out"):
            raise YukonError(
                f"{name} " + ("is varied twice" if name in choices else "is not for --vary: the sweep sets it")
            )
        if isinstance(values, str):
            values = split_list(values, name, warn=name == "steps")  # elsewhere 256,512 is what one expects
        if not isinstance(values, Iterable):
            raise YukonError(f"the values of {name} must be a list, not {excerpt(values)}")
        choices[name] = list(islice(values, MOST_AGENTS + 1))
        if not choices[name] or "" in choices[name]:
            raise YukonError(f"a value of {name} is missing")
    return choices


def trials(vary: Any, seeds: int, settings: dict[str, Any], out: Path) -> list[Trial]:
    """Every combination under every seed, each checked. Seeds go round first, so that a stopped sweep is even."""
    choices, found = _choices(vary), dict[str, Trial]()
    if whole_number("seeds", seeds, 1) * prod(map(len, choices.values())) > MOST_AGENTS:
        raise YukonError(f"too many runs: the limit is {MOST_AGENTS}")
    for number, *values in product(range(seeds), *choices.values()):
        given = overridden(settings, dict(zip(choices, values, strict=True)))
        if earlier := make_config(given | {"out": out}).start_from:
            given = following(earlier, given)
        settled = make_config(given | {"out": out}).settled()
        shown, seed = {name: _shown(settled[name]) for name in choices}, settled["seed"] + number
        label = " ".join(f"{name}={value}" for name, value in shown.items()) or "default"
        if (name := f"{_folder_name(label)}/seed-{seed}") in found:
            raise YukonError(f"the setting {label} is given twice")
        found[name] = Trial(label, shown, name, make_config(given | {"out": out / "runs" / name, "seed": seed}))
    return list(found.values())


def check_folder(out: Path, grid: list[Trial]) -> None:
    """A sweep may get more values, seeds and deals, but its runs stay what they were."""
    if is_unused(out):
        return
    if (varied := read_versioned(out / SWEEP_FILE, _Header, SWEEP_FORMAT, "sweep").varied) != list(grid[0].values):
        raise YukonError(f"cannot resume the sweep in {out}: it varies {', '.join(varied) or 'nothing'}")
    for config in (trial.config for trial in grid if (trial.config.out / CONFIG_FILE).exists()):
        stored = read_settings(config.out).model_dump()
        for name, value in config.settled().items():
            if name not in MAY_CHANGE and stored.get(name, value) != value:
                raise YukonError(f"cannot resume the sweep in {out} with {name} = {value}: it has {stored[name]}")


def write_header(out: Path, grid: list[Trial]) -> None:
    write_json(out / SWEEP_FILE, _Header(format=SWEEP_FORMAT, varied=list(grid[0].values)).model_dump())
