"""A position as plain lists of cards: the checked form between the outside world and the kernels."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from yukon_env.constants import BASE, CARDS, COLUMNS
from yukon_env.core.rules import Position, arrange
from yukon_env.errors import NotationError, excerpt
from yukon_env.text.notation import CARD_NAMES

DEALT_FACE_DOWN = COLUMNS - 1
_ALL_CARDS = list(range(CARDS))


@dataclass(frozen=True)
class Board:
    columns: tuple[tuple[int, ...], ...]  # deepest card first
    down: tuple[int, ...]  # face-down cards in each column
    home: tuple[int, ...] = (0, 0, 0, 0)  # cards on each foundation

    def __post_init__(self) -> None:
        depths = zip(self.columns, self.down, strict=True)
        if len(self.columns) != COLUMNS or not all(0 <= down < max(1, len(cards)) for cards, down in depths):
            raise NotationError("a board needs 7 columns, each empty or ending with a face-up card")
        listed = sorted(chain(*self.columns, home_cards(self.home)))
        if listed == _ALL_CARDS:
            return
        cards = Counter(listed)
        faults = {
            "more than once": [CARD_NAMES[card] for card, times in cards.items() if times > 1],
            "no card": [excerpt(card) for card in cards if card not in range(CARDS)],
            "missing": [CARD_NAMES[card] for card in range(CARDS) if card not in cards],
        }
        causes = "; ".join(f"{fault}: {' '.join(names)}" for fault, names in faults.items() if names)
        raise NotationError(f"the board must hold each card once ({causes})")

    @classmethod
    def of(cls, position: Position) -> "Board":
        below, columns = position["below"].tolist(), list[tuple[int, ...]]()
        for card in position["top"].tolist():
            column = []
            while card != BASE:
                column.append(card)
                card = below[card]
            columns.append(tuple(reversed(column)))
        home = tuple((int(position["home"]) & 0x1111111111111 << suit).bit_count() for suit in range(4))
        return cls(tuple(columns), tuple(position["down"].tolist()), home)

    def with_face_down(self, most: int) -> "Board":
        """The curriculum's easier board. A deal's own number of face-down cards leaves any board as it is."""
        return self if most == DEALT_FACE_DOWN else replace(self, down=tuple(min(n, most) for n in self.down))

    def set_up(self, position: Position, returns: bool) -> None:
        cards = np.array([card for column in self.columns for card in column], np.uint8)
        sizes = np.array([len(column) for column in self.columns], np.uint8)
        arrange(position, cards, sizes, np.array(self.down, np.uint8), returns)


def home_cards(home: tuple[int, ...]) -> list[int]:
    return [4 * rank + suit for suit, height in enumerate(home) for rank in range(height)]
