"""The statistics in a search tree's nodes, and the compiled rules that select a plan from them."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from yukon_env.arrays import Array, FloatArray, IntArray
from yukon_env.constants import MAX_MOVES
from yukon_env.native.jit import inline, jit

NODE = np.dtype(
    [
        ("count", np.int64),  # of plans
        ("value", np.float64),  # the evaluator's, when the node was added
        # The rest are by plan.
        ("action", np.int16, MAX_MOVES),
        ("logit", np.float32, MAX_MOVES),  # of the prior, minus the favourite's
        ("policy", np.float32, MAX_MOVES),  # the prior, as it steers exploration
        ("visits", np.int32, MAX_MOVES),  # including the simulations that are still under way
        ("results", np.int32, MAX_MOVES),  # the finished ones
        ("total", np.float64, MAX_MOVES),  # their mean value, times their number
    ],
    align=True,
)
Node: TypeAlias = Any  # one element of a NODE array
_MIN_PRIOR = 1e-30  # keeps the logits finite


class Selection(NamedTuple):
    """How a simulation chooses a plan in a node, by PUCT or by Gumbel AlphaZero's rule, and how it is backed up."""

    gumbel: bool
    exploration: float = 0.0  # PUCT's constant
    prior_visits: float = 0.0  # PUCT: how many simulations the value that the prior suggests is worth
    gain_per_logit: float = 0.0  # PUCT: that value, relative to the node's mean
    margin: float = math.inf  # how much better another plan must look, in one result's noise, to correct a backup
    recency: float = 1.0  # above 1, a plan's later results weigh more in its mean
    visit_offset: float = 0.0  # Gumbel: c_visit
    value_scale: float = 0.0  # Gumbel: c_scale


@inline
def _puct(node: Node, rule: Selection) -> int:
    visits, results, total = 1, 0, 0.0
    for plan in range(node.count):
        visits, results, total = visits + node.visits[plan], results + node.results[plan], total + node.total[plan]
    best, top, mean, scale = 0, -math.inf, total / max(results, 1), rule.exploration * math.sqrt(visits)
    for plan in range(node.count):
        expected = mean + rule.gain_per_logit * node.logit[plan]
        value = (node.total[plan] + rule.prior_visits * expected) / (node.results[plan] + rule.prior_visits)
        value += scale * node.policy[plan] / (1 + node.visits[plan])
        if value > top:
            best, top = plan, value
    return best


@jit
def improved_logits(node: Node, rule: Selection, logits: FloatArray) -> None:
    """Write Gumbel AlphaZero's `logits + sigma(completed Q)`, whose softmax is the improved policy."""
    results, most, weight, weighted = 0, 0, 0.0, 0.0
    for plan in range(node.count):
        if node.results[plan]:
            results, most = results + node.results[plan], max(most, node.results[plan])
            weight += node.policy[plan]
            weighted += node.policy[plan] * node.total[plan] / node.results[plan]
    mixed_value = (node.value + results * weighted / weight) / (1 + results) if weight else node.value
    for plan in range(node.count):
        value = node.total[plan] / node.results[plan] if node.results[plan] else mixed_value
        logits[plan] = node.logit[plan] + (rule.visit_offset + most) * rule.value_scale * value


@inline
def _most_undervisited(node: Node, rule: Selection, scratch: FloatArray) -> int:
    """Return the plan whose share of the visits lags furthest behind the improved policy."""
    improved_logits(node, rule, scratch)
    highest, normaliser, visits = -math.inf, 0.0, 1
    for plan in range(node.count):
        highest, visits = max(highest, scratch[plan]), visits + node.visits[plan]
    for plan in range(node.count):
        scratch[plan] = math.exp(scratch[plan] - highest)
        normaliser += scratch[plan]
    best, top = 0, -math.inf
    for plan in range(node.count):
        lag = scratch[plan] / normaliser - node.visits[plan] / visits
        if lag > top:
            best, top = plan, lag
    return best


@jit
def select(
    tree: Array, nodes: IntArray, rule: Selection, scratch: FloatArray, plans: IntArray, actions: IntArray
) -> None:
    """Choose a plan for each simulation in its node, and count the visit at once so that the next may differ."""
    for simulation in range(len(nodes)):
        node = tree[nodes[simulation]]
        plan = _most_undervisited(node, rule, scratch) if rule.gumbel else _puct(node, rule)
        node.visits[plan] += 1
        plans[simulation], actions[simulation] = plan, node.action[plan]


@inline
def _cost_of_exploring(node: Node, plan: int, margin: float) -> float:
    """Return by how much the best of the other plans is clearly better than this one, or 0."""
    cost, results = 0.0, node.results[plan]
    for other in range(node.count if results else 0):
        if other != plan and node.results[other]:
            lead = node.total[other] / node.results[other] - node.total[plan] / results
            cost = max(cost, lead - margin * math.sqrt(1 / results + 1 / node.results[other]))
    return cost


@inline
def _add_result(node: Node, plan: int, value: float, rule: Selection) -> None:
    results = node.results[plan]
    mean = node.total[plan] / max(results, 1)
    mean += (value - mean) * rule.recency / (rule.recency + results)
    node.results[plan], node.total[plan] = results + 1, (results + 1) * mean


@jit
def back_up(
    tree: Array, simulations: IntArray, nodes: IntArray, plans: IntArray, rule: Selection, values: FloatArray
) -> None:
    """Add each simulation's value to the plan that it chose in its node, and correct the value for the node above.

    A simulation that explored a clearly worse plan is credited with the difference, so that a node's value tends to
    that of its best plan, and not to the mean of all that were tried.
    """
    for index in range(len(nodes)):
        node, plan, value = tree[nodes[index]], plans[index], values[simulations[index]]
        values[simulations[index]] += _cost_of_exploring(node, plan, rule.margin)
        _add_result(node, plan, value, rule)


@jit
def number_visits(plans: IntArray, counts: IntArray, numbers: IntArray) -> int:
    """Write, for each simulation, how many came before it with the same plan. Return the highest of the new counts."""
    highest = 0
    for simulation in range(len(plans)):
        numbers[simulation] = counts[plans[simulation]]
        counts[plans[simulation]] += 1
        highest = max(highest, counts[plans[simulation]])
    return highest


@jit
def back_up_to_root(
    tree: Array,
    plans: IntArray,
    numbers: IntArray,
    rule: Selection,
    values: FloatArray,
    baselines: FloatArray,
    sums: FloatArray,
) -> float:
    """Add each value to its plan at the root, less its baseline. Return the sum of the squares of those differences.

    The baseline is the first value that was seen in the same determinization, and is NaN until then. `sums` gets the
    values themselves, by plan.
    """
    squares = 0.0
    for simulation in range(len(plans)):
        if math.isnan(baselines[numbers[simulation]]):
            baselines[numbers[simulation]] = values[simulation]
        difference = values[simulation] - baselines[numbers[simulation]]
        _add_result(tree[0], plans[simulation], difference, rule)
        sums[plans[simulation]] += values[simulation]
        squares += difference * difference
    return squares


@jit
def start_nodes(nodes: Array, actions: IntArray, priors: FloatArray, values: FloatArray, temperature: float) -> None:
    """Fill blank nodes, given their `(n, 20)` actions with -1 after the last, and their priors by action."""
    for index in range(len(nodes)):
        node, highest, total = nodes[index], _MIN_PRIOR, 0.0
        while node.count < MAX_MOVES and actions[index, node.count] >= 0:
            node.action[node.count] = actions[index, node.count]
            highest, node.count = max(highest, priors[index, node.action[node.count]]), node.count + 1
        for plan in range(node.count):
            node.logit[plan] = math.log(max(priors[index, node.action[plan]], _MIN_PRIOR) / highest)
            total += math.exp(node.logit[plan] / temperature)
        for plan in range(node.count):
            node.policy[plan] = math.exp(node.logit[plan] / temperature) / total
        node.value = values[index]
