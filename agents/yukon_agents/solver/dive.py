"""The solver's kernel: one bounded, randomised depth-first search, over a table of lost positions that outlives it.

A frame of the search is all the positions that quiet moves reach from one position, found breadth first. Only
progress moves go deeper, so there are no cycles between frames, and at most 52 of them.

Four rules prune, and none can lose a win:
- `worthwhile`: a safe card goes home at once and stays there. The argument is at `safe_home`.
- `is_dead_end`: even with order ignored, some card cannot get home. The argument is in `yukon_env.core.reach`.
- `try_cases`: however the landing places are shared out, some card is left. The argument is in `rivals`.
- The table: its keys are exact, not hashes. A position in it is lost, or belongs to a frame still being searched.
  A progress move never leads to the second kind, whose bad links differ; a quiet move only to its own frame's.
"""

from typing import Any

import numpy as np

from yukon_agents.solver.rivals import CASES, DEAD, OPEN, forget, try_cases
from yukon_env.core.cards import ACTION_CARD, CARDS, FIRST_KING, KINGS, MOST_MOVES
from yukon_env.core.plans import worthwhile
from yukon_env.core.reach import is_dead_end
from yukon_env.core.rules import POSITION, Array, Position, column_of, layout_after, movers, play_unchecked, pop, unseen
from yukon_env.native.bits import count, draw, has, scramble
from yukon_env.native.jit import inline, jit, jit_free

GAVE_UP, LOST = -1, -2
LONGEST_DIVE = 2**18  # positions; a dive cannot be interrupted, and this many take a fraction of a second
NODES_PER_CASE = 12  # `try_cases` gets about as much time as the search it may cut short
_PATIENCE = 16
_WIDEST_BATCH = 16
_REOPENED = 1 << 60  # marks a key whose frame was abandoned

NODE = np.dtype([("position", POSITION), ("parent", np.int32), ("action", np.uint8)], align=True)
FRAME = np.dtype(
    [
        ("first", np.int64),  # its nodes lie from here to the top of the stack
        ("expanded", np.int64),  # the first of them not looked at yet
        ("opened_at", np.int64),  # the count of nodes then
        ("patience", np.int64),  # nodes after which `try_cases` is asked
        ("waiting", np.int64),
        ("tries", np.int64, _WIDEST_BATCH * MOST_MOVES),  # progress moves to try: score << 32 | node << 8 | action
    ]
)
TALLY = np.dtype(
    [("nodes", np.int64), ("keys", np.int64), ("stream", np.uint64, 1), ("weights", np.int64, 6), ("cases", CASES)],
    align=True,
)


@inline
def _slot(table: Array, bad: int, layout: int) -> int:
    slot = scramble(scramble(bad) ^ layout) & (len(table) - 1)
    while table[slot, 0] and (table[slot, 0] & ~_REOPENED != bad or table[slot, 1] != layout):
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inline
def _enter(table: Array, tally: Any, bad: int, layout: int) -> bool:
    """Put a position in the table. False if it need not be searched."""
    slot = _slot(table, bad, layout)
    if table[slot, 0] == bad:
        return False
    tally.keys += table[slot, 0] == 0
    tally.nodes += 1
    table[slot, 0], table[slot, 1] = bad, layout
    return True


@jit_free
def rehash(old: Array, new: Array) -> None:
    for entry in range(len(old)):
        if old[entry, 0]:
            slot = _slot(new, old[entry, 0] & ~_REOPENED, old[entry, 1])
            new[slot, 0], new[slot, 1] = old[entry, 0], old[entry, 1]


@inline
def _score(position: Position, action: int, tally: Any) -> int:
    """How soon to try a progress move. The weights change from dive to dive."""
    card, weights = ACTION_CARD[action], tally.weights
    turns = has(unseen(position), position.below[card])
    rivals = count(position.bad & KINGS) > 1 if card >= FIRST_KING else has(position.bad, card ^ 3)
    return (
        draw(tally.stream, 1 + weights[0])
        + weights[1] * turns
        + weights[2] * turns * position.down[column_of(position, card)] // 4
        + weights[3] * (not rivals)
        + weights[4] * (action < CARDS)
        + weights[5] * (card // 4) // 12
    )


@inline
def _open_frame(frame: Any, first: int, tally: Any) -> None:
    frame.first = frame.expanded = first
    frame.waiting, frame.opened_at, frame.patience = 0, tally.nodes, _PATIENCE


@inline
def _proves_lost(frame: Any, nodes: Array, tally: Any) -> bool:
    """The costly test, for a frame that has taken long. It gets effort in proportion."""
    spent = tally.nodes - frame.opened_at
    if spent < frame.patience:
        return False
    frame.patience = 4 * spent
    forget(tally.cases)
    result = try_cases(nodes[frame.first].position, tally.cases, 1 + spent // NODES_PER_CASE)
    if result == OPEN:
        frame.patience = 2 * LONGEST_DIVE
    return result == DEAD


@inline
def _push(nodes: Array, top: int, parent: int, action: int) -> Position:
    nodes[top].position, nodes[top].parent, nodes[top].action = nodes[parent].position, parent, action
    play_unchecked(nodes[top].position, action)
    return nodes[top].position


@jit
def _expand(frame: Any, nodes: Array, top: int, table: Array, tally: Any) -> int:
    """Look at the frame's next position. Gives the new top of the stack."""
    node = frame.expanded
    frame.expanded += 1
    position = nodes[node].position
    moves = worthwhile(position)
    while movers(moves):
        action, moves = pop(moves)
        if has(position.bad, ACTION_CARD[action]):
            entry, place = _score(position, action, tally) << 32 | node << 8 | action, frame.waiting
            while place and frame.tries[place - 1] > entry:
                frame.tries[place] = frame.tries[place - 1]
                place -= 1
            frame.tries[place] = entry
            frame.waiting += 1
        elif _enter(table, tally, position.bad, layout_after(position, action)):
            _push(nodes, top, node, action)
            top += 1
    return top


@jit_free
def dive(nodes: Array, frames: Array, table: Array, tally: Any, limit: int) -> int:
    """Search from node 0 until `tally.nodes` reaches the limit. Gives a node without bad links, LOST or GAVE_UP."""
    root = nodes[0].position
    if root.bad == 0:
        return 0
    if not _enter(table, tally, root.bad, root.layout) or is_dead_end(root):
        return LOST
    for weight in range(len(tally.weights)):
        tally.weights[weight] = draw(tally.stream, 1000)
    batch = 1 << draw(tally.stream, 5)
    depth, top = 0, 1
    _open_frame(frames[0], 0, tally)
    while tally.nodes < limit:
        frame = frames[depth]
        if depth and _proves_lost(frame, nodes, tally):
            depth, top = depth - 1, frame.first
        elif frame.waiting:
            frame.waiting -= 1
            entry = frame.tries[frame.waiting]
            child = _push(nodes, top, entry >> 8 & 0xFFFFFF, entry & 255)
            if child.bad == 0:
                return top
            if _enter(table, tally, child.bad, child.layout) and not is_dead_end(child):
                depth += 1
                _open_frame(frames[depth], top, tally)
                top += 1
        elif frame.expanded < top:
            for _ in range(batch):
                if frame.expanded < top and tally.nodes < limit:
                    top = _expand(frame, nodes, top, table, tally)
        elif depth:
            depth, top = depth - 1, frame.first
        else:
            return LOST
    for node in range(top):
        table[_slot(table, nodes[node].position.bad, nodes[node].position.layout), 0] |= _REOPENED
    return GAVE_UP
