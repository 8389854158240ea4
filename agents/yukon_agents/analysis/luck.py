"""The luck-adjusted score, which uses luck as a control variate for the result of a game.

A judge is any fixed estimate of a position's win probability. The luck of a turned card is the judge's value with that
card, minus its mean over all the cards that could have come. To a fair player those are equally likely, so luck
averages zero however wrong the judge is, and however the player plays or stops. The luck of the deal is the value at
the start, minus its mean over all shuffles.
"""

from collections.abc import Iterable, Iterator
from typing import Protocol

from yukon_env.arrays import FloatArray
from yukon_env.game import Game
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States
from yukon_env.text.notation import parse_move


class Judge(Protocol):
    """A baseline value function, which looks only at the face-up cards."""

    def values(self, states: States) -> FloatArray:
        """Return the win probabilities of states that have equally many unseen cards."""

    def deal_luck(self, start: Game) -> float:
        """Return by how much a deal is better than the mean of all shuffles."""


def card_lucks(start: Game, moves: Iterable[str], judge: Judge) -> Iterator[float]:
    """Yield, for each move, the luck of the card that it turned, or 0."""
    game, simulator = start.copy(), Simulator(rules=start.rules)
    for move in moves:
        before = game.copy()
        game.play(move)
        if game.face_down == before.face_down or before.face_down == 1:
            yield 0.0
        else:
            values = judge.values(simulator.outcomes(simulator.from_games([before]), parse_move(move)[:1])[0])
            unseen = before.view().unseen  # in the order of the outcomes
            [card] = set(unseen).difference(game.view().unseen)
            yield float(values[unseen.index(card)] - values.mean())


def adjusted_score(start: Game, moves: list[str], judge: Judge) -> float:
    """Return 1 for a win or 0 for a loss, minus the luck of the deal and of every card turned."""
    end = start.copy()
    for move in moves:
        end.play(move)
    return end.won - judge.deal_luck(start) - sum(card_lucks(start, moves, judge))
