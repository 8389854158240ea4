"""The "board-v1" and "cards-v1" observations."""

from yukon_env.bits import count, has
from yukon_env.board import FACE_DOWN, NO_CARD
from yukon_env.cards import BASE, CARDS, COLUMNS, next_home
from yukon_env.jit import inline, jit, jit_long
from yukon_env.rules import Array, Position, legal, unseen

CARD_FEATURES = (
    *("unseen", "home", "face_up", "next_home", "can_go_home", "can_go_first", "can_go_second", "rank"),
    *("bad", "exposed", "on_face_down", "at_base", "covered_by", "face_down_below"),
    *(f"column_{column + 1}" for column in range(COLUMNS)),
)
_FIRST_COLUMN = CARD_FEATURES.index("column_1")


@inline
def column_size(position: Position, column: int) -> int:
    return position.down[column] + count(position.pile[column])


@jit
def draw_tableau(position: Position, tableau: Array) -> None:
    for column in range(COLUMNS):
        for depth in range(CARDS):
            tableau[column, depth] = FACE_DOWN if depth < position.down[column] else NO_CARD
        card, size = position.top[column], column_size(position, column)
        for depth in range(size - 1, position.down[column] - 1, -1):
            tableau[column, depth] = card + 1
            card = position.below[card]


@inline
def draw_foundations(position: Position, foundations: Array) -> None:
    for suit in range(4):
        foundations[suit] = (position.layout >> (48 + 4 * suit)) & 15


@jit_long
def draw_boards(positions: Array, tableaus: Array, foundations: Array) -> None:
    for game in range(len(positions)):
        draw_tableau(positions[game], tableaus[game])
        draw_foundations(positions[game], foundations[game])


@jit
def _describe_cards(position: Position, rows: Array) -> None:
    home, first, second = legal(position)
    sets = (unseen(position), position.home, position.up, next_home(position.home), home, first, second)
    for card in range(CARDS):
        for feature in range(len(CARD_FEATURES)):
            rows[card, feature] = 0
        for feature in range(len(sets)):
            rows[card, feature] = has(sets[feature], card)
        rows[card, len(sets)] = (card // 4) / 12
    for column in range(COLUMNS):
        card, above = position.top[column], 0
        while has(position.up, card):
            under = position.below[card]
            features = (
                1.0 * has(position.bad, card),
                1.0 * (above == 0),
                1.0 * has(unseen(position), under),
                1.0 * (under == BASE),
                min(above / 16, 1.0),
                min(position.down[column] / 6, 1.0),
            )
            for feature in range(len(features)):
                rows[card, len(sets) + 1 + feature] = features[feature]
            rows[card, _FIRST_COLUMN + column] = 1
            card, above = under, above + 1


@jit_long
def describe_cards(positions: Array, rows: Array) -> None:
    for game in range(len(positions)):
        _describe_cards(positions[game], rows[game])
