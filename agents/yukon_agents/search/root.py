"""`Root`: the position in which a search starts, and the plans that it chooses among."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from yukon_agents.agent import Plan
from yukon_env.arrays import FloatArray
from yukon_env.game import Game
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States
from yukon_env.text.view import View

PLAN_ACTIONS = "plans-v2"  # what a search chooses among, whatever its evaluator was trained on
_MIN_PRIOR = 1e-300  # keeps the logits finite


class Root:
    """The start of a search. It keeps only what a player sees of the game.

    Args:
        game: The position.
        plans: The plans to choose among. The default is all that the environment offers.
        prior: A weight for each plan. The default is uniform.
        seed: Seeds `rng`, together with the position. The determinizations depend only on the seed and the set of
            unseen cards, so the decisions up to the next turned card meet the same ones and agree with each other.
        deck: Whether `after` and a search's own steps treat the face-down cards as a deck; see `Simulator.step`. An
            evaluator asks for this with the attribute `deck = True`.

    Attributes:
        plans: The plans, each a list of actions, sorted so that the prior's favourite is first.
        prior: The evaluator's probability for each plan.
        logits: The logarithm of the prior, minus that of the favourite.
        face_down: The number of unseen cards.
        simulator: A `Simulator` under the game's rules, whose actions are plans.
    """

    def __init__(
        self,
        game: Game,
        plans: Sequence[Plan] | None = None,
        prior: FloatArray | None = None,
        seed: int = 0,
        deck: bool = False,
    ) -> None:
        plans = game.plans(PLAN_ACTIONS) if plans is None else plans
        given = [1.0] * len(plans) if prior is None else np.asarray(prior, np.float64).tolist()
        order = sorted(range(len(plans)), key=lambda index: -max(given[index], _MIN_PRIOR))
        weights = [max(given[index], _MIN_PRIOR) for index in order]
        self.plans, total = [list(plans[index]) for index in order], sum(weights)
        self.prior: FloatArray = np.array([weight / total for weight in weights])
        self.logits: FloatArray = np.array([math.log(weight / weights[0]) for weight in weights])
        self.simulator = Simulator(PLAN_ACTIONS, rules=game.rules)
        self._state, self._seed = self.simulator.from_games([game]), seed
        self._spare, self._unseen = self._state[:0], int(self.simulator.unseen(self._state)[0])
        self.face_down, self.deck = self._unseen.bit_count(), deck

    @cached_property
    def rng(self) -> np.random.Generator:
        """The generator that the search should use."""
        return np.random.default_rng([self._seed, int(self.simulator.keys(self._state)[0])])

    @cached_property
    def _shuffler(self) -> np.random.Generator:
        return np.random.default_rng([self._seed, self._unseen])

    @cached_property
    def view(self) -> View:
        """What a player sees."""
        return View.of(self._state[0])

    def sample(self, count: int) -> States:
        """Return the next determinizations: states that look like the root, with the unseen cards shuffled.

        They are stratified across calls, so that each card lies in each place about equally often.

        Args:
            count: The number of states.
        """
        missing = count - len(self._spare)
        if missing > 0:
            missing += -missing % max(self.face_down, 1)
            fresh = self.simulator.resample(self._state.repeat(missing), self._shuffler)
            self._spare = np.concatenate([self._spare, fresh]) if len(self._spare) else fresh
        states, self._spare = self._spare[:count], self._spare[count:]
        return states

    def after(self, plan: Plan, states: States) -> States:
        """Return the states after one of the root's plans is played in each.

        Args:
            plan: One of `plans`.
            states: Determinizations from `sample`.
        """
        return self.simulator.play(states, plan, self.deck)

    def after_each(self, plans: Sequence[Plan], states: States) -> States:
        """Do what `after` does for several plans in one call, and return states of shape `(len(states), len(plans))`.

        Args:
            plans: Some of `plans`.
            states: Determinizations from `sample`.
        """
        return self.simulator.play_each(states, plans, self.deck)
