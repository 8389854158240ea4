"""Do the chances of `advise` mean what they say? Prints the table of docs/advice.md.

Each position comes from a fresh shuffle of its own. Every advised plan is played in real games, on new shuffles of the
unseen cards, and `ppo` plays those to their end.
"""

import argparse
import functools
from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from yukon_agents import Agent, Rules, advise, load
from yukon_agents.analysis.judge import JUDGES
from yukon_env import MAX_STEPS, Game, View
from yukon_env.core.cards import COLUMNS
from yukon_env.text.board import Board
from yukon_experiments.support.intervals import points_text, quantile
from yukon_experiments.support.tabulating import Table, as_markdown
from yukon_experiments.support.workers import isolated, spread_over

GAMES_A_PLAN, TENTHS, SEED = 8, 10, 14
agent_named = functools.cache(load)


def positions(agent: Agent, game: Game, seed: int) -> Iterator[Game]:
    """The game before each of the agent's moves, until it is as good as won, or lost."""
    agent.reset(seed, Rules())
    while game.bad_links and len(game.moves) < MAX_STEPS and not game.hopeless():
        yield game
        game.play(agent.act(game.observe(), game.action_mask()))


def position_near(tenth: int, rng: np.random.Generator) -> View:
    """From a game of a strong, a middling or a weak player. The quick judge picks it, so that every tenth fills."""
    while True:
        columns = np.split(rng.permutation(52), np.cumsum([1, 6, 7, 8, 9, 10]))
        game = Game(Board(tuple(tuple(cards.tolist()) for cards in columns), tuple(range(COLUMNS))))
        player = agent_named(str(rng.choice(["ppo", "greedy", "random"])))
        met = [(now.view(), JUDGES["quick-1"].values(now.state.positions)[0]) for now in positions(player, game, SEED)]
        if fitting := [view for view, value in met if min(int(value * TENTHS), TENTHS - 1) == tenth]:
            return fitting[rng.integers(len(fitting))]


def trial(number: int) -> list[tuple[int, float, float]]:
    """For each plan of one position: this number, the advised chance, and the share of games won."""
    rng, rows = np.random.default_rng([SEED, number]), []
    for candidate in advise(view := position_near(number % TENTHS, rng)):
        wins = 0
        for _ in range(GAMES_A_PLAN):
            game = Game(view.filled(rng))
            for move in candidate.moves:
                game.play(move)
            for _ in positions(agent_named("ppo"), game, SEED):
                pass
            wins += not game.bad_links
        rows.append((number, candidate.win_chance or 0.0, wins / GAMES_A_PLAN))
    return rows


def table_row(name: str, rows: np.ndarray) -> tuple[str, ...]:
    """The plans of one position share their errors, so the interval takes positions as its samples."""
    numbers, said, won = rows.T
    gap, used = (won - said).mean(), len(set(numbers))
    reach = quantile(max(used - 1, 1)) * np.linalg.norm(np.bincount(numbers.astype(int), won - said - gap)) / len(rows)
    figures = f"{said.mean():.1%}", f"{won.mean():.1%}", points_text(gap, (gap - reach, gap + reach))
    return name, f"{used:,}", f"{len(rows) * GAMES_A_PLAN:,}", *figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=700)
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    with spread_over(arguments.workers) as spread:
        trials = spread(isolated(functools.partial(trial, number)) for number in range(arguments.positions))
        rows = np.array([row for rows in tqdm(trials, total=arguments.positions, mininterval=10) for row in rows])
    tenths = np.minimum(rows[:, 1] * TENTHS, TENTHS - 1).astype(int)
    lines = [table_row(f"{10 * tenth}% to {10 * tenth + 10}%", rows[tenths == tenth]) for tenth in np.unique(tenths)]
    header = "Chance", "Positions", "Games", "Advised", "Won", "Gap in points (95% interval)"
    print(as_markdown([Table("Calibration", header, [*lines, table_row("All", rows)])]))


if __name__ == "__main__":
    main()
