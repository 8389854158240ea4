"""Monte Carlo search (Tesauro and Galperin, 1996), flat or with successive elimination (Even-Dar et al., 2006).

Every plan is evaluated in the same determinizations, so much of the luck cancels between them. This file uses only
public names, so you can copy it as the start of your own search.
"""

import math
from collections.abc import Sequence

from yukon_agents.agent import Analysis, Estimate, ranked, softmax
from yukon_agents.search.budget import Budget
from yukon_agents.search.evaluators import SearchEvaluator
from yukon_agents.search.root import Root
from yukon_env.arrays import FloatArray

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
    shrunk towards the expected gains, which the results outweigh as they add up. There are only a few plans, so lists
    are faster here than arrays.
    """

    def __init__(self, expected_gains: Sequence[float], deviation: float) -> None:
        plans = len(expected_gains)
        self.expected_gains, self.deviation, self.active = expected_gains, deviation, list(range(plans))
        self.counts, self.sums, self.products = [0] * plans, [0.0] * plans, [[0.0] * plans for _ in range(plans)]
        best = max(expected_gains)
        self.behind = [best - gain for gain in expected_gains]  # the gap to the leader, when a plan was last active

    def add(self, values: FloatArray) -> None:
        """Record values that have a row for each active plan and a column for each determinization."""
        sums, products = values.sum(1).tolist(), values.dot(values.T).tolist()
        for plan, total, row in zip(self.active, sums, products, strict=True):
            self.counts[plan] += values.shape[1]
            self.sums[plan] += total
            for other, product in zip(self.active, row, strict=True):
                self.products[plan][other] += product

    def _gain(self, plan: int, leader: int) -> tuple[float, float]:
        """Return the posterior mean and standard error of what one active plan gains over another."""
        count, products = self.counts[leader], self.products
        mean = (self.sums[plan] - self.sums[leader]) / count
        squares = products[plan][plan] - 2 * products[plan][leader] + products[leader][leader]
        variance = (max(squares / count - mean * mean, 0) + _RARE_VARIANCE / count) / count
        weight = self.deviation**2 / (self.deviation**2 + variance)
        expected = self.expected_gains[plan] - self.expected_gains[leader]
        return weight * mean + (1 - weight) * expected, math.sqrt(weight * variance)

    def eliminate(self, threshold: float, min_active: int) -> None:
        """Drop the plans whose upper bound on their gain over the leader is below the threshold."""
        favourite = max(self.active, key=self.expected_gains.__getitem__)
        leader = max(self.active, key=lambda plan: self._gain(plan, favourite)[0])
        gains = {plan: self._gain(plan, leader) for plan in self.active}
        best, bounds = max(gains, key=lambda plan: gains[plan][0]), {}
        for plan, (gain, error) in gains.items():
            self.behind[plan] = gains[best][0] - gain
            bounds[plan] = math.inf if plan in (leader, best) else gain + _STANDARD_ERRORS * error
        kept_anyway = sorted(bounds.values())[-min_active:][0]
        self.active = [plan for plan, bound in bounds.items() if bound > threshold or bound >= kept_anyway]

    def estimates(self) -> list[Estimate]:
        """Return each plan's mean value, its standard error and its number of simulations."""
        estimates = []
        for plan, count in enumerate(self.counts):
            mean = self.sums[plan] / max(count, 1)
            scatter = max(self.products[plan][plan] - self.sums[plan] * mean, 0)
            error = math.sqrt(scatter / (count * (count - 1))) if count > 1 else None
            estimates.append(Estimate(mean if count else None, error, count))
        return estimates


def _evaluate(root: Root, evaluator: SearchEvaluator, budget: Budget, plans: list[int], count: int) -> FloatArray:
    """Return the values of some of the root's plans, by plan and determinization, from one call of the evaluator."""
    states = root.after_each([root.plans[index] for index in plans], root.sample(count))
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
    arms = ArmStatistics([0.0] * len(root.plans), PRIOR_DEVIATION)
    arms.active = arms.active[: max(budget.simulations, 1)]
    with budget.until_deadline():
        while count := min(budget.left() // len(arms.active), _MAX_ROUND) or int(not budget.spent):
            arms.add(_evaluate(root, evaluator, budget, arms.active, count if root.face_down > 1 else 1))
            if root.face_down <= 1:
                break  # there is only one determinization
    means = [total / max(count, 1) for total, count in zip(arms.sums, arms.counts, strict=True)]
    return ranked(root.plans, softmax([mean / TEMPERATURE for mean in means]), estimates=arms.estimates())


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
    expected_gains = GAIN_PER_LOGIT * root.logits if expected_gains is None else expected_gains
    arms = ArmStatistics([float(gain) for gain in expected_gains], deviation)
    if budget.simulations < len(root.plans):  # only the favourites can be tried at all, and the others rank last
        favourites = sorted(arms.active, key=arms.behind.__getitem__)
        arms.active = sorted(favourites[: budget.simulations])
        for plan in favourites[budget.simulations :]:
            arms.behind[plan] += 4 * deviation
    with budget.until_deadline():
        while left := budget.left():
            wanted = min(max(_MIN_ROUND, max(arms.counts) // 2), _MAX_ROUND) if root.face_down > 1 else 1
            count = min(wanted, max(left // len(arms.active), int(budget.timed)))
            if not count:
                break
            arms.add(_evaluate(root, evaluator, budget, arms.active, count))
            arms.eliminate(_THRESHOLD / budget.simulations**0.5, 2 if budget.timed else 1)
            if len(arms.active) == 1 or root.face_down <= 1:
                break
    return ranked(root.plans, softmax([-gap / TEMPERATURE for gap in arms.behind]), estimates=arms.estimates())
