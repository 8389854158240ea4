"""Reading the games in a file that the page has exported."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field

from yukon_agents.stored import Versioned, read_versioned
from yukon_env import Rules
from yukon_env.rules import FULL_RANKS
from yukon_env.text.deals import checked_deal
from yukon_experiments.games.records import Record, game_record
from yukon_experiments.web import entered

EXPORT_FORMAT = 4  # the same as FORMAT in page/storage.js
PLAYER = "you"  # stands in place of an agent's label
_KIND = b'"Yukon solitaire: statistics and games"'
_MAX_BYTES = 20_000_000


class _Game(BaseModel):
    deal: str | None = None
    board: str | None = None
    named: list[list[str]] = []
    turned: list[str] = []
    moves: list[str]
    ranks: int = FULL_RANKS
    no_return: bool = Field(False, alias="noReturn")


class _Games(BaseModel):
    games: list[_Game]


class _Items(BaseModel):
    games: _Games


class _Export(Versioned):
    items: _Items


def is_export(file: Path) -> bool:
    """Return whether a file is one that the page has exported, even if it is damaged."""
    return file.is_file() and file.stat().st_size <= _MAX_BYTES and _KIND in file.read_bytes()


def exported_games(file: Path) -> Iterator[Record]:
    """Yield the games of an exported file as stored games, the last played first.

    Entered games are named "entered-1", "entered-2" and so on. If one has face-down cards that were never named, its
    "board" has made-up cards in their places, and "entered" holds what the player really knew.

    Raises:
        YukonError: If the file is damaged, or comes from a newer release.
    """
    entered_count = 0
    for game in read_versioned(file, _Export, EXPORT_FORMAT, "export of the page").items.games.games:
        rules = Rules(not game.no_return, ranks=game.ranks)
        if game.board is None:
            yield game_record(checked_deal(game.deal or ""), None, rules) | {"moves": game.moves}
            continue
        entered_count += 1
        found = entered.replay(game.board, game.moves, game.named, game.turned, rules.foundation_return)
        record = game_record(f"entered-{entered_count}", found.game.after(0).text(), found.game.rules)
        if found.unknown:
            record["entered"] = {"board": found.board, "named": found.named}
        yield record | {"moves": game.moves if found.asks is None else game.moves[:-1]}
