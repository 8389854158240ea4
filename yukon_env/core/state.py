"""`GameState`: a position with the moves that led to it. `Game` checks moves on one, and an environment steps it."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from yukon_env.arrays import Array
from yukon_env.core.rules import POSITION, move_unchecked
from yukon_env.native.jit import jit


@jit
def _replay(line: Array, log: Any) -> None:
    for move in range(len(log)):
        line[move + 1] = line[move]
        move_unchecked(line[move + 1], log[move] & 255, (log[move] >> 8) - 1)


def _line(start: bytes, log: "array[int]") -> Array:
    """Return the first position and the position after each move."""
    line = np.empty(len(log) + 1, POSITION)
    line[:1] = np.frombuffer(start, POSITION)
    _replay(line, log)
    return line


class GameState:
    """The bytes of the current and the first position, and the log of moves between them."""

    __slots__ = ("buffer", "earlier", "log", "positions", "start", "touched")

    def __init__(self, now: bytes, start: bytes | None = None, log: Iterable[int] = (), touched: bool = False) -> None:
        self.buffer, self.start = bytearray(now), start or now
        self.positions = np.frombuffer(self.buffer, POSITION)  # of one element
        self.log = array("H", log)  # a move is its action, plus 256 * (1 + the column that it names)
        self.touched = touched  # tells an environment that its game was played on from outside
        # Positions to go back to, in rising order of the number of moves. A copy or a step leaves gaps.
        self.earlier: dict[int, bytes] = {}

    def after(self, moves: int) -> "GameState":
        """Return the state after the first few moves."""
        return GameState(_line(self.start, self.log[:moves])[-1].tobytes(), self.start, self.log[:moves])

    def without_history(self) -> "GameState":
        """Return a state that starts in the current position."""
        return GameState(bytes(self.buffer))

    def undo(self) -> None:
        """Take back the last move."""
        self.log.pop()
        if (moves := len(self.log)) not in self.earlier:
            known = next(reversed(self.earlier), 0)
            line = _line(self.earlier.get(known, self.start), self.log[known:])
            self.earlier.update(enumerate(line.view(f"V{POSITION.itemsize}").tolist(), known))
        self.buffer[:] = self.earlier.pop(moves)
        self.touched = True

    def earlier_layouts(self) -> list[int]:
        """Return the layouts of the earlier positions that have the same bad links."""
        line = _line(self.start, self.log)[:-1]
        return line["layout"][line["bad"] == self.positions["bad"]].tolist()
