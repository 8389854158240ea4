"""Boards as text: a line a column, deepest card first, face-down cards in `<>`."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from typing import Any, NamedTuple, TypeVar

from yukon_env.constants import CARDS, COLUMNS, RANKS, SUITS
from yukon_env.errors import NotationError, excerpt
from yukon_env.text.board import Board, home_cards
from yukon_env.text.files import read_text
from yukon_env.text.notation import CARD_NAMES, CARD_NUMBERS, canonical
from yukon_env.text.side_by_side import find_table, without_decoration
from yukon_env.text.unknown_cards import respellings

SIZE_LIMIT = 16_384  # characters, or bytes of a file
_NOT_KNOWN = -1  # in place of a card
Parsed = TypeVar("Parsed")

_COMMENT = re.compile(r"#|//")
_SEPARATORS = re.compile(r"[\s,;\"'\ufeff\u200b]+")
_COLUMN_LABEL = re.compile(r"^[| ]*(?:(?:COL(?:UMN)?|PILE|PLAY) ?(\d) ?[:.)]?|(\d) ?[:.)]|([1-7]) ?\||:) ?")
_BARRED_CARD = re.compile(r"\| ?(\w\w)")
_BARRED_COLUMN = re.compile(r"(\| ?\w\w ?)+( \w\w)+")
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
    """A board whose every card is named."""
    try:
        columns, down, home = parse_seen(text)
    except NotationError:
        if not ((table := find_table(_normalized(text))) and table.is_evident):
            Board(*parse_columns(text))  # with every card named, its complaint says more
        raise
    if unknown := sum(cards.count(_NOT_KNOWN) for cards in columns):
        raise NotationError(
            f"the board leaves {unknown} of its face-down cards unknown, but the real cards are needed here, "
            "written like <KH>; only advise does without them"
        )
    return Board(columns, down, home)


def parse_seen(text: str) -> tuple[Any, ...]:
    """The fields of a possible `Board`, from a line a column or from a table. An unknown card is -1.

    The cards must add up to the deck, and that settles which reading of the text is meant.
    """
    text = _normalized(text)
    if (table := find_table(text)) and table.is_possible:
        try:
            return _read_lines(table.as_lines())
        except NotationError:
            if table.is_evident:
                with suppress(NotationError):
                    if not table.heading:
                        return _read_lines(text)
                raise
    return _read_lines(text)


def _normalized(text: str) -> str:
    _check_size(text)
    return without_decoration(unicodedata.normalize("NFKC", text))


def _read_lines(text: str) -> tuple[Any, ...]:
    *readings, likeliest = text, *respellings(text)
    for reading in readings:
        with suppress(NotationError):
            return _possible(*parse_columns(reading, True))
    return _possible(*parse_columns(likeliest, True))


def _possible(columns: tuple[tuple[int, ...], ...], down: tuple[int, ...], home: tuple[int, ...]) -> tuple[Any, ...]:
    places = dict.fromkeys(home_cards(home), "on its foundation")
    for column, cards in enumerate(columns, 1):
        for card in cards:
            if card in places and card != _NOT_KNOWN:
                raise NotationError(f"{CARD_NAMES[card]} is there twice: {places[card]}, and in column {column}")
            places[card] = f"in column {column}"
    unnamed = [CARD_NAMES[card] for card in range(CARDS) if card not in places]
    if spare := sum(cards.count(_NOT_KNOWN) for cards in columns) - len(unnamed):
        overfull = [f"column {n + 1} has {down[n]}, but is dealt {n}" for n in range(COLUMNS) if down[n] > n]
        clue = overfull[0] if spare > 0 and overfull else f"columns 1 to 7 have {' '.join(map(str, down))}"
        missing = f"; missing {'' if -spare == len(unnamed) else f'{-spare} of '}{' '.join(unnamed)}" * (spare < 0)
        raise NotationError(
            f"the position has {sum(down)} face-down cards, but {sum(down) - spare} cards are unseen ({clue}){missing}"
        )
    return columns, down, home


def _check_size(text: str) -> None:
    if not isinstance(text, str):
        raise NotationError(f"a board is text, not {excerpt(text)}")
    if len(text) > SIZE_LIMIT:
        raise NotationError(f"the board is too long: the limit is {SIZE_LIMIT:,} characters")


def parse_columns(text: str, unknown: bool = False) -> tuple[Any, ...]:
    """The fields of a `Board`, unchecked. With `unknown`, a face-down card may be `<??>`."""
    _check_size(text)
    numbers = CARD_NUMBERS | {"??": _NOT_KNOWN} if unknown else CARD_NUMBERS
    lines: list[_Line] = []
    home, skipped = None, ""
    for number, typed in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        line = _SEPARATORS.sub(" ", canonical(_COMMENT.split(typed)[0])).strip()
        if heading := _FOUNDATIONS.match(plain := " ".join(line.replace("|", " ").split())):
            with _at_line(number):
                if home is not None:
                    raise NotationError("the foundations are given twice")
                home = _parse_foundations(plain[heading.end() :])
        elif plain:
            label = _COLUMN_LABEL.match(line)
            cards = line[label.end() :] if label else line
            words = _words(cards)
            # Prose may stand above and below the columns. A mistyped column cannot pass for it unnoticed,
            # as its cards would then be missing.
            mostly_cards = 2 * sum(word.strip("<> ") in numbers for word in words) > len(words)
            if mostly_cards or not words or 0 < len(lines) < COLUMNS:
                lines.append(_Line(number, int(label[label.lastindex]) if label and label.lastindex else None, cards))
            else:
                skipped = f"; line {number}, {excerpt(typed.strip())}, was taken for a title or note"
    _check_layout(lines)
    columns = list[tuple[tuple[int, ...], int]]()
    for number, column, cards in _without_bars(lines):
        with _at_line(number, f" (column {len(columns) + 1 if column is None else column})"):
            columns.append(_parse_column(_words(cards), numbers))
    if len(columns) != COLUMNS:
        found = f"has {len(columns)}" if text.strip() else "is empty"
        raise NotationError(f"a board needs 7 columns (a lone ':' is an empty one), but this one {found}{skipped}")
    return *zip(*(columns[index] for index in _order(lines)), strict=True), home or (0, 0, 0, 0)


class _Line(NamedTuple):
    number: int
    label: int | None
    cards: str


@contextmanager
def _at_line(number: int, column: str = "") -> Iterator[None]:
    try:
        yield
    except NotationError as error:
        raise NotationError(f"line {number}: {error}{column}") from None


def _words(cards: str) -> list[str]:
    return _WORD.findall(cards.replace("|", " "))


def _check_layout(lines: list[_Line]) -> None:
    sizes = [len(_words(line.cards)) for line in lines]
    if sum(sizes) == CARDS and (len(sizes) == 1 or (len(sizes) != COLUMNS and len(set(sizes)) == 1)):
        raise NotationError(
            f"this is a deck of 52 cards on {len(sizes)} line{'s' * (len(sizes) > 1)}, a layout that cannot be read: "
            "give the 7 columns, a line each or side by side"
        )


def _without_bars(lines: list[_Line]) -> list[_Line]:
    """KPat puts a bar before each face-down card; tables put bars between all cards, or round a line."""
    barred = [line for line in lines if _BARRED_COLUMN.fullmatch(line.cards)]
    framed = all(line.cards.startswith("|") for line in lines if line.cards)
    if framed and all(line.cards.count("|") == 1 for line in barred):
        barred = []
    marked = any("<" in line.cards for line in lines)
    for line in lines:
        cells = [cell.split() for cell in line.cards.strip("| ").split("|")]
        uneven = len(cells) > 1 and max(map(len, cells)) > 1 and not marked
        if line not in barred and (uneven or (barred and "|" in line.cards)):
            raise NotationError(
                f"line {line.number}: it is unclear what the bars mean; write face-down cards like <KH>"
            )
    return [line._replace(cards=_BARRED_CARD.sub(r"<\1>", line.cards)) if line in barred else line for line in lines]


def _order(lines: list[_Line]) -> list[int]:
    """Which line holds each column. Labels count from 1, or from 0 as KPat's do."""
    for first in (1, 0):
        places = [index if line.label is None else line.label - first for index, line in enumerate(lines)]
        if sorted(places) == list(range(COLUMNS)):
            return [places.index(column) for column in range(COLUMNS)]
    labels = " ".join(str(line.label) for line in lines if line.label is not None)
    raise NotationError(f"the columns' labels must number them from 1 to 7, each once, not {labels}")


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


def parse_file(file: str | PathLike[str], parse: Callable[[str], Parsed]) -> Parsed:
    text = read_text(file, SIZE_LIMIT, "board")
    try:
        return parse(text)
    except NotationError as error:
        raise NotationError(f"{file}: {error}") from None


def read_board(file: str | PathLike[str]) -> str:
    """The board in a file, checked, in its clean form."""
    return format_board(parse_file(file, parse_board))
