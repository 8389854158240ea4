"""Yukon players, fair ones that see only the table, and a solver that sees every card."""

from yukon_agents.agent import Agent, Analysis, Rules
from yukon_agents.loading import load
from yukon_agents.policy import PolicyAgent
from yukon_agents.solver import Solution, solve
from yukon_agents.verdicts import winnable

__all__ = ["Agent", "Analysis", "PolicyAgent", "Rules", "Solution", "load", "solve", "winnable"]
