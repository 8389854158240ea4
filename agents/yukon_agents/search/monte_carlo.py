"""Monte Carlo search (Tesauro and Galperin, 1996), flat or with successive elimination (Even-Dar et al., 2006).

Every plan is evaluated in the same determinizations, so much of the luck cancels between them. This file uses only
public names, so you can copy it as the start of your own search.
"""

import numpy as np

from yukon_agents.agent import Analysis, Estimate, ranked, softmax
from yukon_agents.search.budget import Budget
from yukon_agents.search.evaluators import SearchEvaluator
from yukon_agents.search.root import Root
from yukon_env.arrays import FloatArray, IntArray

_MIN_ROUND, _MAX_ROUND = 16, 4096  # determinizations between two rounds of elimination
# The rest are win probabilities, and were set by hand.
GAIN_PER_LOGIT = 0.001  # what a plan is expected to gain for each unit of its prior's logarithm
PRIOR_DEVIATION = 0.025  # of a plan's true gain around that expectation
TEMPERATURE = 0.006  # of the softmax that turns gains into preferences
_RARE_VARIANCE = 0.01  # allowed for differences that are too rare to have been seen yet
# A plan is eliminated when this many standard errors would not lift its gain above a threshold, which falls with the
# square root of the budget.
_STANDARD_ERRORS, _THRESHOLD = 1.7, 0.054


class ArmStatistics:
    """The results of each plan so far. The active plans have all been evaluated in the same determinizations.

    Plans mostly differ by a point or two, far less than the noise of a rollout. Their mean differences are therefore
    shrunk towards the expected gains, which the results outweigh as they add up.
    """

    def __init__(self, expected_gains: FloatArray, deviation: float) -> None:
        plans = len(expected_gains)
        self.expected_gains, self.deviation, self.active = expected_gains, deviation, np.arange(plans)
        self.counts, self.sums, self.products = np.zeros(plans, np.int64), np.zeros(plans), np.zeros((plans, plans))
        self.behind = expected_gains.max() - expected_gains  # each plan's gap to the leader, when it was last active

    def add(self, values: FloatArray) -> None:
        """Record values that have a row for each active plan and a column for each determinization."""
        self.counts[self.active] += values.shape[1]
        self.sums[self.active] += values.sum(1)
        self.products[self.active[:, None], self.active] += values @ values.T

    def _gains_over(self, leader: int) -> tuple[FloatArray, FloatArray]:
        """Return the posterior mean and standard error of what each active plan gains over one of them."""
        active, count = self.active, self.counts[leader]
        mean = (self.sums[active] - self.sums[leader]) / count
        squares = self.products[active, active] - 2 * self.products[active, leader] + self.products[leader, leader]
        variance = (np.maximum(squares / count - mean**2, 0) + _RARE_VARIANCE / count) / count
        weight = self.deviation**2 / (self.deviation**2 + variance)
        expected = self.expected_gains[active] - self.expected_gains[leader]
        return weight * mean + (1 - weight) * expected, (weight * variance) ** 0.5

    def eliminate(self, threshold: float, min_active: int) -> None:
        """Drop the plans whose upper bound on their gain over the leader is below the threshold."""
        active = self.active
        leader = self._gains_over(active[self.expected_gains[active].argmax()])[0].argmax()
        gains, errors = self._gains_over(active[leader])
        self.behind[active] = gains.max() - gains
        upper_bounds = gains + _STANDARD_ERRORS * errors
        upper_bounds[[leader, gains.argmax()]] = np.inf
        self.active = active[(upper_bounds > threshold) | (upper_bounds >= np.sort(upper_bounds)[-min_active:][0])]

    def estimates(self) -> list[Estimate]:
        """Return each plan's mean value, its standard error and its number of simulations."""
        means = self.sums / np.maximum(self.counts, 1)
        scatter = np.maximum(self.products.diagonal() - self.sums * means, 0)
        errors = (scatter / np.maximum(self.counts * (self.counts - 1), 1)) ** 0.5
        return [
            Estimate(mean if count else None, error if count > 1 else None, count)
            for mean, error, count in zip(means.tolist(), errors.tolist(), self.counts.tolist(), strict=True)
        ]


def _evaluate(root: Root, evaluator: SearchEvaluator, budget: Budget, plans: IntArray, count: int) -> FloatArray:
    """Return the values of some of the root's plans, by plan and determinization, from one call of the evaluator."""
    sample = root.sample(count)
    states = np.stack([root.after(root.plans[index], sample) for index in plans], 1)
    values = evaluator.value(root.simulator, states.ravel(), root.rng)
    budget.spend(states.size)
    return values.reshape(states.shape).T


def flat_monte_carlo(root: Root, evaluator: SearchEvaluator, budget: Budget) -> Analysis:
    """Give every plan the same number of simulations, and prefer the one with the highest mean value.

    Args:
        root: The position and its plans. The prior only breaks ties.
        evaluator: Values the states after each plan.
        budget: The limit. If it allows fewer simulations than there are plans, only the first plans are tried.
    """
    arms = ArmStatistics(np.zeros(len(root.plans)), PRIOR_DEVIATION)
    arms.active = arms.active[: max(budget.simulations, 1)]
    with budget.until_deadline():
        while count := min(budget.left() // len(arms.active), _MAX_ROUND) or int(not budget.spent):
            arms.add(_evaluate(root, evaluator, budget, arms.active, count if root.face_down > 1 else 1))
            if root.face_down <= 1:
                break  # there is only one determinization
    means = arms.sums / np.maximum(arms.counts, 1)
    return ranked(root.plans, softmax(means / TEMPERATURE), estimates=arms.estimates())


def monte_carlo(
    root: Root,
    evaluator: SearchEvaluator,
    budget: Budget,
    expected_gains: FloatArray | None = None,
    deviation: float = PRIOR_DEVIATION,
) -> Analysis:
    """Run successive elimination over the root's plans. This is the search of the agent `mc`.

    With a budget of simulations, it stops early when one plan remains. With a time limit, it keeps at least two plans
    and runs until the deadline.

    Args:
        root: The position and its plans.
        evaluator: Values the states after each plan.
        budget: The limit. One simulation evaluates one plan in one determinization.
        expected_gains: The win probability that each plan is expected to gain before any simulation. By default it
            follows from the root's prior.
        deviation: The standard deviation of the true gains around the expected ones.
    """
    arms = ArmStatistics(GAIN_PER_LOGIT * root.logits if expected_gains is None else expected_gains, deviation)
    if budget.simulations < len(root.plans):  # only the favourites can be tried at all, and the others rank last
        favourites = np.argsort(arms.behind, kind="stable")
        arms.active, others = np.sort(favourites[: budget.simulations]), favourites[budget.simulations :]
        arms.behind[others] += 4 * deviation
    with budget.until_deadline():
        while left := budget.left():
            wanted = min(max(_MIN_ROUND, arms.counts.max() // 2), _MAX_ROUND) if root.face_down > 1 else 1
            count = min(wanted, max(left // len(arms.active), int(budget.timed)))
            if not count:
                break
            arms.add(_evaluate(root, evaluator, budget, arms.active, count))
            arms.eliminate(_THRESHOLD / budget.simulations**0.5, 2 if budget.timed else 1)
            if len(arms.active) == 1 or root.face_down <= 1:
                break
    return ranked(root.plans, softmax(-arms.behind / TEMPERATURE), estimates=arms.estimates())
