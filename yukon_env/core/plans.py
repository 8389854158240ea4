"""The search for plans. A plan is a progress move together with the fewest quiet moves that make it legal.

Quiet moves turn no card, so this search uses nothing that a player cannot see.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import MAX_MOVES
from yukon_env.core.cards import safe_home
from yukon_env.core.rules import (
    POSITION,
    Moves,
    Position,
    Scratch,
    contains,
    including,
    layout_after,
    legal,
    movers,
    only,
    play_unchecked,
    pop,
)
from yukon_env.native.bits import count, lowest, scramble
from yukon_env.native.jit import inline, jit, jit_long

# These three are part of actions="plans".
NEAR = 48  # positions searched for plans
FAR = 2048  # positions searched while none has been found
MAX_PLAN_STEPS = 32

PLANS = np.dtype(
    [
        ("count", np.int8),
        ("action", np.uint8, MAX_MOVES),  # the progress move of each plan, nearest first
        ("steps", np.uint8, MAX_MOVES),  # how many quiet moves come before it
        ("path", np.uint8, (MAX_MOVES, MAX_PLAN_STEPS)),  # those moves
        ("exhausted", np.bool_),  # no plan, and nothing left to search: a proof that the game is lost
    ]
)
PlanRecord: TypeAlias = Any  # one element of a PLANS array

_NODE = np.dtype([("position", POSITION), ("parent", np.int32), ("action", np.uint8), ("depth", np.uint8)], align=True)
_SLOTS = 2 * FAR
# A slot of the hash table is in use if it points to a node of this search that points back, so it is never cleared.
PLAN_SCRATCH = np.dtype(
    [("nodes", _NODE, FAR), ("slots", np.uint16, _SLOTS), ("slot_of", np.uint16, FAR), ("found", np.int64)], align=True
)


@inline
def worthwhile(position: Position) -> Moves:
    """Return the legal moves without those that `safe_home` proves needless: a safe card goes home first, and stays."""
    moves, safe = legal(position), safe_home(position.home)
    if moves[0] & safe:
        return 1 << lowest(moves[0] & safe), 0, 0
    return only(moves, ~(safe & position.home))


@inline
def _claim(scratch: Scratch, layout: int, found: int) -> bool:
    """Reserve a slot for node number `found`, and return False if a node has this layout already."""
    slot = scramble(layout) & (_SLOTS - 1)
    while scratch.slots[slot] < found and scratch.slot_of[scratch.slots[slot]] == slot:
        if scratch.nodes[scratch.slots[slot]].position.layout == layout:
            return False
        slot = (slot + 1) & (_SLOTS - 1)
    scratch.slots[slot], scratch.slot_of[found] = found, slot
    return True


@inline
def _add_plan(plans: PlanRecord, scratch: Scratch, node: int, action: int) -> None:
    plans.action[plans.count], plans.steps[plans.count] = action, scratch.nodes[node].depth
    while node:
        plans.path[plans.count, scratch.nodes[node].depth - 1] = scratch.nodes[node].action
        node = scratch.nodes[node].parent
    plans.count += 1


@jit
def search_plans(position: Position, plans: PlanRecord, scratch: Scratch, near: int, far: int) -> Moves:
    """Search breadth-first through the quiet moves, write the plans, and return the set of their progress moves.

    `near` and `far` limit the search as NEAR and FAR do, and must not be larger. With no bad link left, the plans are
    the moves to the foundations.
    """
    root = scratch.nodes[0]
    root.position, root.depth = position, 0
    _claim(scratch, position.layout, 0)
    plans.count = 0
    reached, visited, found, complete = (0, 0, 0), 0, 1, True
    while visited < found and (visited < near or plans.count == 0):
        node = scratch.nodes[visited]
        moves = worthwhile(node.position)
        while movers(moves):
            action, moves = pop(moves)
            if position.bad == 0 or contains((position.bad, position.bad, position.bad), action):
                if plans.count < MAX_MOVES and not contains(reached, action):
                    reached = including(reached, action)
                    _add_plan(plans, scratch, visited, action)
            elif found == far or node.depth == MAX_PLAN_STEPS:
                complete = False
            elif (found < near or plans.count == 0) and _claim(scratch, layout_after(node.position, action), found):
                child = scratch.nodes[found]
                child.position, child.parent, child.action, child.depth = node.position, visited, action, node.depth + 1
                play_unchecked(child.position, action)
                found += 1
        visited += 1
    scratch.found = found
    plans.exhausted = complete and plans.count == 0 and position.bad != 0
    return reached


@jit
def or_homeward(plans: PlanRecord, scratch: Scratch, reached: Moves) -> Moves:
    """If the last search gave up, offer the way to the most cards on the foundations that it saw as the only plan.

    Late in a game, a progress move can lie behind dozens of quiet moves, most of which go to the foundations.
    """
    best = 0
    if plans.count or plans.exhausted:
        return reached
    for node in range(1, scratch.found):
        if count(scratch.nodes[node].position.home) > count(scratch.nodes[best].position.home):
            best = node
    if best == 0:
        return reached
    _add_plan(plans, scratch, scratch.nodes[best].parent, scratch.nodes[best].action)
    return including(reached, scratch.nodes[best].action)


@inline
def find_plans(position: Position, plans: PlanRecord, scratch: Scratch) -> Moves:
    """Write the plans of `actions="plans"`, and return the set of their progress moves."""
    return search_plans(position, plans, scratch, NEAR, FAR)


@inline
def find_plans_v2(position: Position, plans: PlanRecord, scratch: Scratch) -> Moves:
    """Write the plans of `actions="plans-v2"`, and return the set of their last moves."""
    return or_homeward(plans, scratch, find_plans(position, plans, scratch))


@inline
def list_as_plans(moves: Moves, plans: PlanRecord) -> None:
    """Write each of the moves as a plan of its own, in the order of their actions."""
    plans.count, plans.exhausted = 0, False
    while movers(moves):
        plans.action[plans.count], moves = pop(moves)
        plans.steps[plans.count] = 0
        plans.count += 1


@jit
def prepare(position: Position, plans: PlanRecord, index: int) -> None:
    """Play the quiet moves of one plan."""
    for step in range(plans.steps[index]):
        play_unchecked(position, plans.path[index, step])


@jit_long
def find_all_plans(positions: Array, plans: Array, legal_only: bool, v2: bool) -> None:
    """Write the choices of each position: its legal moves if `legal_only` is set, and otherwise its plans."""
    scratches = np.empty(1, PLAN_SCRATCH)  # indexed at each use: a record alone would not keep its array alive
    for game in range(len(positions)):
        if legal_only:
            list_as_plans(legal(positions[game]), plans[game])
        elif v2:
            find_plans_v2(positions[game], plans[game], scratches[0])
        else:
            find_plans(positions[game], plans[game], scratches[0])


def find_choices(positions: Array, actions: str) -> Array:
    """Return a PLANS record of what each position offers. A single move counts as a plan without quiet moves."""
    plans = np.empty(len(positions), PLANS)
    find_all_plans(positions, plans, actions == "moves", actions == "plans-v2")
    return plans


@jit
def _fill_last_actions(plans: Array, actions: Array) -> None:
    for game in range(len(plans)):
        for row in range(MAX_MOVES):
            actions[game, row] = plans[game].action[row] if row < plans[game].count else -1


def last_actions(plans: Array) -> Array:
    """Return `(n, 20)` integers: the action that stands for each plan, and -1 after the last."""
    actions = np.empty((len(plans), MAX_MOVES), np.int64)
    _fill_last_actions(plans, actions)
    return actions


def plan_actions(plans: PlanRecord, index: int) -> list[int]:
    """Return all the moves of one plan."""
    return [*plans["path"][index, : plans["steps"][index]].tolist(), int(plans["action"][index])]
