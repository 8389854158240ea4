"""A position with the moves that led to it. `Game` puts checks around one, and an environment steps the same one."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from yukon_env.core.rules import POSITION, Array, move_unchecked
from yukon_env.native.jit import jit


@jit
def _replay(positions: Array, log: Any) -> None:
    for entry in log:
        move_unchecked(positions[0], entry & 255, (entry >> 8) - 1)


class GameState:
    __slots__ = ("buffer", "log", "positions", "start", "touched")

    def __init__(self, now: bytes, start: bytes | None = None, log: Iterable[int] = (), touched: bool = False) -> None:
        self.buffer, self.start = bytearray(now), start or now
        self.positions = np.frombuffer(self.buffer, POSITION)  # of one element
        self.log = array("H", log)  # a move is its action, plus 256 * (1 + the column that it names)
        self.touched = touched  # tells an environment that its game was played on from outside

    def after(self, moves: int) -> "GameState":
        """The state after the first few moves."""
        earlier = GameState(self.start, self.start, self.log[:moves])
        _replay(earlier.positions, earlier.log)
        return earlier

    def undo(self) -> None:
        self.log.pop()
        self.buffer[:] = self.start
        _replay(self.positions, self.log)
        self.touched = True

    def earlier_layouts(self) -> list[int]:
        """The layouts of the earlier positions that have the same bad links."""
        earlier, layouts = self.after(len(self.log)), []
        while earlier.log:
            earlier.undo()
            if earlier.positions["bad"] != self.positions["bad"]:
                break
            layouts.append(int(earlier.positions["layout"][0]))
        return layouts
