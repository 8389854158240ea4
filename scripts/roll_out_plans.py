"""Roll out `ppo`'s likely plans in fresh shuffles, as the dataset of `fit_joined.py`. It resumes after a stop.

The plans of a position meet the same cards, so most of the luck cancels in the differences between them.
"""

import argparse
import functools
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from tqdm import tqdm

from yukon_agents import Root, load_evaluator
from yukon_agents.networks.joined import close_calls, prepared_boards
from yukon_env import Game, Simulator
from yukon_env.arrays import Array
from yukon_experiments.support.storage import write_atomically
from yukon_experiments.support.workers import isolated, worker_pool

GAMES_A_FILE, SEED = 500, 15_000
ROLLOUTS, HORIZON = 4, 5


def dataset(number: int) -> dict[str, Array]:
    """Return arrays with a row for each plan, the favourite first. `plans` counts the rows of each position."""
    scorer, simulator, found = load_evaluator("ppo"), Simulator("plans-v2"), list[dict[str, Array]]()
    rng = np.random.default_rng([SEED, number])
    for start in simulator.deal(GAMES_A_FILE, rng):
        game = Game.from_observation(start, rng)
        while game.bad_links and (choices := scorer.evaluate(game)).plans:
            state = simulator.from_games([game])
            rows = close_calls(simulator, state, choices.scores, choices.value)
            plans = [choices.plans[row] for row in rows]
            if len(rows) > 1:
                root = Root(game, plans, seed=len(found), deck=True)
                sample = root.sample(ROLLOUTS)
                states = np.concatenate([root.after(plan, sample) for plan in plans])
                results = scorer.rollouts(HORIZON).value(simulator, states, rng).reshape(len(plans), ROLLOUTS)
                example = {
                    "features": game.observe(scorer.observation, scorer.guesses)[rows].astype(np.float16),
                    "actions": np.array([plan[-1] for plan in plans]),
                    "scores": choices.scores[rows],
                    "results": results.mean(1),
                    "values": np.array([choices.value]),
                    "plans": np.array([len(rows)]),
                }
                found.append(example | prepared_boards(simulator, state, plans))
            for action in plans[0]:
                game.play(action)
    return {name: np.concatenate([example[name] for example in found]) for name in found[0]}


def write(file: Path) -> None:
    """Write the file of the dataset whose name is its number."""
    write_atomically(file, save(dataset(int(file.stem))))


def main() -> None:
    """Write the files that are still missing."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--out", type=Path, default=Path("runs/rollouts"))
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    files = [arguments.out / f"{number:04}.safetensors" for number in range(arguments.games // GAMES_A_FILE)]
    missing = [file for file in files if not file.exists()]
    with worker_pool(arguments.workers) as pool:
        list(tqdm(pool(isolated(functools.partial(write, file)) for file in missing), total=len(missing)))


if __name__ == "__main__":
    main()
