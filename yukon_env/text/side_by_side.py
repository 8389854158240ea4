"""Our text picture of the table, whose columns stand side by side, turned into a line a column."""

import re
from itertools import dropwhile, takewhile

from yukon_env.core.cards import COLUMNS
from yukon_env.errors import NotationError, excerpt
from yukon_env.text.unknown_cards import CARD, HOME_LINE, MARK, UNKNOWN

_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_EMPTY = ".."
_FACE_DOWN = re.compile(rf"##|{MARK}", re.IGNORECASE)
_CELL = re.compile(rf"{CARD}|\.\.|##|{MARK}", re.IGNORECASE)


def _is_row(line: str) -> bool:
    """One with a mistyped card still counts, so that the error can name it."""
    words = line.split()
    return any(map(_CELL.fullmatch, words)) and all(len(word) <= 4 for word in words)


def _columns(rows: list[tuple[int, str]]) -> list[list[str]]:
    """The first row has a cell for each column, and so shows where they stand."""
    tabbed = "\t" in rows[0][1].strip()
    cells = [list(re.finditer(r"\S+", row.expandtabs() if tabbed else row)) for _, row in rows]
    if len(re.split(r"\s\s+|\t", rows[0][1].strip())) != COLUMNS:
        raise NotationError(f"line {rows[0][0]}: the picture has lost its spaces, so its columns cannot be told apart")
    columns: list[list[str]] = [[] for _ in range(COLUMNS)]
    for depth, ((number, row), words) in enumerate(zip(rows, cells, strict=True)):
        for word in words:
            column = min(range(COLUMNS), key=lambda column: abs(cells[0][column].start() - word.start()))
            cards, where = columns[column], f"line {number}: {excerpt(word[0])}"
            if not _CELL.fullmatch(word[0]):
                raise NotationError(f"{where} in column {column + 1} is no card: write rank then suit, like AS or TD")
            shifted = abs(cells[0][column].start() - word.start()) > 1 or ("\t" in row.rstrip() and not tabbed)
            if shifted or len(cards) != depth or _EMPTY in cards or (depth and word[0] == _EMPTY):
                raise NotationError(f"{where} lies on no card; keep the picture's spaces as they were")
            if _FACE_DOWN.fullmatch(word[0]) and cards and cards[-1] != UNKNOWN:
                raise NotationError(f"{where} lies on a face-up card in column {column + 1}")
            cards.append(UNKNOWN if _FACE_DOWN.fullmatch(word[0]) else word[0])
    for column, cards in enumerate(columns, 1):
        if cards[-1] == UNKNOWN:
            raise NotationError(f"column {column} ends with a face-down card, but an exposed card lies face up")
    return columns


def picture_as_lines(text: str) -> str | None:
    """None if the text is no picture. Words above and below the picture are left out."""
    lines = [(number, line) for number, line in enumerate(_COLOURS.sub("", text).splitlines(), 1) if line.strip()]
    homes = [index for index, (_, line) in enumerate(lines) if HOME_LINE.match(line)]
    if len(homes) > 1:
        raise NotationError(f"line {lines[homes[1]][0]}: a second picture of the table starts here; give one")
    below = dropwhile(lambda line: not _is_row(line[1]), lines[homes[0] + 1 :] if homes else lines)
    rows = list(takewhile(lambda line: _is_row(line[1]), below))
    # With nothing home, some column is longer than seven.
    if not rows or len(rows[0][1].split()) != COLUMNS or not (homes or len(rows) > COLUMNS):
        return None
    columns = (" ".join(cards).replace(_EMPTY, ":") for cards in _columns(rows))
    return "\n".join([*(lines[index][1] for index in homes), *columns])
