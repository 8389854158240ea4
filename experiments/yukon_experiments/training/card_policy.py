"""card-net for sb3-contrib's own `MaskablePPO`."""

from collections.abc import Sequence
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from torch import Tensor, nn

from yukon_env import YukonError
from yukon_env.constants import ACTIONS
from yukon_experiments.training.card_net import CardNet
from yukon_experiments.training.defaults import CARD_NET_HIDDEN


class CardNetPolicy(MaskableMultiInputActorCriticPolicy):
    """`MaskablePPO` asks for values without masks, so the critic here reads the mean of the cards, not the moves."""

    def __init__(
        self, observation_space: Any, *args: Any, hidden: Sequence[int] = CARD_NET_HIDDEN, **kwargs: Any
    ) -> None:
        if not isinstance(observation_space, spaces.Dict) or set(observation_space) != {"tableau", "foundations"}:
            raise YukonError('CardNetPolicy needs an environment with observation="board"')
        self._hidden = hidden
        super().__init__(observation_space, *args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        width, self.cards = self._hidden[0], CardNet(hidden=self._hidden)
        self.critic = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 1))
        options: Any = {"lr": lr_schedule(1)} | self.optimizer_kwargs
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"hidden": self._hidden}

    def _evaluate(self, boards: Any, action_masks: Any) -> tuple[Any, Tensor]:
        states, links = self.cards.states(boards)
        masks = torch.ones(len(states), ACTIONS) if action_masks is None else torch.as_tensor(action_masks)
        scores, _ = self.cards.score(states, links, masks.to(self.device).reshape(-1, ACTIONS) != 0)
        return self.action_dist.proba_distribution(action_logits=scores), self.critic(states.mean(1))

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._evaluate(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._evaluate(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self._evaluate(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        return self.critic(self.cards.states(obs)[0].mean(1))
