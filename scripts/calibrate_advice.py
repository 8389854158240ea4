"""Check that the win probabilities of `advise` are calibrated, and print the table behind "Advice" in docs/results.md.

Each position comes from a fresh shuffle of its own. Every advised plan is played in real games, on new shuffles of the
unseen cards, and `ppo` plays those to their end.
"""

import argparse
import functools
from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from yukon_agents import Agent, Evaluator, Rules, advise, load, load_evaluator
from yukon_agents.analysis.judge import JUDGES
from yukon_env import Game, Simulator, View, parse_action
from yukon_env.constants import CARDS
from yukon_env.simulator.states import States
from yukon_experiments.support.intervals import points_text, quantile
from yukon_experiments.support.tabulating import Table, as_markdown
from yukon_experiments.support.workers import isolated, worker_pool

GAMES_A_PLAN, TENTHS, SEED = 16, 10, 14
LONGEST = 80  # moves before a position is picked


def positions(agent: Agent, rng: np.random.Generator) -> Iterator[Game]:
    """Yield a game on a fresh shuffle before each of the agent's moves, until its result is certain."""
    game = Game.from_observation(Simulator().deal(1, rng)[0], rng)
    agent.reset(SEED, Rules())
    while game.bad_links and len(game.moves) < LONGEST and not game.hopeless():
        yield game.copy()
        game.play(agent.act(game.observe(), game.action_mask()))


def position_near(tenth: int, rng: np.random.Generator) -> View:
    """Return a position that the quick judge puts in this tenth, from a strong, middling or weak player's game."""
    player = load(str(rng.choice(["ppo@version=1", "greedy", "random"])))
    while True:
        games = list(positions(player, rng))
        for index in rng.permutation(len(games)):
            if (
                min(int(JUDGES["quick-1"].values(Simulator().sample(games[index], 1, rng))[0] * TENTHS), TENTHS - 1)
                == tenth
            ):
                return games[index].view()


def share_won(states: States, network: Evaluator) -> float:
    """Return the share of the states that the network wins by playing its favourite plans."""
    return float(network.rollouts(CARDS).value(Simulator(), states, np.random.default_rng(0)).mean())


def trial(number: int) -> list[tuple[int, float, float]]:
    """Return a row for each advised plan of one position: this number, its probability, and the share won."""
    rng, ppo, rows = np.random.default_rng([SEED, number]), load_evaluator("ppo@version=1,guesses=64"), []
    for candidate in advise(view := position_near(number % TENTHS, rng)):
        states = Simulator().play(Simulator().sample(view, GAMES_A_PLAN, rng), [*map(parse_action, candidate.moves)])
        rows.append((number, candidate.win_chance or 0.0, share_won(states, ppo)))
    return rows


def table_row(name: str, rows: np.ndarray) -> tuple[str, ...]:
    """Return one row. The plans of a position share their errors, so the interval's samples are positions."""
    numbers, said, won = rows.T
    gap, used = (won - said).mean(), len(set(numbers))
    reach = quantile(max(used - 1, 1)) * np.linalg.norm(np.bincount(numbers.astype(int), won - said - gap)) / len(rows)
    figures = f"{said.mean():.1%}", f"{won.mean():.1%}", points_text(gap, (gap - reach, gap + reach))
    return name, f"{used:,}", f"{len(rows) * GAMES_A_PLAN:,}", *figures


def main() -> None:
    """Run the trials, and print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=300)
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    with worker_pool(arguments.workers) as pool:
        trials = pool(isolated(functools.partial(trial, number)) for number in range(arguments.positions))
        rows = np.array([row for rows in tqdm(trials, total=arguments.positions, mininterval=10) for row in rows])
    tenths = np.minimum(rows[:, 1] * TENTHS, TENTHS - 1).astype(int)
    lines = [table_row(f"{10 * tenth}% to {10 * tenth + 10}%", rows[tenths == tenth]) for tenth in np.unique(tenths)]
    header = "Chance", "Positions", "Games", "Advised", "Won", "Gap in points (95% interval)"
    print(as_markdown([Table("Calibration", header, [*lines, table_row("All", rows)])]))


if __name__ == "__main__":
    main()
