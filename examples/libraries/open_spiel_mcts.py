"""OpenSpiel's own MCTS plays in a benchmark, beside two forms of our `mcts`.

All three choose among the same plans, run the same number of simulations, and value a leaf by one heuristic rollout.
"mcts-uniform" has a uniform prior, as OpenSpiel's search does, so it is the one to compare with. It still differs in
its selection rule (PUCT, not UCT), and in giving every plan the same determinizations. "mcts" adds the heuristic prior.
"""

import argparse

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

import yukon_experiments.integrations.open_spiel  # noqa: F401  (registers the game)
from yukon_agents import PolicyAgent, Rules, load
from yukon_env import Simulator
from yukon_experiments import bench


class OpenSpielRollouts(mcts.RandomRolloutEvaluator):
    """Values a position by one of the simulator's rollouts, which are far stronger and faster than random ones."""

    def __init__(self, simulator: Simulator, rng: np.random.Generator) -> None:
        super().__init__()
        self.simulator, self.rng = simulator, rng

    def evaluate(self, state: pyspiel.State) -> np.ndarray:
        """Return the one player's result in a rollout from a determinization of the state."""
        return self.simulator.rollout(self.simulator.sample(state.view(), 1, self.rng), self.rng).astype(float)


class RolloutsWithoutPrior:
    """The same rollouts as an evaluator for our searches. Since it has no method `prior`, the prior is uniform."""

    learned = False

    def value(self, simulator: Simulator, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return whether one rollout from each state is won."""
        return simulator.rollout(states, rng)


class OpenSpielAgent(PolicyAgent):
    """Asks OpenSpiel's bot for a plan. `PolicyAgent` plays that move by move, and sends the last cards home."""

    searches = True

    def __init__(self, simulations: int, exploration: float = 0.5) -> None:
        super().__init__(self.search, actions="plans-v2")
        self.simulations, self.exploration, self.learned = simulations, exploration, False

    def reset(self, seed: int = 0, rules: Rules | None = None) -> None:
        """Start a game. Its bot is made at the first search."""
        super().reset(seed, rules)
        self.bot = None

    def search(self, observation: dict[str, np.ndarray], mask: np.ndarray) -> int:
        """Return the action of the plan that OpenSpiel's search prefers."""
        if mask.sum() == 1:
            return int(mask.argmax())
        if self.bot is None:
            parameters = {"foundation_return": self.rules.foundation_return, "ranks": self.rules.ranks}
            self.game = pyspiel.load_game("python_yukon", parameters)
            self.bot = mcts.MCTSBot(
                self.game,
                uct_c=self.exploration,
                max_simulations=self.simulations,
                evaluator=OpenSpielRollouts(self.game.simulator, self.rng),
                random_state=np.random.RandomState(self.seed % 2**32),
                dont_return_chance_node=True,
            )
        root = self.bot.mcts_search(self.game.state_of(observation))
        self.work["simulations"] += root.explore_count
        return root.best_child().action


def main(words: list[str] | None = None) -> object:
    """Run the command line, and return the benchmark's summary."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=100, help="the number of simulations for each decision")
    parser.add_argument("--deals", default="1-100")
    arguments = parser.parse_args(words)
    agents = {
        "open-spiel": OpenSpielAgent(arguments.simulations),
        "mcts-uniform": load("mcts", budget=arguments.simulations, evaluator=RolloutsWithoutPrior()),
        "mcts": load("mcts", budget=arguments.simulations),
    }
    summary = bench(agents, arguments.deals, luck="quick")
    print(summary)
    for label, agent in summary.agents.items():
        print(f"{label}: {agent['work']['simulations'] / agent['cpu_seconds']:,.0f} simulations a second")
    return summary


if __name__ == "__main__":
    main()
