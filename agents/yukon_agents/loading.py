"""`load` and `load_evaluator`: making an agent or an evaluator from its name and options."""

import functools
import inspect
from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from typing import Any, get_args

from yukon_agents.agent import Agent
from yukon_agents.names import AMBIGUOUS_VERSION, IMPORT_PATH, imported, is_folder, split_options
from yukon_agents.networks.rollouts import DEFAULT_HORIZON
from yukon_agents.networks.runs import Run
from yukon_agents.networks.sb3_models import is_model, read_model
from yukon_agents.players.policy import EvaluatorAgent
from yukon_agents.players.registry import BUILT_IN, VERSIONS, Shipped, checked_version
from yukon_agents.players.searching import SearchAgent
from yukon_agents.players.shipped import joined_network, search_limits
from yukon_agents.search.evaluators import has_method, is_evaluator
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.outlook.guesses import GUESSES
from yukon_env.text.numbers import read_number

JOINED = "ppo-joined"  # the one evaluator that has no agent of the same name
_EVALUATOR_PREFIX = "evaluator."


def from_run(
    folder: Path,
    weights: str = "best",
    budget: int | None = None,
    horizon: int = DEFAULT_HORIZON,
    guesses: int = GUESSES,
    seconds: float | None = None,
) -> Agent:
    """Return the agent of a training run. With a `budget` or `seconds`, its network guides a search."""
    evaluator = Run.read(folder, weights).evaluator(guesses)
    if budget is not None or seconds is not None:
        return SearchAgent(evaluator, horizon=horizon, **search_limits(budget, seconds, 0))
    if horizon != DEFAULT_HORIZON:
        raise YukonError("horizon would do nothing, since a run searches only with a budget or seconds")
    return EvaluatorAgent(evaluator)


def from_model(
    path: str,
    observation: str | None = None,
    actions: str | None = None,
    mask_repeats: bool = True,
    statistics: str | PathLike[str] | None = None,
) -> Agent:
    """Return the agent of a model that Stable-Baselines3 saved. Loading it unpickles the file."""
    return EvaluatorAgent(read_model(path, observation, actions, mask_repeats, statistics))


def _shipped(name: str, version: object) -> Shipped:
    return VERSIONS[name][checked_version(name, version, VERSIONS[name])]


def run_folder(name: str, version: int | None = None) -> Path | None:
    """Return the folder of the weights behind a name without options, if there is one."""
    if name in BUILT_IN:
        return _shipped(name, version).weights
    return Path(name).expanduser() if is_folder(name) else None


def find_maker(name: str, version: object = None) -> Callable[..., Any]:
    """Return the class or function behind an agent's name without options."""
    if name in BUILT_IN:
        return _shipped(name, version).make
    if folder := run_folder(name):
        return functools.partial(from_run, folder)
    if is_model(name):
        return functools.partial(from_model, name)
    if IMPORT_PATH.fullmatch(name):
        found = imported(name, "agent")
        if not callable(found):
            raise YukonError(f"{name} must be a class or function that makes an agent, got {excerpt(found)}")
        return found
    hint = "; options are written name@option=value" if "@" in name else ""
    raise YukonError(
        f"no agent or run folder is named {excerpt(name)}: "
        f"give one of {', '.join(BUILT_IN)}, a run folder, a model.zip or module:attribute{hint}"
    )


def checked_agent(agent: Any, name: str) -> Agent:
    """Return an object that has the methods of an agent, or raise `YukonError`."""
    if isinstance(agent, type) or not (has_method(agent, "reset") and has_method(agent, "act")):
        raise YukonError(f"{name} is not a valid agent: expected an object with the methods reset and act")
    return agent


def _name_and_options(name: object, options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    if not isinstance(name, str | PathLike):
        raise YukonError(f"a name must be text or a path, got {excerpt(name)}")
    plain_name, written = split_options(fspath(name))
    options = written | options
    if AMBIGUOUS_VERSION in options:
        version = options[AMBIGUOUS_VERSION]
        raise YukonError(
            f"{plain_name}: @version={version} after evaluator= is ambiguous. Write ,evaluator.version={version} for "
            f"the evaluator's version, or ,version={version} for the agent's"
        )
    return plain_name, options


def _as_declared(parameter: inspect.Parameter | None, value: object) -> object:
    """Read a value such as "2k" or 2.5e3 as a number, if the parameter's annotation or default declares one."""
    if parameter is None or not isinstance(value, str | float):
        return value
    declared = {parameter.annotation, *get_args(parameter.annotation), type(parameter.default)}
    if str in declared or not declared & {int, float}:
        return value
    if isinstance(value, float):
        return int(value) if float not in declared and value.is_integer() else value
    try:
        return read_number(value, whole=float not in declared)
    except YukonError:
        return value  # the maker knows best what it accepts


def _make(name: str, maker: Callable[..., Any], options: dict[str, Any]) -> Any:
    """Call a maker with the options, and turn whatever goes wrong into a `YukonError`."""
    signature = inspect.signature(maker)
    try:
        signature.bind(**options)
    except TypeError as error:
        known = [*signature.parameters, "version"] if name in BUILT_IN else list(signature.parameters)
        hint = ". Write an evaluator's option as evaluator.NAME=value" if "evaluator" in options else ""
        raise YukonError(f"{name}: {error}; its options: {', '.join(known) or 'none'}{hint}") from None
    try:
        return maker(**{key: _as_declared(signature.parameters.get(key), value) for key, value in options.items()})
    except YukonError:
        raise
    except Exception as error:
        raise YukonError(f"cannot make {name}: {type(error).__name__}: {error}") from error


def _with_parts_loaded(name: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return a built-in search's options, with the evaluator and the rollout policy that they name loaded."""
    dotted = {key: value for key, value in options.items() if key.startswith(_EVALUATOR_PREFIX)}
    options = {key: value for key, value in options.items() if key not in dotted}
    if isinstance(options.get("evaluator"), str | PathLike):
        own_options = {key.removeprefix(_EVALUATOR_PREFIX): value for key, value in dotted.items()}
        options["evaluator"] = load_evaluator(options["evaluator"], **own_options)
    elif dotted:
        raise YukonError(f"{name}: {next(iter(dotted))} would do nothing without evaluator=NAME")
    if isinstance(policy := options.get("policy"), str) and IMPORT_PATH.fullmatch(policy):
        options["policy"] = imported(policy, "rollout policy")
    return options


def _made_by_name(name: str, options: dict[str, Any]) -> Any:
    if name not in BUILT_IN:
        return _make(name, find_maker(name), options)
    maker = find_maker(name, options.pop("version", None))
    return _make(name, maker, _with_parts_loaded(name, options))


def load(name: str | PathLike[str], /, **options: Any) -> Agent:
    """Make an agent from its name.

    Args:
        name: A built-in agent, a training run's folder, a saved Stable-Baselines3 model, or `module:attribute` for
            your own class or function. Options may follow it, as in `mc@budget=500`.
        **options: More options, which are passed to the agent. Those written `evaluator.NAME` go to its evaluator.

    Raises:
        YukonError: If the name or an option is not valid, or if making the agent fails.

    Example:
        >>> load("mcts", budget=200, evaluator="ppo").budget
        200
    """
    name, options = _name_and_options(name, options)
    return checked_agent(_made_by_name(name, options), name)


def load_evaluator(name: str | PathLike[str], /, **options: Any) -> Any:
    """Make an evaluator from its name.

    Args:
        name: Any agent that `load` accepts and that has an evaluator; "ppo-joined"; or `module:attribute` for your own
            evaluator, or for a class or function that makes one. "ppo" and "ppo-search" give the shipped scorer.
        **options: Options for the agent, class or function.

    Returns:
        An `Evaluator` for a network, and otherwise an object with a method `prior` or `value`.

    Raises:
        YukonError: If the name or an option is not valid, or if what it names has no evaluator.
    """
    name, options = _name_and_options(name, options)
    if name == JOINED:
        return _make(name, joined_network, options)
    if IMPORT_PATH.fullmatch(name) and not is_folder(name) and is_evaluator(found := imported(name, "evaluator")):
        if options:
            raise YukonError(f"{name} is an evaluator already, so it takes no options; got {', '.join(options)}")
        return found
    made = _made_by_name(name, options)
    evaluator = made if is_evaluator(made) else getattr(made, "evaluator", None)
    if not is_evaluator(evaluator):
        raise YukonError(f"{name} has no evaluator: expected an object with a method prior or value, or its agent")
    return getattr(evaluator, "scorer", evaluator) if name in BUILT_IN else evaluator
