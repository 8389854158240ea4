"""The features that a rollout policy scores, and "rollout-v1", the observation that has a row of them for each plan.

They are cheap to compute, and depend only on the face-up cards and on which cards are unseen.
"""

import numpy as np
from gymnasium.spaces import Box

from yukon_env.arrays import Array, FloatArray
from yukon_env.constants import ACTION_CARD, ACTION_TARGET, BASE, CARDS, HOME, MAX_MOVES
from yukon_env.core.cards import KINGS, children_of, next_home, safe_home, twins_of
from yukon_env.core.plans import prepare
from yukon_env.core.rules import POSITION, Position, column_of, exposed, unseen
from yukon_env.native.bits import count, has
from yukon_env.native.jit import inline, jit_long
from yukon_env.observations.moves import ACTION_SCALE
from yukon_env.observations.registry import Observation, register_observation

ROLLOUT_FEATURES = (
    "action",  # (action + 1) / 256, as in the other observations with rows
    "turns",  # 1 if the move turns a card
    "turned_pile",  # the number of face-down cards in that column, or 0
    "to_foundation",
    "to_empty",  # 1 if a King goes to an empty column
    "empties",  # 1 if the move leaves its column empty
    "safe",  # 1 if no card in play could ever need to land on this one
    "rank",  # from 0 for an Ace to 12 for a King
    "steps",  # the number of quiet moves that come first
    "takes_twins_place",  # 1 if the card's twin still needs a place, and this is the only exposed one
    "twin_on_face_down",  # 1 if the twin lies face up, directly on a face-down card
    "unplaced_children",  # how many of the two cards that could land on this one still need a place
    "uncovers_wanted",  # 1 if a face-up card needs the uncovered card, and that card's twin is not exposed
    "uncovers_for_unseen",  # 1 if an unseen card could land on the uncovered card
    "uncovers_next_home",  # 1 if the uncovered card can go to its foundation
    "waiting_kings",  # face-up Kings that need an empty column
    "unseen_kings",
    "unseen",  # the number of face-down cards
)


@inline
def describe_candidate(position: Position, action: int, steps: int, tops: int, features: FloatArray) -> None:
    """Write the ROLLOUT_FEATURES of a legal move. `tops` is the set of exposed cards."""
    card, target = ACTION_CARD[action], ACTION_TARGET[action]
    bit, under, hidden, waiting = 1 << card, position.below[card], unseen(position), position.bad & position.up
    uncovered, turns = (1 << under) & position.up, has(hidden, under)
    features[0] = (action + 1) / ACTION_SCALE
    features[1] = turns
    features[2] = position.down[column_of(position, card)] if turns else 0
    features[3] = target == HOME
    features[4] = target == BASE
    features[5] = under == BASE
    features[6] = has(safe_home(position.home), card)
    features[7] = card // 4
    features[8] = steps
    features[9] = (target < BASE) & (twins_of(bit) & position.bad != 0) & (twins_of(1 << target) & tops == 0)
    features[10] = has(position.up, card ^ 3) & has(hidden, position.below[card ^ 3])
    features[11] = count(children_of(bit) & position.bad)
    features[12] = children_of(uncovered & ~twins_of(tops)) & waiting != 0
    features[13] = children_of(uncovered) & hidden != 0
    features[14] = uncovered & next_home(position.home) != 0
    features[15] = count(waiting & KINGS)
    features[16] = count(hidden & KINGS)
    features[17] = count(hidden)


@jit_long
def _describe_plans(positions: Array, rows: FloatArray, plans: Array, _guesses: int) -> None:
    prepared = np.empty(1, POSITION)
    for game in range(len(positions)):
        offered = plans[game]
        for row in range(MAX_MOVES):
            if row < offered.count:
                prepared[0] = positions[game]
                prepare(prepared[0], offered, row)
                describe_candidate(
                    prepared[0], offered.action[row], offered.steps[row], exposed(prepared[0]), rows[game, row]
                )
            else:
                for feature in range(rows.shape[2]):
                    rows[game, row, feature] = 0


register_observation(
    Observation("rollout-v1", Box(0, CARDS, (MAX_MOVES, len(ROLLOUT_FEATURES))), _describe_plans, "plans-v2")
)
