"""What a player sees. Whatever is made from a view cannot depend on a face-down card."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from yukon_env.constants import CARDS, COLUMNS
from yukon_env.errors import YukonError
from yukon_env.text.board import Board, home_cards
from yukon_env.text.board_text import format_columns, parse_file, parse_seen

NO_CARD, FACE_DOWN = 0, CARDS + 1  # codes of the board observation; a face-up card is its number plus one


@dataclass(frozen=True)
class View:
    """A position without its face-down cards. Make one with `View.of`, `View.read` or `Game.view`."""

    columns: tuple[tuple[int, ...], ...]  # the face-up cards, deepest first
    down: tuple[int, ...]  # how many lie face down beneath them
    home: tuple[int, ...]  # cards on each foundation

    @classmethod
    def of(cls, source: Any) -> "View":
        """From a "board" observation, a POSITION record, a `Board`, or any board text or text picture."""
        if isinstance(source, View):
            return source
        if isinstance(source, np.void):
            source = Board.of(source)
        if isinstance(source, Board):
            columns, down, home = source.columns, source.down, source.home
        else:
            columns, down, home = parse_seen(source) if isinstance(source, str) else _observed(source)
        return cls(tuple(cards[hidden:] for cards, hidden in zip(columns, down, strict=True)), down, home)

    @classmethod
    def read(cls, file: str | PathLike[str]) -> "View":
        """From a UTF-8 file of board text, whose face-down cards may be unknown."""
        return parse_file(file, cls.of)

    def filled(self, rng: np.random.Generator | None = None) -> Board:
        """A determinization: a board with this view, its unseen cards shuffled or else in order."""
        seen = set().union(*self.columns, home_cards(self.home))
        unseen = [card for card in range(CARDS) if card not in seen]
        if sum(self.down) != len(unseen):
            raise YukonError(f"the position has {sum(self.down)} face-down cards, but {len(unseen)} cards are unseen")
        if rng is not None:
            rng.shuffle(unseen)
        piles = zip(self.columns, self.down, strict=True)
        return Board(tuple((*(unseen.pop() for _ in range(n)), *cards) for cards, n in piles), self.down, self.home)

    def text(self) -> str:
        """The board text, with `<??>` for each face-down card."""
        return format_columns(self.columns, [["??"] * hidden for hidden in self.down], self.home)


def _observed(observation: Any) -> tuple[Any, ...]:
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
    return columns, tuple(down), tuple(home.tolist())
