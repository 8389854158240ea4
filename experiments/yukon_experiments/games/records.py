"""Stored games: the lines of `games.jsonl`, and of `yukon solve --json`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from yukon_env import Game, YukonError
from yukon_env.errors import excerpt

Record = dict[str, Any]
LINE_LIMIT = 2**20  # bytes


def identity(deal: int | str, board: str | None, foundation_return: bool) -> Record:
    """The fields from which `start_of` makes the game again."""
    return {"deal": deal, "foundation_return": foundation_return} | ({} if board is None else {"board": board})


def start_of(record: Mapping[str, Any]) -> Game:
    if not isinstance(record, Mapping) or not (isinstance(record.get("deal"), int) or "board" in record):
        raise YukonError(f'a stored game needs a "deal" number or a "board", and this has none: {excerpt(record)}')
    return Game(record.get("board") or record["deal"], record.get("foundation_return", True))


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
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                if not line.endswith(b"\n") and len(line) < LINE_LIMIT:
                    return
                record = None
            if not isinstance(record, dict):
                raise YukonError(f"{file} is damaged: line {number} is no stored game")
            yield record
