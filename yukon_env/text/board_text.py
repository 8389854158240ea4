"""Reading and writing boards as text: one line per column, deepest card first, with face-down cards in `<>`."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from typing import NamedTuple, TypeVar

from yukon_env.constants import CARDS, COLUMNS, RANKS, SUITS
from yukon_env.errors import NotationError, excerpt
from yukon_env.rules import COLUMN_SIZES, FACE_DOWN_CARDS, FULL_RANKS, checked_ranks
from yukon_env.text.board import Board, home_cards
from yukon_env.text.files import read_text
from yukon_env.text.notation import CARD_NAMES, CARD_NUMBERS, canonical
from yukon_env.text.side_by_side import find_table, without_decoration
from yukon_env.text.unknown_cards import respellings

SIZE_LIMIT = 16_384  # characters, or bytes of a file
_NOT_KNOWN = -1  # in place of a card
Parsed = TypeVar("Parsed")

_RANKS_LINE = re.compile(r"^[^\w\n#/]*RANKS[ \t:=,;\"']*(\d{1,3})[^\w\n]*$", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"#|//")
_SEPARATORS = re.compile(r"[\s,;\"'\ufeff\u200b]+")
_COLUMN_LABEL = re.compile(r"^[| ]*(?:(?:COL(?:UMN)?|PILE|PLAY) ?(\d) ?[:.)]?|(\d) ?[:.)]|([1-7]) ?\||:) ?")
_BARRED_CARD = re.compile(r"\| ?(\w\w)")
_BARRED_COLUMN = re.compile(r"(\| ?\w\w ?)+( \w\w)+")
_WORD = re.compile(r"<[^<>]*>|[^ <]+|<")
_FOUNDATIONS = re.compile(r"FOUND(ATION)?S? ?:|FOUNDATIONS?\b")


class Seen(NamedTuple):
    """The fields of a `Board`, in which a face-down card may be unknown (-1)."""

    columns: tuple[tuple[int, ...], ...]
    down: tuple[int, ...]
    home: tuple[int, ...]
    ranks: int


def format_columns(
    face_up: Sequence[Sequence[int]], face_down: list[list[str]], home: Sequence[int], ranks: int
) -> str:
    """Return board text, given each column's face-up cards and the names to print for its face-down ones."""
    lines = [] if ranks == FULL_RANKS else [f"Ranks: {ranks}"]
    if tops := " ".join(f"{suit}-{RANKS[height - 1]}" for suit, height in zip(SUITS, home, strict=True) if height):
        lines.append(f"Foundations: {tops}")
    for names, cards, _ in zip(face_down, face_up, COLUMN_SIZES[ranks], strict=False):
        lines.append(" ".join([*(f"<{name}>" for name in names), *(CARD_NAMES[card] for card in cards)]) or ":")
    return "\n".join(lines) + "\n"


def format_board(board: Board) -> str:
    """Return the text of a board, with its face-down cards named."""
    piles = list(zip(board.columns, board.down, strict=True))
    face_down = [[CARD_NAMES[card] for card in cards[:down]] for cards, down in piles]
    return format_columns([cards[down:] for cards, down in piles], face_down, board.home, board.ranks)


def parse_board(text: str, ranks: int | None = None) -> Board:
    """Parse a board whose every card is named. `ranks` is needed only for Mini Yukon text without a Ranks line."""
    try:
        seen = parse_seen(text, ranks)
    except NotationError:
        text, ranks = _split_ranks(_normalized(text), ranks)
        table = find_table(text, len(COLUMN_SIZES[ranks]))
        if not (table and table.is_evident):
            Board(*parse_columns(text, ranks))  # if every card is named, this error is the more precise one
        raise
    if unknown := sum(cards.count(_NOT_KNOWN) for cards in seen.columns):
        raise NotationError(
            f"the board leaves {unknown} of its face-down cards unknown, but the real cards are needed here, "
            "written like <KH>; only advise works without them"
        )
    return Board(*seen)


def parse_seen(text: str, ranks: int | None = None) -> Seen:
    """Parse a board that has one line per column, or its columns side by side. Face-down cards may be unknown.

    The cards must add up to the deck, which decides between the possible readings of the text.
    """
    text, ranks = _split_ranks(_normalized(text), ranks)
    table = find_table(text, len(COLUMN_SIZES[ranks]))
    if table and table.is_possible:
        try:
            return _read_lines(table.as_lines(), ranks)
        except NotationError:
            if table.is_evident:
                with suppress(NotationError):
                    if not table.heading:
                        return _read_lines(text, ranks)
                raise
    return _read_lines(text, ranks)


def _normalized(text: str) -> str:
    _check_size(text)
    return without_decoration(unicodedata.normalize("NFKC", text))


def _split_ranks(text: str, ranks: int | None) -> tuple[str, int]:
    """Blank the line `Ranks: 4`, if there is one, and return the text and the number of ranks."""
    stated = {int(number) for number in _RANKS_LINE.findall(text)}
    if len(stated) > 1:
        raise NotationError("the board has two different Ranks lines")
    if stated and ranks is not None and stated != {ranks}:
        raise NotationError(f"the board is for ranks={stated.pop()}, but the rules have ranks={ranks}")
    if ranks is None:
        ranks = stated.pop() if stated else FULL_RANKS
    return _RANKS_LINE.sub("", text), checked_ranks(ranks)


def _read_lines(text: str, ranks: int) -> Seen:
    *readings, likeliest = text, *respellings(text)
    for reading in readings:
        with suppress(NotationError):
            return _checked(parse_columns(reading, ranks, unknown=True))
    return _checked(parse_columns(likeliest, ranks, unknown=True))


def _checked(seen: Seen) -> Seen:
    """Return the argument if its known and unknown cards add up to exactly one deck."""
    columns, down, home, ranks = seen
    dealt = FACE_DOWN_CARDS[ranks]
    places = dict.fromkeys(home_cards(home), "on its foundation")
    for column, cards in enumerate(columns, 1):
        for card in cards:
            if card in places and card != _NOT_KNOWN:
                raise NotationError(f"{CARD_NAMES[card]} is there twice: {places[card]}, and in column {column}")
            places[card] = f"in column {column}"
    unnamed = [CARD_NAMES[card] for card in range(CARDS) if card not in places]
    if spare := sum(cards.count(_NOT_KNOWN) for cards in columns) - len(unnamed):
        overfull = [column for column, most in enumerate(dealt) if down[column] > most]
        if spare > 0 and overfull:
            clue = f"column {overfull[0] + 1} has {down[overfull[0]]}, but is dealt {dealt[overfull[0]]}"
        else:
            clue = f"columns 1 to {len(dealt)} have {' '.join(map(str, down[: len(dealt)]))}"
        message = f"the position has {sum(down)} face-down cards, but {sum(down) - spare} cards are unseen ({clue})"
        if spare < 0:
            some = "" if -spare == len(unnamed) else f"{-spare} of "
            message += f"; missing {some}{' '.join(unnamed)}"
        raise NotationError(message)
    return seen


def _check_size(text: str) -> None:
    if not isinstance(text, str):
        raise NotationError(f"a board is text, not {excerpt(text)}")
    if len(text) > SIZE_LIMIT:
        raise NotationError(f"the board is too long: the limit is {SIZE_LIMIT:,} characters")


def parse_columns(text: str, ranks: int = FULL_RANKS, unknown: bool = False) -> Seen:
    """Parse text that has one line per column, without checking the deck. With `unknown`, `<??>` is allowed."""
    _check_size(text)
    numbers = CARD_NUMBERS | {"??": _NOT_KNOWN} if unknown else CARD_NUMBERS
    lines: list[_Line] = []
    home, skipped, width = None, "", len(COLUMN_SIZES[ranks])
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
            if mostly_cards or not words or 0 < len(lines) < width:
                lines.append(_Line(number, int(label[label.lastindex]) if label and label.lastindex else None, cards))
            else:
                skipped = f"; line {number}, {excerpt(typed.strip())}, was taken for a title or note"
    _check_layout(lines)
    columns = list[tuple[tuple[int, ...], int]]()
    for number, column, cards in _without_bars(lines):
        with _at_line(number, f" (column {len(columns) + 1 if column is None else column})"):
            columns.append(_parse_column(_words(cards), numbers))
    if len(columns) != width:
        found = f"has {len(columns)}" if text.strip() else "is empty"
        hint = "; for Mini Yukon, add a line such as 'Ranks: 4'" if len(columns) == len(COLUMN_SIZES[4]) else ""
        raise NotationError(
            f"a board needs {width} columns (a lone ':' is an empty one), but this one {found}{skipped}{hint}"
        )
    piles, down = zip(*(columns[index] for index in _order(lines)), *[((), 0)] * (COLUMNS - width), strict=True)
    heights = tuple(height or FULL_RANKS - ranks for height in home or (0, 0, 0, 0))  # Mini Yukon's may be left out
    return Seen(piles, down, heights, ranks)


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
    """Turn KPat's bar before a face-down card into `<>`. Tables also have bars, between cards or around a line."""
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
    """Return the index of the line that holds each column. Labels count from 1, or from 0 as KPat's do."""
    for first in (1, 0):
        places = [index if line.label is None else line.label - first for index, line in enumerate(lines)]
        if sorted(places) == list(range(len(lines))):
            return [places.index(column) for column in range(len(lines))]
    labels = " ".join(str(line.label) for line in lines if line.label is not None)
    raise NotationError(f"the columns' labels must number them from 1 to {len(lines)}, each once, not {labels}")


def _parse_column(words: list[str], numbers: dict[str, int]) -> tuple[tuple[int, ...], int]:
    cards: list[int] = []
    down = 0
    for word in words:
        face_down = word.startswith("<") and word.endswith(">")
        name = word[1:-1].strip() if face_down else word
        if name not in (numbers if face_down else CARD_NUMBERS):
            raise NotationError(f"{excerpt(word)} is not a valid card: write rank then suit, like AS, TD or <KH>")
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
            raise NotationError(
                f"{excerpt(word)} is not a valid foundation: write suit and top rank, like H-A, C-3 or D-0"
            )
        if suit in heights:
            raise NotationError(f"the foundation of {suit} is given twice")
        heights[suit] = ("0" + RANKS).index(rank)
    return tuple(heights.get(suit, 0) for suit in SUITS)


def parse_file(file: str | PathLike[str], parse: Callable[[str], Parsed]) -> Parsed:
    """Read a board's file and parse it, with the file's name in front of any error."""
    text = read_text(file, SIZE_LIMIT, "board")
    try:
        return parse(text)
    except NotationError as error:
        raise NotationError(f"{file}: {error}") from None


def read_board(file: str | PathLike[str], ranks: int | None = None) -> str:
    """Read a board from a file, check it, and return it as clean board text.

    Args:
        file: A UTF-8 text file of at most 16,384 bytes, in which every card is named.
        ranks: The number of ranks in play. By default it comes from the file's `Ranks:` line, or else is 13.

    Raises:
        YukonError: If the file cannot be read or is not a valid board.
    """
    return format_board(parse_file(file, lambda text: parse_board(text, ranks)))
