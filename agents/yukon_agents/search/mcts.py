"""Monte Carlo tree search with chance nodes and the PUCT rule (Rosin, 2011; Silver et al., 2017).

A plan's value starts from what its prior suggests, as if from a few simulations (Gelly and Silver, 2007).

Plain averages converge very slowly in Yukon, because many positions have one good plan among several fatal ones, and
exploring those drags down the mean. When few cards are unseen, the tree can cover all that may turn up. It then grows
quickly, its backups lean towards the best plan of each node, as in MaxUCT (Keller and Helmert, 2013), and later results
weigh more than early ones. With many cards unseen, that would be much weaker: only the plans that turn no card would
get a subtree, in which noise would pass for a better plan.
"""

import numpy as np

from yukon_agents.agent import Analysis, ranked
from yukon_agents.search.budget import Budget
from yukon_agents.search.evaluators import SearchEvaluator
from yukon_agents.search.monte_carlo import GAIN_PER_LOGIT
from yukon_agents.search.root import Root
from yukon_agents.search.selection import Selection
from yukon_agents.search.tree import Tree

EXPLORATION = 8.0
_MIN_BATCH, _MAX_BATCH = 32, 1024
_DIRICHLET_ALPHA = 1.0  # AlphaZero's rule of thumb, for a game with a handful of choices
_PRIOR_DEVIATION = 0.08  # of a plan's true value around what its prior suggests
_FEW_UNSEEN, _RECENCY = 6, 3.0
# With many cards unseen, plans differ by far less than a rollout's noise, so the prior must count for more. With
# GAIN_PER_LOGIT here, a budget of 100 wins six points less, and one of 1,000 nearly three.
_EARLY_GAIN_PER_LOGIT = 0.025
_MIN_VISITS_TO_EXPAND = 2
_OFTEN = 0.5  # of the most visits
_CERTAIN_WINS = 128  # if this many simulations are all won, the choice does not matter


def _adapt_to_noise(tree: Tree, exploration: float) -> None:
    """Set the tree's rule from the noise of the leaf values so far, so that it suits both rollouts and critics."""
    deviation = tree.deviation()
    prior_visits = (deviation / _PRIOR_DEVIATION) ** 2
    if tree.root.face_down <= _FEW_UNSEEN:
        tree.rule = Selection(False, exploration * deviation, prior_visits, GAIN_PER_LOGIT, deviation, _RECENCY)
    else:
        tree.rule = Selection(False, exploration * deviation, prior_visits, _EARLY_GAIN_PER_LOGIT)
        tree.visits_to_expand = max(round(2 * prior_visits), _MIN_VISITS_TO_EXPAND)


def mcts(
    root: Root,
    evaluator: SearchEvaluator,
    budget: Budget,
    exploration: float = EXPLORATION,
    noise: float = 0.0,
    temperature: float = 4.0,
) -> Analysis:
    """Run Monte Carlo tree search, and return its choice, with preferences in proportion to the visits.

    Args:
        root: The position and its plans.
        evaluator: Gives the priors of new nodes and the values of leaves.
        budget: The limit. One simulation descends to one leaf and evaluates it. With a number of simulations, the
            search stops early if every one of the first 128 is won.
        exploration: PUCT's constant, in standard deviations of the leaf values. A higher one spreads the simulations
            more evenly.
        noise: The share of Dirichlet noise in the prior at the root. AlphaZero trains with 0.25.
        temperature: Flattens the prior where it steers exploration, since a trained policy is far more certain than
            it has reason to be. With a very high one, all plans are explored alike, as in UCT.
    """
    tree = Tree(root, evaluator, Selection(gumbel=False), _MIN_VISITS_TO_EXPAND, temperature)
    if noise:
        policy = tree.nodes["policy"][0, : len(root.plans)]
        policy += noise * (root.rng.dirichlet(np.full(len(policy), _DIRICHLET_ALPHA)) - policy)
    with budget.until_deadline():
        while batch := min(budget.left(), max(_MIN_BATCH, budget.spent), _MAX_BATCH):
            _adapt_to_noise(tree, exploration)
            tree.simulate(tree.select_at_root(batch), expand=budget.spent + batch < budget.simulations)
            budget.spend(batch)
            if not budget.timed and _CERTAIN_WINS <= budget.spent <= tree.total_value():
                break
    budget.work["nodes"] += tree.size
    # The visits lag a batch behind the values, so the values decide among the plans that were visited often.
    visits, prior_visits, expected = tree.results(), tree.rule.prior_visits, tree.rule.gain_per_logit * root.logits
    values = (visits * tree.gains() + prior_visits * expected) / (visits + prior_visits + 1e-9)
    chosen = int(np.where(visits >= _OFTEN * visits.max(), values, -np.inf).argmax())
    return ranked(root.plans, visits + 1e-9, estimates=tree.estimates(), chosen=chosen)
