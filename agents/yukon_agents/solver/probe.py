"""The former name of depth_first.py, until its callers have switched."""

from yukon_agents.solver.depth_first import LOST, WON

__all__ = ["LOST", "WON"]
