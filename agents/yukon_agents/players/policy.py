"""Agents that play an evaluator's favourite."""

from collections.abc import Callable
from typing import Any

import numpy as np

from yukon_agents.agent import Agent, Decision, FairAgent, ranked, softmax
from yukon_agents.networks.evaluator import Choices, Evaluator
from yukon_agents.networks.joined import Joined
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.players.registry import built_in
from yukon_agents.search.far_plans import add_far_plans, warm_up_far_plans
from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS
from yukon_env.core.plans import find_choices
from yukon_env.errors import YukonError, excerpt, flag
from yukon_env.game import Game
from yukon_env.observations.outlook.guesses import GUESSES, MAX_GUESSES
from yukon_env.observations.registry import part
from yukon_env.text.notation import checked_action


class EvaluatorAgent(FairAgent):
    """One evaluation for each decision. `guesses` applies to a run; `far_plans` looks further for plans."""

    def __init__(self, evaluator: Evaluator | Run, guesses: int = GUESSES, far_plans: bool = False) -> None:
        if not isinstance(evaluator, Evaluator | Run):
            raise YukonError(f"a yukon_agents.Evaluator is needed, not {excerpt(evaluator)}")
        self.evaluator = evaluator.evaluator(guesses) if isinstance(evaluator, Run) else evaluator
        self.observation, self.guesses = self.evaluator.observation, self.evaluator.guesses
        self.mask_repeats, self.far_plans = self.evaluator.mask_repeats, flag("far_plans", far_plans)
        if far_plans and self.evaluator.actions == "moves":
            raise YukonError("far_plans is for a network that chooses among plans, and this one chooses moves")
        super().__init__()

    def warm_up(self, game: Game) -> None:
        game.observe(self.observation)  # a user's function is called in games alone
        game.plans()
        if self.far_plans:
            warm_up_far_plans()

    def find_plans(self, game: Game, actions: str) -> Array:
        """The game's choices under an action set, as one PLANS record."""
        found = find_choices(game.state.positions, actions)
        if self.far_plans:
            add_far_plans(game.state.positions, found[0])
        return found

    def decide(self, game: Game, mask: Array) -> Decision:
        may_repeat = self.mask_repeats and self.evaluator.actions == "moves"  # plans always make progress
        first_moves = self.freshest(game, mask) if may_repeat else mask
        choices = self.evaluator.evaluate(game, first_moves, self.find_plans(game, self.evaluator.actions))
        self.work.update(decisions=1, evaluations=1)
        if not choices.plans:  # the game is as good as lost
            return Decision.only([int(self.freshest(game, mask).argmax())], 0.0)
        return self.choose(game, choices)

    def choose(self, game: Game, choices: Choices) -> Decision:
        """The plan with the highest score. The preferences are the softmax of the scores."""
        plans, scores, value = choices
        policy = softmax(scores)
        return Decision(plans[policy.argmax()], lambda: ranked(plans, policy, self.evaluator.win_chance(game, value)))


class PolicyAgent(EvaluatorAgent):
    """Calls `function(observation, mask)` with what the environment would give under these options.

    The mask is boolean. The function gives an action (or SB3's pair of action and state), or 152 scores, of which
    the best in the mask is played.
    """

    def __init__(
        self,
        function: Callable[[Any, Array], Any],
        observation: str = "board",
        mask_repeats: bool = True,
        actions: str | None = None,
        guesses: int = GUESSES,
    ) -> None:
        if not callable(function):
            raise YukonError(f"PolicyAgent needs a function of observation and mask, not {excerpt(function)}")
        self.function, self._outside_mask = function, list[int]()
        super().__init__(Evaluator(self._scores, observation, mask_repeats, actions, guesses))

    def _scores(self, observations: Any, masks: Array) -> Array:
        answer = self.function(part(observations, 0), masks[0].copy())
        answer = np.asarray(answer[0] if isinstance(answer, tuple) else answer)
        if answer.size == ACTIONS:
            return answer.reshape(1, ACTIONS)
        action = checked_action(answer.item() if answer.size == 1 else answer)
        self._outside_mask = [] if masks[0, action] else [action]
        return np.where((np.arange(ACTIONS) == action) | (not masks[0, action]), 0, -np.inf)[None]

    def choose(self, game: Game, choices: Choices) -> Decision:
        stray, self._outside_mask = self._outside_mask, []
        return Decision.only(stray) if stray else super().choose(game, choices)


@built_in("ppo", version=1, weights=SHIPPED / "ppo")
def _ppo(guesses: int = MAX_GUESSES) -> Agent:
    return EvaluatorAgent(Run.read(SHIPPED / "ppo"), guesses)


@built_in("ppo", version=2, weights=SHIPPED / "ppo")
def _ppo_joined(guesses: int = MAX_GUESSES) -> Agent:
    return EvaluatorAgent(Joined(guesses), far_plans=True)
