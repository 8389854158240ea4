"""The players of a benchmark, in a form that can travel to a worker with no shared disk."""

import hashlib
import inspect
import re
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from yukon_agents import Agent, load
from yukon_agents.loading import BUILT_IN, checked_agent, run_folder, split_options
from yukon_agents.networks.runs import CONFIG_FILE, read_settings
from yukon_env import Game, YukonError
from yukon_env.errors import one_of, whole_number
from yukon_experiments.games.playing import ending, play_game, view
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.games.solving import solve_game

SOLVER = "solver"
MOST_ENTRANTS = 100
_made = threading.local()  # agents keep state, so each of a worker's threads has its own


@dataclass(frozen=True)
class Entrant:
    label: str
    name: str  # as `load` takes it, without options; for a live agent, its class
    options: dict[str, Any] = field(default_factory=dict)
    fingerprint: str = ""  # of its weights or source
    files: dict[str, bytes] = field(default_factory=dict)  # of a run folder
    recipe: dict[str, Any] | None = None  # its training settings
    module: Path | None = None  # a user's source file in the current folder
    live: Agent | None = None  # an agent that exists only in this process

    def description(self) -> dict[str, Any]:
        return {"name": self.name, "options": self.options, "fingerprint": self.fingerprint, "recipe": self.recipe}

    def _make(self) -> Agent:
        if not self.files:
            return load(self.name, **self.options)
        with tempfile.TemporaryDirectory() as folder:
            for name, content in self.files.items():
                (Path(folder) / name).write_bytes(content)
            return load(folder, **self.options)

    def _agent(self) -> Agent:
        key = self.label, self.name, repr(self.options), self.fingerprint
        if getattr(_made, "key", None) != key:
            _made.agent, _made.key = self.live or self._make(), key
            _warm_up()
        return _made.agent

    def play(self, games: list[Record], seed: int, timeout: float | None) -> list[Record]:
        return [{"agent": self.label} | self._play(game, seed, timeout) for game in games]

    def _play(self, game: Record, seed: int, timeout: float | None) -> Record:
        if self.name == SOLVER:
            solved = solve_game(game, **self.options)
            verdict = solved.pop("verdict")
            return solved | {"won": verdict == "won", "outcome": verdict}
        played = play_game(self._agent(), start_of(game), seed, timeout)
        if played.outcome == "timeout":
            forget_agent()  # it may still be busy with that game
        result = {"won": played.outcome == "won", "outcome": played.outcome, "seconds": round(played.seconds, 6)}
        return game | result | ({"error": played.error} if played.error else {}) | {"moves": played.moves}


def _warm_up() -> None:
    """Load the kernels that a user's agent may call through `Game`, before any clock runs."""
    game = Game(1)
    game.play(game.legal_actions()[0])
    game.undo()
    ending(game)
    view(game)


def forget_agent() -> None:
    _made.key = _made.agent = None


def _digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()


def solver_options(options: dict[str, Any]) -> dict[str, int]:
    known = ("nodes", "megabytes")
    return {one_of("an option of solver", key, known): whole_number(key, value, 1) for key, value in options.items()}


def _named(label: str, spec: str) -> Entrant:
    name, options = split_options(spec)
    if name == SOLVER:
        return Entrant(label, name, solver_options(options))
    load(name, **options)  # so that a bad name or option stops the benchmark before it starts
    if folder := run_folder(name):
        names = CONFIG_FILE, f"{options.get('weights', 'best')}.safetensors"
        files = {file: (folder / file).read_bytes() for file in names}
        recipe = read_settings(folder).model_dump()
        return Entrant(label, name, options, _digest(files[names[1]]), {} if name in BUILT_IN else files, recipe)
    if name in BUILT_IN:
        return Entrant(label, name, options)
    source = Path(getattr(sys.modules[name.split(":")[0]], "__file__", None) or "")
    # Options that name files are most likely weights.
    used = [file for file in (source, *(Path(str(value)) for value in options.values())) if file.is_file()]
    nearby = source.is_file() and source.resolve().parent == Path.cwd().resolve()
    return Entrant(label, name, options, _digest(*map(Path.read_bytes, used)), module=source if nearby else None)


def enter(agents: Any) -> list[Entrant]:
    """Entrants from names and agent objects: in a list, in a dict by label, or names with commas between."""
    if isinstance(agents, str):
        agents = [name.strip() for name in re.split(r",(?!\w+=)", agents)]
    elif not isinstance(agents, Iterable):
        agents = [agents]
    given = list(agents.items()) if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    if not 1 <= len(given) <= MOST_ENTRANTS:
        raise YukonError(f"give from 1 to {MOST_ENTRANTS} agents")
    entrants: dict[str, Entrant] = {}
    for label, agent in given:
        named = isinstance(agent, str | PathLike)
        kind = fspath(agent) if named else agent.__name__ if inspect.isclass(agent) else type(agent).__name__
        label = kind if label is None else str(label)
        if label in entrants:
            raise YukonError(f"the agent {label} is given twice" + "; pass a dict that names each" * (not named))
        entrants[label] = _named(label, kind) if named else Entrant(label, kind, live=checked_agent(agent, label))
    return list(entrants.values())
