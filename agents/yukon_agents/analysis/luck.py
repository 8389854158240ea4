"""Scores less luck: a control variate for the result of a game.

A judge is any fixed estimate of a visible position's chance of winning. The luck of a turned card is the judge's value
with that card, less its mean over all the cards that could have come. To a fair player those are equally likely, so
luck averages zero however wrong the judge is, and however the player plays or stops. The deal's luck is the value at
the start, less its mean over all shuffles.
"""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from yukon_agents.worlds import WORLD, lay_next
from yukon_env.core.rules import POSITION, Array, list_cards, play_unchecked, unseen
from yukon_env.game import Game
from yukon_env.native.jit import jit
from yukon_env.text.notation import parse_move


class Judge(Protocol):
    def values(self, positions: Array) -> Array:
        """Of POSITION records with equally many unseen cards, from their face-up cards alone."""

    def deal_luck(self, start: Game) -> float: ...


@jit
def _turn_each(positions: Array, actions: Array, world: Array, turned: Array) -> None:
    for game in range(len(positions)):
        for card in range(turned.shape[1]):
            order, last = world[0].order, list_cards(unseen(positions[game]), world[0].order) - 1
            order[card], order[last] = order[last], order[card]
            turned[game, card] = positions[game]
            lay_next(world[0], turned[game, card], actions[game])
            play_unchecked(turned[game, card], actions[game])


def every_turn(positions: Array, actions: Array) -> Array:
    """By position and unseen card, lowest first: what follows if the action turns up that card."""
    turned = np.empty((len(positions), int(positions["down"][0].sum())), POSITION)
    _turn_each(positions, actions, np.zeros(1, WORLD), turned)
    return turned


def card_lucks(start: Game, moves: Iterable[str], judge: Judge) -> Iterator[float]:
    """For each move, the luck of the card that it turned, or 0."""
    game = start.copy()
    for move in moves:
        before, hidden = game.state.positions.copy(), game.face_down
        game.play(move)
        if game.face_down == hidden or hidden == 1:
            yield 0.0
        else:
            turned = every_turn(before, np.array([parse_move(move)[0]]))[0]
            values = judge.values(turned)
            yield float(values[turned["up"] == game.position["up"]][0] - values.mean())


def adjusted_score(start: Game, moves: list[str], judge: Judge) -> float:
    """1 for a win or 0, less the luck of the deal and of every card turned."""
    end = start.copy()
    for move in moves:
        end.play(move)
    return end.won - judge.deal_luck(start) - sum(card_lucks(start, moves, judge))
