"""A tree search of your own: expectimax on the simulator, with a shipped network's critic at the leaves.

Each level of the tree is one batch, so the Python here runs once per level and not once per position. The search is
fair: it starts from what a player sees, and averages over every card that can turn up. Run it from this folder:

    yukon bench --agents ppo,tree_search:agent@depth=1 --deals 1-100 --out results/tree
"""

import functools

import numpy as np

from yukon_agents import Analysis, Budget, Root, SearchAgent, SearchEvaluator, load_evaluator, ranked, softmax
from yukon_experiments import bench

# The critic errs by more than most plans differ. Alone it wins only half of the games, so the prior counts too.
GAIN_PER_LOGIT = 0.02


def expectimax(root: Root, evaluator: SearchEvaluator, budget: Budget, depth: int) -> Analysis:
    """Look `depth` plans ahead, whatever the budget. Each level has about fifty times the positions of the last."""
    simulator = root.simulator

    def plan_values(states: np.ndarray, actions: np.ndarray, depth: int) -> np.ndarray:
        """Return the value of a chance node for each state and action: the mean over its outcomes."""
        children, parents = simulator.outcomes(states, actions)
        return np.bincount(parents, state_values(children, depth - 1)) / np.bincount(parents)

    def state_values(states: np.ndarray, depth: int) -> np.ndarray:
        """Return the value of a decision node for each state: that of its best plan."""
        if depth == 0:
            budget.spend(len(states))
            return evaluator.value(simulator, states, root.rng)
        values = (simulator.bad_links(states) == 0).astype(float)
        parents, actions = simulator.mask(states).nonzero()
        if len(parents):
            np.maximum.at(values, parents, plan_values(states[parents], actions, depth))
        return values

    values = plan_values(root.sample(len(root.plans)), np.array([plan[-1] for plan in root.plans]), depth)
    return ranked(root.plans, softmax(values / GAIN_PER_LOGIT + root.logits), win_chance=float(values.max()))


def agent(depth: int = 1, network: str = "ppo@guesses=32") -> SearchAgent:
    """Return an agent that plays by expectimax."""
    return SearchAgent(load_evaluator(network), search=functools.partial(expectimax, depth=depth))


def main(deals: int = 50) -> dict:
    """Compare the agent with `greedy`, and return its results."""
    summary = bench({"expectimax": agent(), "greedy": "greedy"}, range(1, deals + 1))
    print(summary)
    return summary.agents["expectimax"]


if __name__ == "__main__":
    main()
