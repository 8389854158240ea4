"""The kernels behind `Simulator`, each of which does one thing to a whole batch of positions."""

import numpy as np

from yukon_env.arrays import Array, BoolArray, IntArray
from yukon_env.constants import ACTION_SETS, ACTIONS, CARDS, CLOSED
from yukon_env.core.cards import DECK
from yukon_env.core.chance import SHUFFLE_SCRATCH, deal_from_deck
from yukon_env.core.plans import FAR, NEAR, PLAN_SCRATCH, PLANS, or_homeward, prepare, search_plans, worthwhile
from yukon_env.core.rules import (
    LEFTMOST,
    Moves,
    Position,
    Scratch,
    contains,
    deal_shuffled,
    fill_mask,
    legal,
    movers,
    only,
    play_unchecked,
    shift_unchecked,
    uncovers_face_down,
    visible_key,
)
from yukon_env.native.jit import jit, jit_long

NO_ACTION = -1  # leaves a state as it is
ALL_WELL = -1  # returned in place of the index of a faulty state
_MOVES, _PLANS_V2 = ACTION_SETS.index("moves"), ACTION_SETS.index("plans-v2")
_SCRATCH = np.dtype([("plans", PLANS), ("search", PLAN_SCRATCH)], align=True)


@jit
def _offered(position: Position, action_set: int, near: int, scratch: Scratch) -> Moves:
    """Return the actions on offer. If they are plans, `scratch.plans` then holds them."""
    scratch.plans.count = 0
    if position.home == DECK:
        return 0, 0, 0
    if action_set == _MOVES:
        return legal(position)
    reached = search_plans(position, scratch.plans, scratch.search, near, FAR)
    return or_homeward(scratch.plans, scratch.search, reached) if action_set == _PLANS_V2 else reached


@jit
def first_with_other_rules(positions: Array, foundation_return: bool, ranks: int) -> int:
    """Return the first position that is not played by these rules, which also catches most bytes that are no state."""
    for game in range(len(positions)):
        if positions[game].returns != foundation_return or positions[game].ranks != ranks:
            return game
    return ALL_WELL


@jit_long
def deal_all(positions: Array, seed: int) -> None:
    """Deal a fresh shuffle into each blank position."""
    deck, stream = np.empty(CARDS, np.uint8), np.full(1, seed, np.uint64)
    for game in range(len(positions)):
        deal_shuffled(positions[game], deck, stream)


@jit_long
def fill_masks(positions: Array, action_set: int, masks: BoolArray) -> None:
    """Write the actions on offer in each position."""
    scratches = np.empty(1, _SCRATCH)  # indexed at each use: a record alone would not keep its array alive
    for game in range(len(positions)):
        fill_mask(_offered(positions[game], action_set, NEAR, scratches[0]), masks[game])


@jit_long
def fill_done(positions: Array, action_set: int, or_cleared: bool, done: BoolArray) -> None:
    """Write whether each position offers no action or, with `or_cleared`, has no bad link.

    The search for plans stops at the first that it finds.
    """
    scratches = np.empty(1, _SCRATCH)
    for game in range(len(positions)):
        position = positions[game]
        done[game] = (or_cleared and position.bad == 0) or not movers(_offered(position, action_set, 1, scratches[0]))


@jit
def offer_nothing_if_won(positions: Array, plans: Array) -> None:
    """Remove the choices of each game that is won."""
    for game in range(len(positions)):
        plans[game].count *= positions[game].home != DECK


@jit
def fill_keys(positions: Array, keys: IntArray) -> None:
    """Write a hash of what is visible in each position."""
    for game in range(len(positions)):
        keys[game] = visible_key(positions[game])


@jit_long
def prepare_all(positions: Array, actions: IntArray, action_set: int) -> int:
    """Play the quiet moves that lead up to each action, and return the first position where it is unavailable."""
    scratches = np.empty(1, _SCRATCH)
    for game in range(len(positions)):
        position, action, plans = positions[game], actions[game], scratches[0].plans
        if action < NO_ACTION or action >= ACTIONS:
            return game
        if action == NO_ACTION or contains(only(worthwhile(position), position.bad), action):
            continue  # a plan of one move needs no search
        if not contains(_offered(position, action_set, NEAR, scratches[0]), action):
            return game
        for index in range(plans.count):
            if plans.action[index] == action:
                prepare(position, plans, index)
    return ALL_WELL


@jit_long
def play_all(positions: Array, actions: IntArray, deck: bool) -> None:
    """Play one legal move in each position."""
    scratches = np.empty(1, SHUFFLE_SCRATCH)
    for game in range(len(positions)):
        if actions[game] != NO_ACTION:
            if deck:
                deal_from_deck(positions[game], actions[game], scratches[0])
            play_unchecked(positions[game], actions[game])


@jit_long
def play_sequences(starts: Array, moves: IntArray, lengths: IntArray, deck: bool, results: Array) -> tuple[int, int]:
    """Play each sequence from each start. Return the index of the first result with an illegal move, and that move.

    The sequences lie end to end in `moves`, and the results are ordered by start and then by sequence.
    """
    scratches, index = np.empty(1, SHUFFLE_SCRATCH), 0
    for game in range(len(starts)):
        played = 0
        for length in lengths:
            results[index] = starts[game]
            position = results[index]
            for move in moves[played : played + length]:
                if move < 0 or move >= ACTIONS or not contains(legal(position), move):
                    return index, move
                if deck:
                    deal_from_deck(position, move, scratches[0])
                play_unchecked(position, move)
            index, played = index + 1, played + length
    return ALL_WELL, NO_ACTION


@jit
def shift_all(positions: Array, actions: IntArray) -> None:
    """Play one legal move in each position, but leave any card that it uncovers face down."""
    for game in range(len(positions)):
        if actions[game] != NO_ACTION:
            source = shift_unchecked(positions[game], actions[game], LEFTMOST)[0]
            if uncovers_face_down(positions[game], source):
                positions[game].top[source] = CLOSED
