"""Positions in the form that the page draws. The page holds each game, so the server keeps none."""

import functools

from yukon_env import Game, Rules, View, YukonError
from yukon_env.constants import SUITS
from yukon_env.text.notation import CARD_NAMES
from yukon_experiments.games.playing import ending
from yukon_experiments.web.exact import regret_of

Json = dict[str, object]


class BadMove(YukonError):
    """A move of a game cannot be played.

    Args:
        number: The move's number, counted from 1.
        cause: Why it cannot be played.
    """

    def __init__(self, number: int, cause: object) -> None:
        super().__init__(f"move {number}: {cause}")
        self.number = number


def play_all(game: Game, moves: list[str], first_number: int = 1) -> Game:
    """Play moves in a game and return it, or raise `BadMove` with the number of the first that is illegal."""
    for number, move in enumerate(moves, first_number):
        try:
            game.play(move)
        except YukonError as error:
            raise BadMove(number, error) from None
    return game


@functools.lru_cache(64)
def _dealt(deal: int, rules: Rules) -> Game:
    return Game(deal, rules=rules)


def replay(deal: int, moves: list[str], rules: Rules) -> Game:
    """Return a numbered deal after these moves."""
    return play_all(_dealt(deal, rules).copy(), moves)


def _safe_moves(game: Game) -> list[str]:
    """Return the moves that send safe cards home one after another, up to the first that turns a card."""
    later = game.copy()
    while later.face_down == game.face_down:
        moves = later.safe_moves() if later.bad_links else [move for move in later.legal_moves() if move[-1] == "F"]
        if not moves:
            break
        later.play(moves[0])
    return later.moves[len(game.moves) :]


def column_names(seen: View) -> list[list[str | None]]:
    """Return the names of the cards in each column that exists, deepest first, with None for a face-down card."""
    piles = list(zip(seen.columns, seen.down, strict=True))[: seen.column_count]
    return [[*[None] * down, *(CARD_NAMES[card] for card in cards)] for cards, down in piles]


def layout(seen: View) -> Json:
    """Return where the cards lie."""
    return {"columns": column_names(seen), "foundations": dict(zip(SUITS, seen.home, strict=True))}


def describe(game: Game) -> Json:
    """Return all that the page needs to play on: the layout, the legal and safe moves, and any ending."""
    seen, moves = game.view(), []
    tops = [cards[-1] if cards else "E" for cards in column_names(seen)]
    for move in game.legal_moves():
        card, target = move.split(">")
        if target == "F":
            moves.append({"move": move, "card": card, "to": card[1]})
        for column, top in enumerate(tops, 1):
            if target == top:
                moves.append({"move": f"{move}{column}" if target == "E" else move, "card": card, "to": str(column)})
    outcome = ending(game)
    return layout(seen) | {
        "moves": moves,
        "safe": _safe_moves(game),
        "ending": "stuck" if outcome == "hopeless" else outcome,
        "decided": not game.bad_links,  # sending the cards home wins
    }


def positions(game: Game, first: int = 0) -> list[Json]:
    """Describe the positions of a game, from that after `first` moves to the last.

    In Mini Yukon, each also has its exact `value`, and the `cost` of the move that led to it if that is among these.
    """
    games = [game.after(played) for played in range(first, len(game.moves) + 1)]
    described = [describe(each) for each in games]
    if regret := regret_of(games[0], game.moves[first:]):
        described[0]["value"] = regret.optimum
        for position, move in zip(described[1:], regret.moves, strict=True):
            position |= {"value": move.value, "cost": move.cost}
    return described
