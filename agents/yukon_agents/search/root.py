"""Where a search starts."""

from collections.abc import Sequence

import numpy as np

from yukon_env.arrays import Array
from yukon_env.game import Game
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import STATE, States

Plan = Sequence[int]  # actions, of which only the last may turn a card
SCORE_WORTH = 0.001  # in chances of winning, of a unit of an evaluator's score; set by hand


class Root:
    """What a player sees, and the plans to choose among. Of the game, only its view and its rule are kept.

    `scores` are the evaluator's, one for each plan. The same seed gives the same determinizations until a card is
    turned, so the decisions up to there agree with each other.
    """

    def __init__(self, game: Game, plans: Sequence[Plan], scores: Array, seed: int) -> None:
        order = np.argsort(-scores, kind="stable")
        self.plans = [plans[row] for row in order]  # the favourite first
        self.scores = (finite := scores[order].astype(np.float64).clip(-1e30, 1e30)) - finite[0]
        self.view, self.face_down = game.view(), game.face_down
        self.simulator = Simulator(rules=game.rules)
        self.rng = np.random.default_rng([seed, int(game.position["bad"] & ~game.position["up"])])
        self._spare = np.empty(0, STATE)

    def sample(self, count: int) -> States:
        """The next determinizations. They are drawn in whole Latin squares, and what is left over comes next."""
        if (missing := count - len(self._spare)) > 0:
            missing += -missing % max(self.face_down, 1)
            self._spare = np.concatenate([self._spare, self.simulator.sample(self.view, missing, self.rng)])
        states, self._spare = self._spare[:count], self._spare[count:]
        return states

    def after(self, plan: Plan, states: States, deck: bool) -> States:
        for action in plan:
            states = self.simulator.step(states, np.full(len(states), action), deck)
        return states
