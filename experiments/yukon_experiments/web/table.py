"""What the page asks about a game. The page holds the game, as a deal and its moves, so the server keeps none."""

import functools
from typing import Any

from yukon_env import Game, View, YukonError
from yukon_env.constants import CARDS, COLUMNS, SUITS
from yukon_env.core.cards import safe_home
from yukon_env.text.deals import deal as deal_board
from yukon_env.text.notation import CARD_NAMES
from yukon_experiments.games.playing import ending

_board = functools.lru_cache(64)(deal_board)


class BadMove(YukonError):
    def __init__(self, number: int, cause: YukonError) -> None:
        super().__init__(f"move {number}: {cause}")
        self.number = number


def play(game: Game, move: str, number: int) -> None:
    try:
        game.play(move)
    except YukonError as error:
        raise BadMove(number, error) from None


def play_all(game: Game, moves: list[str]) -> Game:
    for number, move in enumerate(moves, 1):
        play(game, move, number)
    return game


def replay(deal: int, moves: list[str], foundation_return: bool = True) -> Game:
    return play_all(Game(_board(deal), foundation_return), moves)


def _safe_moves(game: Game) -> list[str]:
    """The safe cards that can go home one after another. It stops at a turn, which would give the turned card away."""
    game, hidden = game.copy(), game.face_down
    played = len(game.moves)
    while game.face_down == hidden:
        safe = safe_home(int(game.position["home"]))
        cards = [card for card in game.legal_actions() if card < CARDS and (safe >> card & 1 or not game.bad_links)]
        if not cards:
            break
        game.play(cards[0])
    return game.moves[played:]


def layout(seen: View) -> dict[str, Any]:
    """Where the cards lie. A face-down card is null."""
    piles = zip(seen.columns, seen.down, strict=True)
    return {
        "columns": [[None] * down + [CARD_NAMES[card] for card in cards] for cards, down in piles],
        "foundations": dict(zip(SUITS, seen.home, strict=True)),
    }


def layouts(start: Game, moves: list[str]) -> list[dict[str, Any]]:
    """At the start, and after each move."""
    game, found = start.copy(), [layout(start.view())]
    for move in moves:
        game.play(move)
        found.append(layout(game.view()))
    return found


def layouts_so_far(game: Game) -> list[dict[str, Any]]:
    return layouts(Game(game.state.after(0)), game.moves)


def describe(game: Game) -> dict[str, Any]:
    """All that the page needs to play on."""
    cards = layout(game.view())
    moves = []
    for move in game.legal_moves():
        card, target = move.split(">")
        if target == "F":
            moves.append({"move": move, "card": card, "to": card[1]})
        for column in range(COLUMNS):
            if target == (cards["columns"][column] or ["E"])[-1]:
                named = f"{move}{column + 1}" if target == "E" else move
                moves.append({"move": named, "card": card, "to": str(column + 1)})
    return cards | {
        "moves": moves,
        "safe": _safe_moves(game),
        "ending": {"hopeless": "stuck"}.get(outcome := ending(game) or "", outcome or None),
        "decided": not game.bad_links,  # sending the cards home wins
    }
