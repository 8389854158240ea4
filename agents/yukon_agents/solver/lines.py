"""Lines of play in the counted game, for the searches that walk it from Python. A state is the bytes of a STATE."""

import struct
from typing import NamedTuple

import numpy as np

from yukon_agents.solver.counted import SETUP, STATE, moves_in, play, set_up, settle
from yukon_agents.solver.probe import STEP
from yukon_agents.solver.traps import EVERYTHING, tracked_and_paired
from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS, CARDS
from yukon_env.core.rules import movers, pop
from yukon_env.native.bits import has
from yukon_env.native.jit import jit

NO_MOVE = -1
_STATE_BYTES = np.dtype((np.void, STATE.itemsize))  # NumPy is slow to copy a record, field by field
linked_and_covered = struct.Struct("=qq").unpack_from


class Line(NamedTuple):
    state: bytes
    action: int = NO_MOVE  # the one that led here
    before: "Line | None" = None

    def path(self) -> Array:
        """As STEP records."""
        lines = [self]
        while lines[0].before:
            lines.insert(0, lines[0].before)
        path = np.zeros(len(lines), STEP)
        path["state"] = np.frombuffer(b"".join(line.state for line in lines), STATE)
        path["action"][:-1] = [line.action for line in lines[1:]]
        return path


@jit
def _step(setups: Array, game: int, states: Array, row: int, action: int) -> int:
    """Play and settle `states[row]`. Gives -1 if the move is impossible, or else whether settling gained something."""
    if action != NO_MOVE and not play(setups[game], states[row], action):
        return -1
    return settle(setups[game], states[row], setups[game].tracked)


@jit
def _successors(setups: Array, game: int, state: Array, states: Array, actions: Array) -> int:
    moves, found = moves_in(setups[game], state[0]), 0
    while movers(moves):
        action, moves = pop(moves)
        states[found], actions[found] = state[0], action
        gained = _step(setups, game, states, found, action)
        if gained > 0 and setups[game].returns and not has(state[0].linked, action % CARDS):
            states[0], actions[0] = states[found], action  # as in a probe, no other move can be better
            return 1
        found += gained >= 0
    return found


def setups_of(positions: Array) -> Array:
    setups = np.zeros(len(positions), SETUP)
    for setup, position in zip(setups, positions, strict=True):
        set_up(setup, position)
    return setups


class CountedGames:
    """Games that differ in their face-down cards alone, with the cards outside `trap` overlooked."""

    def __init__(self, setups: Array, trap: int = EVERYTHING) -> None:
        self.setups = setups.copy()
        self.setups["tracked"], self.setups["paired"] = tracked_and_paired(trap)
        self.setups["start"]["second"] &= self.setups["paired"]
        self.start = self.setups["start"][0].tobytes()  # not settled yet
        self._states, self._actions = np.empty(ACTIONS, STATE), np.empty(ACTIONS, np.int64)

    def after(self, game: int, state: bytes, action: int = NO_MOVE) -> bytes:
        _step(self.setups, game, np.frombuffer(changed := bytearray(state), STATE), 0, action)
        return bytes(changed)

    def longer(self, game: int, line: Line) -> list[Line]:
        """The line with each move that is worth making."""
        found = _successors(self.setups, game, np.frombuffer(bytearray(line.state), STATE), self._states, self._actions)
        states = self._states[:found].view(_STATE_BYTES).tolist()
        return [Line(state, action, line) for state, action in zip(states, self._actions[:found].tolist(), strict=True)]
