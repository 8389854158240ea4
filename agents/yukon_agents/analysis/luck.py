"""The luck-adjusted score: a control variate for the result of a game.

A judge is any fixed estimate of a visible position's chance of winning. The luck of a turned card is the judge's value
with that card, less its mean over all the cards that could have come. To a fair player those are equally likely, so
luck averages zero however wrong the judge is, and however the player plays or stops. The deal's luck is the value at
the start, less its mean over all shuffles.
"""

from collections.abc import Iterable, Iterator
from typing import Protocol

from yukon_env.arrays import Array
from yukon_env.game import Game
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States, as_positions, as_states
from yukon_env.text.notation import parse_move


class Judge(Protocol):
    def values(self, states: States) -> Array:
        """Of the simulator's states with equally many unseen cards, from their face-up cards alone."""

    def deal_luck(self, start: Game) -> float: ...


def card_lucks(start: Game, moves: Iterable[str], judge: Judge) -> Iterator[float]:
    """For each move, the luck of the card that it turned, or 0."""
    game, simulator = start.copy(), Simulator(foundation_return=start.foundation_return)
    for move in moves:
        before, hidden = game.state.positions.copy(), game.face_down
        game.play(move)
        if game.face_down == hidden or hidden == 1:
            yield 0.0
        else:
            turned = simulator.outcomes(as_states(before), parse_move(move)[:1])[0]
            values = judge.values(turned)
            yield float(values[as_positions(turned)["up"] == game.position["up"]][0] - values.mean())


def adjusted_score(start: Game, moves: list[str], judge: Judge) -> float:
    """1 for a win or 0, less the luck of the deal and of every card turned."""
    end = start.copy()
    for move in moves:
        end.play(move)
    return end.won - judge.deal_luck(start) - sum(card_lucks(start, moves, judge))
