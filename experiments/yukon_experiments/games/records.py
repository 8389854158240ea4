"""Stored games: the lines of `games.jsonl`, and of `yukon solve --json`."""

import functools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from yukon_env import Game, YukonError
from yukon_env.errors import excerpt
from yukon_env.text.files import decoded

Record = dict[str, Any]
LINE_LIMIT = 2**20  # bytes
_dealt = functools.lru_cache(10_000, typed=True)(Game)  # dealing takes longer than replaying a game


def identity(deal: int | str, board: str | None, foundation_return: bool) -> Record:
    """The fields from which `start_of` makes the game again."""
    return {"deal": deal, "foundation_return": foundation_return} | ({} if board is None else {"board": board})


def start_of(record: Mapping[str, Any]) -> Game:
    if not isinstance(record, Mapping) or not (isinstance(record.get("deal"), int) or "board" in record):
        raise YukonError(f'a stored game needs a "deal" number or a "board", and this has none: {excerpt(record)}')
    source, returns = record.get("board") or record["deal"], record.get("foundation_return", True)
    return (
        _dealt(source, returns).copy()
        if isinstance(source, int) and isinstance(returns, bool)
        else Game(source, returns)
    )


def moves_of(record: Mapping[str, Any]) -> list[str]:
    if not isinstance(moves := record.get("moves"), list):
        raise YukonError(f'a stored game needs a list of "moves", not {excerpt(moves)}')
    return moves


def read_records(file: Path) -> Iterator[Record]:
    """The games in a file, one at a time. A last line that an interruption cut short is no game."""
    with file.open("rb") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(LINE_LIMIT), b""), 1):
            if not line.strip():
                continue
            text = decoded(line, file)
            try:
                record = json.loads(text)
            except (ValueError, RecursionError):
                if not line.endswith(b"\n") and len(line) < LINE_LIMIT:
                    return
                record = None
            if not isinstance(record, dict):
                raise YukonError(f"{file} is damaged: line {number} is no stored game")
            yield record
