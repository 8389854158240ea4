"""What a player sees. Whatever is made from a view cannot depend on a face-down card."""

from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np

from yukon_env.constants import CARDS, COLUMNS
from yukon_env.core.rules import POSITION
from yukon_env.errors import YukonError, excerpt
from yukon_env.rules import COLUMN_SIZES, FULL_RANKS, checked_ranks
from yukon_env.text.board import Board, foundation_heights, home_cards
from yukon_env.text.board_text import Seen, format_columns, parse_file, parse_seen

NO_CARD, FACE_DOWN = 0, CARDS + 1  # codes of the board observation; a face-up card is its number plus one


@dataclass(frozen=True)
class View:
    """A position without its face-down cards. Make one with `View.of`, `View.read` or `Game.view`.

    Attributes:
        columns: The face-up cards of each of the seven columns, deepest first.
        down: The number of face-down cards beneath them.
        home: The number of cards on each foundation, in the order C, D, H, S.
        ranks: The number of ranks in play. In Mini Yukon, only the first three columns exist.
    """

    columns: tuple[tuple[int, ...], ...]
    down: tuple[int, ...]
    home: tuple[int, ...]
    ranks: int = FULL_RANKS

    @classmethod
    def of(cls, source: object, ranks: int | None = None) -> "View":
        """Return what a player sees of a position.

        Args:
            source: A "board" observation, one state of a `Simulator`, or board text whose face-down cards may be
                unknown.
            ranks: The number of ranks in play. An observation does not show it, so Mini Yukon needs this argument.

        Raises:
            YukonError: If the source is not a possible position, or is for another number of ranks.
        """
        if isinstance(source, str):
            source = parse_seen(source, ranks)
        elif isinstance(source, np.void):
            source = _view_of_record(source)
        elif not isinstance(source, View | Board):
            source = Seen(*_observed(source), FULL_RANKS if ranks is None else checked_ranks(ranks))
        if ranks is not None and source.ranks != ranks:
            raise YukonError(f"the position is for ranks={source.ranks}, but the rules have ranks={ranks}")
        if isinstance(source, View):
            return source
        face_up = tuple(cards[hidden:] for cards, hidden in zip(source.columns, source.down, strict=True))
        return cls(face_up, source.down, source.home, source.ranks)

    @classmethod
    def read(cls, file: str | PathLike[str], ranks: int | None = None) -> "View":
        """Read a view from a file.

        Args:
            file: A UTF-8 file of board text, whose face-down cards may be unknown.
            ranks: The number of ranks in play. By default it comes from the file's `Ranks:` line, or else is 13.

        Raises:
            YukonError: If the file cannot be read or is not a valid board.
        """
        return parse_file(file, lambda text: cls.of(text, ranks))

    @property
    def column_count(self) -> int:
        """The number of columns that exist: 7, or 3 in Mini Yukon."""
        return len(COLUMN_SIZES[self.ranks])

    @property
    def unseen(self) -> list[int]:
        """The cards that lie face down somewhere, in ascending order."""
        seen = set().union(*self.columns, home_cards(self.home))
        return [card for card in range(CARDS) if card not in seen]

    def filled(self) -> Board:
        """Return a board that looks like this view, with the unseen cards laid face down in a fixed order.

        Raises:
            YukonError: If the view is not a possible position.
        """
        counts = (*self.down, *self.home)
        shaped = (len(self.columns), len(self.down), len(self.home)) == (COLUMNS, COLUMNS, 4)
        if not shaped or not all(isinstance(count, Integral) and 0 <= count < CARDS for count in counts):
            raise YukonError(
                "a View needs 7 columns, 7 face-down counts and 4 foundation heights, none of them negative; "
                f"got {len(self.columns)} columns, down={excerpt(self.down)} and home={excerpt(self.home)}"
            )
        unseen = self.unseen
        if sum(self.down) != len(unseen):
            raise YukonError(f"the position has {sum(self.down)} face-down cards, but {len(unseen)} cards are unseen")
        piles = zip(self.columns, self.down, strict=True)
        columns = tuple((*(unseen.pop() for _ in range(hidden)), *cards) for cards, hidden in piles)
        return Board(columns, self.down, self.home, checked_ranks(self.ranks))

    def text(self) -> str:
        """Return the board text, with `<??>` for each face-down card."""
        return format_columns(self.columns, [["??"] * hidden for hidden in self.down], self.home, self.ranks)


def _view_of_record(record: np.void) -> View:
    """Return the view of a POSITION record, or of a simulator's state, which has the same bytes."""
    position = np.frombuffer(record.tobytes(), POSITION)[0] if record.itemsize == POSITION.itemsize else None
    if position is None or position["ranks"] not in COLUMN_SIZES:
        raise YukonError("this record is not a state that a Simulator made")
    below, up, columns = position["below"].tolist(), int(position["up"]), []
    for card in position["top"].tolist():
        column = []
        while up >> card & 1:
            column.append(card)
            up, card = up ^ 1 << card, below[card]
        columns.append(tuple(reversed(column)))
    return View(tuple(columns), tuple(position["down"].tolist()), foundation_heights(position), int(position["ranks"]))


def _observed(observation: Any) -> tuple[tuple[tuple[int, ...], ...], tuple[int, ...], tuple[int, ...]]:
    try:
        tableau, home = np.asarray(observation["tableau"]), np.asarray(observation["foundations"])
    except (KeyError, IndexError, TypeError, ValueError):
        raise YukonError('a "board" observation is needed: a dict of "tableau" and "foundations"') from None
    for name, array, shape, most in (
        ("tableau", tableau, (COLUMNS, CARDS), FACE_DOWN),
        ("foundations", home, (4,), 13),
    ):
        if array.shape != shape or array.dtype.kind not in "iu" or array.min() < 0 or array.max() > most:
            raise YukonError(f"the observation's {name} must have shape {shape} and whole numbers from 0 to {most}")
    columns, down = list[tuple[int, ...]](), []
    for row in tableau.tolist():
        codes, hidden = row[: CARDS - row.count(NO_CARD)], row.count(FACE_DOWN)
        if NO_CARD in codes or FACE_DOWN in codes[hidden:] or 0 < hidden == len(codes):
            raise YukonError(f"column {len(columns) + 1} of the observation has a gap or a stray face-down card")
        columns.append(tuple([code - 1 for code in codes]))
        down.append(hidden)
    return tuple(columns), tuple(down), tuple(home.tolist())
