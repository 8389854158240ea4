"""Monte Carlo tree search with chance nodes and the PUCT rule (Rosin, 2011; Silver et al., 2017).

A plan's value starts from what its prior suggests, as if from a few simulations (Gelly and Silver, 2007).
"""

import numpy as np

from yukon_agents.agent import Analysis, ranked
from yukon_agents.search.budget import Budget
from yukon_agents.search.evaluators import SearchEvaluator
from yukon_agents.search.monte_carlo import GAIN_PER_LOGIT
from yukon_agents.search.root import Root
from yukon_agents.search.selection import Selection
from yukon_agents.search.tree import Tree

EXPLORATION = 1.0
_MIN_BATCH, _MAX_BATCH = 32, 1024
_TEMPERATURE = 4.0  # a trained policy is far more certain than it has reason to be
_DIRICHLET_ALPHA = 1.0  # AlphaZero's rule of thumb, for a game with a handful of choices


def mcts(
    root: Root,
    evaluator: SearchEvaluator,
    budget: Budget,
    exploration: float = EXPLORATION,
    noise: float = 0.0,
    prior_visits: float = 48.0,
    visits_to_expand: int = 8,
) -> Analysis:
    """Run Monte Carlo tree search, and prefer the root's plans in proportion to their visits.

    Args:
        root: The position and its plans.
        evaluator: Gives the priors of new nodes and the values of leaves.
        budget: The limit. One simulation descends to one leaf and evaluates it.
        exploration: PUCT's constant. A higher one spreads the simulations more evenly.
        noise: The share of Dirichlet noise in the prior at the root. AlphaZero trains with 0.25.
        prior_visits: How many simulations the prior is worth. Noisy values, such as single rollouts, need more.
        visits_to_expand: The visit on which a leaf becomes a node.
    """
    rule = Selection(False, float(exploration), float(prior_visits), GAIN_PER_LOGIT)
    tree = Tree(root, evaluator, rule, visits_to_expand, _TEMPERATURE)
    if noise:
        policy = tree.nodes["policy"][0, : len(root.plans)]
        policy += noise * (root.rng.dirichlet(np.full(len(policy), _DIRICHLET_ALPHA)) - policy)
    with budget.until_deadline():
        while batch := min(budget.left(), max(_MIN_BATCH, budget.spent // 3), _MAX_BATCH):
            tree.simulate(tree.select_at_root(batch))
            budget.spend(batch)
    budget.work["nodes"] += tree.size
    visits = tree.results() + 0.5 + 0.49 * tree.gains()  # the value breaks ties between equally visited plans
    return ranked(root.plans, visits, estimates=tree.estimates())
