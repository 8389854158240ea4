"""Boards as text: a line a column, deepest card first, face-down cards in `<>`."""

import re
import unicodedata
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from yukon_env.core.cards import COLUMNS, RANKS, SUITS
from yukon_env.errors import NotationError, YukonError, excerpt
from yukon_env.text.board import Board
from yukon_env.text.notation import CARD_NAMES, CARD_NUMBERS, canonical

SIZE_LIMIT = 16_384  # characters, or bytes of a file

_COMMENT = re.compile(r"#|//")
_SEPARATORS = re.compile(r"[\s,;|\"'\ufeff\u200b]+")
_COLUMN_LABEL = re.compile(r"^((COL(UMN)?|PILE) ?[1-7] ?[:.)]?|[1-7] ?[:.)]|:)")
_WORD = re.compile(r"<[^<>]*>|[^ <]+|<")
_FOUNDATIONS = re.compile(r"FOUND(ATION)?S? ?:|FOUNDATIONS?\b")


def format_columns(face_up: Sequence[Sequence[int]], face_down: list[list[str]], home: Sequence[int]) -> str:
    tops = " ".join(f"{suit}-{RANKS[height - 1]}" for suit, height in zip(SUITS, home, strict=True) if height)
    lines = [f"Foundations: {tops}"] if tops else []
    for names, cards in zip(face_down, face_up, strict=True):
        lines.append(" ".join([*(f"<{name}>" for name in names), *(CARD_NAMES[card] for card in cards)]) or ":")
    return "\n".join(lines) + "\n"


def format_board(board: Board) -> str:
    piles = list(zip(board.columns, board.down, strict=True))
    face_down = [[CARD_NAMES[card] for card in cards[:down]] for cards, down in piles]
    return format_columns([cards[down:] for cards, down in piles], face_down, board.home)


def parse_board(text: str) -> Board:
    return Board(*parse_columns(text))


def parse_columns(text: str, unknown: bool = False) -> tuple[Any, ...]:
    """The fields of a `Board`, unchecked. With `unknown`, a face-down card may be `<??>`."""
    if not isinstance(text, str):
        raise NotationError(f"a board is text, not {excerpt(text)}")
    if len(text) > SIZE_LIMIT:
        raise NotationError(f"the board is too long: the limit is {SIZE_LIMIT:,} characters")
    columns: list[tuple[tuple[int, ...], int]] = []
    numbers = CARD_NUMBERS | {"??": -1} if unknown else CARD_NUMBERS
    home, skipped = None, ""
    for number, typed in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        line = _SEPARATORS.sub(" ", canonical(_COMMENT.split(typed)[0])).strip()
        try:
            if heading := _FOUNDATIONS.match(line):
                if home is not None:
                    raise NotationError("the foundations are given twice")
                home = _parse_foundations(line[heading.end() :])
            elif line:
                words = _WORD.findall(_COLUMN_LABEL.sub("", line))
                # Prose may stand above and below the columns. A mistyped column cannot pass for it unnoticed,
                # as its cards would then be missing.
                mostly_cards = 2 * sum(word.strip("<> ") in numbers for word in words) > len(words)
                if mostly_cards or not words or 0 < len(columns) < COLUMNS:
                    columns.append(_parse_column(words, numbers))
                else:
                    skipped = f"; line {number}, {excerpt(typed.strip())}, was taken for a title or note"
        except NotationError as error:
            raise NotationError(f"line {number}: {error}") from None
    if len(columns) != COLUMNS:
        found = f"has {len(columns)}" if text.strip() else "is empty"
        raise NotationError(f"a board needs 7 columns (a lone ':' is an empty one), but this one {found}{skipped}")
    return *zip(*columns, strict=True), home or (0, 0, 0, 0)


def _parse_column(words: list[str], numbers: dict[str, int]) -> tuple[tuple[int, ...], int]:
    cards: list[int] = []
    down = 0
    for word in words:
        face_down = word.startswith("<") and word.endswith(">")
        name = word[1:-1].strip() if face_down else word
        if name not in (numbers if face_down else CARD_NUMBERS):
            raise NotationError(f"{excerpt(word)} is no card: write rank then suit, like AS, TD or <KH>")
        if face_down and down < len(cards):
            raise NotationError(f"face-down {word} lies on a face-up card; the deepest card comes first")
        down += face_down
        cards.append(numbers[name])
    if cards and down == len(cards):
        raise NotationError(f"the column ends with face-down {words[-1]}, but an exposed card lies face up")
    return tuple(cards), down


def _parse_foundations(line: str) -> tuple[int, ...]:
    heights: dict[str, int] = {}
    for word in re.sub(r" ?[-–−] ?", "-", line).split():
        suit, rank = (word[1], word[0]) if word in CARD_NUMBERS else word.partition("-")[::2]
        if suit not in list(SUITS) or rank not in list("0" + RANKS):
            raise NotationError(f"{excerpt(word)} is no foundation: write suit and top rank, like H-A, C-3 or D-0")
        if suit in heights:
            raise NotationError(f"the foundation of {suit} is given twice")
        heights[suit] = ("0" + RANKS).index(rank)
    return tuple(heights.get(suit, 0) for suit in SUITS)


def read_board(file: str | PathLike[str]) -> str:
    """The board in a file, checked, in its clean form."""
    try:
        with Path(file).open("rb") as stream:
            content = stream.read(SIZE_LIMIT + 1)
        if len(content) > SIZE_LIMIT:
            raise NotationError(f"too large for a board: the limit is {SIZE_LIMIT:,} bytes")
        return format_board(parse_board(content.decode("utf-8-sig")))
    except OSError as error:
        raise YukonError(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise NotationError(f"{file}: not UTF-8 text; save it with the UTF-8 encoding") from None
    except NotationError as error:
        raise NotationError(f"{file}: {error}") from None
