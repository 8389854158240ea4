"""The games that the page cannot deal by itself: stored games and boards, each played by one agent or by two."""

import threading
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice

from flask import abort

from yukon_agents.names import split_options
from yukon_env import Game, Rules
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.viewer.playback import Replay, title_of
from yukon_experiments.web.stored_agents import StoredAgent
from yukon_experiments.web.table import Json
from yukon_experiments.web.thoughts import SEES_ALL


@dataclass(frozen=True)
class Side:
    """One agent's part in a game that is watched.

    Attributes:
        name: The name that the page shows.
        agent: The agent's name on the server, or None if there is none to ask.
        seed: The seed for the agent.
        note: A sentence that the page shows under the agent's thoughts.
        moves: The moves of a stored game.
        ending: How a stored game ended, in words. It is None if the agent has yet to play.
    """

    name: str
    agent: str | None
    seed: int
    note: str | None = None
    moves: list[str] = field(default_factory=list)
    ending: str | None = None

    @classmethod
    def live(cls, name: str, seed: int) -> "Side":
        """Return the side of an agent that plays while it is watched."""
        return cls(name, name, seed, SEES_ALL if split_options(name)[0] == SOLVER else None)

    @classmethod
    def stored(cls, record: Record, agent: StoredAgent) -> "Side":
        """Return the side of a stored game, or raise `YukonError` if one of its moves is illegal."""
        replay = Replay.of(record)
        cause = f" ({record['error']})" if record.get("error") else ""
        return cls(replay.player, *agent, replay.moves, replay.ending + cause)


def listed(record: Record, sides: list[Side]) -> Json:
    """Return a game for the page: its `title`, its `start` as the page stores one, and its `sides`."""
    game, deal = start_of(record), record.get("deal", "A board")
    is_dealt = isinstance(deal, int) and game.text() == Game(deal, ranks=game.rules.ranks).text()
    start = {"deal": str(deal), "board": None} if is_dealt else {"deal": None, "board": game.text()}
    rules = {"ranks": game.rules.ranks, "noReturn": not game.rules.foundation_return}
    title = title_of(deal if isinstance(deal, int) else str(deal), Rules())  # the page adds the rules
    return {"title": title, "start": start | rules | record.get("entered", {}), "sides": [*map(asdict, sides)]}


class Playlist:
    """A list of games that is read as far as the page asks for, and kept for a reload or a second tab.

    Args:
        games: The games, each from `listed`. The first is read at once, so that bad input shows before serving.
    """

    def __init__(self, games: Iterator[Json]) -> None:
        self._coming, self._lock = games, threading.Lock()
        self._games = [next(games)]

    def __getitem__(self, index: int) -> Json:
        with self._lock:
            self._games += islice(self._coming, max(0, index + 1 - len(self._games)))
        if index >= len(self._games):
            abort(404, "There are no more games to watch.")
        return self._games[index]
