"""Stored games: the lines of `games.jsonl`, of a recording, and of `yukon solve --json`."""

import functools
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from yukon_env import Game, YukonError
from yukon_env.errors import excerpt
from yukon_env.rules import DEALT_FACE_DOWN

Record = dict[str, Any]
LINE_LIMIT = 2**20  # characters
_dealt = functools.lru_cache(10_000, typed=True)(Game)  # dealing takes longer than replaying a game


def identity(deal: int | str, board: str | None, foundation_return: bool, face_down: int = DEALT_FACE_DOWN) -> Record:
    """The fields from which `start_of` makes the game again."""
    record = {"deal": deal, "foundation_return": foundation_return} | ({} if board is None else {"board": board})
    return record if face_down == DEALT_FACE_DOWN else record | {"face_down": face_down}


def start_of(record: Mapping[str, Any]) -> Game:
    """A stored game before its first move."""
    if not isinstance(record, Mapping) or not (isinstance(record.get("deal"), int) or "board" in record):
        raise YukonError(f'a stored game needs a "deal" number or a "board", and this has none: {excerpt(record)}')
    source = record.get("board") or record["deal"]
    arguments = source, record.get("foundation_return", True), record.get("face_down", DEALT_FACE_DOWN)
    return _dealt(*arguments).copy() if all(isinstance(each, int) for each in arguments) else Game(*arguments)


def moves_of(record: Mapping[str, Any]) -> list[str]:
    """A stored game's moves, as texts."""
    if not isinstance(moves := record.get("moves"), list):
        raise YukonError(f'a stored game needs a list of "moves", not {excerpt(moves)}')
    return moves


def is_torn(last_line: str) -> bool:
    """Whether it is the start of a game whose writing was cut short, and nothing else. A crash may leave zeros."""
    line = last_line.rstrip("\0")
    try:
        json.loads(line)
    except json.JSONDecodeError as error:
        at_the_end = error.msg.startswith("Unterminated") or re.fullmatch(r"[\w.+\\-]*", line[error.pos :])
        return not line or (line.startswith("{") and bool(at_the_end) and error.msg != "Extra data")
    except (ValueError, RecursionError):
        pass
    return False


def _lines(file: Path) -> Iterator[str]:
    try:
        with file.open(encoding="utf-8-sig") as stream:  # which reads every kind of line end
            yield from iter(lambda: stream.readline(LINE_LIMIT), "")
    except UnicodeDecodeError:
        raise YukonError(f"{file}: not UTF-8 text; save it with the UTF-8 encoding") from None


def read_records(file: Path) -> Iterator[Record]:
    """The games in a file, one at a time. A last line that an interruption cut short is no game."""
    for number, line in enumerate(_lines(file), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            if not line.endswith("\n") and len(line) < LINE_LIMIT and is_torn(line):
                return
            record = None
        if not isinstance(record, dict):
            raise YukonError(f"{file} is damaged: line {number} is no stored game")
        yield record
