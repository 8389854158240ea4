"""The board as a graph for card-net: the features of each card (FACTS), and its edges to other cards (RELATIONS).

No feature looks ahead, and none names a suit or a column, so boards that differ only by those look the same.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from yukon_env.arrays import Array, FloatArray, IntArray
from yukon_env.constants import CARDS, COLUMNS, FIRST_KING
from yukon_env.core.cards import children_of, parents_of, twins_of
from yukon_env.errors import YukonError
from yukon_env.native.bits import count, has
from yukon_env.native.jit import inline, jit, jit_free
from yukon_env.text.view import FACE_DOWN

FACTS = (
    *("unseen", "home", "rank", "ace", "king", "steps_from_home", "next_home", "top_of_foundation"),
    *("parent_exposed", "empty_columns", "face_down_cards"),
    # The rest are 0 unless the card lies face up in a column.
    *("face_up", "exposed", "bad_link", "on_face_down", "at_base", "face_down_below", "cards_above", "cards_below"),
    *("bad_links_above", "bad_links_below", "parents_above", "parents_below", "children_above", "children_below"),
    *("twin_above", "twin_below", "lower_of_suit_below", "higher_of_suit_above"),
)
RELATIONS = (
    *("under", "over", "column_top", "column_bottom", "twin", "lower_in_suit", "higher_in_suit"),
    *("parents", "children", "over_parents", "children_of_under"),  # two cards each
)
UNDER, OVER, COLUMN_TOP, COLUMN_BOTTOM = range(4)
NOBODY = CARDS  # the link to a card that does not exist
_IN_COLUMN, _SUIT = FACTS.index("face_up"), 0x1111111111111


@inline
def _write(row: Array, first: int, facts: tuple[Any, ...]) -> None:
    for fact in range(len(facts)):
        row[first + fact] = facts[fact]


@inline
def _is_card(code: int) -> bool:
    return 0 < code <= CARDS


@jit
def _describe_column(codes: Array, facts: Array, links: Array) -> tuple[int, int, int]:
    """Describe one column's cards. Return bitmasks of its face-up and exposed cards, and its face-down count."""
    down = size = cards = bad = 0
    while size < CARDS and codes[size] == FACE_DOWN:
        down = size = size + 1
    while size < CARDS and _is_card(codes[size]):
        card = codes[size] - 1
        is_good_link = (
            has(parents_of(1 << card), codes[size - 1] - 1) if size > down else size == 0 and card >= FIRST_KING
        )
        cards, bad, size = cards | 1 << card, bad if is_good_link else bad | 1 << card, size + 1
    below = 0
    for depth in range(down, size):
        card = codes[depth] - 1
        bit, suit = 1 << card, _SUIT << card % 4
        above, parents, children, twin = cards & ~below & ~bit, parents_of(bit), children_of(bit), twins_of(bit)
        place = (1.0, 1.0 * (above == 0), 1.0 * has(bad, card), 1.0 * (0 < depth == down), 1.0 * (depth == 0), down / 4)
        pile = (count(above) / 8, count(below) / 8, count(above & bad) / 4, count(below & bad) / 4)
        by_rank = (count(above & parents), count(below & parents), count(above & children), count(below & children))
        twins = (count(above & twin), count(below & twin))
        by_suit = (min(count(below & suit & (bit - 1)), 1), min(count(above & suit & -bit), 1))
        _write(facts[card], _IN_COLUMN, place + pile)
        _write(facts[card], _IN_COLUMN + len(place + pile), by_rank + twins + by_suit)
        links[card, UNDER, 0] = codes[depth - 1] - 1 if below else NOBODY
        links[card, OVER, 0] = codes[depth + 1] - 1 if above and depth + 1 < size else NOBODY
        links[card, COLUMN_TOP, 0], links[card, COLUMN_BOTTOM, 0] = codes[size - 1] - 1, codes[down] - 1
        below |= bit
    return cards, 1 << (codes[size - 1] - 1) if cards else 0, down


@inline
def _pair(card: Any, ranks_up: int) -> tuple[int, int]:
    """Return the two cards of the other colour that are one rank up (1) or down (-1)."""
    other = card + 4 * ranks_up
    return (other ^ 1, other ^ 2) if card != NOBODY and 0 <= other < CARDS else (NOBODY, NOBODY)


@inline
def _link_by_rank(card: int, links: Array) -> None:
    first, second = _pair(card, 1)
    over = (np.int64(links[first, OVER, 0]), np.int64(links[second, OVER, 0])) if first != NOBODY else (first, second)
    lower, higher = card - 4 if card >= 4 else NOBODY, min(card + 4, NOBODY)
    single = ((card ^ 3, NOBODY), (lower, NOBODY), (higher, NOBODY))
    pairs = ((first, second), _pair(card, -1), over, _pair(np.int64(links[card, UNDER, 0]), -1))
    rest = single + pairs
    for relation in range(len(rest)):
        _write(links[card, COLUMN_BOTTOM + 1 + relation], 0, rest[relation])


@jit_free
def _describe(tableaus: Array, foundations: Array, facts: Array, links: Array) -> None:
    for game in range(len(tableaus)):
        up = exposed = face_down = 0
        for column in range(COLUMNS):
            cards, top, down = _describe_column(tableaus[game, column], facts[game], links[game])
            up, exposed, face_down = up | cards, exposed | top, face_down + down
        for card in range(CARDS):
            rank, empty = card // 4, COLUMNS - count(exposed)
            steps = rank - foundations[game, card % 4]  # cards that must go home before it
            own = (1.0 * (steps >= 0 and not has(up, card)), 1.0 * (steps < 0))
            by_rank = (rank / 12, 1.0 * (rank == 0), 1.0 * (rank == 12))
            homeward = (max(steps, 0) / 8, 1.0 * (steps == 0), 1.0 * (steps == -1))
            room = empty > 0 if rank == 12 else parents_of(1 << card) & exposed != 0
            table = (1.0 * room, empty / 2, face_down / 21)
            _write(facts[game, card], 0, own + by_rank + homeward + table)
            _link_by_rank(card, links[game])


def describe(boards: Mapping[str, Array], width: int = len(FACTS)) -> tuple[FloatArray, IntArray]:
    """Return the graphs of a batch of boards.

    Args:
        boards: A batch of n "board" observations.
        width: The number of features for each card. Those beyond FACTS are zeros.

    Returns:
        The features, of shape (n, 52, width), and the links, of shape (n, 52, relations, 2). A link is the number of a
        card, or NOBODY.

    Raises:
        YukonError: If the arrays do not have the shapes of a batch of boards.
    """
    tableaus, foundations = (np.array(boards[name], np.int64) for name in ("tableau", "foundations"))
    if tableaus.shape[1:] != (COLUMNS, CARDS) or foundations.shape != (len(tableaus), 4):
        raise YukonError(f"card-net needs a batch of boards, not tableaus of shape {tableaus.shape}")
    facts = np.zeros((len(tableaus), CARDS, max(width, len(FACTS))), np.float32)
    links = np.full((len(tableaus), CARDS, len(RELATIONS), 2), NOBODY, np.uint8)
    _describe(tableaus, foundations, facts, links)
    return facts, links
