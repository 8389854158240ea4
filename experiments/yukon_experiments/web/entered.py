"""A game from another program or a real table, whose face-down cards the player names as they are turned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from yukon_env import Game, View, YukonError
from yukon_env.errors import NotationError, excerpt
from yukon_env.text.board import Board
from yukon_env.text.board_text import format_board, parse_board
from yukon_env.text.notation import CARD_NAMES, CARD_NUMBERS
from yukon_experiments.web import table


@dataclass(frozen=True)
class Entered:
    game: Game
    board: str  # the start, in its clean form
    turned: Sequence[str] = ()  # the named cards that the moves have turned
    made_up: int = 0  # how many cards of `game` lie where they do by chance
    asks: int | None = None  # the column, counted from 0, whose exposed card is one of those


def _swapped(board: Board, one: int, other: int) -> Board:
    other_of = {one: other, other: one}
    return replace(board, columns=tuple(tuple(other_of.get(card, card) for card in cards) for cards in board.columns))


def _face_down(board: Board) -> list[int]:
    return [card for cards, down in zip(board.columns, board.down, strict=True) for card in cards[:down]]


def _with_unknown_cards(view: View, moves: list[str], names: list[str], returns: bool) -> Entered:
    start, turned, asks = view.filled(), list[str](), None
    game = Game(start, returns)
    for number, move in enumerate(moves, 1):
        if asks is not None:
            raise YukonError(f"move {number - 1} turned a card, which must be named before the next")
        down = game.position["down"].copy()
        table.play(game, move, number)
        if game.face_down in (down.sum(), 0):  # the last card needs no naming
            continue
        column, board = int((game.position["down"] != down).argmax()), Board.of(game.position)
        if len(turned) == len(names):
            asks = column
            continue
        turned.append(name := names[len(turned)])
        stand_in = board.columns[column][-1]
        if (card := CARD_NUMBERS.get(name, -1)) not in (stand_in, *_face_down(board)):
            raise table.BadMove(number, YukonError(f"it cannot have turned {excerpt(name)}, which is not face down"))
        start, game = _swapped(start, stand_in, card), Game(_swapped(board, stand_in, card), returns)
    unnamed = game.face_down + (asks is not None)
    game = table.play_all(Game(start, returns), moves)
    return Entered(game, view.text(), turned, unnamed if unnamed > 1 else 0, asks)


def replay(text: str, moves: list[str], names: list[str], foundation_return: bool) -> Entered:
    """`names` are the turned cards in order. Text that gives every face-down card needs none."""
    try:
        board = parse_board(text)
    except NotationError:
        return _with_unknown_cards(View.of(text), moves, names, foundation_return)
    return Entered(table.play_all(Game(board, foundation_return), moves), format_board(board))


def describe(entered: Entered) -> dict[str, Any]:
    """While a turned card has no name, it lies face down, nothing can move, and `asks` says what it may be."""
    named = {"board": entered.board, "turned": entered.turned}
    if (column := entered.asks) is None:
        return table.describe(entered.game) | named
    cards, board = table.layout(entered.game.view()), Board.of(entered.game.position)
    cards["columns"][column][-1] = None
    unseen = [CARD_NAMES[card] for card in sorted([board.columns[column][-1], *_face_down(board)])]
    asks = {"column": column + 1, "cards": unseen}
    return cards | named | {"moves": [], "safe": [], "ending": None, "asks": asks}
