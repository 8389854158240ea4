"""The simulator's states: POSITION records with a checksum in their padding.

Kernels check nothing, so bytes that are no position would make them read other memory, or never end.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_env.arrays import Array
from yukon_env.core.rules import POSITION
from yukon_env.errors import YukonError, excerpt
from yukon_env.native.jit import inline, jit

STATE = np.dtype(f"V{POSITION.itemsize}")  # plain bytes, which NumPy copies and joins far faster than fields
States: TypeAlias = Array  # of STATE, with one dimension

_WORDS = POSITION.itemsize // 4  # the last is padding
_FACTORS = np.random.RandomState(0).randint(2**63, size=_WORDS, dtype=np.uint64)


@inline
def _checksum(words: Array) -> Any:
    total = _FACTORS[-1]
    for word in range(_WORDS - 1):
        total += _FACTORS[word] * np.uint64(words[word])
    return np.uint32(total >> np.uint64(32))


@jit
def _stamp(words: Array) -> int:
    """Write each row's checksum. Gives the first row that had another, or -1."""
    first = -1
    for row in range(len(words) - 1, -1, -1):
        checksum = _checksum(words[row])
        first = row if words[row, -1] != checksum else first
        words[row, -1] = checksum
    return first


def _words(records: Array) -> Array:
    return records.view(np.uint32).reshape(-1, _WORDS)


def as_states(positions: Array) -> States:
    """The same memory as states. The caller vouches for the positions."""
    _stamp(_words(positions))
    return positions.view(STATE)


def as_positions(states: Any) -> Array:
    """A copy of the states as POSITION records, once they are checked."""
    if not isinstance(states, np.ndarray | np.void) or states.dtype != STATE:
        given = f"an array of {states.dtype}" if isinstance(states, np.ndarray) else excerpt(states)
        raise YukonError(f"states must be an array that Simulator.sample made, not {given}")
    if states.ndim != 1:
        hint = "; for a batch of one, write states[[i]]" * (states.ndim == 0)
        raise YukonError(f"states must have one dimension, not shape {states.shape}{hint}")
    positions = np.array(states, order="C").view(POSITION)
    if (wrong := _stamp(_words(positions))) >= 0:
        raise YukonError(f"state {wrong} was not made by a Simulator, or has been changed since")
    return positions
