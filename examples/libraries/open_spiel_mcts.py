"""OpenSpiel's own MCTS plays in the benchmark, beside our `mcts` with as many simulations and the same rollouts."""

import argparse
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

import yukon_experiments.integrations.open_spiel  # noqa: F401  (registers the game)
from yukon_agents import PolicyAgent, Rules, load
from yukon_experiments import bench


class HeuristicRollouts(mcts.RandomRolloutEvaluator):
    """Values a position by one of the simulator's rollouts, which are far stronger and quicker than random ones."""

    def __init__(self, simulator: Any, rng: np.random.Generator) -> None:
        super().__init__()
        self.simulator, self.rng = simulator, rng

    def evaluate(self, state: Any) -> np.ndarray:
        return self.simulator.rollout(self.simulator.sample(state.view(), 1, self.rng), self.rng).astype(float)


class OpenSpielAgent(PolicyAgent):
    """Asks OpenSpiel's bot for a plan. `PolicyAgent` plays that move by move, and sends the last cards home."""

    def __init__(self, simulations: int, exploration: float = 0.5) -> None:
        self.simulations, self.exploration = simulations, exploration
        super().__init__(self.search, actions="plans-v2")

    def reset(self, seed: int = 0, rules: Rules | None = None) -> None:
        super().reset(seed, rules)
        self.game = pyspiel.load_game("python_yukon", {"foundation_return": (rules or Rules()).foundation_return})
        self.bot = mcts.MCTSBot(
            self.game,
            uct_c=self.exploration,
            max_simulations=self.simulations,
            evaluator=HeuristicRollouts(self.game.simulator, np.random.default_rng(seed)),
            random_state=np.random.RandomState(seed % 2**32),
            dont_return_chance_node=True,
        )

    def search(self, observation: Any, mask: np.ndarray) -> int:
        if mask.sum() == 1:
            return int(mask.argmax())
        root = self.bot.mcts_search(self.game.state_of(observation))
        self.work["rollouts"] += root.explore_count
        return root.best_child().action


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=100, help="for each decision")
    parser.add_argument("--deals", default="1-100")
    arguments = parser.parse_args()
    agents = {"open-spiel": OpenSpielAgent(arguments.simulations), "mcts": load("mcts", budget=arguments.simulations)}
    summary = bench(agents, arguments.deals, luck="quick")
    print(summary)
    for label, agent in summary.agents.items():
        print(f"{label}: {agent['work']['rollouts'] / agent['cpu_seconds']:,.0f} simulations a second")


if __name__ == "__main__":
    main()
