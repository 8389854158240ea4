"""Estimate each judge's mean value at the start, over all shuffles. It takes some minutes."""

import numpy as np

from yukon_agents.analysis.judge import JUDGES
from yukon_env.core.rules import POSITION, deal_shuffled
from yukon_env.simulator.states import as_states

BATCHES, SHUFFLES, DEEP_SHUFFLES = 100, 4000, 200


def main() -> None:
    """The deep judge is slow, but near the quick one, so a smaller sample gives the gap between them."""
    positions, deck, stream = np.zeros(SHUFFLES, POSITION), np.zeros(52, np.uint8), np.ones(1, np.uint64)
    means = []
    for _ in range(BATCHES):
        for position in positions:
            deal_shuffled(position, deck, stream, 6, True)
        quick, deep = (
            JUDGES["quick-1"].values(as_states(positions)),
            JUDGES["deep-1"].values(as_states(positions[:DEEP_SHUFFLES])),
        )
        means.append((quick.mean(), quick.mean() + (deep - quick[:DEEP_SHUFFLES]).mean()))
    for name, column in zip(JUDGES, np.transpose(means), strict=True):
        print(f"{name}: {column.mean():.5f}, standard error {column.std(ddof=1) / BATCHES**0.5:.5f}")


if __name__ == "__main__":
    main()
