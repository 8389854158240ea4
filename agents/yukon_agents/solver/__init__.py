"""Exact searches: `solve` sees every card, while `optimal_value` and `best_play` find the best fair play."""

from yukon_agents.solver.solution import DEFAULT_MEGABYTES, DEFAULT_NODES, Solution, solve

__all__ = ["DEFAULT_MEGABYTES", "DEFAULT_NODES", "Solution", "solve"]
