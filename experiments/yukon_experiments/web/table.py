"""What the page asks about a game. The page holds the game, as a deal and its moves, so the server keeps none."""

import functools
import threading
from typing import Any

from yukon_agents import Rules, load, solve
from yukon_env import Game, YukonError
from yukon_env.board import FACE_DOWN
from yukon_env.cards import CARDS, COLUMNS, SUITS, safe_home
from yukon_env.deals import deal as deal_board
from yukon_env.notation import CARD_NAMES
from yukon_experiments.playing import ending, view

HINT_AGENT = "ppo-search"
_NODES_NOW, _NODES_EARLIER = 2_000_000, 300_000  # the solver's budgets: a few seconds at worst

_board = functools.lru_cache(64)(deal_board)
_thinking = threading.Lock()  # one agent serves all requests


def replay(deal: int, moves: list[str]) -> Game:
    game = Game(_board(deal))
    for number, move in enumerate(moves, 1):
        try:
            game.play(move)
        except YukonError as error:
            raise YukonError(f"move {number}: {error}") from None
    return game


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


def describe(game: Game) -> dict[str, Any]:
    """All that the page draws. A face-down card is null."""
    seen = game.observe()
    columns = [[None if c == FACE_DOWN else CARD_NAMES[c - 1] for c in row if c] for row in seen["tableau"].tolist()]
    moves = []
    for move in game.legal_moves():
        card, target = move.split(">")
        if target == "F":
            moves.append({"move": move, "card": card, "to": card[1]})
        for column in range(COLUMNS):
            if target == (columns[column] or ["E"])[-1]:
                named = f"{move}{column + 1}" if target == "E" else move
                moves.append({"move": named, "card": card, "to": str(column + 1)})
    return {
        "columns": columns,
        "foundations": dict(zip(SUITS, seen["foundations"].tolist(), strict=True)),
        "moves": moves,
        "safe": _safe_moves(game),
        "ending": {"hopeless": "stuck"}.get(outcome := ending(game) or "", outcome or None),
    }


@functools.cache
def _adviser() -> Any:
    return load(HINT_AGENT)


def hint(game: Game) -> list[str]:
    """The agent's moves up to and including its next progress move; none if it sees no way on.

    The page keeps to a plan while the player follows it. Every plan ends in progress, so hints never circle.
    """
    links, played = game.bad_links, len(game.moves)
    if game.plans():
        with _thinking:
            agent = _adviser()
            agent.reset(0, Rules())
            while game.bad_links == links and not game.won:
                game.play(agent.act(*view(game)))
    return game.moves[played:]


def winnable_until(deal: int, moves: list[str]) -> dict[str, Any]:
    """The solver's verdict now and, if that is no win, the most moves that can be kept with one still in reach."""
    verdict = solve(replay(deal, moves), _NODES_NOW).verdict
    if verdict == "won":
        return {"verdict": verdict, "keep": len(moves)}
    at_start = solve(replay(deal, []), _NODES_NOW).verdict if moves else verdict
    if at_start != "won":
        return {"verdict": "lost" if at_start == "lost" else verdict, "keep": None, "deal": at_start}
    good, bad = 0, len(moves)
    while bad - good > 1:  # a position that can be won follows only from others that can
        middle = (good + bad) // 2
        if solve(replay(deal, moves[:middle]), _NODES_EARLIER).verdict == "won":
            good = middle
        else:
            bad = middle
    return {"verdict": verdict, "keep": good}
