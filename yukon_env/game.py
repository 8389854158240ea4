"""`Game`: the rules with checks, without Gymnasium."""

from array import array
from typing import Any

import numpy as np

from yukon_env.bits import has
from yukon_env.board import Board
from yukon_env.board_text import format_board
from yukon_env.cards import ACTION_CARD, ACTION_TARGET, ACTIONS, BASE, COLUMNS, DECK, HOME
from yukon_env.deals import board_from
from yukon_env.encodings import OF_PLANS, blank, encode, part, versioned
from yukon_env.errors import IllegalMoveError, YukonError, flag, one_of, whole_number
from yukon_env.guesses import FEWEST_GUESSES, GUESSES, MOST_GUESSES
from yukon_env.jit import jit
from yukon_env.notation import ACTION_NAMES, CARD_NAMES, checked_action, parse_move
from yukon_env.plans import PLANS, find_all_plans, plan_actions
from yukon_env.rules import LEFTMOST, POSITION, Array, Position, contains, fill_mask, legal, move_unchecked
from yukon_env.stuck import circle_room, is_stuck

_BELOW = slice(start := POSITION.fields["below"][1], start + 52)  # type: ignore[index]
_UP = slice(start := POSITION.fields["up"][1], start + 8)  # type: ignore[index]


@jit
def _try_move(positions: Array, action: int, column: int) -> bool:
    position = positions[0]
    if not contains(legal(position), action) or (column != LEFTMOST and position.top[column] != BASE):
        return False
    move_unchecked(position, action, column)
    return True


@jit
def _replay(positions: Array, log: Any) -> None:
    for entry in log:
        move_unchecked(positions[0], entry & 255, (entry >> 8) - 1)


@jit
def _legal_mask(positions: Array, mask: Array) -> None:
    fill_mask(legal(positions[0]), mask)


@jit
def _stuck(positions: Array, room: Array) -> bool:
    return is_stuck(positions[0], legal(positions[0]), room)


class Game:
    """One game of Yukon, from a deal number or board text.

    A game holds the face-down cards, so whatever is given one can cheat. Fair search starts from `from_observation`.
    """

    __slots__ = ("_buffer", "_log", "_positions", "_start", "_touched")

    def __init__(self, start: int | str | Board, foundation_return: bool = True) -> None:
        self._adopt(bytes(POSITION.itemsize))
        board = start if isinstance(start, Board) else board_from(start)
        board.set_up(self.position, flag("foundation_return", foundation_return))
        self._start = bytes(self._buffer)

    def _adopt(self, state: bytes | bytearray, start: bytes | None = None, log: Any = ()) -> None:
        self._buffer = bytearray(state)
        self._positions = np.frombuffer(self._buffer, POSITION)
        self._start = start or bytes(state)
        self._log = array("H", log)  # a move is its action, plus 256 * (1 + the column that it names)
        self._touched = False  # tells an environment that its game was played on from outside

    @classmethod
    def _of(cls, state: bytes | bytearray, start: bytes | None = None, log: Any = (), touched: bool = False) -> "Game":
        game = cls.__new__(cls)
        game._adopt(state, start, log)
        game._touched = touched
        return game

    @classmethod
    def from_observation(cls, observation: Any, rng: np.random.Generator, foundation_return: bool = True) -> "Game":
        """A game that looks the same, with the unseen cards shuffled into the face-down places."""
        return cls(Board.guessed(observation, np.random.default_rng(rng)), foundation_return)

    def copy(self) -> "Game":
        return self._of(self._buffer, self._start, self._log)

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return Game._of, (bytes(self._buffer), self._start, self._log, self._touched)

    @property
    def position(self) -> Position:
        """The record that the kernels of `yukon_env.rules` work on."""
        return self._positions[0]

    @property
    def foundation_return(self) -> bool:
        return bool(self.position["returns"])

    @property
    def won(self) -> bool:
        return bool(self.position["home"] == DECK)

    @property
    def stuck(self) -> bool:
        """Whether the environment would end the game as stuck."""
        return _stuck(self._positions, circle_room())

    @property
    def bad_links(self) -> int:
        """How many cards still have to leave what they rest on. With none, sending cards home wins."""
        return int(self.position["bad"]).bit_count()

    @property
    def face_down(self) -> int:
        return sum(self.position["down"].tolist())

    @property
    def moves(self) -> list[str]:
        """The moves played so far."""
        return [ACTION_NAMES[entry & 255] + (str(entry >> 8) if entry > 255 else "") for entry in self._log]

    def action_mask(self) -> Array:
        mask = np.empty(ACTIONS, np.int8)
        _legal_mask(self._positions, mask)
        return mask.view(np.bool_)

    def legal_actions(self) -> list[int]:
        return self.action_mask().nonzero()[0].tolist()

    def legal_moves(self) -> list[str]:
        return [ACTION_NAMES[action] for action in self.legal_actions()]

    def _find_plans(self, v2: bool = False) -> Any:
        plans = np.empty(1, PLANS)
        find_all_plans(self._positions, plans, False, v2)
        return plans[0]

    def plans(self, actions: str = "plans") -> list[list[int]]:
        """For each progress move within reach, the actions that lead up to it and make it; nearest first.

        They are those that the environment offers with this option `actions`.
        """
        plans = self._find_plans(one_of("actions", actions, OF_PLANS.values()) == "plans-v2")
        return [plan_actions(plans, index) for index in range(plans["count"])]

    def hopeless(self) -> bool:
        """Whether a longer search than that of `stuck` proves that no link can ever be mended."""
        return bool(self._find_plans()["exhausted"])

    def play(self, move: str | int) -> None:
        """Play a move text or an action number. An illegal one raises, and changes nothing."""
        action, column = parse_move(move) if isinstance(move, str) else (checked_action(move), LEFTMOST)
        if not _try_move(self._positions, action, column):
            raise IllegalMoveError(f"{ACTION_NAMES[action]} is illegal: {why_illegal(self.position, action, column)}")
        self._log.append(action + 256 * (column + 1))
        self._touched = True

    def undo(self) -> None:
        """Take back the last move; a card that it turned lies face down again."""
        if not self._log:
            raise YukonError("there is no move to undo")
        self._log.pop()
        self._buffer[:] = self._start
        _replay(self._positions, self._log)
        self._touched = True

    def _earlier_layouts(self) -> list[int]:
        """The layouts of the earlier positions that have the same bad links."""
        earlier, layouts = self.copy(), []
        while earlier._log:
            earlier.undo()
            if earlier.position["bad"] != self.position["bad"]:
                break
            layouts.append(int(earlier.position["layout"]))
        return layouts

    def key(self) -> bytes:
        """Equal for equal positions, face-down cards included, whatever the order of the columns."""
        return bytes(self._buffer[_BELOW] + self._buffer[_UP])

    def text(self) -> str:
        """The board text, which names the face-down cards too."""
        return format_board(Board.of(self.position))

    def observe(self, encoding: str = "board", guesses: int = GUESSES) -> Any:
        """What the environment would show with this `observation` option. More `guesses` steady the outlook."""
        encoding = versioned(encoding)
        if whole_number("guesses", guesses, FEWEST_GUESSES, MOST_GUESSES) % FEWEST_GUESSES:
            raise YukonError(f"guesses must be a multiple of {FEWEST_GUESSES}, not {guesses}")
        return part(encode(encoding, self._positions, blank(encoding, 1), guesses=int(guesses)), 0)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Game after {len(self._log)} moves: {self.face_down} face down, {self.bad_links} bad links>"

    def _repr_png_(self) -> bytes:
        from yukon_env.drawing import png

        return png(self.observe())


def why_illegal(position: Position, action: int, column: int = LEFTMOST) -> str:
    """The reason, in terms of what a player can see."""
    card, target = int(ACTION_CARD[action]), int(ACTION_TARGET[action])
    name, tops = CARD_NAMES[card], position["top"].tolist()
    home, up = int(position["home"]), int(position["up"])
    if has(home, card):
        if target == HOME:
            return f"{name} is home already"
        if not position["returns"]:
            return "cards may not come back from the foundations"
        if has(home, card + 4):
            return f"{name} is not the top card of its foundation"
    elif not has(up, card):
        return f"{name} is not face up"
    if target == HOME:
        return f"{name} is not next on its foundation" if card in tops else f"{name} is covered"
    if target == BASE:
        if position["below"][card] == BASE:
            return f"{name} is at the base of a column already"
        return f"column {column + 1} is not empty" if column in range(COLUMNS) else "no column is empty"
    return f"{CARD_NAMES[target]} " + (f"lies on {name}" if target in tops else "is not exposed in the tableau")
