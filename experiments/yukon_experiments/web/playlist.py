"""The games that `yukon watch --browser` shows, each played by one agent or by two."""

import json
import threading
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from flask import abort

from yukon_agents.loading import BUILT_IN
from yukon_agents.names import is_folder, split_options
from yukon_env import Game
from yukon_experiments.benchmark.folder import SETUP_FILE, read_setup
from yukon_experiments.games.recordings import RECORDING_FILE, read_header
from yukon_experiments.games.records import Record
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.viewer.show import Replay, title_of
from yukon_experiments.web.players import Players
from yukon_experiments.web.thoughts import SEES_ALL


@dataclass(frozen=True)
class Side:
    """One agent's part in a game that is watched."""

    name: str  # as shown
    agent: str | None  # as `load` takes it; None if there is nobody to ask
    seed: int
    note: str | None = None
    moves: list[str] | None = None  # of a stored game, as is the ending
    ending: str | None = None

    @classmethod
    def live(cls, name: str, seed: int) -> "Side":
        return cls(name, name, seed, SEES_ALL if split_options(name)[0] == SOLVER else None)

    @classmethod
    def stored(cls, record: Record, source: Path, typed: Collection[str | None]) -> "Side":
        """No file stores an agent's thoughts, so it is asked again. A user's code runs only if it was `typed`."""
        replay, (name, seed) = Replay.of(record), _stored_agent(source, record["agent"])
        plain, agent = split_options(name)[0], None
        if plain == SOLVER:
            note = f"A stored game. {SEES_ALL}"
        elif plain in BUILT_IN or is_folder(plain) or (replay.player in typed and ":" in replay.player):
            agent = name if plain in BUILT_IN or is_folder(plain) else replay.player
            note = f"A stored game. The opinions come from asking {replay.player} again now."
        else:
            note = (
                "A stored game, with its moves alone: its agent is not built in, a run, or named on the command line."
            )
        cause = f" ({record['error']})" if record.get("error") else ""
        return cls(replay.player, agent, seed, note, replay.moves, replay.ending + cause)


def _stored_agent(source: Path, label: str) -> tuple[str, int]:
    """The name, with its options, and the seed with which the games of a label were played."""
    folder = source if source.is_dir() else source.parent
    if (folder / RECORDING_FILE).exists():
        return label, read_header(folder).seed
    if not (folder / SETUP_FILE).exists() or label not in (setup := read_setup(folder)).agents:
        return label, 0
    agent = setup.agents[label]
    options = (
        f"@{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in agent.options.items()
    )
    return agent.name + "".join(options), setup.seed


@dataclass(frozen=True)
class Listed:
    deal: int | str  # a number, or the name of a board
    start: Game
    sides: list[Side]


class Playlist:
    """Takes its games from the iterator as they are asked for, and keeps them for a reload or a second tab."""

    def __init__(self, games: Iterator[Listed], players: Players) -> None:
        self._coming, self._players, self._lock = games, players, threading.Lock()
        self._games = [next(games)]  # so that bad input is refused before the server starts

    def describe(self, index: int) -> dict[str, Any]:
        with self._lock:
            self._games += islice(self._coming, max(0, index + 1 - len(self._games)))
            if index >= len(self._games):
                abort(404, "There are no more games to watch.")
            deal, start, sides = (listed := self._games[index]).deal, listed.start, listed.sides
            for side in sides:
                if side.agent is not None:
                    self._players.add(side.agent)
        dealt = isinstance(deal, int) and start.text() == Game(deal).text()
        return {
            "title": title_of(deal),
            "deal": str(deal) if dealt else None,
            "board": None if dealt else start.text(),
            "foundation_return": start.foundation_return,
            "sides": [asdict(side) | {"moves": side.moves or []} for side in sides],
        }
