"""Measure how much fair play could still gain, and print the figures of "The best fair play" in docs/results.md.

All agents play on from the same endings, which version 1 of `ppo` reaches in fresh shuffles.
"""

import argparse
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm import tqdm

from yukon_agents import Agent, best_play, load
from yukon_env import Game, Simulator
from yukon_experiments.games.playing import play_game
from yukon_experiments.support.intervals import mean_interval, points_text
from yukon_experiments.support.tabulating import Table, as_markdown
from yukon_experiments.support.workers import isolated, worker_pool

AGENTS = ("ppo@version=1", "ppo", "ppo-board", "search", "ppo-search")
UNSEEN, SEED, BATCH = (5, 4, 3, 2), 15, 50
ENDING_EFFORT, OPENING_EFFORT, OPENING_WORLDS = 30_000, 5_000, 12
OPEN_GAMES = 6  # for an ending that is won under some orders and lost under others


def shuffled(rng: np.random.Generator) -> Game:
    """Return a game on a fresh shuffle."""
    return Game.from_observation(Simulator().deal(1, rng)[0], rng)


def ending_rows(number: int, agents: list[Agent]) -> np.ndarray:
    """Return a row for each of UNSEEN: whether the game got there, `best_play`'s shares, and each agent's wins."""
    rng, rows = np.random.default_rng([SEED, number]), np.zeros((len(UNSEEN), 4 + len(AGENTS)))
    game = shuffled(rng)
    for move in play_game(agents[0], game).moves:
        unseen_before = game.face_down
        game.play(move)
        if game.face_down < unseen_before and game.face_down in UNSEEN:
            best, row = best_play(game, ENDING_EFFORT), rows[UNSEEN.index(game.face_down)]
            row[:4] = 1, best.least, best.most, best.seeing
            for _ in range(games := 1 if best.least == 1 else OPEN_GAMES * (best.most > 0)):
                alike = Game.from_observation(game.observe(), rng)
                row[4:] += [(play_game(agent, alike).outcome == "won") / games for agent in agents]
    return rows


def endings(numbers: range) -> list[np.ndarray]:
    """Return the `ending_rows` of the games with these numbers."""
    agents = [load(name) for name in AGENTS]
    return [ending_rows(number, agents) for number in numbers]


def openings(numbers: range) -> list[float]:
    """Return, for each game, what a fair player is proved to lose against one who sees every card."""
    found = (best_play(shuffled(np.random.default_rng([SEED, n])), OPENING_EFFORT, OPENING_WORLDS, n) for n in numbers)
    return [best.seeing - best.most for best in found]


def trials(trial: Callable[[range], list[Any]], games: int, workers: int) -> np.ndarray:
    """Run a trial on batches of games in parallel, and return all its rows."""
    batches = [range(games)[first : first + BATCH] for first in range(0, games, BATCH)]
    with worker_pool(workers) as pool:
        done = pool(isolated(functools.partial(trial, numbers)) for numbers in batches)
        return np.array([row for rows in tqdm(done, total=len(batches), mininterval=10) for row in rows])


def points(differences: np.ndarray) -> str:
    """Return a mean difference with its interval, in percentage points."""
    return points_text(differences.mean(), mean_interval(differences))


def main() -> None:
    """Run the trials, and print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=600, help="for the endings")
    parser.add_argument("--openings", type=int, default=200)
    parser.add_argument("--workers", type=int, default=1)
    arguments, rows = parser.parse_args(), []
    for unseen, found in zip(UNSEEN, trials(endings, arguments.games, arguments.workers).swapaxes(0, 1), strict=True):
        reached, least, most, seeing, *won = found.T
        shares = (f"{share.sum() / reached.sum():.1%}" for share in (reached * (least == most), least, most, seeing))
        rows.append((str(unseen), f"{reached.sum():.0f}", *shares, *(points(least - wins) for wins in won)))
    header = "Unseen", "Endings", "Exact", "Best, at least", "At most", "Seeing", *AGENTS
    print(as_markdown([Table("Endings", header, rows)]), flush=True)
    print(
        "Seeing every card, over any fair play, at least:",
        points(trials(openings, arguments.openings, arguments.workers)),
    )


if __name__ == "__main__":
    main()
