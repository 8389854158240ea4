"""The benchmarked agents: their labels, their variations, and their games as lines of `games.jsonl`."""

import functools
import inspect
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from os import PathLike, fspath
from typing import Any

import numpy as np

from yukon_agents import Agent, Solution
from yukon_agents.loading import checked_agent, split_options
from yukon_env import Game, YukonError, action_name
from yukon_experiments.benchmark.folder import MAX_AGENTS, replayed
from yukon_experiments.games.agent_process import AgentFailed, AgentSpec, warm_up_game
from yukon_experiments.games.playing import FAULTS, Played, play_game
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.games.same_agent import AgentDescription, describe_named, describe_object
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.sandbox import note
from yukon_experiments.support.typed import read_number, split_values
from yukon_experiments.support.workers import Batches, Spread, in_this_process, sandbox

Vary = Mapping[str, Any] | Iterable[tuple[str, Any]]  # by option: its values, or their text with commas between


def labelled(agents: Any, labels: Iterable[str] | None = None) -> dict[str, Any]:
    """By label, from names and agent objects: in a list, in a dict by label, or names with commas between."""
    if isinstance(agents, str):
        agents = [name.strip() for name in re.split(r",(?!\w+=)", agents)]
    elif not isinstance(agents, Iterable):
        agents = [agents]
    given = list(agents.items()) if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    if not 1 <= len(given) <= MAX_AGENTS:
        raise YukonError(f"give from 1 to {MAX_AGENTS} agents")
    if labels is not None:
        names = [label.strip() for label in labels.split(",")] if isinstance(labels, str) else list(labels)
        if len(names) != len(given):
            raise YukonError(
                f"give a label for each of the {len(given)} agents, not {len(names)}; an empty one is none"
            )
        given = [(label or None, agent) for label, (_, agent) in zip(names, given, strict=True)]
    found: dict[str, Any] = {}
    for label, agent in given:
        named = isinstance(agent, str | PathLike)
        kind = fspath(agent) if named else agent.__name__ if inspect.isclass(agent) else type(agent).__name__
        label = str(kind if label is None else label).encode(errors="backslashreplace").decode()
        if label in found:
            raise YukonError(f"the agent {label} is given twice" + "; pass a dict that names each" * (not named))
        found[label] = kind if named else checked_agent(agent, label)
    return found


def _value_text(value: Any) -> str:
    """As it is written after `@name=`. A number has one form, however it was typed."""
    value = value.item() if isinstance(value, np.generic) else fspath(value) if isinstance(value, PathLike) else value
    for whole in True, False:
        with suppress(YukonError):
            value = read_number(value, whole) if isinstance(value, str) else value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value)


def _values(name: str, given: Any, fractions: bool) -> list[str]:
    if isinstance(given, str):
        given = split_values(given, name, fractions or name == "seconds" or "." in given)
    values = [_value_text(value) for value in (given if isinstance(given, Iterable) else [given])]
    if not values or len(set(values)) < len(values):
        raise YukonError(f"give each value of {name} once" if values else f"a value of {name} is missing")
    return values


def _option_kinds(label: str, text: str) -> tuple[str, dict[str, bool]]:
    return label, AgentSpec.of(text).option_kinds(sandbox())


def varied(agents: dict[str, Any], vary: Vary, local: Spread) -> dict[str, Any]:
    """Each agent that takes a varied option, and is not given it already, once for each value; the others once."""
    named = {label: text for label, text in agents.items() if isinstance(text, str)}
    kinds = dict(local(functools.partial(_option_kinds, *each) for each in named.items()))
    choices, seen = {label: list[list[str]]() for label in agents}, set()
    for written, given in vary.items() if isinstance(vary, Mapping) else vary:
        if (name := written.replace("-", "_")) in seen:
            raise YukonError(f"{name} is varied twice")
        seen.add(name)
        free = [label for label, text in named.items() if name not in split_options(text)[1]]
        if not (takers := [label for label in free if kinds[label].keys() & {name, "**"}]):
            known = ", ".join(sorted({option for label in free for option in kinds[label]})) or "none"
            raise YukonError(f"no agent is left to take the option {name}, so varying it does nothing; theirs: {known}")
        values = _values(name, given, any(kinds[label].get(name) for label in takers))
        for label in takers:
            choices[label].append([f"@{name}={value}" for value in values])
    if sum(math.prod(map(len, lists)) for lists in choices.values()) > MAX_AGENTS:
        raise YukonError(f"these variations make more than {MAX_AGENTS} agents")
    pairs = [
        (label + ending, agent + ending if ending else agent)
        for label, agent in agents.items()
        for ending in map("".join, product(*choices[label]))
    ]
    return labelled([agent for _, agent in pairs], [label for label, _ in pairs])


def _play_in_process(agent: Agent, game: Record, seed: int) -> Played:
    return play_game(agent, start_of(game), seed, on_move=note)


def _solve_in_process(solve: Callable[[Game], Solution], game: Record, _seed: int) -> Played:
    solution = (played := Played([])).timed(solve, start_of(game))
    played.moves, played.outcome, played.work = solution.moves, solution.verdict, {"nodes": solution.nodes}
    return played


def _line(label: str, game: Record, played: Played) -> Record:
    """The game is replayed by the rules first, whoever played it."""
    end, turned = replayed(game, played.moves)
    if end.won != (played.outcome == "won"):
        if played.outcome not in FAULTS:
            raise AssertionError(f"the moves of {label} on {game['deal']} do not give its result")
        turned = replayed(game, played.moves[:-1])[1]  # the fault came with the winning move
        del played.moves[-1:]
    result = {"won": played.outcome == "won", "outcome": played.outcome}
    result |= {"error": played.error} if played.error else {}
    cpu_seconds = None if played.cpu_seconds is None else round(played.cpu_seconds, 6)
    cost = {"seconds": round(played.seconds, 6), "cpu_seconds": cpu_seconds, "work": played.work}
    return {"agent": label} | game | result | cost | {"moves": played.moves, "turned": turned}


@dataclass(frozen=True)
class BenchmarkedAgent:
    """One that is given by name plays in sandboxes, and an object in this process."""

    label: str
    description: AgentDescription
    source: AgentSpec | Agent

    def _play_one(self, game: Record, seed: int, timeout: float | None) -> Played:
        if not isinstance(self.source, AgentSpec):
            warm_up_game()
            return play_game(self.source, start_of(game), seed, timeout)
        play = _solve_in_process if self.source.name == SOLVER else _play_in_process
        try:
            return self.source.call(sandbox(), play, game, seed, timeout=timeout)
        except AgentFailed as failure:
            outcome = "timeout" if failure.timed_out else "error"
            return Played([*map(action_name, failure.notes)], outcome, failure.seconds, str(failure))

    def _play_batch(self, games: list[Record], seed: int, timeout: float | None) -> list[tuple[Record, Played]]:
        return [(game, self._play_one(game, seed, timeout)) for game in games]

    def play(self, games: Iterable[Record], seed: int, timeout: float | None, spread: Spread) -> Iterator[Record]:
        """The lines of these games, as they end."""
        batches, is_named = Batches(), isinstance(self.source, AgentSpec)
        cut = batches.cut(games) if spread.client and is_named else ([game] for game in games)
        tasks = (functools.partial(self._play_batch, batch, seed, timeout) for batch in cut)
        for results in spread(tasks) if is_named else in_this_process(tasks):
            for game, played in results:
                batches.note(played.seconds)
                yield _line(self.label, game, played)


def _described(label: str, spec: AgentSpec) -> tuple[str, AgentDescription]:
    return label, describe_named(spec, sandbox())


def prepared(sources: dict[str, AgentSpec | Agent], local: Spread) -> list[BenchmarkedAgent]:
    """From agents by label. `local` runs tasks on this machine."""
    specs = {label: source for label, source in sources.items() if isinstance(source, AgentSpec)}
    named = dict(local(functools.partial(_described, *each) for each in specs.items()))
    return [
        BenchmarkedAgent(label, named[label] if isinstance(source, AgentSpec) else describe_object(source), source)
        for label, source in sources.items()
    ]
