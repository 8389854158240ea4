"""`load`: an agent from its name."""

import functools
import inspect
from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from yukon_agents.agent import Agent
from yukon_agents.names import IMPORT_PATH, imported, is_folder
from yukon_agents.names import split_options as split_options
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.runs import SHIPPED as SHIPPED
from yukon_agents.networks.runs import Run
from yukon_agents.players.policy import EvaluatorAgent
from yukon_agents.players.registry import BUILT_IN, VERSIONS, Shipped, checked_version
from yukon_agents.players.searching import SearchAgent
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.outlook.guesses import GUESSES


def from_run(
    folder: Path,
    weights: str = "best",
    budget: int | None = None,
    horizon: int = 5,
    guesses: int = GUESSES,
    seconds: float | None = None,
) -> Agent:
    """A run's agent. With a `budget` or `seconds`, its network guides a search."""
    run = Run.read(folder, weights)
    if budget is None and seconds is None:
        return EvaluatorAgent(run, guesses)
    return SearchAgent(run, budget, horizon, guesses, seconds=seconds)


def _shipped(name: str, version: Any) -> Shipped:
    return VERSIONS[name][checked_version(name, version, VERSIONS[name])]


def run_folder(name: str, version: int | None = None) -> Path | None:
    """The folder of the weights behind a name without options, if there are any."""
    if name in BUILT_IN:
        return _shipped(name, version).weights
    return Path(name).expanduser() if is_folder(name) else None


def _imported(name: str) -> Callable[..., Any]:
    found = imported(name, "agent")
    if not callable(found):
        raise YukonError(f"{name} must be a class or function that makes an agent, not {excerpt(found)}")
    return found


def find_maker(name: str, version: Any = None) -> Callable[..., Any]:
    """The class or function behind a name without options."""
    if name in BUILT_IN:
        return _shipped(name, version).make
    if folder := run_folder(name):
        return functools.partial(from_run, folder)
    if IMPORT_PATH.fullmatch(name):
        return _imported(name)
    hint = "; options are written name@option=value" if "@" in name else ""
    raise YukonError(
        f"no agent or run folder {excerpt(name)}: "
        f"give one of {', '.join(BUILT_IN)}, a run folder or module:attribute{hint}"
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
    options = written | options
    maker = find_maker(name, options.pop("version", None) if name in BUILT_IN else None)
    try:
        inspect.signature(maker).bind(**options)
    except TypeError as error:
        known = ", ".join([*inspect.signature(maker).parameters, *["version"] * (name in BUILT_IN)]) or "none"
        raise YukonError(f"{name}: {error}; its options: {known}") from None
    if name in BUILT_IN and isinstance(options.get("evaluator"), str | PathLike):
        options["evaluator"] = load_evaluator(options["evaluator"])
    try:
        return checked_agent(maker(**options), name)
    except YukonError:
        raise
    except Exception as error:
        raise YukonError(f"cannot make the agent {name}: {type(error).__name__}: {error}") from error


def load_evaluator(name: str | PathLike[str], /, **options: Any) -> Evaluator:
    """The network of the agent that `load` would make."""
    if not isinstance(evaluator := getattr(load(name, **options), "evaluator", None), Evaluator):
        raise YukonError(f"{name} has no evaluator")
    return evaluator
