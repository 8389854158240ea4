"""Do the chances of `advise` mean what they say? Prints the table of docs/advice.md.

Each position comes from a fresh shuffle of its own. Every advised plan is played in real games, on new shuffles of the
unseen cards, and `ppo` plays those to their end.
"""

import argparse
import functools
from collections.abc import Iterator
from itertools import product

import numpy as np
from tqdm import tqdm

from yukon_agents import Agent, Evaluator, Rules, advise, load, load_evaluator
from yukon_agents.analysis.judge import JUDGES
from yukon_env import Game, View
from yukon_env.core.cards import ACTIONS, CARDS, COLUMNS
from yukon_env.core.plans import find_choices, last_actions, plan_actions
from yukon_env.core.rules import POSITION
from yukon_env.text.board import Board
from yukon_experiments.support.intervals import points_text, quantile
from yukon_experiments.support.tabulating import Table, as_markdown
from yukon_experiments.support.workers import isolated, spread_over

GAMES_A_PLAN, TENTHS, SEED = 16, 10, 14
LONGEST = 80  # moves before a position is picked, and plans after it


def positions(agent: Agent, rng: np.random.Generator) -> Iterator[Game]:
    """A game on a fresh shuffle before each of the agent's moves, until it is as good as won, or lost."""
    columns = np.split(rng.permutation(CARDS), np.cumsum([1, 6, 7, 8, 9, 10]))
    game = Game(Board(tuple(tuple(cards.tolist()) for cards in columns), tuple(range(COLUMNS))))
    agent.reset(SEED, Rules())
    while game.bad_links and len(game.moves) < LONGEST and not game.hopeless():
        yield game.copy()
        game.play(agent.act(game.observe(), game.action_mask()))


def position_near(tenth: int, rng: np.random.Generator) -> View:
    """From a game of a strong, a middling or a weak player. The quick judge picks it, so that every tenth fills."""
    player = load(str(rng.choice(["ppo@version=1", "greedy", "random"])))
    while True:
        games = list(positions(player, rng))
        for index in rng.permutation(len(games)):
            if min(int(JUDGES["quick-1"].values(games[index].state.positions)[0] * TENTHS), TENTHS - 1) == tenth:
                return games[index].view()


def share_won(games: list[Game], network: Evaluator) -> float:
    """The network plays its favourite plan in all of them at once. A game with no bad link left is won."""
    for _ in range(LONGEST):
        table = np.frombuffer(bytearray().join(game.state.buffer for game in games), POSITION)
        plans = find_choices(table, network.actions)
        if not len(live := ((table["bad"] != 0) & (plans["count"] > 0)).nonzero()[0]):
            break
        offered = last_actions(plans[live])
        masks = (offered[:, :, None] == np.arange(ACTIONS)).any(1)
        favourites = network.on_positions(table[live], masks, plans[live])[0].argmax(1)
        for index, row in zip(live, (offered == favourites[:, None]).argmax(1), strict=True):
            for action in plan_actions(plans[index], row):
                games[index].play(action)
    return sum(not game.bad_links for game in games) / len(games)


def trial(number: int) -> list[tuple[int, float, float]]:
    """For each plan of one position: this number, the advised chance, and the share of games won."""
    rng, ppo, rows = np.random.default_rng([SEED, number]), load_evaluator("ppo@version=1,guesses=64"), []
    for candidate in advise(view := position_near(number % TENTHS, rng)):
        games = [Game(view.filled(rng)) for _ in range(GAMES_A_PLAN)]
        for game, move in product(games, candidate.moves):
            game.play(move)
        rows.append((number, candidate.win_chance or 0.0, share_won(games, ppo)))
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
    parser.add_argument("--positions", type=int, default=300)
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
