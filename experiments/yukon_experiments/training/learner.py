"""What a run needs of a way of learning, and Stable-Baselines3's PPO as one."""

import re
from collections.abc import Callable
from statistics import fmean
from typing import Any, Protocol

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import CallbackList
from stable_baselines3.common.logger import Logger

from yukon_env.core.rules import Array
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.registry import registered
from yukon_experiments.training.adapter import SB3VecEnv
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.games import ByRow, make_games, row_masks, shuffles_seed
from yukon_experiments.training.scorer import RowBuffer, ScorerPolicy

RECENT_GAMES = 2000  # the log's win rate and length are of so many training games


class Learner(Protocol):
    """The run around it keeps the clock, the log, the evaluations and the checkpoints."""

    network: torch.nn.Module  # its weights are those that the run stores
    env: Any  # the vector environment that it plays, if it plays

    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        """Learn a little, with this share of the run to come. Gives the steps taken, and figures for the log.

        Raises FloatingPointError if the network no longer gives finite numbers.
        """

    def best_actions(self, observations: Any, info: dict[str, Any]) -> Array: ...

    def state(self) -> dict[str, torch.Tensor]:
        """All that a resume needs besides the weights."""

    def restore(self, state: dict[str, torch.Tensor]) -> None:
        """Raises ValueError if the state does not fit."""


def checked_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.ones(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise YukonError(f"device {excerpt(name)} is not available: {str(error).splitlines()[0][:100]}") from None
    return torch.device(name)


def sitting_seed(config: TrainConfig, sitting: int) -> int:
    return int(np.random.SeedSequence([config.seed, sitting]).generate_state(1)[0])


def make_model(config: TrainConfig, sitting: int, remaining: Callable[[], float], games: Any = None) -> MaskablePPO:
    """`sitting` counts the resumes, each of which gets new shuffles; `remaining` is the share of the run to come."""
    games = games or make_games(config, config.games, training=True)
    env = SB3VecEnv(ByRow(games) if config.policy == "scorer" else games)
    policy: dict[str, Any] = {
        "policy": "MultiInputPolicy" if isinstance(registered(config.observation).space, dict) else "MlpPolicy",
        "policy_kwargs": {"net_arch": list(config.hidden)},
    }
    if config.policy == "scorer":
        options = {"hidden": config.hidden, "win_chance": config.reward == "win"}
        policy = {"policy": ScorerPolicy, "policy_kwargs": options, "rollout_buffer_class": RowBuffer}
    model = MaskablePPO(
        env=env,
        learning_rate=lambda _: config.learning_rate * remaining(),
        n_steps=config.rollout,
        batch_size=config.batch_size,
        n_epochs=config.epochs,
        gamma=config.gamma,
        gae_lambda=config.gae_lambda,
        clip_range=config.clip_range,
        vf_coef=config.value_weight,
        stats_window_size=RECENT_GAMES,
        seed=sitting_seed(config, sitting),
        device=checked_device(config.device),
        **policy,
    )
    env.seed(shuffles_seed(config, sitting))
    model.set_logger(Logger(None, []))
    return model


class PPOLearner:
    def __init__(self, config: TrainConfig, sitting: int, environment: dict[str, Any]) -> None:
        self._config, self._remaining = config, 1.0
        self.env = make_games(config, config.games, True, environment)
        self._model = make_model(config, sitting, lambda: self._remaining, self.env)
        self.network: Any = self._model.policy
        self._sample = make_games(config, 1, training=False).reset(seed=0)[0]
        # A callback keeps the last observations in a reference cycle, so a new one for each call would pile them up.
        self._callback = CallbackList([])

    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        model, steps = self._model, self._config.games * self._config.rollout
        self._remaining, model.ent_coef = remaining, self._config.entropy * remaining
        try:
            model.learn(steps, self._callback, reset_num_timesteps=False)
            with torch.random.fork_rng([]):
                model.predict(self._sample)  # fails on weights that are finite but overflow, before they are stored
        except (RuntimeError, ValueError) as error:
            if re.search(r"\bnan\b|overflow|invalid values", str(error)):
                raise FloatingPointError from error
            raise
        figures = {name.removeprefix("train/"): float(value) for name, value in model.logger.name_to_value.items()}
        if model.ep_success_buffer and model.ep_info_buffer:
            figures["train_win_rate"] = fmean(model.ep_success_buffer)
            figures["episode_length"] = fmean(episode["l"] for episode in model.ep_info_buffer)
        return steps, figures | {"entropy": -figures["entropy_loss"]}

    def best_actions(self, observations: Any, info: dict[str, Any]) -> Array:
        by_row = self._config.policy == "scorer"
        masks = (row_masks(info) if by_row else info["action_mask"]).astype(bool)
        chosen = self._model.predict(observations, deterministic=True, action_masks=masks)[0]
        return info["row_actions"][np.arange(len(chosen)), chosen].clip(0) if by_row else chosen

    def state(self) -> dict[str, torch.Tensor]:
        return optimizer_state(self.network.optimizer)

    def restore(self, state: dict[str, torch.Tensor]) -> None:
        restore_optimizer(self.network.optimizer, state)


def optimizer_state(adam: torch.optim.Adam) -> dict[str, torch.Tensor]:
    states = adam.state_dict()["state"].items()
    return {f"optimizer.{number}.{name}": tensor for number, state in states for name, tensor in state.items()}


def restore_optimizer(adam: torch.optim.Adam, state: dict[str, torch.Tensor]) -> None:
    by_weight: dict[int, dict[str, torch.Tensor]] = {}
    for number, weight in enumerate(adam.param_groups[0]["params"] if state else ()):
        # The fused optimiser trusts these shapes, and would write past their ends.
        for name, shape in {"step": (), "exp_avg": weight.shape, "exp_avg_sq": weight.shape}.items():
            tensor, kind = state.pop(key := f"optimizer.{number}.{name}", None), weight.dtype
            if tensor is None or tensor.shape != shape or tensor.dtype != (torch.float32 if name == "step" else kind):
                raise ValueError(f"{key} is missing, or does not fit the network")
            by_weight.setdefault(number, {})[name] = tensor
    if state:
        raise ValueError(f"{next(iter(state))} does not belong in it")
    adam.load_state_dict(adam.state_dict() | {"state": by_weight})
