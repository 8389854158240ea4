"""Reading boards whose columns stand side by side, as in our text picture and in what other programs print."""

import math
import re
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from yukon_env.errors import NotationError, excerpt
from yukon_env.text.unknown_cards import CARD, HOME_LINE, MARK, UNKNOWN

_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_RULE = re.compile(r"[\s|+:─-╿]*[-=_─━═]{3}[-=_\s|+:─-╿]*")
_FOUNDATIONS = re.compile(r"\W*+FOUND(ATION)?S?\b.*", re.IGNORECASE)
_FOUNDATIONS_HEADING = re.compile(r"\W*+(FOUNDATIONS?( PILES?)?|HOME)[^\w♣♦♥♠🂠-🃞]*", re.IGNORECASE)
_LABEL = r"(?:COL(?:UMN)?|PILE|[CPT#])? ?"
_COLUMN_LABEL = re.compile(rf"[\[(]?{_LABEL}(\d)[\]):.]?", re.IGNORECASE)
_WORD = re.compile(r"[<\[(] ?\S{0,3}? ?[>\])]|(?:COL(?:UMN)?|PILE) \d\S*|\S+", re.IGNORECASE)
_FACE_UP = re.compile(rf"({CARD})|\[ ?({CARD}) ?\]", re.IGNORECASE)
_FACE_DOWN = re.compile(rf"##?|{MARK}|<{CARD}>", re.IGNORECASE)
_EMPTY_COLUMN = re.compile(r"\.\.?|--?|_+|\[ *\]|\( *\)")  # when alone in its column
_PITCHES = range(3, 9)  # characters from one column to the next; a wider step may pass over empty ones


class _Cell(NamedTuple):
    text: str
    start: int  # in characters or, between separators, in fields
    end: int


class _Row(NamedTuple):
    number: int  # of the line
    cells: list[_Cell]
    separator: str  # "" where spaces line the cells up


class Table(NamedTuple):
    """The rows of a text that may be such a table."""

    rows: list[_Row]
    heading: _Row | None  # the columns' labels
    foundations: list[str]  # the lines that give them
    width: int  # the number of columns that the game has

    @property
    def is_evident(self) -> bool:
        """Whether the text cannot be meant as one line per column, even by someone who made a mistake."""
        if self.heading or ((self.has_gaps or self._starts_face_down) and len(self.rows) != self.width):
            return True
        has_home = any(map(HOME_LINE.match, self.foundations))
        return len(self.rows[0].cells) == self.width and (len(self.rows) > self.width or has_home)

    @property
    def has_gaps(self) -> bool:
        """Whether a column has ended while one to its right goes on."""
        first = self.rows[0].cells
        if self.rows[0].separator and first[-1].start - first[0].start >= len(first):
            return True
        for row in self.rows:
            ends = (-1, *(cell.end for cell in row.cells))
            for cell, last_end, above in zip(row.cells, ends, first, strict=False):
                if min(cell.start - last_end - 1, _distance(cell, above)) > (0 if row.separator else 2):
                    return True
        return False

    @property
    def _starts_face_down(self) -> bool:
        """Whether the first row has several cells and ends face down, as no column can."""
        cells = self.rows[0].cells
        return len(cells) > 1 and all(map(_is_cell, cells)) and bool(_FACE_DOWN.fullmatch(cells[-1].text))

    @property
    def is_possible(self) -> bool:
        """Whether to try reading it as a table. Seven lines of left-aligned cards are one line per column."""
        is_wide = len(self.rows[0].cells) == self.width != len(self.rows)
        return self.is_evident or self.has_gaps or self._starts_face_down or is_wide

    def as_lines(self) -> str:
        """Return the same board with one line per column."""
        places, beside = self._places(), list[str]()
        columns: list[list[str]] = [[] for _ in range(self.width)]
        reach = min(right.start - left.start for left, right in pairwise(places)) / 2
        for depth, row in enumerate(self.rows):
            for cell in row.cells:
                where = f"line {row.number}: {excerpt(cell.text)}"
                if cell.start > places[-1].end + reach:
                    beside += _face_up([cell])
                elif not (cell.end < places[0].start - reach and cell.text.rstrip(":.)").isdecimal()):  # a row's number
                    column = min(range(self.width), key=lambda column: _distance(cell, places[column]))
                    cards = columns[column]
                    if not _is_cell(cell):
                        raise NotationError(
                            f"{where} in column {column + 1} is not a valid card: write one like AS or TD"
                        )
                    shifted = _distance(cell, places[column]) > (reach if self.heading else 1)
                    if shifted or len(cards) != depth or row.separator not in ("", self.rows[0].separator):
                        raise NotationError(f"{where} lies on no card; keep the table's spaces as they were")
                    if cards and not _FACE_UP.fullmatch(cell.text) and _FACE_UP.fullmatch(cards[-1]):
                        raise NotationError(f"{where} lies on a face-up card in column {column + 1}")
                    cards.append(cell.text)
        if len(beside) > 4:
            raise NotationError(
                f"{len(beside)} cards stand to the right of column {self.width}, where only foundations can be"
            )
        foundations = self.foundations or ["Foundations: " + " ".join(beside)]
        return "\n".join([*foundations, *(_line(cards, column) for column, cards in enumerate(columns, 1))])

    def _places(self) -> list[_Cell]:
        """Return where each column stands. The first row shows that, unless it leaves an empty column blank."""
        first = self.rows[0]
        if self.heading and self.heading.separator == first.separator:
            return self.heading.cells
        if first.separator:
            return [_Cell("", field, field) for field in range(self.width)]
        cells = first.cells[: self.width]
        if len(cells) == self.width and not self.has_gaps and any(b.start - a.end < 3 for a, b in pairwise(cells)):
            raise NotationError(f"line {first.number}: the table has lost its spaces, so its columns are unclear")
        pitch = min((right.start - left.start for left, right in pairwise(cells)), default=1)
        if len(cells) == self.width and cells[-1].start - cells[0].start < self.width * (pitch + 1):
            return cells
        pitch = math.gcd(*(cell.start - cells[0].start for cell in cells))
        if pitch not in _PITCHES:
            raise NotationError(
                f"line {first.number}: it is unclear which columns are empty; number them from 1 to {self.width}"
            )
        starts = range(cells[0].start % pitch, self.width * pitch, pitch)
        return [_Cell("", start, start + 1) for start in starts]


def _distance(cell: _Cell, place: _Cell) -> int:
    """Return how far a cell is from a column's place, whether cells are aligned left or right."""
    return min(abs(cell.start - place.start), abs(cell.end - place.end))


def _is_cell(cell: _Cell) -> bool:
    return any(kind.fullmatch(cell.text) for kind in (_FACE_UP, _FACE_DOWN, _EMPTY_COLUMN))


def _face_up(cells: list[_Cell]) -> list[str]:
    return [card[1] or card[2] for cell in cells if (card := _FACE_UP.fullmatch(cell.text))]


def _line(cards: list[str], column: int) -> str:
    if not cards or (len(cards) == 1 and _EMPTY_COLUMN.fullmatch(cards[0])):
        return ":"
    if not _FACE_UP.fullmatch(cards[-1]):
        raise NotationError(f"column {column} ends with a face-down card, but an exposed card lies face up")
    return " ".join(card.strip("[ ]") if re.search(CARD, card, re.IGNORECASE) else UNKNOWN for card in cards)


def _row(number: int, line: str) -> _Row:
    line = re.sub("[│┃║]", "|", line)
    separator = next((sign for sign in "|\t;," if sign in line.rstrip()), "")
    if not separator:
        return _Row(number, [_Cell(word[0], word.start(), word.end() - 1) for word in _WORD.finditer(line)], "")
    fields = (field.strip().strip("\"'") for field in re.sub(r"^\s*\|", "", line).split(separator))
    return _Row(number, [_Cell(text, index, index) for index, text in enumerate(fields) if text], separator)


def _is_row(row: _Row) -> bool:
    """Return whether a line is a row of cards. One with a mistyped card counts, so that the error can name it."""
    if len(row.cells) == 1 and re.fullmatch(r"\d\w|\w[CDHS]", row.cells[0].text):
        return True
    return any(map(_is_cell, row.cells)) and 2 * sum(len(cell.text) > 5 for cell in row.cells) < len(row.cells)


def _labels(row: _Row, width: int) -> _Row | None:
    """Return the row without its other words if it numbers the columns, and otherwise None."""
    labels = [(cell, int(label[1])) for cell in row.cells if (label := _COLUMN_LABEL.fullmatch(cell.text))][:width]
    in_order = [number for _, number in labels] in ([*range(width)], [*range(1, width + 1)])
    return row._replace(cells=[cell for cell, _ in labels]) if in_order else None


def without_decoration(text: str) -> str:
    """Remove colours and ruled lines, and join foundations to their heading. Lines keep their numbers."""
    lines = ["" if _RULE.fullmatch(line) else line for line in _COLOURS.sub("", text).splitlines()]
    for above, below in pairwise([index for index, line in enumerate(lines) if line.strip()]):
        if _FOUNDATIONS_HEADING.fullmatch(lines[above]) and not lines[above].strip().endswith(":"):
            lines[above], cells = "", _row(0, lines[below]).cells
            if len(cells) <= 4 and all(map(_is_cell, cells)):
                lines[below] = "Foundations: " + " ".join(_face_up(cells))
    return "\n".join(lines)


def find_table(text: str, width: int) -> Table | None:
    """Return the rows of cards in a text, without the words above and below them, or None if there are none."""
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    homes = {number: line for number, line in lines if HOME_LINE.match(line) or _FOUNDATIONS.match(line)}
    if len(pictures := [number for number, line in homes.items() if HOME_LINE.match(line)]) > 1:
        raise NotationError(f"line {pictures[1]}: a second picture of the table starts here; give one")
    rows = [_row(number, line) for number, line in lines if number not in homes and number > max(pictures, default=0)]
    if heading := next(filter(None, (_labels(row, width) for row in rows)), None):
        above = [card for row in rows if row.number < heading.number and _is_row(row) for card in _face_up(row.cells)]
        homes = homes or ({0: "Foundations: " + " ".join(above)} if above else {})
        rows = [row for row in rows if row.number > heading.number]
    rows = list(takewhile(_is_row, dropwhile(lambda row: 2 * sum(map(_is_cell, row.cells)) <= len(row.cells), rows)))
    return Table(rows, heading, list(homes.values()), width) if rows else None
