"""`Game`: one game of Yukon with checked moves, without Gymnasium."""

import struct
from typing import Any

import numpy as np

from yukon_env.arrays import Array, BoolArray
from yukon_env.constants import (
    ACTION_CARD,
    ACTION_SETS,
    ACTION_TARGET,
    ACTIONS,
    BASE,
    CARDS,
    CLOSED,
    COLUMNS,
    HOME,
    MAX_MOVES,
)
from yukon_env.core.cards import DECK, safe_home
from yukon_env.core.chance import determinize_all
from yukon_env.core.plans import find_choices, plan_actions
from yukon_env.core.rules import LEFTMOST, POSITION, Position, contains, fill_mask, legal, move_unchecked, movers, pop
from yukon_env.core.state import GameState
from yukon_env.core.stuck import circle_scratch, is_stuck
from yukon_env.errors import IllegalMoveError, YukonError, one_of, whole_number
from yukon_env.native.bits import has
from yukon_env.native.jit import jit
from yukon_env.observations.outlook.guesses import GUESSES, checked_guesses
from yukon_env.observations.registry import Observations, encode, part
from yukon_env.rules import Rules, combined_rules, interned_rules
from yukon_env.text.board import Board
from yukon_env.text.board_text import format_board
from yukon_env.text.deals import board_from
from yukon_env.text.notation import ACTION_NAMES, CARD_NAMES, checked_action, parse_move
from yukon_env.text.view import View

_BELOW = slice(start := POSITION.fields["below"][1], start + 52)  # type: ignore[index]
_UP = slice(start := POSITION.fields["up"][1], start + 8)  # type: ignore[index]
_HOME_AND_BAD = struct.Struct(f"={POSITION.fields['home'][1]}xqq")  # type: ignore[index]  # quicker than by field
_RULES = struct.Struct(f"={POSITION.fields['returns'][1]}x?BB")  # type: ignore[index]
_CIRCLE_SCRATCH = circle_scratch()  # shared by all threads, since `_stuck` holds the GIL


@jit
def _try_move(positions: Array, action: int, column: int) -> bool:
    position = positions[0]
    if not contains(legal(position), action) or (column != LEFTMOST and position.top[column] != BASE):
        return False
    move_unchecked(position, action, column)
    return True


@jit
def _legal_mask(positions: Array, mask: Array) -> None:
    fill_mask(legal(positions[0]), mask)


@jit
def _list_legal(positions: Array, actions: bytearray) -> int:
    moves, listed = legal(positions[0]), 0
    while movers(moves):
        actions[listed], moves = pop(moves)
        listed += 1
    return listed


@jit
def _safe_cards(positions: Array) -> int:
    return safe_home(positions[0].home)


@jit
def _stuck(positions: Array, scratch: Array) -> bool:
    return is_stuck(positions[0], legal(positions[0]), scratch)


class Game:
    """One game of Yukon, with every move checked against the rules.

    A game holds the real face-down cards, so anything that is given one can cheat. A fair search starts from
    `Simulator`. In a notebook, a game shows as a picture.

    Args:
        start: A deal number, or board text.
        foundation_return: Whether cards may come back from the foundations. The default is True.
        face_down: The most cards that lie face down in one column. The default, 6, changes no board.
        ranks: The number of ranks in play. The default is 13, unless the board text states another.
        rules: These three as one `Rules` value.

    Raises:
        YukonError: If the deal number, the board or the rules are not valid.

    Example:
        >>> game = Game(1)
        >>> game.play("AS>2H")
        >>> game.face_down
        20
    """

    __slots__ = ("state",)

    def __init__(
        self,
        start: int | str | Board | GameState,
        foundation_return: bool | None = None,
        face_down: int | None = None,
        *,
        ranks: int | None = None,
        rules: Rules | None = None,
    ) -> None:
        if not isinstance(start, GameState):
            given = combined_rules(rules, foundation_return=foundation_return, face_down=face_down, ranks=ranks)
            ranks_are_given = rules is not None or ranks is not None
            board = start if isinstance(start, Board) else board_from(start, given.ranks if ranks_are_given else None)
            if not ranks_are_given:
                given = interned_rules(given.foundation_return, given.face_down, board.ranks)
            start = GameState(board.with_face_down(given.face_down).positions(given).tobytes())
        self.state = start

    @classmethod
    def _of(cls, *state: Any) -> "Game":
        return cls(GameState(*state))

    @classmethod
    def from_observation(
        cls,
        observation: object,
        rng: np.random.Generator,
        foundation_return: bool | None = None,
        *,
        ranks: int | None = None,
        rules: Rules | None = None,
    ) -> "Game":
        """Return a game that looks the same as a position, with the unseen cards shuffled.

        Args:
            observation: A "board" observation, a `View`, or anything else that `View.of` reads.
            rng: The source of the shuffle.
            foundation_return: Whether cards may come back from the foundations.
            ranks: The number of ranks in play, which an observation does not show.
            rules: These two as one `Rules` value.
        """
        view = View.of(observation, rules.ranks if isinstance(rules, Rules) else ranks)
        game = cls(view.filled(), foundation_return, ranks=ranks, rules=rules)
        determinize_all(game.state.positions, int(np.random.default_rng(rng).integers(2**63)))
        return cls._of(bytes(game.state.buffer))

    def after(self, moves: int) -> "Game":
        """Return an independent game that has only the first moves of this one.

        Args:
            moves: How many moves to keep. With 0, the result is the starting position.
        """
        return Game(self.state.after(whole_number("moves", moves, 0, len(self.state.log))))

    def copy(self) -> "Game":
        """Return an independent game with the same position and moves. This is cheap."""
        return self._of(bytes(self.state.buffer), self.state.start, self.state.log)

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return Game._of, (bytes(self.state.buffer), self.state.start, self.state.log, self.state.touched)

    @property
    def position(self) -> Position:
        """The unchecked record that the compiled code works on."""
        return self.state.positions[0]

    @property
    def rules(self) -> Rules:
        """The rules of this game."""
        foundation_return, ranks, face_down = _RULES.unpack_from(self.state.buffer)
        return interned_rules(foundation_return, face_down, ranks)

    @property
    def foundation_return(self) -> bool:
        """Whether cards may come back from the foundations."""
        return self.rules.foundation_return

    @property
    def won(self) -> bool:
        """Whether all 52 cards are on the foundations."""
        return _HOME_AND_BAD.unpack_from(self.state.buffer)[0] == DECK

    @property
    def stuck(self) -> bool:
        """Whether the environment would end the game as stuck."""
        return _stuck(self.state.positions, _CIRCLE_SCRATCH)

    @property
    def bad_links(self) -> int:
        """The number of cards that still have to leave what they rest on. With none, a win is certain."""
        return _HOME_AND_BAD.unpack_from(self.state.buffer)[1].bit_count()

    @property
    def face_down(self) -> int:
        """The number of cards that lie face down now."""
        return sum(self.position["down"].tolist())

    @property
    def moves(self) -> list[str]:
        """The moves played so far, as text."""
        return [ACTION_NAMES[entry & 255] + (str(entry >> 8) if entry > 255 else "") for entry in self.state.log]

    def action_mask(self) -> BoolArray:
        """Return `(152,)` booleans that mark the legal actions."""
        mask = np.empty(ACTIONS, np.bool_)
        _legal_mask(self.state.positions, mask)
        return mask

    def legal_actions(self) -> list[int]:
        """Return the legal moves as action numbers, in ascending order."""
        actions = bytearray(MAX_MOVES)
        return [*actions[: _list_legal(self.state.positions, actions)]]

    def legal_moves(self) -> list[str]:
        """Return the legal moves as text, such as "6H>7S"."""
        return [ACTION_NAMES[action] for action in self.legal_actions()]

    def safe_moves(self) -> list[str]:
        """Return the legal moves to the foundations that can never cost the game, because no card needs that one."""
        safe = _safe_cards(self.state.positions)
        return [ACTION_NAMES[action] for action in self.legal_actions() if action < CARDS and has(safe, action)]

    def plans(self, actions: str = "plans") -> list[list[int]]:
        """Return the plans on offer, nearest first. Each is a list of actions that ends in a progress move.

        Args:
            actions: "plans", "plans-v2" or "moves". The plans are those that the environment offers with this option.
        """
        plans = find_choices(self.state.positions, one_of("actions", actions, ACTION_SETS))[0]
        return [plan_actions(plans, index) for index in range(plans["count"])]

    def hopeless(self) -> bool:
        """Return whether a longer search than that of `stuck` proves that no more progress is possible."""
        return bool(find_choices(self.state.positions, "plans")["exhausted"][0])

    def play(self, move: str | int) -> None:
        """Play one move.

        Args:
            move: An action number, or text such as "6H>7S". "KD>E5" sends a King to column 5 instead of the leftmost
                empty one.

        Raises:
            NotationError: If the text is not a move.
            IllegalMoveError: If the move is not legal here. The game is left unchanged.
        """
        if type(move) is int and 0 <= move < ACTIONS:
            action, column = move, LEFTMOST
        else:
            action, column = parse_move(move) if isinstance(move, str) else (checked_action(move), LEFTMOST)
        state = self.state
        before = bytes(state.buffer)
        if not _try_move(state.positions, action, column):
            raise IllegalMoveError(f"{ACTION_NAMES[action]} is illegal: {why_illegal(self.position, action, column)}")
        state.earlier[len(state.log)], state.touched = before, True
        state.log.append(action + 256 * (column + 1))

    def undo(self) -> None:
        """Take back the last move. A card that it turned lies face down again.

        Raises:
            YukonError: If no move has been played.
        """
        if not self.state.log:
            raise YukonError("there is no move to undo")
        self.state.undo()

    def key(self) -> bytes:
        """Return a hashable key that is equal for equal positions, whatever the order of the columns.

        It depends on the face-down cards. For a fair search, use `Simulator.keys`.
        """
        return bytes(self.state.buffer[_BELOW] + self.state.buffer[_UP])

    def text(self) -> str:
        """Return the board text, which also names the face-down cards."""
        return format_board(Board.of(self.position))

    def view(self) -> View:
        """Return what a player sees."""
        return View.of(self.position)

    def observe(self, encoding: str = "board", guesses: int = GUESSES) -> Observations:
        """Return the observation that the environment would give in this position.

        Args:
            encoding: The name of a registered observation.
            guesses: For observations with an outlook, a multiple of 32 up to 256. More are slower and less noisy.
        """
        return part(encode(encoding, self.state.positions, guesses=checked_guesses(guesses)), 0)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Game after {len(self.state.log)} moves: {self.face_down} face down, {self.bad_links} bad links>"

    def _repr_png_(self) -> bytes:
        from yukon_env.render.drawing import png

        return png(self.view())


def why_illegal(position: Position, action: int, column: int = LEFTMOST) -> str:
    """Return the reason why a move is illegal, in terms of what a player can see."""
    card, target = int(ACTION_CARD[action]), int(ACTION_TARGET[action])
    name, tops = CARD_NAMES[card], position["top"].tolist()
    home, up = int(position["home"]), int(position["up"])
    if has(home, card):
        if target == HOME:
            return f"{name} is already on its foundation"
        if not position["returns"]:
            return "cards may not come back from the foundations"
        if card < CARDS - 4 * position["ranks"]:
            return f"{name} is not in play in Mini Yukon, so it stays on its foundation"
        if has(home, card + 4):
            return f"{name} is not the top card of its foundation"
    elif not has(up, card):
        return f"{name} is not face up"
    if target == HOME:
        return f"{name} is not next on its foundation" if card in tops else f"{name} is covered"
    if target == BASE:
        if position["below"][card] == BASE:
            return f"{name} is at the base of a column already"
        if column in range(COLUMNS) and tops[column] == CLOSED:
            return f"Mini Yukon has no column {column + 1}"
        return f"column {column + 1} is not empty" if column in range(COLUMNS) else "no column is empty"
    return f"{CARD_NAMES[target]} " + (f"lies on {name}" if target in tops else "is not exposed in the tableau")
