"""A tree search of your own on the simulator: expectimax, with a shipped network's critic at the leaves.

Each level of the tree is one batch, so the Python here runs once for a level, not once for a position. It is fair:
it starts from what a player sees, and takes the mean over every card that can turn up. From this folder:

    yukon bench --agents ppo,tree_search:Expectimax@depth=1 --deals 1-100 --out results/tree
"""

import numpy as np

from yukon_agents import Decision, FairAgent, load_evaluator
from yukon_env import Game, Simulator
from yukon_experiments import bench

# The critic errs by more than most plans differ. Alone it wins half of the games, so the policy has a say too.
SCORE_WORTH = 0.02


class Expectimax(FairAgent):
    """Looks `depth` plans ahead. Each level has about fifty times the positions of the last."""

    def __init__(self, depth: int = 1, network: str = "ppo@version=1,guesses=32") -> None:
        self.depth, self.evaluator = depth, load_evaluator(network)
        super().__init__()

    def plan_values(self, simulator: Simulator, states: np.ndarray, actions: np.ndarray, depth: int) -> np.ndarray:
        """A chance node for each state and action: the mean over its outcomes."""
        children, parents = simulator.outcomes(states, actions)
        return np.bincount(parents, self.state_values(simulator, children, depth - 1)) / np.bincount(parents)

    def state_values(self, simulator: Simulator, states: np.ndarray, depth: int) -> np.ndarray:
        """A decision node for each state: its best plan's value. One with no plan is lost."""
        masks, values = simulator.mask(states), np.zeros(len(states))
        if depth:
            parents, actions = masks.nonzero()
            np.maximum.at(values, parents, self.plan_values(simulator, states[parents], actions, depth))
        else:
            _, critic = self.evaluator(simulator.observe(states, self.evaluator.observation, guesses=32), masks)
            values = self.evaluator.win_chances(states, critic) * masks.any(1)
            self.work["evaluations"] += len(states)
        return np.where(simulator.bad_links(states) == 0, 1.0, values)

    def decide(self, game: Game, mask: np.ndarray) -> Decision:
        plans, scores, _ = self.evaluator.evaluate(game, mask)
        if len(plans) < 2:
            return Decision.only(plans[0] if plans else [int(self.freshest(game, mask).argmax())])
        simulator = Simulator("plans-v2", game.foundation_return)
        states = simulator.sample(game.view(), 1, self.rng).repeat(len(plans))
        values = self.plan_values(simulator, states, np.array([plan[-1] for plan in plans]), self.depth)
        self.work["decisions"] += 1
        best = (values + SCORE_WORTH * scores).argmax()
        return Decision.only(plans[best], float(values[best]))


def main(deals: int = 50) -> dict:
    summary = bench({"expectimax": Expectimax(), "greedy": "greedy"}, range(1, deals + 1))
    print(summary)
    return summary.agents["expectimax"]


if __name__ == "__main__":
    main()
