"""Compare agents on fresh shuffles, each with the first. Use this to choose a default, and keep the deals for testing.

Example: python scripts/compare_on_shuffles.py search search@budget=100 --games 300 --workers 2
"""

import argparse
import functools

import numpy as np
from tqdm import tqdm

from yukon_agents import load
from yukon_agents.analysis.judge import DEPTHS, JUDGES
from yukon_agents.analysis.luck import adjusted_score
from yukon_env import Game, Simulator, YukonError
from yukon_experiments.games.playing import play_game
from yukon_experiments.support.intervals import mean_interval, points_text, share_text
from yukon_experiments.support.tabulating import Table, as_markdown
from yukon_experiments.support.workers import isolated, worker_pool


def play_shuffle(agents: list[str], luck: str, seed: int, number: int) -> list[tuple[float, float]]:
    """Let every agent play one shuffle, and return each one's luck-adjusted score and CPU time."""
    rng, results = np.random.default_rng([seed, number]), []
    game = Game.from_observation(Simulator().deal(1, rng)[0], rng)
    for name in agents:
        played = play_game(load(name), game, number)
        if played.error:
            raise YukonError(f"{name} failed: {played.error}")
        results.append((adjusted_score(game, played.moves, JUDGES[DEPTHS[luck]]), played.cpu_seconds or 0.0))
    return results


def main() -> None:
    """Play the games, and print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--luck", choices=DEPTHS, default="deep")
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    play = functools.partial(play_shuffle, arguments.agents, arguments.luck, arguments.seed)
    with worker_pool(arguments.workers) as pool:
        games = pool(isolated(functools.partial(play, number)) for number in range(arguments.games))
        scores, seconds = np.array(list(tqdm(games, total=arguments.games, mininterval=10))).T
    rows = [
        (
            name,
            share_text(own.mean(), mean_interval(own)),
            points_text((own - scores[0]).mean(), mean_interval(own - scores[0])) if index else "",
            f"{seconds[index].mean():.3f} s",
        )
        for index, (name, own) in enumerate(zip(arguments.agents, scores, strict=True))
    ]
    print(
        as_markdown([Table("Fresh shuffles", ("Agent", "Luck-adjusted", "Against the first", "Time per game"), rows)])
    )


if __name__ == "__main__":
    main()
