"""Stored games go on only with the agent that played them: what is kept to know it by, and the test."""

import hashlib
import inspect
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, model_validator

from yukon_agents import Agent
from yukon_agents.loading import BUILT_IN, find_maker, run_folder, split_options
from yukon_agents.networks.runs import Run, read_training
from yukon_agents.players.registry import RETIRED_AFTER
from yukon_env import YukonError
from yukon_experiments.games.agent_process import OWN_RUN, AgentSpec
from yukon_experiments.games.solving import SOLVER, solver_options
from yukon_experiments.support.processor import processor
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.sameness import as_json, require_same, source_digests
from yukon_experiments.support.sandbox import Sandbox

# No digest covers all that an agent depends on, so it must also play some of its stored games again alike.
MIN_REPLAYS, MAX_REPLAYS, REPLAY_SECONDS = 3, 24, 5.0


class TrainingCost(BaseModel):
    """Of the run behind an agent."""

    steps: int
    seconds: float | None = None
    cpu_seconds: float | None = None
    finished: bool = True


class AgentDescription(BaseModel):
    """What a benchmark or a recording keeps of an agent."""

    name: str  # as `load` takes it, without options; for an object, its class
    options: dict[str, Any]  # with their defaults, and the version of a built-in agent
    fingerprint: str = Field(validation_alias=AliasChoices("fingerprint", "weights"))
    settings: dict[str, Any] = {}
    searches: bool = False
    learned: bool = False
    processor: str | None = None
    recipe: dict[str, Any] | None  # its training settings
    code: dict[str, str] | None = None  # digests of the user's source, by file; earlier formats have none
    repeatable: bool = True  # False if it plays by the clock
    training: TrainingCost | None = None
    caveats: list[str] = []  # sentences for the report
    versions: dict[str, str] = {}  # of the code that played its first games
    later_versions: list[dict[str, str]] = []  # of any other code that added to them
    defaults: dict[str, Any] = Field(default={}, exclude=True)
    source_fingerprint: str | None = Field(default=None, exclude=True)  # of a user's agent, as earlier formats have it

    @property
    def weights(self) -> str:
        return self.fingerprint

    @model_validator(mode="after")
    def _fill_undeclared(self) -> "AgentDescription":
        if "searches" not in self.model_fields_set:
            has_budget = any(self.options.get(name) is not None for name in ("budget", "seconds"))
            self.searches = has_budget or self.name in (
                "mc",
                "mcts",
                "hindsight",
                "search",
                "ppo-search",
                "SearchAgent",
            )
        if "learned" not in self.model_fields_set:
            self.learned = bool(self.recipe or self.training or self.options.get("evaluator"))
        return self


def _digest(contents: list[bytes]) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest() if contents else ""


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _contents(*names: object) -> list[bytes]:
    return [Path(name).read_bytes() for name in map(str, names) if os.path.isfile(name)]  # noqa: PTH113


def describe_named(spec: AgentSpec, sandbox: Sandbox) -> AgentDescription:
    """It makes the agent once, so that a bad name or option stops the work before it starts."""
    traits, runs = spec.make(sandbox), spec.read_runs()
    folder = run_folder(spec.name, spec.options.get("version")) if spec.name in BUILT_IN else None
    shipped = Run.read(folder) if folder else None
    network, weights = shipped or runs.get(OWN_RUN), [shipped.file.read_bytes()] if shipped else []
    if spec.name in BUILT_IN and (evaluator := str(spec.options.get("evaluator"))) in BUILT_IN:
        weights += [Run.read(home).file.read_bytes() for home in [run_folder(evaluator)] if home]
    weights += [spec.runs[option][run.file.name] for option, run in runs.items()]
    options = as_json(traits.defaults | spec.options)
    description = AgentDescription(
        name=_printable(spec.name),
        options=options,
        fingerprint=_digest(weights),
        recipe=network.settings.model_dump() if network else None,
        code={file: digest for code in spec.code for file, digest in code.digests().items()},
        repeatable=traits.repeatable and options.get("seconds") is None,
        caveats=[caveat for run in runs.values() if (caveat := run.caveat)],
        versions=versions(),
        processor=processor(),
        defaults=traits.defaults,
    )
    for run in runs.values():
        with suppress(YukonError):  # the weights play without a sound log
            if trained := read_training(run.file.parent):
                description.training = TrainingCost.model_validate(trained, from_attributes=True)
    if spec.is_users:
        named = _contents(*spec.options.values())  # most likely weights
        source = getattr(sys.modules["__main__"], "__file__", "") if spec.code[0].from_script else traits.source_file
        description.fingerprint = _digest(named)
        description.source_fingerprint = _digest([b"", *_contents(source), *named])
    return description


def describe_object(agent: Agent) -> AgentDescription:
    """An object is known by its class and its games. If those do not repeat, its attributes stand for its options."""
    kind, repeatable = type(agent), bool(getattr(agent, "repeatable", True))
    names = () if repeatable else ("seconds", "budget", *inspect.signature(kind.__init__).parameters)
    options = {name: value for name in names if isinstance(value := getattr(agent, name, None), str | int | float)}
    module = sys.modules.get(kind.__module__)
    has_source = not kind.__module__.startswith("yukon_") and getattr(module, "__file__", None)
    return AgentDescription(
        name=kind.__name__,
        options=as_json(options),
        fingerprint="",
        recipe=None,
        code=source_digests(f"{kind.__module__}:{kind.__qualname__}") if has_source else {},
        repeatable=repeatable,
        versions=versions(),
        processor=processor(),
    )


def spec_in_stored_version(text: str, stored: AgentDescription | None, work: str, warms_up: bool = False) -> AgentSpec:
    """A built-in agent that is named without a version goes on in the one that played the stored games."""
    name, options = split_options(text)
    if stored and stored.name == name and name in (SOLVER, *BUILT_IN) and (version := stored.options.get("version")):
        try:
            solver_options({"version": version}) if name == SOLVER else find_maker(name, version)
        except YukonError as error:
            raise YukonError(f"cannot resume {work}: {error}") from None
        text += f"@version={version}" * ("version" not in options)
    return AgentSpec.of(text, warms_up)


def require_same_agent(work: str, stored: AgentDescription, now: AgentDescription, advice: str) -> None:
    """Raises, with the differences, unless the name, options, weights and code are those of the stored games."""
    compared = {"name", "options", "fingerprint", "code"}
    before, asked = stored.model_dump(include=compared, exclude_none=True), now.model_dump(include=compared)
    before["options"] = now.defaults | stored.options  # an option that came later had its default
    if now.recipe or now.name in BUILT_IN:  # one that we have dropped since is told by the games
        before["options"] = {name: value for name, value in before["options"].items() if name in now.options}
    if now.recipe and stored.recipe and not {stored.name, now.name} & BUILT_IN.keys():
        del before["name"]  # a run may move
    if stored.code is None and now.source_fingerprint:
        asked["fingerprint"] = now.source_fingerprint
    require_same(work, before, asked, advice)


def playing_differently(work: str, game: object, stored: AgentDescription | None, advice: str) -> YukonError:
    """The refusal of an agent that does not repeat one of its stored games."""
    cause = "it has changed, depends on earlier games, or draws on chance that `reset` does not seed"
    commit = stored.versions.get("commit") if stored and stored.code is not None else RETIRED_AFTER
    if commit and commit != versions().get("commit"):
        cause += f"; the stored games are from commit {commit[:7]}"
    return YukonError(f"cannot resume {work}: it now plays {game} differently: {cause}. {advice}")


def continued(stored: AgentDescription, now: AgentDescription, adds_games: bool) -> dict[str, Any]:
    """The fields of the description with which the stored games go on."""
    is_new = adds_games and now.versions not in (stored.versions, *stored.later_versions)
    return dict(now) | {"versions": stored.versions, "later_versions": stored.later_versions + [now.versions] * is_new}
