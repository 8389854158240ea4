"""`solve`: dives of growing length over one table of lost positions."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yukon_agents.solver.dive import FRAME, GAVE_UP, LONGEST_DIVE, LOST, NODE, NODES_PER_CASE, TALLY, dive, rehash
from yukon_agents.solver.rivals import CASES, DEAD, UNDECIDED, try_cases
from yukon_agents.solver.shorten import shorten
from yukon_env.core.cards import CARDS, MOST_MOVES
from yukon_env.core.rules import Array
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game

DEFAULT_NODES = 10_000_000
DEFAULT_MEGABYTES = 700
_SHORTEST_DIVE = 512
_KEY_BYTES, _FULLEST = 16, 0.75


@dataclass(frozen=True)
class Solution:
    verdict: Literal["won", "lost", "unknown"]  # "lost" is a proof; "unknown" means that a budget ran out
    moves: list[str]  # from the position to the last card home; empty unless won
    nodes: int  # positions searched


def _dive_lengths() -> Iterator[int]:
    """Luby's sequence: mostly short dives, which find wins, and now and then a long one."""
    round_, length = 1, 1
    while True:
        yield min(length * _SHORTEST_DIVE, LONGEST_DIVE)
        round_, length = (round_ + 1, 1) if round_ & -round_ == length else (round_, 2 * length)


def _winning_moves(game: Game, stack: Array, node: int) -> list[str]:
    backwards = []
    while node:
        backwards.append(stack[node]["action"])
        node = stack[node]["parent"]
    line = np.array(backwards[::-1] + [0] * CARDS, np.int64)
    replay = game.copy()
    for action in line[: shorten(stack["position"][:1].copy(), line)]:
        replay.play(action)
    if not replay.won:
        raise AssertionError(f"the solver's line does not win:\n{game.text()}")
    return replay.moves[len(game.moves) :]


def solve(game: Game, nodes: int = DEFAULT_NODES, megabytes: int = DEFAULT_MEGABYTES) -> Solution:
    """Decide a position under its game's return rule. `megabytes` bounds the table of lost positions."""
    if not isinstance(game, Game):
        raise YukonError(f"solve takes a Game, such as Game(1), not {excerpt(game)}")
    nodes = whole_number("nodes", nodes, 1)
    # The table grows fourfold, and the old one lives until it is copied.
    most_slots = 1 << (whole_number("megabytes", megabytes, 1) * 2**20 * 4 // 5 // _KEY_BYTES).bit_length() - 1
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
            stack["position"][0] = game.position
        found = dive(stack, frames, table, tally, used + length)
        if found == GAVE_UP and case_result == UNDECIDED:
            case_result = try_cases(game.position, cases, length // NODES_PER_CASE)
        if found == LOST or case_result == DEAD:
            return Solution("lost", [], min(nodes, int(tally["nodes"])))
        if found != GAVE_UP:
            return Solution("won", _winning_moves(game, stack, found), min(nodes, int(tally["nodes"])))
    return Solution("unknown", [], min(nodes, int(tally["nodes"])))


@functools.cache
def warm_up() -> None:
    """Load or compile every kernel, so that a timed solve does not pay for it."""
    game = Game(1)
    solve(game)
    try_cases(game.position, np.zeros(1, CASES)[0], 1)
    rehash(np.zeros((1, 2), np.int64), np.zeros((1, 2), np.int64))
