"""Stored games: the lines of `games.jsonl`, of a recording, and of `yukon solve --json`."""

import functools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import model_validator

from yukon_agents.stored import Versioned
from yukon_env import Game, YukonError
from yukon_env.errors import excerpt
from yukon_env.rules import STANDARD_RULES, Rules

Record = dict[str, Any]
LINE_LIMIT = 2**20  # characters
_STANDARD_FIELDS = asdict(STANDARD_RULES)


def _rule_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: fields[name] for name in _STANDARD_FIELDS if name in fields}


class HeaderWithRules(Versioned):
    """The header file of a folder of games.

    Attributes:
        rules: The rules of all its games.
    """

    rules: Rules

    @model_validator(mode="before")
    @classmethod
    def _gather_rules(cls, fields: object) -> object:
        """Read the formats that stored each rule as a field of its own."""
        return {"rules": _rule_fields(fields)} | fields if isinstance(fields, dict) else fields


def game_record(deal: int | str, board: str | None, rules: Rules) -> Record:
    """Return the fields from which `start_of` recreates a game.

    Args:
        deal: The deal's number, or the board's name.
        board: The board's text, or None for a numbered deal.
        rules: The rules. `face_down` and `ranks` are stored only if they are not the standard ones.
    """
    record: Record = {"deal": deal, "foundation_return": rules.foundation_return}
    if board is not None:
        record["board"] = board
    return record | {name: value for name, value in vars(rules).items() if value != _STANDARD_FIELDS[name]}


def rules_of(record: Mapping[str, Any]) -> Rules:
    """Return the rules of a stored game, or raise `YukonError` if they are not valid."""
    return Rules(**_rule_fields(record))


@functools.lru_cache(10_000, typed=True)
def _dealt(deal: int, rules: Rules) -> Game:
    """Deal a game once, since dealing takes longer than replaying it."""
    return Game(deal, rules=rules)


def start_of(record: Mapping[str, Any]) -> Game:
    """Return a stored game before its first move.

    Raises:
        YukonError: If the record has no valid deal number or board.
    """
    if not isinstance(record, Mapping) or not (isinstance(record.get("deal"), int) or "board" in record):
        raise YukonError(f'a stored game needs a "deal" number or a "board", and this has none: {excerpt(record)}')
    source = record.get("board") or record.get("deal", "")
    return _dealt(source, rules_of(record)).copy() if isinstance(source, int) else Game(source, **_rule_fields(record))


def moves_of(record: Mapping[str, Any]) -> list[str]:
    """Return a stored game's moves as text, or raise `YukonError` if it has no list of them."""
    moves = record.get("moves")
    if not isinstance(moves, list):
        raise YukonError(f'a stored game needs a list of "moves", not {excerpt(moves)}')
    return moves


def is_torn(last_line: str) -> bool:
    """Return whether a file's last line is only the start of a game, whose writing was cut short.

    A crash can also leave zero bytes after it.
    """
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
        with file.open(encoding="utf-8-sig") as stream:  # text mode reads every kind of line ending
            yield from iter(lambda: stream.readline(LINE_LIMIT), "")
    except UnicodeDecodeError:
        raise YukonError(f"{file}: not UTF-8 text; save it with the UTF-8 encoding") from None


def read_records(file: Path) -> Iterator[Record]:
    """Read the games in a file, one at a time. A last line that an interruption cut short is skipped.

    Raises:
        YukonError: If any other line is not a JSON object.
    """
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
            raise YukonError(f"{file} is damaged: line {number} is not a stored game")
        yield record
