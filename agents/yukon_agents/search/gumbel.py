"""The search of Gumbel AlphaZero (Danihelka, Guez, Schrittwieser and Silver, 2022), for one player with chance.

At the root, it samples plans without replacement by the Gumbel-top-k trick, and shares the budget among them by
sequential halving. Below the root, visits follow the improved policy. That policy, `softmax(logits + sigma(Q))`, is the
training target, and improves on the prior even with very few simulations.
"""

import math
from collections.abc import Iterable

import numpy as np

from yukon_agents.agent import Analysis, ranked, softmax
from yukon_agents.search.budget import Budget
from yukon_agents.search.evaluators import SearchEvaluator
from yukon_agents.search.root import Root
from yukon_agents.search.selection import Selection, improved_logits
from yukon_agents.search.tree import Tree
from yukon_env.arrays import FloatArray

_MAX_CONSIDERED = 16  # the paper's m
_MIN_VISITS_PER_BATCH, _MAX_BATCH = 2, 1024


def gumbel(
    root: Root,
    evaluator: SearchEvaluator,
    budget: Budget,
    noise: float = 0.0,
    visit_offset: float = 50.0,
    value_scale: float = 1.0,
) -> Analysis:
    """Run Gumbel AlphaZero's search. The preferences are its improved policy, and the first candidate is its choice.

    Args:
        root: The position and its plans.
        evaluator: Gives the priors of new nodes and the values of leaves.
        budget: The limit. One simulation descends to one leaf and evaluates it.
        noise: The scale of the Gumbel noise. Train with 1, so that the choice explores, and evaluate with 0.
        visit_offset: The paper's c_visit.
        value_scale: The paper's c_scale, for values from 0 to 1.
    """
    rule = Selection(True, visit_offset=float(visit_offset), value_scale=float(value_scale))
    tree = Tree(root, evaluator, rule, visits_to_expand=1)
    gumbels = noise * root.rng.gumbel(size=len(root.plans))

    def improved() -> FloatArray:
        logits = np.empty(len(root.plans))
        improved_logits(tree.nodes[0], rule, logits)
        return logits

    def best_first(plans: Iterable[int], logits: FloatArray) -> list[int]:
        return sorted(plans, key=(gumbels + logits).tolist().__getitem__, reverse=True)

    considered = best_first(range(len(root.plans)), root.logits)[: min(_MAX_CONSIDERED, budget.simulations or 1)]
    for phases_left in range(max(math.ceil(math.log2(len(considered))), 1), 0, -1):
        phase_end = budget.spent + max((budget.simulations - budget.spent) // phases_left, len(considered))
        with budget.until_deadline(1 / phases_left):
            while left := min(budget.left(), phase_end - budget.spent, _MAX_BATCH):
                results = tree.results().tolist()
                visits = min(max(_MIN_VISITS_PER_BATCH, max(results) // 2), left)
                least_visited_first = sorted(considered, key=results.__getitem__)
                batch = np.array((least_visited_first * visits)[:left])
                tree.simulate(batch, expand=budget.spent + len(batch) < budget.simulations)
                budget.spend(len(batch))
        considered = best_first(considered, improved())[: math.ceil(len(considered) / 2)]
    budget.work["nodes"] += tree.size
    return ranked(root.plans, softmax(improved()), estimates=tree.estimates(), chosen=considered[0])
