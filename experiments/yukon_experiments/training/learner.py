"""MaskablePPO and its environments, put together from a config."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from yukon_env import MAX_STEPS
from yukon_env.encodings import BOARD, OF_PLANS
from yukon_env.errors import YukonError, excerpt
from yukon_env.jit import jit
from yukon_env.reach import is_dead_end
from yukon_env.rules import Array
from yukon_env.vector import YukonVectorEnv
from yukon_experiments.training.adapter import SB3VecEnv
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.scorer import RowBuffer, ScorerPolicy

# Training's shuffles come from seeds below 2**128, so it never sees these.
EVALUATION_SEED, TEST_SEED = 2**128, 2**129
_EVALUATION_WIDTH = 100


@jit
def _mark_dead_ends(positions: Array, terminated: Array) -> None:
    for game in range(len(positions)):
        terminated[game] |= is_dead_end(positions[game])


class _EndsAtDeadEnds(YukonVectorEnv):
    """A lost game ends on the move that lost it, so that move gets the blame.

    This looks at the face-down cards, but only to cut short a game whose result is settled. Like a critic that sees
    them, it shapes the gradient and never reaches the policy's input.
    """

    def _end_early(self, terminated: Array) -> None:
        _mark_dead_ends(self.positions, terminated)


def _env_options(config: TrainConfig) -> dict[str, Any]:
    return {
        "observation": config.observation,
        "actions": OF_PLANS.get(config.observation, "moves"),
        "reward": config.reward,
        "foundation_return": config.foundation_return,
        "mask_repeats": config.mask_repeats,
        "auto_finish": True,
        "autoreset_mode": "same-step",
        "threads": config.threads,
    }


def checked_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.ones(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise YukonError(f"device {excerpt(name)} is not available: {str(error).splitlines()[0][:100]}") from None
    return torch.device(name)


def make_model(config: TrainConfig, sitting: int, remaining: Callable[[], float]) -> MaskablePPO:
    """`sitting` counts the resumes, each of which gets new shuffles; `remaining` is the share of the run to come."""
    kind = _EndsAtDeadEnds if config.end_dead_ends else YukonVectorEnv
    env = SB3VecEnv(kind(config.games, MAX_STEPS, face_down=config.face_down, **_env_options(config)))
    policy: dict[str, Any] = {
        "policy": "MultiInputPolicy" if config.observation == BOARD else "MlpPolicy",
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
        stats_window_size=2000,
        seed=int(np.random.SeedSequence([config.seed, sitting]).generate_state(1)[0]),
        device=checked_device(config.device),
        **policy,
    )
    env.seed(config.seed << 64 | sitting << 32)
    model.set_logger(Logger(None, []))
    return model


def count_wins(model: MaskablePPO, config: TrainConfig, games: int, seed: int) -> int:
    """The policy's best moves on a fixed set of shuffles. Each table has a quota, so short games count no more."""
    width = min(games, _EVALUATION_WIDTH)
    env = gym.make_vec("Yukon-v0", width, **_env_options(config))
    quota, wins = (games + np.arange(width)) // width, 0
    observations, info = env.reset(seed=seed)
    while (quota > 0).any():
        actions, _ = model.predict(observations, deterministic=True, action_masks=info["action_mask"].astype(bool))
        observations, _, terminated, truncated, info = env.step(actions)
        if "final_info" in info:
            wins += int((info["final_info"]["is_success"] & (quota > 0)).sum())
            quota -= terminated | truncated
    return wins
