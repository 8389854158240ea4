"""What identifies an agent, so that only the agent that played some stored games can add to them.

An agent is identified by its options, its weights and its behavioural fingerprint. Its source code plays no part.
"""

import hashlib
import inspect
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, NonNegativeInt, ValidationError

from yukon_agents import Agent
from yukon_agents.loading import find_maker, run_folder
from yukon_agents.networks.runs import CONFIG_FILE, Run
from yukon_agents.players.registry import BUILT_IN
from yukon_env import YukonError
from yukon_env.rules import Rules
from yukon_experiments.games.agent_process import ANY_OPTION, ITSELF, UNTIMED_TIMEOUTS, AgentFailed, AgentSpec
from yukon_experiments.games.fingerprint import Fingerprint, Start, agree, fingerprint, fixed_starts
from yukon_experiments.games.playing import printable
from yukon_experiments.games.solving import SOLVER, solver_options
from yukon_experiments.support.differences import as_json, differences, refuse_changes
from yukon_experiments.support.processor import joined_processors, processor
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.worker_process import WorkerProcess

_DECLARED = ("settings", "searches", "learned", "training")
_PLAYS_DIFFERENTLY = "it now plays differently (it has changed, or it uses randomness that reset does not seed)"
Seconds = Annotated[FiniteFloat, Field(ge=0)]


class TrainingCost(BaseModel):
    """What it cost to train an agent, including any run that its training started from.

    Attributes:
        steps: The number of environment steps, if known.
        seconds: The time by the clock, if known.
        cpu_seconds: The CPU time of all threads, if known.
        finished: False if the training was interrupted or is still running.
    """

    steps: NonNegativeInt | None = None
    seconds: Seconds | None = None
    cpu_seconds: Seconds | None = None
    finished: bool = True


class AgentDescription(BaseModel):
    """What a benchmark or a recording stores about an agent.

    Attributes:
        name: The name as `load` takes it, without options. For an object, the name of its class.
        options: The options with their defaults, and the version of a built-in agent.
        weights: A digest of the weights and of any files that the options name: "" if there are none, and None if
            it is not known.
        behaviour: The behavioural fingerprint. It is empty if none could be taken, and None in earlier formats.
        recipe: The settings of the training run behind the agent.
        settings: The agent's attribute of this name. For a search, it names the algorithm and the evaluator.
        searches: Whether the agent searches, or None if it does not say.
        learned: Whether the agent has learned, or None if it does not say.
        training: The cost of its training.
        repeatable: False if its play depends on the clock.
        processor: The processor that played its games. Several are joined by " + ".
        caveats: Sentences for the report.
        versions: The versions of the code that played its first games.
        later_versions: The versions of any other code that added games.
        defaults: The default of each option that the agent takes today. It is not stored.
        file_options: The options that name files, which `weights` covers. It is not stored.
    """

    name: str
    options: dict[str, Any]
    weights: str | None = Field("", validation_alias=AliasChoices("weights", "fingerprint"))
    behaviour: Fingerprint | None = None
    recipe: dict[str, Any] | None = None
    settings: dict[str, Any] = {}
    searches: bool | None = None
    learned: bool | None = None
    training: TrainingCost | None = None
    repeatable: bool = True
    processor: str | None = None
    caveats: list[str] = []
    versions: dict[str, str] = {}
    later_versions: list[dict[str, str]] = []
    defaults: dict[str, Any] = Field(default={}, exclude=True)
    file_options: list[str] = Field(default=[], exclude=True)


def _declared(agent: Agent) -> dict[str, Any]:
    """Return the optional attributes with which an agent describes itself.

    A user's agent may use these names for something else, so a value of another type is ignored.
    """
    declared: dict[str, Any] = {"repeatable": bool(getattr(agent, "repeatable", True))}
    for name in _DECLARED:
        with suppress(AttributeError, TypeError, ValueError, ValidationError):
            value = as_json(getattr(agent, name))
            if value is not None:
                declared[name] = getattr(AgentDescription(name="", options={}, **{name: value}), name)
    return declared


def fingerprint_in(
    process: WorkerProcess, spec: AgentSpec, starts: list[Start], repeatable: bool, timeout: float | None
) -> Fingerprint:
    """Take a named agent's fingerprint in a worker process. It is empty for the solver, or after a crash."""
    if spec.name == SOLVER:
        return []
    try:
        return spec.call(process, fingerprint, starts, repeatable, timeout=timeout and UNTIMED_TIMEOUTS * timeout)
    except AgentFailed:
        return []  # its real games will show the fault


def _weights_digest(spec: AgentSpec, shipped: list[Run]) -> str:
    contents = [run.file.read_bytes() for run in shipped]
    for snapshot in spec.snapshots.values():
        contents += [content for name, content in snapshot.files.items() if name != CONFIG_FILE]
    contents += [file.read_bytes() for file in spec.data_files().values()]
    return hashlib.sha256(b"".join(contents)).hexdigest() if contents else ""


def describe_named(
    spec: AgentSpec, process: WorkerProcess, rules: Rules, timeout: float | None = None
) -> AgentDescription:
    """Create a named agent in a worker process, and describe it.

    Args:
        spec: The agent.
        process: The worker process.
        rules: The rules under which its fingerprint is taken.
        timeout: The time limit of an ordinary game, in seconds.

    Raises:
        YukonError: If the name or an option is not valid.
    """
    spec.make(process)
    defaults, declared, runs = spec.option_defaults(process), spec.call(process, _declared), spec.read_runs()
    shipped = {
        option: Run.read(folder)
        for option, (name, options) in spec.parts().items()
        if name in BUILT_IN and (folder := run_folder(name, options.get("version")))
    }
    network = (shipped | runs).get(ITSELF)
    description = AgentDescription(
        name=printable(spec.name),
        options=as_json({name: value for name, value in defaults.items() if name != ANY_OPTION} | spec.options),
        weights=_weights_digest(spec, list(shipped.values())),
        recipe=network.settings.model_dump() if network else None,
        processor=processor(),
        caveats=[run.caveat for run in runs.values() if run.caveat],
        versions=versions(),
        defaults=as_json(defaults),
        file_options=[*spec.snapshots, *spec.data_files()],
        **declared,
    )
    for run in runs.values():  # the agent was loaded from a copy, which lacks the run's log
        trained = run.training
        description.training = TrainingCost.model_validate(trained, from_attributes=True) if trained else None
    description.repeatable &= description.options.get("seconds") is None
    description.behaviour = fingerprint_in(process, spec, fixed_starts(rules), description.repeatable, timeout)
    return description


def describe_object(agent: Agent, rules: Rules, timeout: float | None = None) -> AgentDescription:
    """Describe an agent object. The arguments are as for `describe_named`.

    If the agent is not repeatable, its attributes that are named like its constructor's arguments stand for options.
    """
    description = AgentDescription(
        name=type(agent).__name__, options={}, processor=processor(), versions=versions(), **_declared(agent)
    )
    if not (description.repeatable or description.settings):
        names = "seconds", "budget", *inspect.signature(type(agent).__init__).parameters
        values = {name: getattr(agent, name, None) for name in names}
        description.options = as_json({name: v for name, v in values.items() if isinstance(v, str | int | float)})
    timeout = timeout and UNTIMED_TIMEOUTS * timeout
    description.behaviour = fingerprint(agent, fixed_starts(rules), description.repeatable, timeout)
    return description


def spec_in_stored_version(text: str, stored: AgentDescription | None, work: str) -> AgentSpec:
    """Parse an agent's name. A built-in agent that is named without a version continues in its stored version.

    Args:
        text: The name with its options.
        stored: The description of the agent that played the stored games, if there are any.
        work: What is being resumed, for the error message.

    Raises:
        YukonError: If the stored version is retired. The message names a commit that has it.
    """
    spec = AgentSpec.of(text)
    name = spec.name
    version = stored.options.get("version") if stored and stored.name == name else None
    if version and name in (SOLVER, *BUILT_IN):
        try:
            solver_options({"version": version}) if name == SOLVER else find_maker(name, version)
        except YukonError as error:
            raise YukonError(f"cannot resume {work}: {error}") from None
        spec.options.setdefault("version", version)
    return spec


def _identity(agent: AgentDescription, now: AgentDescription) -> dict[str, object]:
    """Return the fields of a description that must stay the same, given the options that the agent takes now."""
    options = {name: value for name, value in now.defaults.items() if name in now.options} | agent.options
    if now.defaults and ANY_OPTION not in now.defaults:  # if a removed option mattered, the fingerprint shows it
        options = {name: value for name, value in options.items() if name.partition(".")[0] in now.defaults}
    options = {name: value for name, value in options.items() if name not in now.file_options}
    if ITSELF in now.file_options and agent.weights:
        return {"options": options}  # a run or a model may have moved
    return {"name": agent.name, "options": options}


def _also_in(settings: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    """Return the nested settings that the others also have. If a new one matters, the fingerprint shows it."""
    shared = {name: settings[name] for name in settings if name in others}
    nested = (name for name in shared if isinstance(shared[name], dict) and isinstance(others[name], dict))
    return shared | {name: _also_in(shared[name], others[name]) for name in nested}


def agent_changes(stored: AgentDescription, now: AgentDescription) -> list[str]:
    """Describe in words how two agents differ. The list is empty if they are the same agent."""
    changes = differences(_identity(stored, now), _identity(now, now))
    changes += differences(_also_in(stored.settings, now.settings), _also_in(now.settings, stored.settings))
    if None not in (stored.weights, now.weights) and stored.weights != now.weights:
        changes.append("its weights, or the files that its options name, have changed")
    if not changes and not agree(stored.behaviour or [], now.behaviour or []):
        changes.append(_PLAYS_DIFFERENTLY)
    return list(dict.fromkeys(changes))


def resumed(
    work: str,
    stored: AgentDescription,
    now: AgentDescription,
    adds_games: bool,
    repeats_stored_games: Callable[[], bool],
    advice: str,
) -> AgentDescription:
    """Check that an agent may continue some stored games, and return the description to store from now on.

    Args:
        work: What is being resumed, for messages.
        stored: The agent that played the stored games.
        now: The agent that the command names.
        adds_games: Whether the command has games left to play.
        repeats_stored_games: Returns whether the agent plays its first stored games again in the same way. Those
            games serve as the fingerprint if an earlier release stored none.
        advice: The remedy, which ends an error message.

    Raises:
        YukonError: If the agents differ, or if an agent that plays by the clock would continue on another processor.
    """
    changes = agent_changes(stored, now)
    if not changes and stored.behaviour is None and now.repeatable and not repeats_stored_games():
        changes.append(_PLAYS_DIFFERENTLY)
    processors = joined_processors(stored.processor, now.processor) if adds_games else stored.processor
    if not now.repeatable and stored.processor and processors != stored.processor:
        changes.append(
            f"its strength depends on the processor, which was {stored.processor} and is now {now.processor}"
        )
    refuse_changes(work, changes, advice)
    if adds_games and not now.repeatable and not (stored.behaviour and now.behaviour):
        warnings.warn(f"{work} plays by the clock, so a change in its code would go unnoticed", stacklevel=1)
    is_new_code = adds_games and now.versions not in (stored.versions, *stored.later_versions)
    return now.model_copy(
        update={
            "behaviour": max(stored.behaviour or [], now.behaviour or [], key=lambda games: len("".join(games))),
            "processor": processors,
            "versions": stored.versions,
            "later_versions": [*stored.later_versions, now.versions] if is_new_code else stored.later_versions,
        }
    )
