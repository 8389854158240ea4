"""The simulator's states, which are the kernels' POSITION records seen as plain bytes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from yukon_env.arrays import Array
from yukon_env.core.rules import POSITION

STATE = np.dtype(f"V{POSITION.itemsize}")  # NumPy copies and joins plain bytes far faster than records with fields
States: TypeAlias = NDArray[np.void]  # one-dimensional, with the dtype STATE


def as_states(positions: Array) -> States:
    """Return the same memory as states."""
    return positions.view(STATE)


def as_positions(states: States) -> Array:
    """Return a copy of the states as POSITION records, without checking them."""
    return np.array(states, order="C").view(POSITION)
