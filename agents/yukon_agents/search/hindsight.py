"""Hindsight optimization (Chong, Givan and Chang, 2000; for solitaire, Bjarnason, Fern and Tadepalli, 2009).

It is flat Monte Carlo search in which a determinization is valued by solving it with all its cards known. The
determinizations are made up, so this is fair. It is weak in Yukon, because a player who sees every card can win after
almost any plan. Most decisions are therefore ties, which the heuristic breaks.
"""

from collections import Counter

import numpy as np

from yukon_agents.search.evaluators import HeuristicRollouts
from yukon_agents.solver.abstract_games import problems_of
from yukon_agents.solver.depth_first import LOST
from yukon_agents.solver.refinement import Solver
from yukon_env.arrays import FloatArray
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States, as_positions

_MAX_NODES, _MEGABYTES = 1000, 1  # for each determinization


class HindsightValue:
    """An evaluator whose value of a state is whether the solver, which sees its cards, can win it."""

    learned = False

    def __init__(self) -> None:
        self.work = Counter[str]()

    def prior(self, simulator: Simulator, states: States) -> FloatArray:
        """Return the heuristic's prior, with which flat Monte Carlo search breaks ties."""
        return HeuristicRollouts().prior(simulator, states)

    def value(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        """Return 0 for each state that the solver proves lost within its limit, and 1 for the others."""
        solver, values = Solver(_MEGABYTES), np.empty(len(states))  # it tries its last win first, which often fits
        for index, problem in enumerate(problems_of(as_positions(states))):
            values[index] = solver.decide(problem, _MAX_NODES) != LOST
            self.work["nodes"] += int(solver.search["nodes"])
        return values
