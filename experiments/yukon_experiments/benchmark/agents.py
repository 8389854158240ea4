"""The agents of a benchmark: their labels, their variations, and their games as lines of `games.jsonl`."""

import functools
import inspect
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from os import PathLike, fspath

import numpy as np

from yukon_agents import Agent, Solution
from yukon_agents.loading import checked_agent
from yukon_agents.names import split_options
from yukon_env import Game, YukonError, action_name
from yukon_env.text.numbers import read_number
from yukon_experiments.benchmark.folder import MAX_AGENTS, Setup, replayed
from yukon_experiments.games.agent_process import ANY_OPTION, UNTIMED_TIMEOUTS, AgentFailed, AgentSpec
from yukon_experiments.games.fingerprint import Fingerprint, Start, fingerprint
from yukon_experiments.games.playing import FAULTS, Played, play_game, printable
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.games.same_agent import AgentDescription, describe_named, describe_object, fingerprint_in
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.typed import split_values
from yukon_experiments.support.worker_process import note
from yukon_experiments.support.workers import Batches, WorkerPool, worker_process

GivenAgent = str | PathLike[str] | Agent
GivenAgents = GivenAgent | Iterable[GivenAgent] | Mapping[str, GivenAgent]
Vary = Mapping[str, object] | Iterable[tuple[str, object]]  # by option: its values, or their comma-separated text


def labelled(agents: GivenAgents, labels: Iterable[str] | None = None) -> dict[str, str | Agent]:
    """Return the agents by label.

    Args:
        agents: Names and agent objects, in a list or in a dict by label, or comma-separated names.
        labels: A label for each agent, or comma-separated labels. An empty one keeps the default.

    Raises:
        YukonError: If two agents have the same label, or an object is not an agent.
    """
    if isinstance(agents, str):
        agents = [name.strip() for name in re.split(r",(?![\w.]+=)", agents)]  # `,name=` starts another option
    elif not isinstance(agents, Iterable):
        agents = [agents]
    given = list(agents.items()) if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    if not 1 <= len(given) <= MAX_AGENTS:
        raise YukonError(f"expected 1 to {MAX_AGENTS} agents, got {len(given)}")
    if labels is not None:
        names = [label.strip() for label in labels.split(",")] if isinstance(labels, str) else list(labels)
        if len(names) != len(given):
            raise YukonError(f"expected {len(given)} labels, got {len(names)}; leave one empty to keep its default")
        given = [(label or None, agent) for label, (_, agent) in zip(names, given, strict=True)]
    found: dict[str, str | Agent] = {}
    for label, agent in given:
        if isinstance(agent, PathLike):
            agent = fspath(agent)
        name = agent if isinstance(agent, str) else (agent if inspect.isclass(agent) else type(agent)).__name__
        label = printable(str(name if label is None else label))
        if label in found:
            raise YukonError(f"the agent {label} is given twice; give each agent a label of its own")
        found[label] = agent if isinstance(agent, str) else checked_agent(agent, label)
    return found


def _value_text(value: object) -> str:
    """Return a value as it is written after `@name=`. A number gets one form, however it was typed."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, PathLike):
        return fspath(value)
    for whole in True, False:
        with suppress(YukonError):
            value = read_number(value, whole) if isinstance(value, str) else value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value)


def _values(name: str, given: object, has_float_default: bool) -> list[str]:
    if isinstance(given, str):
        given = split_values(given, name, fractions=has_float_default or name == "seconds" or "." in given)
    values = [_value_text(value) for value in (given if isinstance(given, Iterable) else [given])]
    if not values or len(set(values)) < len(values):
        raise YukonError(f"give each value of {name} once" if values else f"a value of {name} is missing")
    return values


def _option_defaults(label: str, text: str) -> tuple[str, dict[str, object]]:
    return label, AgentSpec.of(text).option_defaults(worker_process())


def varied(agents: dict[str, str | Agent], vary: Vary, local: WorkerPool) -> dict[str, str | Agent]:
    """Return the agents by label, with one copy of an agent for each combination of the varied options that it takes.

    An agent that already sets an option is not varied in it. A dotted option such as `evaluator.path` is taken by the
    agents that have an `evaluator`.

    Args:
        agents: The agents by label. Objects are never varied.
        vary: The values of each option.
        local: Runs tasks on this machine.

    Raises:
        YukonError: If no agent takes an option, or there would be too many agents.
    """
    pairs = vary.items() if isinstance(vary, Mapping) else vary
    values = [(name.replace("-", "_"), given) for name, given in pairs]
    names = [name for name, _ in values]
    named = {label: text for label, text in agents.items() if isinstance(text, str)}
    defaults = dict(local(functools.partial(_option_defaults, *each) for each in named.items()))

    def takes(label: str, name: str) -> bool:
        fixed, parent = split_options(named[label])[1], name.rpartition(".")[0]
        if parent:
            return name not in fixed and (parent in fixed or (parent in names and takes(label, parent)))
        return name not in fixed and (name in defaults[label] or ANY_OPTION in defaults[label])

    choices = {label: list[list[str]]() for label in agents}
    for name, given in values:
        if names.count(name) > 1:
            raise YukonError(f"{name} is varied twice")
        takers = [label for label in named if takes(label, name)]
        if not takers:
            free = sorted({option for label in named for option in defaults[label] if takes(label, option)})
            raise YukonError(
                f"varying {name} has no effect on these agents; their free options: {', '.join(free) or 'none'}"
            )
        texts = _values(name, given, any(isinstance(defaults[label].get(name), float) for label in takers))
        for label in takers:
            choices[label].append([f"@{name}={text}" for text in texts])
    if sum(math.prod(map(len, lists)) for lists in choices.values()) > MAX_AGENTS:
        raise YukonError(f"these variations make more than {MAX_AGENTS} agents")
    variants = [
        (label + ending, f"{agent}{ending}" if ending else agent)
        for label, agent in agents.items()
        for ending in map("".join, product(*choices[label]))
    ]
    return labelled([agent for _, agent in variants], [label for label, _ in variants])


def _play_in_process(agent: Agent, game: Record, seed: int) -> Played:
    return play_game(agent, start_of(game), seed, on_move=note)


def _solve_in_process(solve: Callable[[Game], Solution], game: Record, _seed: int) -> Played:
    played = Played([])
    solution = played.timed(solve, start_of(game))
    played.moves, played.outcome, played.work = solution.moves, solution.verdict, {"nodes": solution.nodes}
    return played


def _line(label: str, game: Record, played: Played) -> Record:
    """Check a game by replaying it under the rules, and return its line for `games.jsonl`."""
    end, turned = replayed(game, played.moves)
    if end.won != (played.outcome == "won"):
        if played.outcome not in FAULTS:
            raise AssertionError(f"the moves of {label} on {game['deal']} do not give its result")
        del played.moves[-1:]  # the fault came with the winning move
        turned = replayed(game, played.moves)[1]
    result = {"won": played.outcome == "won", "outcome": played.outcome}
    if played.error:
        result["error"] = played.error
    return {"agent": label} | game | result | played.costs() | {"moves": played.moves, "turned": turned}


def _play_batch(spec: AgentSpec, games: list[Record], seed: int, timeout: float | None) -> list[tuple[Record, Played]]:
    """Play some games in the worker process of the current task."""
    play, results = _solve_in_process if spec.name == SOLVER else _play_in_process, []
    for game in games:
        try:
            played = spec.call(worker_process(), play, game, seed, timeout=timeout)
        except AgentFailed as failure:
            outcome = "timeout" if failure.timed_out else "error"
            played = Played([*map(action_name, failure.notes)], outcome, failure.seconds, str(failure))
        results.append((game, played))
    return results


@dataclass(frozen=True)
class BenchmarkedAgent:
    """An agent that is ready to play.

    Attributes:
        label: Its name in the benchmark.
        description: What the benchmark stores about it.
        source: The specification of a named agent, which plays in worker processes, or an object, which plays here.
    """

    label: str
    description: AgentDescription
    source: AgentSpec | Agent

    def play(self, games: Iterable[Record], setup: Setup, pool: WorkerPool) -> Iterator[Record]:
        """Play the games with the benchmark's seed and time limit, and yield their lines as they end."""
        if not isinstance(self.source, AgentSpec):
            for game in games:
                yield _line(self.label, game, play_game(self.source, start_of(game), setup.seed, setup.timeout))
            return
        batches = Batches()
        parts = batches.cut(games) if pool.client else ([game] for game in games)
        tasks = (functools.partial(_play_batch, self.source, part, setup.seed, setup.timeout) for part in parts)
        for results in pool(tasks):
            for game, played in results:
                batches.note(played.seconds)
                yield _line(self.label, game, played)

    def fingerprint(self, starts: list[Start], timeout: float | None, pool: WorkerPool) -> Fingerprint:
        """Take the agent's fingerprint on these games, in a process that plays for it."""
        source, repeatable = self.source, self.description.repeatable
        if isinstance(source, AgentSpec):
            return pool.one(lambda: fingerprint_in(worker_process(), source, starts, repeatable, timeout))
        return fingerprint(source, starts, repeatable, timeout and UNTIMED_TIMEOUTS * timeout)


def _prepared(label: str, source: AgentSpec | Agent, setup: Setup) -> BenchmarkedAgent:
    if not isinstance(source, AgentSpec):
        return BenchmarkedAgent(label, describe_object(source, setup.rules, setup.timeout), source)
    description = describe_named(source, worker_process(), setup.rules, setup.timeout)
    return BenchmarkedAgent(
        label, description, replace(source, warm_up_rules=None if source.name == SOLVER else setup.rules)
    )


def prepared(sources: dict[str, AgentSpec | Agent], setup: Setup, local: WorkerPool) -> list[BenchmarkedAgent]:
    """Create and describe the agents, so that a bad name or option stops the benchmark before it writes anything.

    Args:
        sources: The agents by label.
        setup: The benchmark's settings.
        local: Runs tasks on this machine.
    """
    tasks = {label: functools.partial(_prepared, label, source, setup) for label, source in sources.items()}
    named = local(task for label, task in tasks.items() if isinstance(sources[label], AgentSpec))
    ready = {agent.label: agent for agent in named}
    return [ready.get(label) or task() for label, task in tasks.items()]
