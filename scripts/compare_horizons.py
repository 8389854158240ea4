"""Measure whether longer rollouts would correct the critic's errors, and print the table in docs/results.md.

In positions from fresh shuffles, the two plans that `ppo`'s scorer likes best are played out to each horizon, in the
same determinizations. The gap between the two after whole games is taken as the truth.
"""

import argparse
import functools
import time

import numpy as np
from tqdm import tqdm

from yukon_agents import Evaluator, Root, load_evaluator, softmax
from yukon_env import Game, Simulator
from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_experiments.support.tabulating import Table, as_markdown
from yukon_experiments.support.workers import isolated, worker_pool

HORIZONS, DETERMINIZATIONS, SEED = (1, 5, 10, CARDS), 160, 21
CLOSE, MIN_UNSEEN = 3.0, 6  # the most that the scores may differ; with fewer cards, exact endings take over


def close_decision(scorer: Evaluator, rng: np.random.Generator) -> Root:
    """Return a random close decision from a game that the scorer plays."""
    roots = list[Root]()
    while not roots:
        game = Game.from_observation(Simulator().deal(1, rng)[0], rng)
        while game.face_down >= MIN_UNSEEN and (choices := scorer.evaluate(game)).plans:
            root = Root(game, choices.plans, softmax(choices.scores), int(rng.integers(2**31)), deck=True)
            if (root.logits > -CLOSE).sum() > 1:
                roots.append(root)
            for action in root.plans[0]:
                game.play(action)
    return roots[rng.integers(len(roots))]


def trial(number: int) -> tuple[Array, Array]:
    """Return the gaps by horizon and determinization, and each horizon's CPU time for one rollout."""
    scorer, gaps, seconds = load_evaluator("ppo@version=1"), [], []
    root = close_decision(scorer, np.random.default_rng([SEED, number]))
    sample = np.concatenate([root.simulator.sample(root.view, 1, root.rng) for _ in range(DETERMINIZATIONS)])
    states = np.array([root.after(plan, sample) for plan in root.plans[:2]])
    for horizon in HORIZONS:
        started = time.process_time()
        values = scorer.rollouts(horizon).value(root.simulator, states.ravel(), root.rng)
        gaps.append(np.subtract(*values.reshape(states.shape)))
        seconds.append((time.process_time() - started) / states.size)
    return np.array(gaps), np.array(seconds)


def error_text(errors: Array) -> str:
    """Return the root mean square of the positions' errors, corrected for the noise of their samples."""
    squares = errors.mean(1) ** 2 - errors.var(1, ddof=1) / DETERMINIZATIONS
    reach = 1.96 * squares.std(ddof=1) / len(squares) ** 0.5
    return "{:.1f} ({:.1f} to {:.1f})".format(*100 * (squares.mean() + np.array([0, -reach, reach])).clip(0) ** 0.5)


def main() -> None:
    """Run the trials, and print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=300)
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    with worker_pool(arguments.workers) as pool:
        trials = pool(isolated(functools.partial(trial, number)) for number in range(arguments.positions))
        gaps, seconds = map(np.array, zip(*tqdm(trials, total=arguments.positions, mininterval=10), strict=True))
    rows = [
        (
            "To the end" if horizon == CARDS else str(horizon),
            f"{1000 * np.median(seconds[:, index]):.2f} ms",
            f"{100 * gaps[:, index].var(1, ddof=1).mean() ** 0.5:.0f}",
            error_text(gaps[:, index] - gaps[:, -1]),
        )
        for index, horizon in enumerate(HORIZONS)
    ]
    header = "Horizon", "A rollout", "Noise of one pair, in points", "Lasting error (95% interval)"
    print(as_markdown([Table("Horizons", header, rows)]))
    print(f"The true gaps themselves: {error_text(gaps[:, -1])}")


if __name__ == "__main__":
    main()
