"""The abstraction for searches that are written in Python. They hold a state as the bytes of an ABSTRACT_STATE."""

import struct
from typing import NamedTuple

import numpy as np

from yukon_agents.solver.abstraction import ABSTRACT_STATE, PROBLEM, abstract, auto_play, moves_in, play
from yukon_agents.solver.cores import ALL_PARTS, tracked_and_paired
from yukon_agents.solver.depth_first import STEP
from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS, CARDS
from yukon_env.core.rules import movers, pop
from yukon_env.native.bits import has
from yukon_env.native.jit import jit

NO_MOVE = -1
_STATE_BYTES = np.dtype((np.void, ABSTRACT_STATE.itemsize))  # NumPy copies records slowly, field by field
linked_and_covered = struct.Struct("=qq").unpack_from  # reads the first two fields of a state


class Node(NamedTuple):
    """A state in a search tree, with the action that led to it from its parent."""

    state: bytes
    action: int = NO_MOVE
    parent: "Node | None" = None

    def path(self) -> Array:
        """Return the path from the root to this node as STEP records."""
        nodes = [self]
        while nodes[0].parent:
            nodes.insert(0, nodes[0].parent)
        path = np.zeros(len(nodes), STEP)
        path["state"] = np.frombuffer(b"".join(node.state for node in nodes), ABSTRACT_STATE)
        path["action"][:-1] = [node.action for node in nodes[1:]]
        return path


@jit
def _step(problems: Array, game: int, states: Array, row: int, action: int) -> int:
    """Play a move in `states[row]`, then `auto_play`. Return -1 if it is impossible, or else the result of that."""
    if action != NO_MOVE and not play(problems[game], states[row], action):
        return -1
    return auto_play(problems[game], states[row], problems[game].tracked)


@jit
def _successors(problems: Array, game: int, state: Array, states: Array, actions: Array) -> int:
    """Write the states after each move that is worth making, with their actions, and return their number."""
    moves, found = moves_in(problems[game], state[0]), 0
    while movers(moves):
        action, moves = pop(moves)
        states[found], actions[found] = state[0], action
        gained = _step(problems, game, states, found, action)
        if gained > 0 and problems[game].returns and not has(state[0].linked, action % CARDS):
            states[0], actions[0] = states[found], action  # it dominates the other moves; see depth_first.py
            return 1
        found += gained >= 0
    return found


def problems_of(positions: Array) -> Array:
    """Return a PROBLEM record for each of an array of POSITION records."""
    problems = np.zeros(len(positions), PROBLEM)
    for problem, position in zip(problems, positions, strict=True):
        abstract(problem, position)
    return problems


class AbstractGames:
    """The abstractions of several games that differ only in their face-down cards.

    Args:
        problems: One PROBLEM record for each game.
        core: The cards that are tracked and paired. All others are relaxed.
    """

    def __init__(self, problems: Array, core: int = ALL_PARTS) -> None:
        self.problems = problems.copy()
        self.problems["tracked"], self.problems["paired"] = tracked_and_paired(core)
        self.problems["start"]["second"] &= self.problems["paired"]
        self.start = self.problems["start"][0].tobytes()  # before `auto_play`
        self._states, self._actions = np.empty(ACTIONS, ABSTRACT_STATE), np.empty(ACTIONS, np.int64)

    def after(self, game: int, state: bytes, action: int = NO_MOVE) -> bytes:
        """Return the state of one game after an action and `auto_play`."""
        changed = bytearray(state)
        _step(self.problems, game, np.frombuffer(changed, ABSTRACT_STATE), 0, action)
        return bytes(changed)

    def children(self, game: int, node: Node) -> list[Node]:
        """Return a child of the node for each move that is worth making in one game."""
        found = _successors(
            self.problems, game, np.frombuffer(bytearray(node.state), ABSTRACT_STATE), self._states, self._actions
        )
        states = self._states[:found].view(_STATE_BYTES).tolist()
        return [Node(state, action, node) for state, action in zip(states, self._actions[:found].tolist(), strict=True)]
