"""Ten million random steps with Numba's bounds checks on, checking every position. It takes some minutes."""

import os
import resource
from typing import Any

os.environ["NUMBA_BOUNDSCHECK"] = "1"

import gymnasium as gym
import numpy as np

import yukon_env  # noqa: F401

GAMES = 1000
ARMS: list[tuple[int, dict[str, Any]]] = [
    (4000, {}),
    (3000, {"foundation_return": False, "mask_repeats": True, "autoreset_mode": "same-step"}),
    (3000, {"actions": "plans", "face_down": 3, "reward": "shaped"}),
    *((30, {"observation": name, "actions": "plans"}) for name in ("cards", "moves", "plans")),
    (100, {"observation": "plans-v2", "actions": "plans-v2"}),
]


def check_cards(observation: dict[str, np.ndarray]) -> None:
    """Assert that every game still has each card exactly once."""
    codes = observation["tableau"].reshape(GAMES, -1) + 54 * np.arange(GAMES)[:, None]
    counts = np.bincount(codes.ravel(), minlength=54 * GAMES).reshape(GAMES, 54)
    home = (np.arange(13)[:, None] < observation["foundations"][:, None, :]).reshape(GAMES, 52)
    seen = counts[:, 1:53] + home
    assert seen.max() <= 1 and (seen.sum(1) + counts[:, 53] == 52).all(), "a card is lost or doubled"


def main() -> None:
    """Play under each set of options, and print how much the memory grew."""
    rng = np.random.default_rng(0)
    for steps, options in ARMS:
        env, peaks = gym.make_vec("Yukon-v1", GAMES, strict=True, **options), []
        observation, info = env.reset(seed=0)
        for _ in range(steps):
            mask = info["action_mask"]
            assert info["outcome"][~mask.any(1)].all(), "a live game has no move"
            observation, *_, info = env.step((rng.random(mask.shape, np.float32) * mask + mask).argmax(1))
            if isinstance(observation, dict):
                check_cards(observation)
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        print(
            f"{steps * GAMES:,} steps with {options}: memory grew {peaks[-1] / peaks[steps // 5] - 1:.1%}", flush=True
        )


if __name__ == "__main__":
    main()
