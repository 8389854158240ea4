"""`PolicyAgent`: an agent made of a model trained in any library."""

from collections.abc import Callable
from typing import Any

import numpy as np

from yukon_agents.agent import Analysis, FairAgent, ranked, softmax
from yukon_env.cards import ACTIONS
from yukon_env.encodings import OF_PLANS, versioned
from yukon_env.errors import YukonError, excerpt, flag
from yukon_env.game import Game
from yukon_env.notation import checked_action
from yukon_env.rules import Array


class ChoosingAgent(FairAgent):
    """Chooses among the actions that the environment would offer with these options. A subclass gives `_weigh`."""

    def __init__(self, observation: str, mask_repeats: bool) -> None:
        self.observation, self.mask_repeats = versioned(observation), flag("mask_repeats", mask_repeats)
        self._warm_up()

    def _choices(self, game: Game, mask: Array) -> dict[int, list[int]]:
        """The actions on offer, each with the moves that it stands for."""
        if self.observation in OF_PLANS:
            return {plan[-1]: plan for plan in game.plans(OF_PLANS[self.observation]) if mask[plan[0]]}
        return {a: [a] for a in (self._freshest(game, mask) if self.mask_repeats else mask).nonzero()[0].tolist()}

    def _decide(self, game: Game, mask: Array) -> tuple[list[int], Analysis]:
        choices = self._choices(game, mask)
        if not choices:  # no plan: the game is as good as lost
            return [action := int(self._freshest(game, mask).argmax())], Analysis({action: 1.0}, 0.0)
        actions, chances, win_chance = self._weigh(game, choices)
        plans = [choices.get(action, [action]) for action in actions]
        plan = plans[int(np.argmax(chances))]
        analysis = ranked((plan[0] for plan in plans), chances, win_chance)
        return plan, Analysis({plan[0]: 0.0} | analysis.preferences, win_chance)

    def _weigh(self, game: Game, choices: dict[int, list[int]]) -> tuple[list[int], Array, float | None]:
        """Some of the choices, the preference for each, and the chance of winning."""
        raise NotImplementedError


class PolicyAgent(ChoosingAgent):
    """Calls `function(observation, mask)` with what the environment would give under these options.

    The mask is boolean. The function gives an action (or SB3's pair of action and state), or 152 scores, of which
    the best in the mask is played.
    """

    def __init__(
        self, function: Callable[[Any, Array], Any], observation: str = "board", mask_repeats: bool = True
    ) -> None:
        if not callable(function):
            raise YukonError(f"PolicyAgent needs a function of observation and mask, not {excerpt(function)}")
        self.function = function
        super().__init__(observation, mask_repeats)

    def _rehearse(self, game: Game) -> None:
        game.observe(self.observation)
        game.plans()

    def _weigh(self, game: Game, choices: dict[int, list[int]]) -> tuple[list[int], Array, float | None]:
        offered = np.zeros(ACTIONS, np.bool_)
        offered[list(choices)] = True
        answer = self.function(game.observe(self.observation), offered)
        answer = np.asarray(answer[0] if isinstance(answer, tuple) else answer)
        if answer.size == ACTIONS:
            return list(choices), softmax(answer.ravel()[list(choices)]), None
        return [checked_action(answer.item() if answer.size == 1 else answer)], np.ones(1), None
