"""card-net as a policy for sb3-contrib's `MaskablePPO`."""

from collections.abc import Sequence
from typing import Any, cast

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from torch import Tensor, nn

from yukon_env import YukonError
from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS
from yukon_experiments.training.card_net import CardNet
from yukon_experiments.training.defaults import CARD_NET_HIDDEN


class CardNetPolicy(MaskableMultiInputActorCriticPolicy):
    """A policy class for `MaskablePPO` that uses `CardNet`.

    `MaskablePPO` asks for values without masks, so this critic reads the mean state of the cards instead of the moves.

    Args:
        observation_space: The space of the "board" observation.
        *args: The further arguments of Stable-Baselines3's policies.
        hidden: The width of each layer. Pass it to `MaskablePPO` in `policy_kwargs`.
        **kwargs: The further keyword arguments of Stable-Baselines3's policies.

    Raises:
        YukonError: If the environment has another observation.
    """

    def __init__(
        self, observation_space: spaces.Space[Any], *args: Any, hidden: Sequence[int] = CARD_NET_HIDDEN, **kwargs: Any
    ) -> None:
        if not isinstance(observation_space, spaces.Dict) or set(observation_space) != {"tableau", "foundations"}:
            raise YukonError('CardNetPolicy needs an environment with observation="board"')
        self._hidden = hidden
        super().__init__(observation_space, *args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        width, self.cards = self._hidden[0], CardNet(hidden=self._hidden)
        self.critic = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 1))
        options: dict[str, Any] = {"lr": lr_schedule(1)} | self.optimizer_kwargs
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"hidden": self._hidden}

    def _evaluate(self, boards: PyTorchObs, action_masks: Array | Tensor | None) -> tuple[MaskableDistribution, Tensor]:
        states, links = self.cards.states(cast(dict[str, Tensor], boards))
        masks = torch.ones(len(states), ACTIONS) if action_masks is None else torch.as_tensor(action_masks)
        scores, _ = self.cards.score(states, links, masks.to(self.device).reshape(-1, ACTIONS) != 0)
        return self.action_dist.proba_distribution(action_logits=scores), self.critic(states.mean(1))

    def forward(
        self, obs: PyTorchObs, deterministic: bool = False, action_masks: Array | Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Choose actions, and return them with the values and their log probabilities.

        Args:
            obs: A batch of n "board" observations.
            deterministic: Whether to take the most probable actions instead of sampling.
            action_masks: Booleans of shape (n, 152), or None to allow every action.
        """
        distribution, values = self._evaluate(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: PyTorchObs, actions: Tensor, action_masks: Array | Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """Return the values, the log probabilities of the actions, and the entropies.

        Args:
            obs: A batch of n "board" observations.
            actions: One action for each.
            action_masks: Booleans of shape (n, 152), or None to allow every action.
        """
        distribution, values = self._evaluate(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: PyTorchObs, action_masks: Array | Tensor | None = None) -> MaskableDistribution:
        """Return the distribution over the actions.

        Args:
            obs: A batch of n "board" observations.
            action_masks: Booleans of shape (n, 152), or None to allow every action.
        """
        return self._evaluate(obs, action_masks)[0]

    def predict_values(self, obs: PyTorchObs) -> Tensor:
        """Return the values, of shape (n, 1).

        Args:
            obs: A batch of n "board" observations.
        """
        return self.critic(self.cards.states(cast(dict[str, Tensor], obs))[0].mean(1))
