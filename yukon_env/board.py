"""A position as plain lists of cards: the checked form between the outside world and the kernels."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from yukon_env.cards import BASE, CARDS, COLUMNS
from yukon_env.errors import NotationError, YukonError, excerpt
from yukon_env.notation import CARD_NAMES
from yukon_env.rules import Position, arrange

NO_CARD, FACE_DOWN = 0, CARDS + 1  # codes of the board observation; a face-up card is its number plus one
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
        listed = sorted(chain(*self.columns, _home_cards(self.home)))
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

    @classmethod
    def guessed(cls, observation: Any, rng: np.random.Generator | None = None) -> "Board":
        """A board that gives this observation, with the unseen cards face down: shuffled, or else in order."""
        tableau, home = _checked_observation(observation)
        seen = {code - 1 for code in set().union(*tableau)}.union(_home_cards(home))
        unseen = [card for card in range(CARDS) if card not in seen]
        down = tuple(row.count(FACE_DOWN) for row in tableau)
        if sum(down) != len(unseen):
            raise YukonError(f"the observation has {sum(down)} face-down cards, but {len(unseen)} cards are unseen")
        if rng is not None:
            rng.shuffle(unseen)
        columns: list[tuple[int, ...]] = []
        for row, hidden in zip(tableau, down, strict=True):
            face_up = row[hidden : CARDS - row.count(NO_CARD)]
            if NO_CARD in face_up or FACE_DOWN in face_up or NO_CARD in row[:hidden] or (hidden and not face_up):
                raise YukonError(f"column {len(columns) + 1} of the observation has a gap or a stray face-down card")
            columns.append((*(unseen.pop() for _ in range(hidden)), *(code - 1 for code in face_up)))
        return cls(tuple(columns), down, home)

    def with_face_down(self, most: int) -> "Board":
        """The curriculum's easier board. A deal's own number of face-down cards leaves any board as it is."""
        return self if most == DEALT_FACE_DOWN else replace(self, down=tuple(min(n, most) for n in self.down))

    def set_up(self, position: Position, returns: bool) -> None:
        cards = np.array([card for column in self.columns for card in column], np.uint8)
        sizes = np.array([len(column) for column in self.columns], np.uint8)
        arrange(position, cards, sizes, np.array(self.down, np.uint8), returns)


def _home_cards(home: tuple[int, ...]) -> list[int]:
    return [4 * rank + suit for suit, height in enumerate(home) for rank in range(height)]


def _checked_observation(observation: Any) -> tuple[list[list[int]], tuple[int, ...]]:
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
    return tableau.tolist(), tuple(home.tolist())
