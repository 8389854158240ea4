"""The "cards-v1" observation, which has a row of simple facts for each card."""

from gymnasium.spaces import Box

from yukon_env.arrays import Array
from yukon_env.constants import BASE, CARDS, COLUMNS
from yukon_env.core.cards import next_home
from yukon_env.core.rules import Position, legal, unseen
from yukon_env.native.bits import has
from yukon_env.native.jit import jit, jit_long
from yukon_env.observations.registry import Observation, register_observation

CARD_FEATURES = (
    *("unseen", "home", "face_up", "next_home", "can_go_home", "can_go_first", "can_go_second", "rank"),
    *("bad", "exposed", "on_face_down", "at_base", "covered_by", "face_down_below"),
    *(f"column_{column + 1}" for column in range(COLUMNS)),
)
_FIRST_COLUMN = CARD_FEATURES.index("column_1")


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
    """Write the CARD_FEATURES of every card of each position."""
    for game in range(len(positions)):
        _describe_cards(positions[game], rows[game])


CARDS_V1 = register_observation(Observation("cards-v1", Box(0, 1, (CARDS, len(CARD_FEATURES))), describe_cards))
