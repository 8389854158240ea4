"""`Tree`: the search tree that `mcts` and `gumbel` share.

A node is a position as a player sees it, so transpositions share one node. Each of its plans is a chance node, which a
simulation passes by turning the card that its determinization holds. Two things suit the tree to a game in which luck
is large and the differences between plans are small:

- The k-th simulation of every plan at the root meets the same determinization. At the root, the first value seen in
  that determinization is subtracted as a baseline.
- Simulations descend in batches, so that the evaluator is asked about many leaves at once. Those under way count as
  visits, but not yet as results (Liu et al., 2020).
"""

import math
from collections import Counter

import numpy as np

from yukon_agents.agent import Estimate
from yukon_agents.search.evaluators import SearchEvaluator
from yukon_agents.search.root import Root
from yukon_agents.search.selection import NODE, Selection, back_up, back_up_to_root, number_visits, select, start_nodes
from yukon_env.arrays import FloatArray, IntArray
from yukon_env.constants import MAX_MOVES
from yukon_env.simulator.states import STATE, States

MAX_NODES = 200_000  # about 130 MB; a full tree stops growing, and the search goes on
_MAX_COUNTED = 1_000_000  # leaves whose visits are counted; about 100 MB
_MAX_DETERMINIZATIONS = 2**15  # after this many, they are used again
_FIRST_DEVIATION = 0.3  # assumed for the leaf values, with the weight of one simulation


class Tree:
    """A search tree below a root, whose node 0 is the root itself.

    Args:
        root: The position and its plans.
        evaluator: Gives the priors of new nodes and the values of leaves.
        rule: How a simulation chooses its plan in each node.
        visits_to_expand: The visit on which a leaf becomes a node.
        temperature: Flattens the prior where it steers exploration.
    """

    def __init__(
        self, root: Root, evaluator: SearchEvaluator, rule: Selection, visits_to_expand: int, temperature: float = 1.0
    ) -> None:
        self.root, self.evaluator, self.rule = root, evaluator, rule
        self.visits_to_expand, self.temperature = visits_to_expand, temperature
        self.nodes, self.size = np.zeros(64, NODE), 0
        self._index: dict[int, int] = {}  # by the key of a position, its node
        self._leaf_visits = Counter[int]()
        self._scratch = np.empty(MAX_MOVES)
        plans = len(root.plans)
        self._started = np.zeros(plans, np.int64)  # simulations, by plan at the root
        self._value_sums = np.zeros(plans)  # their values, without the baseline
        self._baselines, self._squares, self._leaf_total = np.empty(0), 0.0, 0.0
        self._after = np.empty((0, plans), STATE)  # by determinization and plan
        self._add_nodes(np.array([[*range(plans), *[-1] * (MAX_MOVES - plans)]]), root.prior[None], np.zeros(1))

    def select_at_root(self, count: int) -> IntArray:
        """Return the index of the root's plan that the tree's own rule chooses, for each of a batch of simulations."""
        return self._select(np.zeros(count, np.int64))[0]

    def simulate(self, root_plans: IntArray, expand: bool = True) -> None:
        """Run one simulation for each entry, which starts with the root's plan of that index.

        The last batch of a search needs no `expand`, since nothing would use the new nodes.
        """
        simulator, index, numbers = self.root.simulator, self._index, np.empty(len(root_plans), np.int64)
        self._sample_up_to(number_visits(root_plans, self._started, numbers))
        states = self._after[numbers % _MAX_DETERMINIZATIONS, root_plans]
        path, keys, descending = [], simulator.keys(states).tolist(), list(range(len(states)))
        while descending := [simulation for simulation in descending if keys[simulation] in index]:
            simulations, nodes = np.array(descending), np.array([index[keys[simulation]] for simulation in descending])
            plans, actions = self._select(nodes)
            path.append((simulations, nodes, plans))
            states[simulations] = after = simulator.step(states[simulations], actions, self.root.deck)
            for simulation, key in zip(descending, simulator.keys(after).tolist(), strict=True):
                keys[simulation] = key
        leaf_values = self.evaluator.value(simulator, states, self.root.rng)
        values = leaf_values.astype(np.float64)
        for simulations, nodes, plans in reversed(path):
            back_up(self.nodes, simulations, nodes, plans, self.rule, values)
        self._squares += back_up_to_root(
            self.nodes, root_plans, numbers, self.rule, values, self._baselines, self._value_sums
        )
        self._leaf_total += sum(leaf_values.tolist())
        if expand:
            self._expand(states, keys, leaf_values)

    def results(self) -> IntArray:
        """Return the number of finished simulations of each of the root's plans."""
        return self.nodes["results"][0, : len(self.root.plans)]

    def gains(self) -> FloatArray:
        """Return the mean value of each of the root's plans, relative to the baselines."""
        return self.nodes["total"][0, : len(self.root.plans)] / np.maximum(self.results(), 1)

    def total_value(self) -> float:
        """Return the sum of all leaf values."""
        return self._leaf_total

    def deviation(self) -> float:
        """Return the noise of the leaf values: the root mean square of their differences from the baselines."""
        results = self.results().tolist()
        compared = sum(results) - max(results)  # the others were baselines themselves
        return math.sqrt((self._squares + _FIRST_DEVIATION**2) / (compared + 1))

    def estimates(self) -> list[Estimate]:
        """Return the mean value and the number of simulations of each of the root's plans."""
        pairs = zip(self._value_sums.tolist(), self.results().tolist(), strict=True)
        return [Estimate(min(total / count, 1.0) if count else None, None, count) for total, count in pairs]

    def _select(self, nodes: IntArray) -> tuple[IntArray, IntArray]:
        plans, actions = np.empty(len(nodes), np.int64), np.empty(len(nodes), np.int64)
        select(self.nodes, nodes, self.rule, self._scratch, plans, actions)
        return plans, actions

    def _sample_up_to(self, count: int) -> None:
        """Make sure that this many determinizations exist, each with every plan of the root played in it."""
        count += -count % max(self.root.face_down, 1)  # the root shuffles that many at a time anyway
        if count > len(self._baselines):
            self._baselines = np.concatenate([self._baselines, np.full(2 * count, np.nan)])
        missing = min(count, _MAX_DETERMINIZATIONS) - len(self._after)
        if missing > 0:
            after = self.root.after_each(self.root.plans, self.root.sample(missing))
            self._after = np.concatenate([self._after, after])

    def _expand(self, leaves: States, keys: list[int], values: FloatArray) -> None:
        """Turn the leaves that have been visited often enough into nodes, unless their game is decided."""
        simulator, visits = self.root.simulator, self._leaf_visits
        if len(visits) > _MAX_COUNTED:
            visits.clear()
        visits.update(keys)
        ready = {key: leaf for leaf, key in enumerate(keys) if visits[key] >= self.visits_to_expand}
        new = list(ready.values())[: MAX_NODES - self.size]
        if new:
            decided = simulator.decided(leaves.take(new)).tolist()
            new = [leaf for leaf, is_decided in zip(new, decided, strict=True) if not is_decided]
        if new:
            states = leaves.take(new)
            actions, priors = simulator.plans(states).actions, self.evaluator.prior(simulator, states)
            self._index.update({keys[leaf]: node for node, leaf in enumerate(new, self.size)})
            self._add_nodes(actions, priors, values.take(new))

    def _add_nodes(self, actions: IntArray, priors: FloatArray, values: FloatArray) -> None:
        """Add nodes, given their `(n, 20)` actions with -1 after the last, and their priors by action."""
        first, self.size = self.size, self.size + len(actions)
        if self.size > len(self.nodes):
            old, self.nodes = self.nodes, np.zeros(min(4 * self.size, MAX_NODES), NODE)
            self.nodes.view(np.uint8)[: old.nbytes] = old.view(np.uint8)  # far faster than copying field by field
        start_nodes(self.nodes[first : self.size], actions, priors, values, float(self.temperature))
