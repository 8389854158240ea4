"""Estimate each judge's mean value at the start, over all shuffles. It takes some minutes."""

import numpy as np

from yukon_agents.analysis.judge import JUDGES
from yukon_env import Simulator

BATCHES, SHUFFLES, DEEP_SHUFFLES = 100, 4000, 200


def main() -> None:
    """Print the means. The deep judge is slow but close to the quick one, so a smaller sample gives their gap."""
    rng, means = np.random.default_rng(1), []
    for _ in range(BATCHES):
        states = Simulator().deal(SHUFFLES, rng)
        quick, deep = JUDGES["quick-1"].values(states), JUDGES["deep-1"].values(states[:DEEP_SHUFFLES])
        means.append((quick.mean(), quick.mean() + (deep - quick[:DEEP_SHUFFLES]).mean()))
    for name, column in zip(JUDGES, np.transpose(means), strict=True):
        print(f"{name}: {column.mean():.5f}, standard error {column.std(ddof=1) / BATCHES**0.5:.5f}")


if __name__ == "__main__":
    main()
