"""The observations "moves-v1", "plans-v1" and "plans-v2", which have a row of features for each move or plan.

A row describes the position after the move, with no card turned up yet. It is computed on a copy whose face-down cards
are in sorted order, so it cannot depend on where they really lie. Released weights rely on every number here, so better
features need a new version.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from yukon_env.arrays import Array
from yukon_env.constants import (
    ACTION_CARD,
    ACTION_TARGET,
    ACTIONS,
    BASE,
    CARDS,
    CLOSED,
    COLUMNS,
    FIRST_KING,
    HOME,
    MAX_MOVES,
)
from yukon_env.core.cards import ACES, CHILDREN, KINGS, children_of, next_home, parents_of, safe_home, twins_of
from yukon_env.core.plans import PlanRecord, prepare
from yukon_env.core.reach import reach
from yukon_env.core.rules import (
    LEFTMOST,
    NO_COLUMN,
    POSITION,
    Position,
    Scratch,
    exposed,
    legal,
    list_cards,
    movers,
    replace_unseen,
    shift_unchecked,
    uncovers_face_down,
    unseen,
)
from yukon_env.errors import YukonError
from yukon_env.native.bits import count, has, wide
from yukon_env.native.jit import inline, jit, jit_long
from yukon_env.observations.outlook.guesses import make_guesses
from yukon_env.observations.outlook.playout import CAREFUL_OUTLOOK, MEANS, OUTLOOK, OUTLOOK_SCRATCH, outlook
from yukon_env.observations.registry import Observation, register_observation

_MOVE = (
    "action mends turns turned_pile turns_last to_foundation to_empty returns safe empties prepared steps "
    "sent_home rank low carried carried_bad source_down source_bad destination_down destination_bad "
    "target_next_home target_bad uncovered_next_home uncovered_bad uncovered_rank uncovered_twin_exposed"
)
_POSITION = (
    "unseen bad home empty covered_columns deepest second_deepest waiting_kings unseen_kings unseen_aces "
    "free_columns mends turns turn_depth homes quiet contested blocked "
    "reach_mends reach_turns reach_depth reach_home reach_empty reach_contested "
    "outs_landing outs_home outs_parents outs_turning"
)
_RELATIVES = "twin other_parent children next_in_suit uncovered_children carried_children"
_FACTS = "unseen home good bad exposed on_face_down pile movable reach_moves reach_exposed in_source in_destination"
# The differences between moves are small beside the features themselves, so these are given magnified too.
_GAINS = {"turns": 1, "reach_mends": 3, "reach_turns": 1, "reach_depth": 2, "reach_home": 2}
_GAINS |= {"easy": 3, "fair": 3, "left": 4, "gambles": 5, "cheats": 5, "cleared": 5, "fast": 4}
_CAREFUL_GAINS = dict.fromkeys(CAREFUL_OUTLOOK, 5)
MOVE_FEATURES = (
    *_MOVE.split(),
    *(f"after_{name}" for name in (*_POSITION.split(), *OUTLOOK, "doomed")),
    *(f"{relative}_{fact}" for relative in _RELATIVES.split() for fact in _FACTS.split()),
    *(f"relative_after_{name}" for name in _GAINS),
)
PLANS_V2_FEATURES = (
    *MOVE_FEATURES,
    *(f"after_{name}" for name in CAREFUL_OUTLOOK),
    *(f"relative_after_{name}" for name in _CAREFUL_GAINS),
)
V1_WIDTH, V2_WIDTH = len(MOVE_FEATURES), len(PLANS_V2_FEATURES)
ACTION_SCALE = 256  # the first feature is (action + 1) / ACTION_SCALE, and 0 in a row that is not in use

_POSITION_AT, _RELATIVES_AT = MOVE_FEATURES.index("after_unseen"), MOVE_FEATURES.index("twin_unseen")
_FACT_COUNT = len(_FACTS.split())
_OUTLOOK_AT, _CLEARED, _PLAIN_MEANS = MOVE_FEATURES.index("after_easy"), list(OUTLOOK).index("cleared"), len(OUTLOOK)
_COMPARED = tuple(
    (PLANS_V2_FEATURES.index(f"after_{name}"), PLANS_V2_FEATURES.index(f"relative_after_{name}"), gain)
    for name, gain in (_GAINS | _CAREFUL_GAINS).items()
)

FEATURE_SCRATCH = np.dtype(
    [
        ("outlook", OUTLOOK_SCRATCH),
        ("means", np.float64, MEANS),
        ("positions", POSITION, 2),
        ("sorted", np.uint8, CARDS),
        ("careful", np.bool_),
    ],
    align=True,
)


def row_actions(rows: Any) -> Array:
    """Return the action that each row of an observation describes, or -1 for an unused row.

    Args:
        rows: An observation with rows, such as "plans-v2", or a batch of them, as an array or a tensor.

    Raises:
        YukonError: If the rows have been rescaled, so that they no longer start with their actions.
    """
    first = rows[..., 0]
    codes = (
        np.asarray(first if isinstance(first, np.ndarray | np.generic) else first.tolist()) * ACTION_SCALE
    )  # a tensor
    if not ((codes == np.rint(codes)) & (codes >= 0) & (codes <= ACTIONS)).all():
        raise YukonError('these rows do not start with their actions; after a wrapper, use info["row_actions"]')
    return codes.astype(np.int64) - 1


@inline
def _put(row: Array, start: int, values: tuple[float, ...] | Array) -> None:
    for offset in range(len(values)):
        row[start + offset] = min(max(values[offset], -1.0), 1.0)


@inline
def _any(cards: int) -> float:
    return 1.0 if cards else 0.0


@inline
def _pile(position: Position, column: int) -> int:
    return 0 if column == NO_COLUMN else position.pile[column]


@inline
def _down(position: Position, column: int) -> int:
    return 0 if column == NO_COLUMN else position.down[column]


@inline
def _depth_under(position: Position, cards: int) -> int:
    """Return the number of face-down cards in the columns of these cards."""
    depth = 0
    for column in range(COLUMNS):
        depth += position.down[column] * (position.pile[column] & cards != 0)
    return depth


@inline
def _on_face_down(position: Position) -> int:
    cards, hidden = 0, unseen(position)
    for card in range(CARDS):
        cards |= has(hidden, position.below[card]) << card
    return cards & position.up


@jit
def _describe_position(after: Position, turner: int, row: Array, scratch: Scratch) -> tuple[int, int, int, int]:
    """Write the features of an afterstate, and return the sets of cards that `_describe_relatives` needs.

    Those are the cards on face-down ones, the cards that can move, and the first two sets of `reach`.
    """
    hidden, bad, keys = unseen(after), after.bad & after.up, _on_face_down(after)
    moves = legal(after)
    movable = movers(moves)
    moved, bare, home = reach(after, False)
    empty = covered = deepest = second = free = blocked = 0
    for column in range(COLUMNS):
        down = wide(after.down[column])
        empty += after.top[column] == BASE
        covered += down > 0
        deepest, second = max(deepest, down), max(second, min(deepest, down))
        free += down == 0 and not after.pile[column] & KINGS & ~bad
        blocked |= CHILDREN[after.top[column]] & after.pile[column] & bad
    contested, landing = twins_of(after.bad), bare & ~hidden & ~(1 << BASE)
    features = (
        count(hidden) / 21,
        count(after.bad) / 52,
        count(after.home) / 26,
        empty / 2,
        covered / 6,
        deepest / 6,
        second / 6,
        count(bad & KINGS) / 3,
        count(hidden & KINGS) / 3,
        count(hidden & ACES) / 3,
        free / 4,
        count(movable & bad) / 6,
        count(movable & keys) / 3,
        _depth_under(after, movable & keys) / 12,
        count(moves[0]) / 3,
        count(movable & ~bad) / 4,
        count(movable & bad & contested) / 4,
        count(blocked) / 3,
        count(moved & bad) / 24,
        count(moved & keys) / 5,
        _depth_under(after, moved & keys) / 18,
        count(home & ~after.home) / 16,
        1.0 * has(bare, BASE),
        count(moved & bad & contested) / 12,
        count(hidden & children_of(landing)) / 12,
        count(hidden & next_home(home)) / 4,
        count(hidden & parents_of(bad & ~moved)) / 12,
        count(hidden & parents_of(keys & ~moved)) / 6,
    )
    _put(row, _POSITION_AT, features)
    outlook(after, turner, keys, scratch.careful, scratch.outlook, scratch.means)
    _put(row, _OUTLOOK_AT, scratch.means[:_PLAIN_MEANS])
    row[_OUTLOOK_AT + _PLAIN_MEANS] = scratch.means[_CLEARED] == 0
    if scratch.careful:
        _put(row, V1_WIDTH, scratch.means[_PLAIN_MEANS:])
    return keys, movable, moved, bare


@jit
def _describe_relatives(after: Position, cards: int, sets: tuple[int, ...], row: Array, start: int) -> None:
    keys, movable, moved, bare, tops, source, destination = sets
    facts = (
        count(cards & unseen(after)) / 2,
        count(cards & after.home) / 2,
        count(cards & after.up & ~after.bad) / 2,
        count(cards & after.up & after.bad) / 2,
        count(cards & tops) / 2,
        count(cards & keys) / 2,
        _depth_under(after, cards & after.bad) / 8,
        count(cards & movable & after.bad) / 2,
        count(cards & moved & after.bad) / 2,
        count(cards & bare & after.up) / 2,
        count(cards & source) / 2,
        count(cards & destination) / 2,
    )
    _put(row, start, facts)


@jit
def _describe_plan(start: Position, plans: PlanRecord, index: int, row: Array, scratch: Scratch) -> None:
    scratch.positions[1] = start
    after, action = scratch.positions[1], wide(plans.action[index])
    prepare(after, plans, index)
    card, target = wide(ACTION_CARD[action]), ACTION_TARGET[action]
    bit, under, not_carried = 1 << card, after.below[card], 0
    returning, safe = has(after.home, card), has(safe_home(after.home), card)
    for column in range(COLUMNS):
        not_carried |= after.pile[column] * (target < BASE and has(after.pile[column], target))
    source, destination = shift_unchecked(after, action, LEFTMOST)
    turns, tops = uncovers_face_down(after, source), exposed(after)
    if turns:
        after.top[source] = CLOSED
    left, joined = _pile(after, source), _pile(after, destination)
    carried, uncovered = joined & ~not_carried, (1 << under) & after.up
    landed = (1 << target) & after.up
    features = (
        (action + 1) / ACTION_SCALE,
        1.0 * has(start.bad, card),
        1.0 * turns,
        turns * _down(after, source) / 6,
        1.0 * (turns and _down(after, source) == 1),
        1.0 * (target == HOME),
        1.0 * (target == BASE),
        1.0 * returning,
        1.0 * safe,
        1.0 * (under == BASE),
        1.0 * (plans.steps[index] > 0),
        plans.steps[index] / 8,
        (count(after.home) - count(start.home)) / 4,
        (card // 4) / 12,
        max(0, 3 - card // 4) / 3,
        count(carried) / 12,
        count(carried & after.bad) / 8,
        _down(after, source) / 6,
        count(left & after.bad) / 8,
        _down(after, destination) / 6,
        count(joined & ~carried & after.bad) / 8,
        _any(landed & next_home(after.home)),
        _any(landed & after.bad),
        _any(uncovered & next_home(after.home)),
        _any(uncovered & after.bad),
        _any(uncovered) * (under // 4 + 1) / 13,
        _any(twins_of(uncovered) & tops),
    )
    _put(row, 0, features)
    keys, movable, moved, bare = _describe_position(after, bit * turns, row, scratch)
    relatives = (
        twins_of(bit) if card < FIRST_KING else KINGS & ~bit,
        parents_of(bit) & ~landed,
        children_of(bit),
        (bit << 4) * (card < FIRST_KING),
        children_of(uncovered),
        children_of(carried & tops),
    )
    sets = (keys, movable, moved, bare, tops, left, joined)
    for number in range(len(relatives)):
        _describe_relatives(after, relatives[number], sets, row, _RELATIVES_AT + number * _FACT_COUNT)


@jit
def describe(position: Position, plans: PlanRecord, rows: Array, careful: bool, guesses: int, scratch: Scratch) -> None:
    """Fill the first `plans.count` rows. If `careful` is set, they also get the extra features of "plans-v2"."""
    scratch.positions[0], scratch.careful = position, careful
    start = scratch.positions[0]
    list_cards(unseen(start), scratch.sorted)
    replace_unseen(start, scratch.sorted)
    make_guesses(start, guesses, scratch.outlook.guesses)
    for index in range(plans.count):
        _describe_plan(start, plans, index, rows[index], scratch)
    for column, relative, gain in _COMPARED:
        if careful or relative < V1_WIDTH:
            mean = 0.0
            for index in range(plans.count):
                mean += rows[index, column] / plans.count
            for index in range(plans.count):
                _put(rows[index], relative, ((rows[index, column] - mean) * gain,))


@jit_long
def describe_all(positions: Array, plans: Array, rows: Array, careful: bool, guesses: int) -> None:
    """Fill the rows of each position, with zeros after its last plan."""
    scratches = np.empty(1, FEATURE_SCRATCH)  # indexed at each use: a record alone would not keep its array alive
    for game in range(len(positions)):
        describe(positions[game], plans[game], rows[game], careful, guesses, scratches[0])
        for index in range(plans[game].count, MAX_MOVES):
            for column in range(rows.shape[2]):
                rows[game, index, column] = 0


@dataclass(frozen=True)
class RowKernel:
    """The kernel of these observations. Its class tells a compiled rollout that it can call `describe`."""

    careful: bool

    def __call__(self, positions: Array, rows: Array, plans: Array, guesses: int) -> None:
        """Fill the rows of a batch."""
        describe_all(positions, plans, rows, self.careful, guesses)


MOVES_V1, PLANS_V1, PLANS_V2 = (
    register_observation(Observation(name, Box(-1, 1, (MAX_MOVES, width)), RowKernel(width > V1_WIDTH), rows))
    for name, width, rows in (
        ("moves-v1", V1_WIDTH, "moves"),
        ("plans-v1", V1_WIDTH, "plans"),
        ("plans-v2", V2_WIDTH, "plans-v2"),
    )
)
