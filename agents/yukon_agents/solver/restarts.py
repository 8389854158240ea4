"""Version 1 of the solver: dives of growing length over one table of lost positions."""

from collections.abc import Iterator

import numpy as np

from yukon_agents.solver.dive import FRAME, GAVE_UP, LONGEST_DIVE, LOST, NODE, NODES_PER_CASE, TALLY, dive, rehash
from yukon_agents.solver.outcome import Outcome
from yukon_agents.solver.rivals import CASES, DEAD, UNDECIDED, try_cases
from yukon_env.core.cards import CARDS, MOST_MOVES
from yukon_env.core.rules import Array, Position

_SHORTEST_DIVE = 512
_KEY_BYTES, _FULLEST = 16, 0.75


def _dive_lengths() -> Iterator[int]:
    """Luby's sequence: mostly short dives, which find wins, and now and then a long one."""
    round_, length = 1, 1
    while True:
        yield min(length * _SHORTEST_DIVE, LONGEST_DIVE)
        round_, length = (round_ + 1, 1) if round_ & -round_ == length else (round_, 2 * length)


def _line_to(stack: Array, node: int) -> Array:
    backwards = []
    while node:
        backwards.append(stack[node]["action"])
        node = stack[node]["parent"]
    return np.array(backwards[::-1], np.int64)


def restart(position: Position, nodes: int, megabytes: int) -> Outcome:
    # The table grows fourfold, and the old one lives until it is copied.
    most_slots = 1 << (megabytes * 2**20 * 4 // 5 // _KEY_BYTES).bit_length() - 1
    table = np.zeros((most_slots >> (most_slots.bit_length() - 13) // 2 * 2, 2), np.int64)
    stack, frames, tally = np.empty(0, NODE), np.empty(CARDS + 1, FRAME), np.zeros(1, TALLY)[0]
    cases, case_result = np.zeros(1, CASES)[0], UNDECIDED
    for length in _dive_lengths():
        used, keys = int(tally["nodes"]), int(tally["keys"])
        while keys + length > len(table) // 2 and len(table) < most_slots:
            table, old = np.zeros((4 * len(table), 2), np.int64), table
            rehash(old, table)
            del old
        length = min(length, nodes - used)
        if length <= 0 or keys + length > _FULLEST * len(table):
            break
        if len(stack) <= length + MOST_MOVES:
            stack = np.empty(length + MOST_MOVES + 1, NODE)
            stack["position"][0] = position
        found = dive(stack, frames, table, tally, used + length)
        if found == GAVE_UP and case_result == UNDECIDED:
            case_result = try_cases(position, cases, length // NODES_PER_CASE)
        if found == LOST or case_result == DEAD:
            return Outcome(None, True, int(tally["nodes"]))
        if found != GAVE_UP:
            return Outcome(_line_to(stack, found), False, int(tally["nodes"]))
    return Outcome(None, False, int(tally["nodes"]))


def warm_up_restarts(position: Position) -> None:
    """The kernels that only hard positions need."""
    try_cases(position, np.zeros(1, CASES)[0], 1)
    rehash(np.zeros((1, 2), np.int64), np.zeros((1, 2), np.int64))
