"""`Board`: a position as plain tuples of cards, which is the checked form between text and the kernels."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import BASE, CARDS, COLUMNS, RANKS
from yukon_env.core.rules import Position, arrange, blank_positions
from yukon_env.errors import NotationError, YukonError, excerpt
from yukon_env.rules import COLUMN_SIZES, DEALT_FACE_DOWN, FULL_RANKS, Rules
from yukon_env.text.notation import CARD_NAMES

_ALL_CARDS = list(range(CARDS))


@dataclass(frozen=True)
class Board:
    """A position with all its cards, face-down ones included. Making one checks that it is possible."""

    columns: tuple[tuple[int, ...], ...]  # deepest card first
    down: tuple[int, ...]  # face-down cards in each column
    home: tuple[int, ...] = (0, 0, 0, 0)  # cards on each foundation
    ranks: int = FULL_RANKS  # in Mini Yukon, the columns after the third are always empty

    def __post_init__(self) -> None:
        depths = zip(self.columns, self.down, strict=True)
        if len(self.columns) != COLUMNS or not all(0 <= down < max(1, len(cards)) for cards, down in depths):
            raise NotationError("a board needs 7 columns, each empty or ending with a face-up card")
        if self.ranks != FULL_RANKS and (
            any(self.columns[len(COLUMN_SIZES[self.ranks]) :]) or min(self.home) < FULL_RANKS - self.ranks
        ):
            raise NotationError(
                f"this is not a Mini Yukon position with {self.ranks} ranks, which has three columns "
                f"and every card up to the {RANKS[FULL_RANKS - self.ranks - 1]} on the foundations"
            )
        listed = sorted(chain(*self.columns, home_cards(self.home)))
        if listed == _ALL_CARDS:
            return
        cards = Counter(listed)
        faults = {
            "more than once": [CARD_NAMES[card] for card, times in cards.items() if times > 1],
            "not a card": [excerpt(card) for card in cards if card not in range(CARDS)],
            "missing": [CARD_NAMES[card] for card in range(CARDS) if card not in cards],
        }
        causes = "; ".join(f"{fault}: {' '.join(names)}" for fault, names in faults.items() if names)
        raise NotationError(f"the board must hold each card once ({causes})")

    @classmethod
    def of(cls, position: Position) -> "Board":
        """Return the board of a POSITION record."""
        below, columns = position["below"].tolist(), list[tuple[int, ...]]()
        for card in position["top"].tolist():
            column = []
            while card < BASE:
                column.append(card)
                card = below[card]
            columns.append(tuple(reversed(column)))
        return cls(
            tuple(columns), tuple(position["down"].tolist()), foundation_heights(position), int(position["ranks"])
        )

    def with_face_down(self, most: int) -> "Board":
        """Return an easier board, with at most this many face-down cards in a column. With 6, it is unchanged."""
        return self if most == DEALT_FACE_DOWN else replace(self, down=tuple(min(n, most) for n in self.down))

    def positions(self, rules: Rules) -> Array:
        """Return this board under the rules, as an array of one POSITION record. No card is turned face up."""
        if rules.ranks != self.ranks:
            raise YukonError(f"the board is for ranks={self.ranks}, but the rules have ranks={rules.ranks}")
        cards = np.array([card for column in self.columns for card in column], np.uint8)
        sizes = np.array([len(column) for column in self.columns], np.uint8)
        positions = blank_positions(1, rules)
        arrange(positions[0], cards, sizes, np.array(self.down, np.uint8))
        return positions


def foundation_heights(position: Position) -> tuple[int, ...]:
    """Return the number of cards on each foundation of a POSITION record."""
    home = int(position["home"])
    return tuple((home & 0x1111111111111 << suit).bit_count() for suit in range(4))


def home_cards(home: tuple[int, ...]) -> list[int]:
    """Return the cards that lie on foundations of these heights."""
    return [4 * rank + suit for suit, height in enumerate(home) for rank in range(height)]
