"""The benchmarked agents, in a form that can travel to a worker with no shared disk."""

import functools
import hashlib
import inspect
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from yukon_agents import Agent, load
from yukon_agents.loading import checked_agent, find_maker, run_folder, split_options
from yukon_agents.networks.runs import CONFIG_FILE, read_settings
from yukon_agents.players.registry import BUILT_IN, VERSIONS
from yukon_agents.solver import warm_up
from yukon_env import Game, YukonError, action_name
from yukon_experiments.games.playing import Played, ending, play_game, play_here, view
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.games.solving import SOLVER, SOLVER_DEFAULTS, solve_game, solver_options
from yukon_experiments.support.sandbox import Died, note, start_clock
from yukon_experiments.support.users_code import UsersCode
from yukon_experiments.support.workers import Spread, sandbox, spread_over

MOST_ENTRANTS = 100
_made: dict[str, Any] = {}  # in a sandbox: the one agent that is loaded, by its label


def as_json(options: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(options), parse_constant=str)  # NaN is no JSON, and would not equal itself


@dataclass(frozen=True)
class Entrant:
    label: str
    name: str  # as `load` takes it, without options; for a live agent, its class
    options: dict[str, Any] = field(default_factory=dict)  # as given
    defaults: dict[str, Any] = field(default_factory=dict)
    fingerprint: str = ""  # of its weights or source
    files: dict[str, bytes] = field(default_factory=dict)  # of a run folder
    recipe: dict[str, Any] | None = None  # its training settings
    code: UsersCode = field(default_factory=UsersCode)
    live: Agent | None = None  # an agent that exists only in this process

    def description(self) -> dict[str, Any]:
        options = as_json(self.defaults | self.options)
        return {
            "name": self.name.encode(errors="backslashreplace").decode(),
            "options": options,
            "fingerprint": self.fingerprint,
            "recipe": self.recipe,
        }

    def load_here(self) -> tuple[dict[str, Any], str | None]:
        """In a sandbox. Gives the defaults of the agent's options, and the file of a user's source."""
        _made.clear()
        os.chdir(_first_folder())
        if self.name == SOLVER:
            warm_up((SOLVER_DEFAULTS | self.options)["version"])
            _made[self.label] = None
            return SOLVER_DEFAULTS, None
        self.code.install()
        with tempfile.TemporaryDirectory() as folder:
            for name, content in self.files.items():
                (Path(folder) / name).write_bytes(content)
            source = folder if self.files else self.name
            try:
                _made[self.label] = load(source, **self.options)
            except YukonError as error:
                raise YukonError(str(error).replace(source, self.name)) from None
            parameters = inspect.signature(find_maker(source, self.options.get("version"))).parameters.values()
        _warm_up()
        defaults = {p.name: p.default for p in parameters if isinstance(p.default, str | int | float | None)}
        if self.name in BUILT_IN:
            return defaults | {"version": max(VERSIONS[self.name])}, None
        return defaults, getattr(sys.modules.get(self.name.partition(":")[0]), "__file__", None)

    def load(self) -> tuple[dict[str, Any], str | None]:
        try:
            return sandbox().call(self.load_here)
        except Died as death:
            raise YukonError(f"cannot make the agent {self.label}: {death}") from None

    def play(self, games: list[Record], seed: int, timeout: float | None) -> list[Record]:
        """A live agent plays in this process; any other needs a task's sandbox."""
        return [{"agent": self.label} | game | self._play(game, seed, timeout) for game in games]

    def _play(self, game: Record, seed: int, timeout: float | None) -> Record:
        if self.live is not None:
            _warm_up()
            return _result(play_game(self.live, start_of(game), seed, timeout))
        play = functools.partial(_play_loaded, self.label, self.options, game, seed)
        try:
            while (result := sandbox().call(play, timeout)) is None:
                self.load()
        except Died as death:
            outcome, moves = "timeout" if death.timed_out else "error", [*map(action_name, death.notes)]
            return _result(
                Played(moves, outcome, timeout if death.timed_out and timeout else death.seconds or 0, str(death))
            )
        return result


_first_folder = functools.cache(Path.cwd)  # an agent may move while it is made, and the next must not mind


def _result(played: Played) -> Record:
    result = {"won": played.outcome == "won", "outcome": played.outcome, "seconds": round(played.seconds, 6)}
    return result | ({"error": played.error} if played.error else {}) | {"moves": played.moves}


def _play_loaded(label: str, options: dict[str, Any], game: Record, seed: int) -> Record | None:
    """In a sandbox. None if the agent has yet to be loaded there."""
    if label not in _made:
        return None
    start, played = start_of(game), Played([])
    start_clock()
    if _made[label] is None:
        solved = solve_game(game, **solver_options(options))
        verdict = solved.pop("verdict")
        return solved | {"won": verdict == "won", "outcome": verdict}
    play_here(_made[label], start, seed, played, note)
    return _result(played)


@functools.cache
def _warm_up() -> None:
    """Load the kernels that a user's agent may call through `Game`, before any clock runs."""
    game = Game(1)
    game.play(game.legal_actions()[0])
    game.undo()
    ending(game)
    view(game)


def _digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()


def _named(label: str, spec: str) -> Entrant:
    """A task. It makes the agent once, so that a bad name or option stops the benchmark before it starts."""
    name, options = split_options(spec)
    entrant = Entrant(label, name, options, code=UsersCode.of(name))
    if name == SOLVER:
        solver_options(options)
    elif folder := run_folder(name, options.get("version")):
        settings, weights = read_settings(folder), f"{options.get('weights', 'best')}.safetensors"
        files = {file.name: file.read_bytes() for file in folder.iterdir() if file.name in (CONFIG_FILE, weights)}
        entrant = replace(entrant, fingerprint=_digest(files.get(weights, b"")), recipe=settings.model_dump())
        if name not in BUILT_IN:
            entrant = replace(entrant, files=files, code=UsersCode.of(settings.policy, settings.observation))
    defaults, source = entrant.load()
    if entrant.recipe or name in (SOLVER, *BUILT_IN):
        return replace(entrant, defaults=defaults)
    source = (getattr(sys.modules["__main__"], "__file__", None) if entrant.code.from_script else source) or ""
    # Options that name files are most likely weights.
    used = [Path(file) for file in (source, *map(str, options.values())) if os.path.isfile(file)]  # noqa: PTH113
    return replace(entrant, defaults=defaults, fingerprint=_digest(*map(Path.read_bytes, used)))


def labelled(agents: Any, labels: Iterable[str] | None = None) -> dict[str, Any]:
    """By label, from names and agent objects: in a list, in a dict by label, or names with commas between."""
    if isinstance(agents, str):
        agents = [name.strip() for name in re.split(r",(?!\w+=)", agents)]
    elif not isinstance(agents, Iterable):
        agents = [agents]
    given = list(agents.items()) if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    if not 1 <= len(given) <= MOST_ENTRANTS:
        raise YukonError(f"give from 1 to {MOST_ENTRANTS} agents")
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


def enter(agents: Any, local: Spread | None = None) -> list[Entrant]:
    """Entrants, from what `labelled` takes. `local` runs tasks on this machine."""
    agents = labelled(agents)
    with nullcontext(local) if local else spread_over() as spread:
        tasks = (functools.partial(_named, label, agent) for label, agent in agents.items() if isinstance(agent, str))
        named = {entrant.label: entrant for entrant in spread(tasks)}
    return [named.get(label) or Entrant(label, type(agent).__name__, live=agent) for label, agent in agents.items()]
