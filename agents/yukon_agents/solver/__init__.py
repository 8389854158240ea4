"""The solver. It sees every card, so it is the ceiling for fair agents, never one of them."""

from yukon_agents.solver.solution import DEFAULT_MEGABYTES, DEFAULT_NODES, Solution, solve, warm_up

__all__ = ["DEFAULT_MEGABYTES", "DEFAULT_NODES", "Solution", "solve", "warm_up"]
