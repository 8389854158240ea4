"""A game from another program or a real table, whose face-down cards the player names as they are turned.

The unknown cards are dealt in an arbitrary order, and each named card is swapped into its place.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from yukon_env import Game, View
from yukon_env.errors import NotationError, excerpt
from yukon_env.text.board import Board
from yukon_env.text.board_text import format_board, parse_board
from yukon_env.text.notation import CARD_NAMES, CARD_NUMBERS
from yukon_experiments.web import table


@dataclass(frozen=True)
class Entered:
    """An entered game after its moves.

    Attributes:
        game: The game, in which the cards that have no name yet are made up.
        board: The starting position, as clean board text.
        named: For each column, the names of its face-down cards from the top, as far as they are known.
        turned: The named cards that the moves have turned, in order.
        unknown: How many cards are still unknown.
        asks: The column, counted from 0, whose exposed card still needs its name; or None.
    """

    game: Game
    board: str
    named: list[list[str]]
    turned: list[str]
    unknown: int
    asks: int | None


def _placed(view: View, named: list[list[str]]) -> Board:
    """Return the starting board with the named cards in their places, and the other unseen ones in the rest."""
    known = [[CARD_NUMBERS[name] for name in reversed(names)] for names in named]
    others = [card for card in view.unseen if not any(card in cards for cards in known)]
    piles = zip(view.columns, view.down, known, strict=True)
    columns = tuple((*(others.pop() for _ in range(down - len(cards))), *cards, *up) for up, down, cards in piles)
    return replace(view.filled(), columns=columns)


def _still_valid(view: View, named: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return the names that fit the starting position, which may have been edited since they were given."""
    free, valid = {CARD_NAMES[card] for card in view.unseen}, []
    for column, down in enumerate(view.down):
        names = named[column] if column < len(named) else []
        if len(names) > down:  # a card has left the column, and the others have closed up
            names = [name for name in names if name in free]
        valid.append(list(takewhile(free.__contains__, dict.fromkeys(names)))[:down])
        free -= set(valid[-1])
    return valid


def _unknown(view: View, named: list[list[str]]) -> int:
    """Return how many face-down cards are unknown. If only one has no name, it is known too."""
    unnamed = sum(view.down) - sum(map(len, named))
    return unnamed if unnamed > 1 else 0


def replay(
    text: str,
    moves: list[str],
    named: Sequence[Sequence[str]] = (),
    turned: Sequence[str] = (),
    foundation_return: bool = True,
    ranks: int | None = None,
) -> Entered:
    """Play the moves of an entered game.

    Args:
        text: The starting position as board text. It may leave the face-down cards unknown.
        moves: The moves.
        named: For each column, the known face-down cards from the top. They are remembered through Undo.
        turned: The names of further cards, in the order in which the moves turn them.
        foundation_return: Whether cards may come back from the foundations.
        ranks: The number of ranks in play, if the text does not state it.

    Raises:
        YukonError: If the text is not a valid position, a move is illegal, or a move follows an unnamed card.
    """
    view = View.of(text, ranks)
    clean_text = view.text()
    with suppress(NotationError):
        board = parse_board(text, ranks)
        piles = zip(board.columns, board.down, strict=True)
        named = [[CARD_NAMES[card] for card in reversed(cards[:down])] for cards, down in piles]
        clean_text = format_board(board)
    known, coming = _still_valid(view, named), iter(turned)
    game, shown, asks = Game(_placed(view, known), foundation_return), [], None
    for number, move in enumerate(moves, 1):
        if asks is not None:
            raise table.BadMove(number, "the move before it turned a card, which must be named first")
        before = game.view()
        down = table.play_all(game, [move], number).view().down
        if down == before.down:
            continue
        column = next(column for column, count in enumerate(down) if count != before.down[column])
        depth = view.down[column] - before.down[column]
        if depth == len(known[column]) and _unknown(view, known):
            name = next(coming, None)
            if name is None:
                asks = column
                continue
            if CARD_NUMBERS.get(name) not in before.unseen:
                raise table.BadMove(number, f"it cannot have turned {excerpt(name)}, which is not face down")
            # If the card was named elsewhere before an Undo, that was the mistake.
            known = [list(takewhile(name.__ne__, names)) for names in known]
            known[column].append(name)
            game = table.play_all(Game(_placed(view, known), foundation_return), moves[:number])
        shown += known[column][depth : depth + 1]
    return Entered(game, clean_text, known, shown, _unknown(view, known), asks)


def describe(entered: Entered) -> table.Json:
    """Describe the position for the page. A turned card without a name shows face down, and nothing can move."""
    seen = entered.game.view()
    start: table.Json = {"board": entered.board, "named": entered.named, "turned": entered.turned, "ranks": seen.ranks}
    if entered.asks is None:
        return table.describe(entered.game) | start
    columns = table.column_names(seen)
    columns[entered.asks][-1] = None
    unseen = sorted([seen.columns[entered.asks][-1], *seen.unseen])
    asks = {"column": entered.asks + 1, "cards": [CARD_NAMES[card] for card in unseen]}
    return table.layout(seen) | start | {"columns": columns, "moves": [], "safe": [], "ending": None, "asks": asks}
