"""Hindsight optimization (Chong, Givan and Chang, 2000; for solitaire, Bjarnason, Fern and Tadepalli, 2009).

It is flat Monte Carlo search in which a determinization is valued by solving it with all its cards known. The
determinizations are made up, so this is fair. It is weak in Yukon, because a player who sees every card can win after
almost any plan.
"""

from collections import Counter

import numpy as np

from yukon_agents.solver.abstract_games import problems_of
from yukon_agents.solver.depth_first import LOST, WON
from yukon_agents.solver.refinement import Solver
from yukon_env.arrays import FloatArray
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States, as_positions

_MAX_NODES, _MEGABYTES = 1000, 1  # for each determinization
_VALUES, _UNDECIDED = {WON: 1.0, LOST: 0.0}, 0.5


class HindsightValue:
    """An evaluator whose value of a state is whether the solver, which sees its cards, can win it."""

    learned = False

    def __init__(self) -> None:
        self.work = Counter[str]()

    def value(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        """Return 1 for each state that is won, 0 for one that is proved lost, and 0.5 if the solver gives up."""
        solver, values = Solver(_MEGABYTES), np.empty(len(states))  # it tries its last win first, which often fits
        for index, problem in enumerate(problems_of(as_positions(states))):
            values[index] = _VALUES.get(solver.decide(problem, _MAX_NODES), _UNDECIDED)
            self.work["nodes"] += int(solver.search["nodes"])
        return values
