"""Measure whether `ppo-search` gains by asking the solver about its close decisions. docs/mini.md has the results.

In Mini Yukon, most costly moves lose by force in more orders of the face-down cards than the best move does. The solver
can count those orders in a sample. This script plays fresh shuffles with and without that check, and prints the paired,
luck-adjusted difference.
"""

import argparse
import functools

import numpy as np
from tqdm import tqdm

from yukon_agents import Analysis, Budget, OptimalPlay, Root, SearchAgent, game_regret, load, ranked, softmax
from yukon_agents.analysis.judge import JUDGES
from yukon_agents.analysis.luck import card_lucks
from yukon_agents.players.searching import Search
from yukon_agents.search.evaluators import SearchEvaluator
from yukon_agents.search.hindsight import HindsightValue
from yukon_agents.search.monte_carlo import TEMPERATURE
from yukon_env import Game, Rules, Simulator, View
from yukon_env.text.notation import parse_action
from yukon_experiments.games.playing import play_game
from yukon_experiments.support.intervals import mean_interval, points_text

MAX_PLANS, MAX_GAP = 3, 0.04  # the plans that are checked, and how far behind the favourite the critic may put them
DETERMINIZATIONS, MAX_UNSEEN = 48, 12
WEIGHT = 0.5  # of the solver's share of wins, which is added to the critic's value


def checked_by_solver(search: Search, root: Root, evaluator: SearchEvaluator, budget: Budget) -> Analysis:
    """Run a search, and reorder its best plans by how many determinizations the solver can win after each."""
    analysis = search(root, evaluator, budget)
    best = analysis.candidates[:MAX_PLANS]
    gains = TEMPERATURE * np.log([candidate.preference / best[0].preference for candidate in best])
    plans = [list(map(parse_action, candidate.moves)) for candidate in best[: np.count_nonzero(gains > -MAX_GAP)]]
    if len(plans) == 1 or root.face_down > MAX_UNSEEN:
        return analysis
    sample, solver = root.sample(DETERMINIZATIONS if root.face_down > 1 else 1), HindsightValue()
    states = np.stack([root.simulator.play(sample, plan) for plan in plans], 1)
    shares = solver.value(root.simulator, states.ravel(), root.rng).reshape(states.shape).mean(0)
    return ranked(plans, softmax((gains[: len(plans)] + WEIGHT * shares) / TEMPERATURE))


def difference(start: Game, first: list[str], second: list[str]) -> float:
    """Return the luck-adjusted score of the second game minus that of the first."""
    if first == second:
        return 0.0
    if start.rules.is_mini:
        optimal = OptimalPlay()
        return game_regret(start, first, optimal).regret - game_regret(start, second, optimal).regret
    shared = next(index for index, moves in enumerate(zip(first, second, strict=False)) if moves[0] != moves[1])
    fork, scores = start.copy(), []
    for move in first[:shared]:  # the luck up to here is the same in both games
        fork.play(move)
    for moves in (first[shared:], second[shared:]):
        end = fork.copy()
        for move in moves:
            end.play(move)
        scores.append(end.won - sum(card_lucks(fork, moves, JUDGES["deep-1"])))
    return scores[1] - scores[0]


def main() -> None:
    """Play the games and print the difference."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=13)
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rules, plain, checked = Rules(ranks=arguments.ranks), load("ppo-search"), load("ppo-search")
    assert isinstance(checked, SearchAgent)
    checked.search = functools.partial(checked_by_solver, checked.search)
    differences, seconds, rng = [], [], np.random.default_rng(arguments.seed)
    for state in tqdm(Simulator(rules=rules).deal(arguments.games, rng)):
        start = Game.from_observation(View.of(state), rng, rules=rules)
        games = [play_game(agent, start) for agent in (plain, checked)]
        if errors := [game.error for game in games if game.error]:
            raise RuntimeError(errors[0])
        differences.append(difference(start, games[0].moves, games[1].moves))
        seconds.append([game.cpu_seconds or 0.0 for game in games])
    scores = np.array(differences)
    print(f"The check gains {points_text(scores.mean(), mean_interval(scores))} points in {len(scores)} games.")
    print("A game takes {:.2f} s without it and {:.2f} s with it.".format(*np.mean(seconds, 0)))


if __name__ == "__main__":
    main()
