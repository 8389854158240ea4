"""Compiled expectimax over single moves, for a player who cannot see the face-down cards.

A value is a whole number: of the `n!` orders of the `n` face-down cards, how many the best fair play wins.

Positions that reversible moves connect have the same value, so the search treats such a *component* as one node. Its
value is that of its best *exit*, which is a move that cannot be taken back. An exit removes a bad link or sends a card
home for good, so the search ends. An exit that turns a card is a chance node, worth the sum over the unseen cards.

Three rules prune the search, and none changes a value:

- If a safe card can go home anywhere in a component, that move is its only exit (see `safe_home`).
- A chance node is abandoned once it cannot beat the best exit so far (Ballard's Star1). The table then holds an upper
  bound instead of the value.
- With at most one card face down, nothing is hidden, so the test for dead ends may be used.

The search keeps its own stack, so that it can pause and continue.
"""

import math

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.core.cards import safe_home
from yukon_env.core.chance import SHUFFLE_SCRATCH, determinize
from yukon_env.core.plans import worthwhile
from yukon_env.core.reach import is_dead_end
from yukon_env.core.rules import POSITION, Scratch, movers, only, play_unchecked, pop, turns_a_card, unseen, visible_key
from yukon_env.native.bits import count
from yukon_env.native.jit import inline, jit, jit_free

MAX_FACE_DOWN = 7  # so that a value fits in 16 bits
MAX_NODES = 2**16  # positions in all the components on the search's stack
UNFINISHED, OVERFLOW = -1, -2  # results in place of a value
ORDERS = np.array([math.factorial(cards) for cards in range(MAX_FACE_DOWN + 1)])

ENTRY = np.dtype(
    [
        ("key", np.int64),
        ("component", np.int32),  # the number of the last component that listed this position; 0 in an empty slot
        ("upper", np.int16),  # an upper bound on the value
        ("exact", np.bool_),  # whether that bound is the value
    ],
    align=True,
)
NODE = np.dtype([("position", POSITION), ("key", np.int64), ("exits", np.int64, 3)], align=True)
_FRAME = np.dtype(
    [
        ("first", np.int64),  # the component is nodes[first:end]
        ("end", np.int64),
        ("alpha", np.int64),  # a value up to this need not be exact
        ("upper", np.int64),  # no exit can be worth more
        ("best", np.int64),  # the most that a finished exit may be worth
        ("node", np.int64),  # the current exit is this action from this node
        ("action", np.int64),
        ("outcomes_left", np.int64),
        ("outcome_orders", np.int64),  # the number of orders behind each outcome
        ("exit_upper", np.int64),  # the current exit's value if all the remaining outcomes are won
    ]
)
SEARCH = np.dtype(
    [
        ("frames", _FRAME, 2 * CARDS + 1),  # each card loses its bad link once, and goes home for good once
        ("depth", np.int64),  # the number of frames in use
        ("components", np.int64),  # how many were listed so far
        ("entries", np.int64),  # the number of slots in use
        ("shuffle", SHUFFLE_SCRATCH),
    ],
    align=True,
)


@inline
def _slot(table: Array, key: int) -> int:
    """Return the slot that holds a key, or else the empty slot where it belongs."""
    slot = key & (len(table) - 1)
    while table[slot].component and table[slot].key != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@jit_free
def copy_entries(old: Array, new: Array) -> None:
    """Copy the entries of one table into an empty, larger one."""
    for slot in range(len(old)):
        if old[slot].component:
            new[_slot(new, old[slot].key)] = old[slot]


@inline
def _claim(search: Scratch, table: Array, key: int, upper: int) -> bool:
    """Add a position to the component that is being listed. Return False if it is there already."""
    entry = table[_slot(table, key)]
    if entry.component == search.components:
        return False
    if not entry.component:
        entry.key, entry.upper = key, upper
        search.entries += 1
    entry.component = search.components
    return True


@jit
def _list_component(search: Scratch, nodes: Array, table: Array, frame: Scratch) -> bool:
    """List the component of the frame's first node breadth first, with its exits. Return False if it does not fit."""
    search.components += 1
    _claim(search, table, nodes[frame.first].key, frame.upper)
    index, frame.end, frame.node = frame.first, frame.first + 1, frame.first
    while index < frame.end:
        node = nodes[index]
        moves, bad = worthwhile(node.position), node.position.bad
        if moves[0] & safe_home(node.position.home):
            node.exits[0], node.exits[1], node.exits[2] = moves
            frame.node, frame.end = index, index + 1
            return True
        homeward = moves[0] & bad if node.position.returns else moves[0]
        node.exits[0], node.exits[1], node.exits[2] = homeward, moves[1] & bad, moves[2] & bad
        reversible = only((moves[0] ^ homeward, moves[1], moves[2]), ~bad)
        while movers(reversible):
            if frame.end + 1 >= len(nodes):
                return False
            action, reversible = pop(reversible)
            neighbour = nodes[frame.end]
            neighbour.position = node.position
            play_unchecked(neighbour.position, action)
            neighbour.key = visible_key(neighbour.position)
            frame.end += _claim(search, table, neighbour.key, frame.upper)
        index += 1
    return True


@jit
def _enter(search: Scratch, nodes: Array, table: Array, first: int, alpha: int) -> int:
    """Return the value of `nodes[first]` if it is known. Otherwise push a frame for it, and return UNFINISHED."""
    node = nodes[first]
    hidden = count(unseen(node.position))
    if not node.position.bad:
        return 1
    node.key = visible_key(node.position)
    entry = table[_slot(table, node.key)]
    upper = entry.upper if entry.component else ORDERS[hidden]
    if entry.exact or upper <= max(alpha, 0):
        return upper
    if hidden <= 1 and is_dead_end(node.position):
        return 0
    frame = search.frames[search.depth]
    frame.first, frame.alpha, frame.upper = first, alpha, upper
    frame.best = frame.exit_upper = frame.outcomes_left = 0
    search.depth += 1
    return UNFINISHED if first + 1 < len(nodes) and _list_component(search, nodes, table, frame) else OVERFLOW


@inline
def _take_exit(nodes: Array, frame: Scratch) -> bool:
    """Make the next untried exit the frame's current one. Return False if there is none."""
    while frame.node < frame.end:
        node = nodes[frame.node]
        exits = node.exits[0], node.exits[1], node.exits[2]
        if movers(exits):
            frame.action, exits = pop(exits)
            node.exits[0], node.exits[1], node.exits[2] = exits
            hidden = count(unseen(node.position))
            frame.outcomes_left = hidden if turns_a_card(node.position, frame.action) else 1
            frame.outcome_orders, frame.exit_upper = ORDERS[hidden] // frame.outcomes_left, ORDERS[hidden]
            return True
        frame.node += 1
    return False


@inline
def _store(nodes: Array, table: Array, frame: Scratch) -> None:
    """Enter a finished component's result for each of its positions."""
    for index in range(frame.first, frame.end):
        entry = table[_slot(table, nodes[index].key)]
        if not entry.exact:
            entry.upper, entry.exact = frame.best, frame.best > frame.alpha


@jit_free
def advance(searches: Array, nodes: Array, table: Array, steps: int, max_entries: int) -> int:
    """Start or continue the search for the value of `nodes[0]`.

    Args:
        searches: One SEARCH record. Set its `depth` to 0 to start on a new position.
        nodes: NODE records for the stack.
        table: ENTRY records, a power of two of them. There must be room for `max_entries + len(nodes)`.
        steps: Pause after about this many positions.
        max_entries: Pause once the table has more entries than this.

    Returns:
        The value; UNFINISHED after a pause; or OVERFLOW if `nodes` is too short.
    """
    search = searches[0]
    result = UNFINISHED if search.depth else _enter(search, nodes, table, search.depth, search.depth)
    while search.depth and result != OVERFLOW:
        frame = search.frames[search.depth - 1]
        if result != UNFINISHED:
            frame.exit_upper -= frame.outcome_orders - result
        if steps <= 0 or search.entries > max_entries:
            return UNFINISHED
        if not frame.outcomes_left or frame.exit_upper <= max(frame.alpha, frame.best):
            frame.best = max(frame.best, frame.exit_upper)
            if frame.best >= frame.upper or not _take_exit(nodes, frame):
                _store(nodes, table, frame)
                steps -= frame.end - frame.first
                result, search.depth = frame.best, search.depth - 1
                continue
        child = nodes[frame.end]
        child.position = nodes[frame.node].position
        frame.outcomes_left -= 1
        if turns_a_card(child.position, frame.action):
            # Consecutive determinizations have each unseen card in each place once.
            determinize(child.position, 0, frame.outcomes_left, search.shuffle)
        play_unchecked(child.position, frame.action)
        alpha = max(frame.alpha, frame.best) - (frame.exit_upper - frame.outcome_orders)
        result, steps = _enter(search, nodes, table, frame.end, alpha), steps - 1
    return result
