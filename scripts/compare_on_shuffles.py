"""Compare agents on fresh shuffles, each against the first. Use this to choose a default, and keep the deals for tests.

Example: python scripts/compare_on_shuffles.py search search@budget=100 --games 300 --out results/search-budget
"""

import argparse

import numpy as np

from yukon_env import Game, Simulator
from yukon_experiments import bench


def shuffles(count: int, seed: int) -> dict[str, str]:
    """Return the board texts of fresh shuffles, by name. A larger count gives the same ones first."""
    rng = np.random.default_rng(seed)
    games = (Game.from_observation(Simulator().deal(1, rng)[0], rng) for _ in range(count))
    return {f"shuffle-{seed}-{number}": game.text() for number, game in enumerate(games, 1)}


def main() -> None:
    """Play the games, and print the comparison."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--luck", default="deep")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--out", required=True)
    arguments = parser.parse_args()
    options = {"luck": arguments.luck, "workers": arguments.workers, "out": arguments.out, "losses": 0}
    boards = shuffles(arguments.games, arguments.seed)
    print(bench(arguments.agents, boards=boards, baseline=arguments.agents[0], **options))


if __name__ == "__main__":
    main()
