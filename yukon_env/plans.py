"""Plans: the progress moves within reach, each with the shortest run of quiet moves that makes it legal.

Quiet moves turn no card, so this search uses nothing that a player cannot see.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_env.bits import count, lowest, scramble
from yukon_env.cards import MOST_MOVES, safe_home
from yukon_env.jit import inline, jit, jit_long
from yukon_env.rules import (
    POSITION,
    Array,
    Moves,
    Position,
    contains,
    including,
    layout_after,
    legal,
    movers,
    only,
    play_unchecked,
    pop,
)

# These three are part of actions="plans".
NEAR = 48  # positions searched for plans
FAR = 2048  # positions searched while none has been found
LONGEST_PLAN = 32

PLANS = np.dtype(
    [
        ("count", np.int8),
        ("action", np.uint8, MOST_MOVES),  # the progress move of each plan, nearest first
        ("steps", np.uint8, MOST_MOVES),  # how many quiet moves come before it
        ("path", np.uint8, (MOST_MOVES, LONGEST_PLAN)),  # those moves
        ("exhausted", np.bool_),  # no plan, and nothing left to search: a proof that the game is lost
    ]
)
Plans: TypeAlias = Any  # one element of a PLANS array

_NODE = np.dtype([("position", POSITION), ("parent", np.int32), ("action", np.uint8), ("depth", np.uint8)], align=True)
_SLOTS = 2 * FAR
# A slot of the hash table is in use if it points to a node of this search that points back, so it is never cleared.
PLAN_ROOM = np.dtype(
    [("nodes", _NODE, FAR), ("slots", np.uint16, _SLOTS), ("slot_of", np.uint16, FAR), ("found", np.int64)], align=True
)


@inline
def worthwhile(position: Position) -> Moves:
    """The legal moves, less those that `safe_home` shows to be needless: a safe card goes home first, and stays."""
    moves, safe = legal(position), safe_home(position.home)
    if moves[0] & safe:
        return 1 << lowest(moves[0] & safe), 0, 0
    return only(moves, ~(safe & position.home))


@inline
def _claim(room: Any, layout: int, found: int) -> bool:
    """Reserve a slot for node number `found`, unless a node has this layout already."""
    slot = scramble(layout) & (_SLOTS - 1)
    while room.slots[slot] < found and room.slot_of[room.slots[slot]] == slot:
        if room.nodes[room.slots[slot]].position.layout == layout:
            return False
        slot = (slot + 1) & (_SLOTS - 1)
    room.slots[slot], room.slot_of[found] = found, slot
    return True


@inline
def _add_plan(plans: Plans, room: Any, node: int, action: int) -> None:
    plans.action[plans.count], plans.steps[plans.count] = action, room.nodes[node].depth
    while node:
        plans.path[plans.count, room.nodes[node].depth - 1] = room.nodes[node].action
        node = room.nodes[node].parent
    plans.count += 1


@jit
def find_plans(position: Position, plans: Plans, room: Any) -> Moves:
    """Breadth-first search through quiet moves. Gives the set of the plans' progress moves.

    With no bad link left, the plans are the moves to the foundations.
    """
    root = room.nodes[0]
    root.position, root.depth = position, 0
    _claim(room, position.layout, 0)
    plans.count = 0
    reached, visited, found, complete = (0, 0, 0), 0, 1, True
    while visited < found and (visited < NEAR or plans.count == 0):
        node = room.nodes[visited]
        moves = worthwhile(node.position)
        while movers(moves):
            action, moves = pop(moves)
            if position.bad == 0 or contains((position.bad, position.bad, position.bad), action):
                if plans.count < MOST_MOVES and not contains(reached, action):
                    reached = including(reached, action)
                    _add_plan(plans, room, visited, action)
            elif found == FAR or node.depth == LONGEST_PLAN:
                complete = False
            elif (found < NEAR or plans.count == 0) and _claim(room, layout_after(node.position, action), found):
                child = room.nodes[found]
                child.position, child.parent, child.action, child.depth = node.position, visited, action, node.depth + 1
                play_unchecked(child.position, action)
                found += 1
        visited += 1
    room.found = found
    plans.exhausted = complete and plans.count == 0 and position.bad != 0
    return reached


@jit
def find_plans_v2(position: Position, plans: Plans, room: Any) -> Moves:
    """If the search gives up, the way to the most cards home that it saw stands in for a plan.

    Late in a game, a progress move can lie behind dozens of quiet moves, most of which send cards home.
    """
    reached, best = find_plans(position, plans, room), 0
    if plans.count or plans.exhausted:
        return reached
    for node in range(1, room.found):
        if count(room.nodes[node].position.home) > count(room.nodes[best].position.home):
            best = node
    if best == 0:
        return reached
    _add_plan(plans, room, room.nodes[best].parent, room.nodes[best].action)
    return including(reached, room.nodes[best].action)


@jit
def list_moves(position: Position, plans: Plans) -> None:
    """Every legal move as a plan of its own, in the order of the actions."""
    moves = legal(position)
    plans.count, plans.exhausted = 0, False
    while movers(moves):
        plans.action[plans.count], moves = pop(moves)
        plans.steps[plans.count] = 0
        plans.count += 1


@jit
def prepare(position: Position, plans: Plans, index: int) -> None:
    """Play the quiet moves of a plan."""
    for step in range(plans.steps[index]):
        play_unchecked(position, plans.path[index, step])


@jit_long
def find_all_plans(positions: Array, plans: Array, legal_only: bool, v2: bool) -> None:
    rooms = np.empty(1, PLAN_ROOM)  # indexed at each use: a record alone would not keep its array alive
    for game in range(len(positions)):
        if legal_only:
            list_moves(positions[game], plans[game])
        elif v2:
            find_plans_v2(positions[game], plans[game], rooms[0])
        else:
            find_plans(positions[game], plans[game], rooms[0])


def plan_actions(plans: Plans, index: int) -> list[int]:
    """All the moves of a plan."""
    return [*plans["path"][index, : plans["steps"][index]].tolist(), int(plans["action"][index])]
