"""Agents that play an evaluator's favourite plan without searching."""

from collections.abc import Callable
from typing import Any

import numpy as np

from yukon_agents.agent import Decision, Estimate, ranked, softmax
from yukon_agents.fair_agent import FairAgent
from yukon_agents.networks.evaluator import Choices, Evaluator
from yukon_agents.players.describing import description
from yukon_agents.search.evaluators import CheckedEvaluator, has_method
from yukon_agents.search.lookahead import next_card_values
from yukon_agents.search.monte_carlo import TEMPERATURE
from yukon_agents.search.root import PLAN_ACTIONS, Root
from yukon_agents.solver.far_plans import FarPlanSimulator
from yukon_env.arrays import BoolArray, FloatArray
from yukon_env.constants import ACTIONS
from yukon_env.errors import YukonError, excerpt, flag
from yukon_env.game import Game
from yukon_env.observations.outlook.guesses import GUESSES
from yukon_env.observations.registry import Observations, part
from yukon_env.rules import Rules
from yukon_env.simulator.simulator import Simulator
from yukon_env.text.notation import checked_action


class EvaluatorAgent(FairAgent):
    """An agent that plays the plan with the highest prior.

    With an evaluator that has only a value, it plays the plan with the best mean value over the next card.

    Args:
        evaluator: An `Evaluator`, or any object with a method `prior` or `value`.
        far_plans: Also consider the plans that lie beyond the environment's search for them.

    Attributes:
        learned: Whether the evaluator was trained, if it says so.
        training: What that training cost, if the evaluator says so.
    """

    searches = False

    def __init__(self, evaluator: Any, far_plans: bool = False) -> None:
        super().__init__()
        self.evaluator, self.far_plans = evaluator, flag("far_plans", far_plans)
        self._checked = CheckedEvaluator(evaluator)
        self._simulators: dict[tuple[str, Rules], Simulator] = {}
        self.learned: bool | None = getattr(evaluator, "learned", None)
        self.training: dict[str, float] | None = getattr(evaluator, "training", None)

    @property
    def settings(self) -> dict[str, object]:
        """What defines the agent's play, apart from weights, as values that fit into JSON."""
        return {"evaluator": description(self.evaluator), "far_plans": self.far_plans}

    def decide(self, game: Game, mask: BoolArray) -> Decision:
        """Return the evaluator's favourite plan.

        Args:
            game: The current position.
            mask: `(152,)` booleans that mark the moves with which the plan may start.
        """
        if isinstance(self.evaluator, Evaluator) and self.evaluator.has_policy is not False:
            decision = self._decide_by_network(self.evaluator, game, mask)
            if self.evaluator.has_policy is not False:  # which is known only once the network has been called
                return decision
        before, root = self._checked.work_so_far(), self._root(game, mask, self._checked)
        if not root.plans:
            return self.without_a_plan(game, mask)
        if has_method(self.evaluator, "prior") and getattr(self.evaluator, "has_policy", None) is not False:
            analysis = ranked(root.plans, root.prior)
            best = 0
        else:
            values = next_card_values(root, self._checked, root.plans)
            estimates, best = [Estimate(value) for value in values.tolist()], int(values.argmax())
            analysis = ranked(root.plans, softmax(values / TEMPERATURE), float(values[best]), estimates, best)
        self.work.update(self._checked.work_since(before), decisions=1)
        return Decision(root.plans[best], lambda: analysis)

    def _decide_by_network(self, network: Evaluator, game: Game, mask: BoolArray) -> Decision:
        """Let a network choose among the actions that it was trained on, which may be single moves."""
        if self.far_plans and network.actions == "moves":
            raise YukonError("far_plans needs a network that chooses among plans, but this one chooses single moves")
        may_repeat = network.mask_repeats and network.actions == "moves"  # plans always make progress
        first_moves = self.freshest(game, mask) if may_repeat else mask
        choices = network.evaluate(game, first_moves, self._simulator(network.actions, game.rules))
        if network.has_policy is not False:
            self.work["decisions"] += 1
            self.work["evaluations"] += 1
        return self._choose(game, choices) if choices.plans else self.without_a_plan(game, mask)

    def _choose(self, game: Game, choices: Choices) -> Decision:
        plans, scores, value = choices
        best = int(scores.argmax())
        return Decision(
            plans[best], lambda: ranked(plans, softmax(scores), self.evaluator.win_chance(game, value), chosen=best)
        )

    def _simulator(self, actions: str, rules: Rules) -> Simulator:
        if (actions, rules) not in self._simulators:
            kind = FarPlanSimulator if self.far_plans else Simulator
            self._simulators[actions, rules] = kind(actions, rules=rules)
        return self._simulators[actions, rules]

    def _root(self, game: Game, mask: BoolArray, evaluator: CheckedEvaluator) -> Root:
        """Return the root whose plans start with a move of the mask, with the evaluator's prior."""
        simulator = self._simulator(PLAN_ACTIONS, game.rules)
        state = simulator.from_games([game])
        plans = [plan for plan in simulator.plans(state).moves(0) if mask[plan[0]]]
        prior = evaluator.prior(simulator, state).take([plan[-1] for plan in plans]) if len(plans) > 1 else None
        return Root(game, plans, prior, self.seed, getattr(evaluator, "deck", False))


class PolicyAgent(EvaluatorAgent):
    """An agent that plays by a model from any library.

    Args:
        function: Called as `function(observation, mask)` with one observation and a boolean mask, as the environment
            would give them. It returns an action, Stable-Baselines3's pair of action and state, or 152 scores, of
            which the best available one is played.
        observation: The name of the observation that the model was trained on.
        mask_repeats: Whether moves back to an earlier position are masked.
        actions: What the model chooses: "moves", "plans" or "plans-v2". The default follows from the observation.
        guesses: The number of guesses behind an observation's outlook.
    """

    def __init__(
        self,
        function: Callable[[Observations, BoolArray], Any],
        observation: str = "board",
        mask_repeats: bool = True,
        actions: str | None = None,
        guesses: int = GUESSES,
    ) -> None:
        if not callable(function):
            raise YukonError(f"PolicyAgent needs a function of an observation and a mask, got {excerpt(function)}")
        self.function, self._outside_mask = function, list[int]()
        super().__init__(Evaluator(self._scores, observation, mask_repeats, actions, guesses))

    def _scores(self, observations: Observations, masks: BoolArray) -> FloatArray:
        return np.array([self._scores_of(part(observations, index), mask) for index, mask in enumerate(masks)])

    def _scores_of(self, observation: Observations, mask: BoolArray) -> FloatArray:
        answer = self.function(observation, mask.copy())
        answer = np.asarray(answer[0] if isinstance(answer, tuple) else answer)
        if answer.size == ACTIONS:
            return answer.reshape(ACTIONS)
        action = checked_action(answer.item() if answer.size == 1 else answer)
        self._outside_mask = [] if mask[action] else [action]
        return np.where((np.arange(ACTIONS) == action) | (not mask[action]), 0, -np.inf)

    def _choose(self, game: Game, choices: Choices) -> Decision:
        """Pass on an action outside the mask, so that it counts as the model's mistake instead of being corrected."""
        stray, self._outside_mask = self._outside_mask, []
        return Decision.only(stray) if stray else super()._choose(game, choices)
