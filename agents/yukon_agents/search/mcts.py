"""Monte Carlo tree search with chance nodes.

Without a network it is UCT (Kocsis and Szepesvári 2006), and with one PUCT (Rosin 2011; Silver et al. 2017). A node is
a position, and each of its plans is a chance node, with a child for each card that has turned up. Three things fit it
to a game in which luck is large and the differences between plans are small:

- The k-th simulation of every plan at the root meets the same determinization, and is compared with the first there.
- A plan's value starts from its score, as if from some simulations (Gelly and Silver 2007).
- Simulations go down in batches, so that an evaluator is asked about many leaves at once. Those under way count as
  visits, but not yet as results (Liu et al. 2020).
"""

import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from yukon_agents.agent import Analysis, Estimate, ranked
from yukon_agents.networks.evaluator import PLAN_SET, Evaluator
from yukon_agents.search.budget import Budget, OutOfTime
from yukon_agents.search.rollouts import Heuristic, as_deck, roll_out
from yukon_agents.search.root import SCORE_WORTH, Root
from yukon_env.arrays import Array
from yukon_env.constants import MAX_MOVES
from yukon_env.core.chance import SHUFFLE_SCRATCH, deal_from_deck, determinize
from yukon_env.core.plans import PLANS, find_choices, prepare
from yukon_env.core.rules import play_unchecked, unseen
from yukon_env.native.bits import count
from yukon_env.native.jit import inline, jit
from yukon_env.simulator.states import as_positions, as_states

MAX_NODES = 100_000  # 125 MB. A full tree stops growing, and the search goes on.
_DEEPEST = 64  # plans
_SMALLEST_BATCH, _LARGEST_BATCH = 16, 512
_POLICY_TEMPERATURE = 4  # a trained policy is far surer than it has reason to be

_NODE = np.dtype(
    [
        ("plans", PLANS),  # none until the node is expanded
        ("unseen", np.int64),  # tells it from its siblings
        ("sibling", np.int32),  # 0 ends a list, since the root is no child
        # The rest are by plan.
        ("child", np.int32, MAX_MOVES),
        ("score", np.float32, MAX_MOVES),  # the evaluator's, less its favourite's
        ("policy", np.float32, MAX_MOVES),
        ("visits", np.int32, MAX_MOVES),
        ("results", np.int32, MAX_MOVES),
        ("total", np.float64, MAX_MOVES),
    ],
    align=True,
)
_PATH = np.dtype([("depth", np.int64), ("node", np.int32, _DEEPEST), ("plan", np.int32, _DEEPEST), ("new", np.int64)])


class Selection(NamedTuple):
    puct: bool
    exploration: float
    prior_visits: float  # how many simulations a score is worth
    visits_to_grow: int  # that a chance node needs for each of its outcomes before it gets children
    deck: bool = False


UCT, PUCT = Selection(False, 0.2, 48.0, 8), Selection(True, 0.2, 2.0, 1)


@inline
def _select(node: Any, rule: Selection) -> int:
    visits, results, total = 1, 0, 0.0
    for plan in range(node.plans.count):
        visits, results, total = visits + node.visits[plan], results + node.results[plan], total + node.total[plan]
    best, top, mean = 0, -math.inf, total / max(results, 1)
    scale = rule.exploration * math.sqrt(visits if rule.puct else math.log(visits))
    for plan in range(node.plans.count):
        prior = rule.prior_visits * (mean + SCORE_WORTH * node.score[plan])
        value = (node.total[plan] + prior) / (node.results[plan] + rule.prior_visits)
        tried = 1 + node.visits[plan]
        value += scale * node.policy[plan] / tried if rule.puct else scale / math.sqrt(tried + rule.prior_visits)
        if value > top:
            best, top = plan, value
    return best


@jit
def _descend(tree: Array, size: int, rule: Selection, seed: int, positions: Array, paths: Array, scratch: Array) -> int:
    """Play each of `positions` from the root to a leaf, which may become a node. Gives the tree's new size."""
    for simulation in range(len(positions)):
        position, path, index = positions[simulation], paths[simulation], 0
        while True:
            node = tree[index]
            plan, hidden = _select(node, rule), unseen(position)
            if index == 0:
                determinize(position, seed, node.visits[plan], scratch[0])
            path.node[path.depth], path.plan[path.depth], path.depth = index, plan, path.depth + 1
            node.visits[plan] += 1
            prepare(position, node.plans, plan)
            if rule.deck:
                deal_from_deck(position, node.plans.action[plan], scratch[0])
            play_unchecked(position, node.plans.action[plan])
            index = node.child[plan]
            while index and tree[index].unseen != unseen(position):
                index = tree[index].sibling
            if not index or not tree[index].plans.count:
                break
        outcomes = count(hidden) if unseen(position) != hidden else 1
        ready = node.visits[plan] > rule.visits_to_grow * outcomes and position.bad != 0
        if ready and not index and size < len(tree) and path.depth < _DEEPEST:
            tree[size].unseen, tree[size].sibling = unseen(position), node.child[plan]
            node.child[plan], path.new, size = size, size, size + 1
    return size


@jit
def _back_up(tree: Array, paths: Array, values: Array, luck: Array, wins: Array) -> None:
    """`luck` holds, by determinization, its first result plus one; `wins` are the plain totals of the root's plans."""
    for simulation in range(len(paths)):
        path, value = paths[simulation], values[simulation]
        number = tree[0].results[path.plan[0]]
        luck[number] = luck[number] or value + 1
        wins[path.plan[0]] += value
        for depth in range(path.depth):
            node, plan = tree[path.node[depth]], path.plan[depth]
            node.results[plan] += 1
            node.total[plan] += value if depth else value - (luck[number] - 1)


def _expand(tree: Array, nodes: Array, plans: Array, scores: Array) -> None:
    """`scores` are by node and plan, with -inf beyond the last."""
    scores = scores.clip(-1e30, 1e30) - scores.clip(-1e30, 1e30).max(1, keepdims=True)
    policy = np.exp(scores / _POLICY_TEMPERATURE)
    tree["plans"][nodes], tree["score"][nodes] = plans, scores
    tree["policy"][nodes] = policy / policy.sum(1, keepdims=True)


def _plant(tree: Array, root: Root) -> None:
    plans, scores = np.zeros(1, PLANS), np.full((1, MAX_MOVES), -np.inf)
    plans["count"], scores[0, : len(root.plans)] = len(root.plans), root.scores
    for row, (*quiet, last) in enumerate(root.plans):
        plans["action"][0, row], plans["steps"][0, row], plans["path"][0, row, : len(quiet)] = last, len(quiet), quiet
    _expand(tree, np.zeros(1, np.int64), plans, scores)


def mcts(root: Root, evaluator: Evaluator, budget: Budget, horizon: int = 0) -> Analysis:
    """A leaf is worth one rollout. A network's goes on for `horizon` cards; with 0, its critic values the leaf."""
    rule, quick = (UCT if isinstance(evaluator, Heuristic) else PUCT)._replace(deck=as_deck(evaluator)), evaluator.quick
    tree, size = np.zeros(min(budget.simulations + 1, MAX_NODES), _NODE), 1  # memory is taken only as it is used
    luck, wins, scratch = np.zeros(budget.simulations, np.float32), np.zeros(MAX_MOVES), np.zeros(1, SHUFFLE_SCRATCH)
    start, seed = root.sample(1), int(root.rng.integers(2**63))
    _plant(tree, root)
    with suppress(OutOfTime):
        while batch := min(budget.left(), max(_SMALLEST_BATCH, budget.spent // 8), _LARGEST_BATCH):
            positions, paths = as_positions(start.repeat(batch)), np.zeros(batch, _PATH)
            size = _descend(tree, size, rule, seed, positions, paths, scratch)
            if len(new := paths["new"].nonzero()[0]):
                plans = find_choices(positions[new], PLAN_SET)
                new, plans = new[plans["count"] > 0], plans[plans["count"] > 0]
                if len(new):
                    _expand(tree, paths["new"][new], plans, quick.rate_plans(positions[new], plans)[0])
                    budget.work["evaluations"] += len(new) * rule.puct
            leaves = as_states(positions)
            values = roll_out(root, evaluator, leaves[None], root.simulator.face_down(leaves), horizon, budget)
            _back_up(tree, paths, values[0], luck, wins)
    budget.work["nodes"] += size
    results, totals = (tree[0][name][: len(root.plans)] for name in ("results", "total"))
    estimates = [
        Estimate(won / n if n else None, None, n) for won, n in zip(wins.tolist(), results.tolist(), strict=False)
    ]
    visits = results + 0.5 + 0.49 * totals / np.maximum(results, 1)  # the most visited is played; of those, the best
    return ranked(root.plans, visits / visits.sum(), estimates=estimates)
