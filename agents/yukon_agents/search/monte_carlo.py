"""Flat Monte Carlo search (Tesauro and Galperin 1996) with successive elimination (Even-Dar, Mannor and Mansour 2006).

Every plan is played out in the same determinizations, so much of the luck cancels between them. The differences are
mostly a point or two, so the evaluator's scores serve as a prior, which the rollouts outweigh as they add up.
"""

from contextlib import suppress

import numpy as np

from yukon_agents.agent import Analysis, Estimate, ranked, softmax
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.search.budget import Budget, OutOfTime
from yukon_agents.search.critic import over_next_card
from yukon_agents.search.rollouts import as_deck, roll_out
from yukon_agents.search.root import SCORE_WORTH, Root
from yukon_env.arrays import Array

_SMALLEST_ROUND, _LARGEST_ROUND = 12, 4096  # determinizations between two looks at the standings
# The rest are in chances of winning. These are set by hand.
PRIOR_DEVIATION = 0.025  # of a plan's true gain around what its score suggests
_RARE_SWING = 0.01  # variance allowed for a difference too rare to have shown yet
# A plan is dropped once so many deviations would not lift its gain above this, divided by the root of the budget.
_DOUBT, _NEGLIGIBLE = 1.7, 0.054
_TEMPERATURE = 0.006  # of the preferences
# These are fitted to rollouts of `ppo` on fresh shuffles: what a plan gains for each unit of its value over the next
# card and of its score; the same for a score alone; and how far the true gain then lies from that.
_LOOK_WORTH, _SCORE_BESIDE_A_LOOK, _SCORE_ALONE, _DEVIATION_AFTER_A_LOOK = 0.7, 0.0005, 0.0024, 0.014
_MAX_LOOKS, _WIDEST_GAP = 6, 9.0  # plans that are looked at, and how far below the favourite's score they may lie


class Standings:
    """The plans' results so far. Those still in the running have all met the same determinizations."""

    def __init__(self, prior: Array, deviation: float) -> None:
        self.prior, self.deviation, self.rivals = prior, deviation, np.arange(len(prior))
        self.counts, self.sums = np.zeros(len(prior), np.int64), np.zeros(len(prior))
        self.products = np.zeros((len(prior), len(prior)))
        self.behind = prior.max() - prior  # each plan's gap to the leader, when it was last in the running

    def keep(self, rivals: Array) -> None:
        """Drop the other plans before any rollout, and rank them after these."""
        self.behind[np.setdiff1d(self.rivals, rivals)] += self.behind[rivals].max() + 4 * self.deviation
        self.rivals = np.sort(rivals)

    def _gains_over(self, leader: int) -> tuple[Array, Array]:
        """What each rival gains over one of them: the mean and the deviation of a belief that starts from the prior."""
        rivals, count = self.rivals, self.counts[leader]
        mean = (self.sums[rivals] - self.sums[leader]) / count
        squares = self.products[rivals, rivals] - 2 * self.products[rivals, leader] + self.products[leader, leader]
        noise = (np.maximum(squares / count - mean**2, 0) + _RARE_SWING / count) / count
        trust = self.deviation**2 / (self.deviation**2 + noise)
        return trust * mean + (1 - trust) * (self.prior[rivals] - self.prior[leader]), (trust * noise) ** 0.5

    def add(self, values: Array, negligible: float, fewest: int = 1) -> None:
        """Take in values by rival and determinization, and drop the plans that no longer matter, down to `fewest`."""
        rivals = self.rivals
        self.counts[rivals] += values.shape[1]
        self.sums[rivals] += values.sum(1)
        self.products[np.ix_(rivals, rivals)] += values @ values.T
        leader = self._gains_over(rivals[self.prior[rivals].argmax()])[0].argmax()
        gain, doubt = self._gains_over(rivals[leader])
        self.behind[rivals] = gain.max() - gain
        hope = gain + _DOUBT * doubt
        hope[[leader, gain.argmax()]] = np.inf
        self.rivals = rivals[(hope > negligible) | (hope >= np.sort(hope)[-fewest:][0])]

    def estimates(self) -> list[Estimate]:
        means = self.sums / np.maximum(self.counts, 1)
        scatter = np.maximum(self.products.diagonal() - self.sums * means, 0)
        errors = (scatter / np.maximum(self.counts * (self.counts - 1), 1)) ** 0.5
        return [
            Estimate(mean if count else None, error if count > 1 else None, count)
            for mean, error, count in zip(means.tolist(), errors.tolist(), self.counts.tolist(), strict=True)
        ]


def eliminate(root: Root, evaluator: Evaluator, budget: Budget, horizon: int, standings: Standings) -> Analysis:
    """A count of rollouts is a limit, and ends once one plan is left. Time is all used, on the best two at least."""
    if budget.simulations < len(rivals := standings.rivals):
        standings.keep(rivals[np.argsort(-standings.prior[rivals], kind="stable")[: budget.simulations]])
    with suppress(OutOfTime):
        while left := budget.left():
            rivals = standings.rivals
            wanted = min(max(_SMALLEST_ROUND, standings.counts.max() // 4), _LARGEST_ROUND) if root.face_down > 1 else 1
            if not (count := min(wanted, max(left // len(rivals), budget.timed))):
                break
            sample = root.sample(count)
            states = np.array([root.after(root.plans[rival], sample, as_deck(evaluator)) for rival in rivals])
            values = roll_out(root, evaluator, states, root.face_down, horizon, budget)
            standings.add(values, _NEGLIGIBLE / budget.simulations**0.5, 1 + budget.timed)
            if len(standings.rivals) == 1 or root.face_down <= 1:  # one unseen card makes one determinization
                break
    return ranked(root.plans, softmax(-standings.behind / _TEMPERATURE), estimates=standings.estimates())


def monte_carlo(root: Root, evaluator: Evaluator, budget: Budget, horizon: int = 5) -> Analysis:
    """A simulation is one rollout of one plan."""
    return eliminate(root, evaluator, budget, horizon, Standings(SCORE_WORTH * root.scores, PRIOR_DEVIATION))


def monte_carlo_after_a_look(root: Root, evaluator: Evaluator, budget: Budget, horizon: int = 5) -> Analysis:
    """The prior comes from the likely plans' values over the next card, which tell far more than their scores."""
    prior, state, looks = _SCORE_ALONE * root.scores, root.simulator.sample(root.view, 1, root.rng), list[float]()
    with suppress(OutOfTime):
        for plan in root.plans[: min(_MAX_LOOKS, (root.scores > -_WIDEST_GAP).sum())]:
            looks.append(over_next_card(evaluator, state, plan, budget))
    looked = slice(len(looks))
    prior[looked] = _LOOK_WORTH * (np.array(looks) - looks[:1]) + _SCORE_BESIDE_A_LOOK * root.scores[looked]
    if budget.simulations > 1 and budget.left():
        return eliminate(root, evaluator, budget, horizon, Standings(prior, _DEVIATION_AFTER_A_LOOK))
    estimates = [Estimate(look) for look in looks] + [Estimate()] * (len(prior) - len(looks))
    return ranked(root.plans, softmax(prior / _TEMPERATURE), estimates=estimates)
