"""Hindsight optimization (Chong, Givan and Chang 2000; for solitaire, Bjarnason, Fern and Tadepalli 2009).

The solver judges each plan in a few determinizations, whose cards it sees. Such a player wins after almost any plan,
so most plans tie. Rollouts, which do not see the cards, choose among those that win the most.
"""

from contextlib import suppress

import numpy as np

from yukon_agents.agent import Analysis
from yukon_agents.cancelling import cancellable
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.search.budget import Budget, OutOfTime
from yukon_agents.search.monte_carlo import PRIOR_DEVIATION, Standings, eliminate
from yukon_agents.search.root import SCORE_WORTH, Root
from yukon_agents.solver.lines import setups_of
from yukon_agents.solver.probe import LOST
from yukon_agents.solver.refinement import Prober
from yukon_env.simulator.states import as_positions

_NODES = 1000  # for each question; what the solver cannot refute in these is taken for a win
_TIE = 1  # among so few determinizations, one more loss says next to nothing
_ROLLOUTS_A_QUESTION = 16
_SOLVERS_SHARE = 0.7  # of the time


def hindsight(root: Root, evaluator: Evaluator, budget: Budget, horizon: int = 5) -> Analysis:
    """A simulation is one question to the solver."""
    solving = budget.share(_SOLVERS_SHARE)
    prober, losses = Prober(1), np.zeros(len(root.plans))
    with suppress(OutOfTime), cancellable(solving.check):
        while solving.left() and solving.spent + len(root.plans) <= solving.simulations:
            sample, lost = root.sample(1), []
            for setup in setups_of(
                as_positions(np.concatenate([root.after(plan, sample, False) for plan in root.plans]))
            ):
                lost.append(prober.decide(setup, _NODES) == LOST)
                budget.work["nodes"] += int(prober.search["nodes"])
            losses, solving.spent = losses + lost, solving.spent + len(lost)
            if root.face_down <= 1:
                break
    standings = Standings(SCORE_WORTH * root.scores, PRIOR_DEVIATION)
    standings.keep(np.flatnonzero(losses <= losses.min() + _TIE))
    budget.simulations = budget.simulations if budget.timed else budget.simulations * _ROLLOUTS_A_QUESTION
    return eliminate(root, evaluator, budget, horizon, standings)
