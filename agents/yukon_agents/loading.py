"""`load`: an agent from its name."""

import functools
import importlib
import inspect
import json
import re
import sys
from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from yukon_agents.agent import Agent
from yukon_agents.baselines import GreedyAgent, RandomAgent
from yukon_agents.learned import ScorerAgent, SearchAgent
from yukon_agents.policy import PolicyAgent
from yukon_agents.runs import Run
from yukon_env.errors import YukonError, excerpt
from yukon_env.game import Game
from yukon_env.guesses import GUESSES, MOST_GUESSES

SHIPPED = Path(__file__).parent / "weights"
_WEIGHTS = {"search": SHIPPED / "linear", "ppo": SHIPPED / "ppo", "ppo-search": SHIPPED / "ppo"}
_IMPORT_PATH = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")
_LAST_OPTION = re.compile(r"(.+)[@,](\w+)=([^@,]*)", re.DOTALL)


def from_run(
    folder: Path, weights: str = "best", budget: int | None = None, horizon: int = 5, guesses: int = GUESSES
) -> Agent:
    """A run's agent. With a `budget`, its network guides a search."""
    run = Run.read(folder, weights)
    if run.settings.policy == "scorer":
        return ScorerAgent(run, guesses) if budget is None else SearchAgent(run, budget, horizon, guesses)
    if budget is not None or guesses != GUESSES:
        raise YukonError(f"{folder} holds a stock MLP, which cannot guide a search or take other guesses")
    run.mlp_scores(Game(1).observe(run.settings.observation), Game(1).action_mask())  # damage shows now, not in a game
    return PolicyAgent(run.mlp_scores, run.settings.observation, run.settings.mask_repeats)


def _search(budget: int = 200, horizon: int = 5) -> Agent:
    return SearchAgent(Run.read(_WEIGHTS["search"]), budget, horizon, MOST_GUESSES)


def _ppo(guesses: int = MOST_GUESSES) -> Agent:
    return ScorerAgent(Run.read(_WEIGHTS["ppo"]), guesses)


def _ppo_search(budget: int = 400, horizon: int = 5) -> Agent:
    return SearchAgent(Run.read(_WEIGHTS["ppo-search"]), budget, horizon, MOST_GUESSES)


BUILT_IN: dict[str, Callable[..., Agent]] = {
    "random": RandomAgent,
    "greedy": GreedyAgent,
    "search": _search,
    "ppo": _ppo,
    "ppo-search": _ppo_search,
}


def split_options(spec: str) -> tuple[str, dict[str, Any]]:
    """`search@budget=500@horizon=3` as a name and options. A value is JSON if it can be, and else text."""
    options: dict[str, Any] = {}
    while not Path(spec).is_dir() and (match := _LAST_OPTION.fullmatch(spec)):
        spec, key, value = match.groups()
        try:
            options.setdefault(key, json.loads(value.lower() if value in ("True", "False") else value))
        except ValueError:
            options.setdefault(key, value)
    return spec, options


def run_folder(name: str) -> Path | None:
    """The folder of the weights behind a name without options, if there are any."""
    if name in BUILT_IN:
        return _WEIGHTS.get(name)
    return Path(name) if Path(name).is_dir() else None


def _imported(name: str) -> Callable[..., Any]:
    module, attribute = name.split(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        found: Any = functools.reduce(getattr, attribute.split("."), importlib.import_module(module))
    except Exception as error:
        raise YukonError(f"cannot import the agent {name}: {type(error).__name__}: {error}") from error
    if not callable(found):
        raise YukonError(f"{name} must be a class or function that makes an agent, not {excerpt(found)}")
    return found


def _maker(name: str) -> Callable[..., Any]:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name and run_folder(name):
        return functools.partial(from_run, Path(name))
    if _IMPORT_PATH.fullmatch(name):
        return _imported(name)
    hint = "; options are written name@option=value" if "@" in name else ""
    raise YukonError(
        f"no agent or run folder {name!r}: give one of {', '.join(BUILT_IN)}, a run folder or module:attribute{hint}"
    )


def checked_agent(agent: Any, name: str) -> Agent:
    if isinstance(agent, type) or not all(callable(getattr(agent, method, None)) for method in ("reset", "act")):
        raise YukonError(f"{name} is no agent: an agent is an object with the methods reset and act")
    return agent


def load(name: str | PathLike[str], /, **options: Any) -> Agent:
    """A built-in agent, a training run's folder, or a user's `module:attribute`, made with the options."""
    if not isinstance(name, str | PathLike):
        raise YukonError(f"an agent's name is text or a path, not {excerpt(name)}")
    name, written = split_options(fspath(name))
    maker, options = _maker(name), written | options
    try:
        inspect.signature(maker).bind(**options)
    except TypeError as error:
        known = ", ".join(inspect.signature(maker).parameters) or "none"
        raise YukonError(f"{name}: {error}; its options: {known}") from None
    try:
        return checked_agent(maker(**options), name)
    except YukonError:
        raise
    except Exception as error:
        raise YukonError(f"cannot make the agent {name}: {type(error).__name__}: {error}") from error
