"""Yukon players, fair ones that see only the table, and a solver that sees every card."""

from yukon_agents.agent import Agent, Analysis, Candidate, Decision, FairAgent, Rules
from yukon_agents.analysis.advice import advise, in_words
from yukon_agents.analysis.review import Review, ReviewedMove, review
from yukon_agents.loading import load, load_evaluator
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.players.policy import EvaluatorAgent, PolicyAgent
from yukon_agents.players.searching import SearchAgent
from yukon_agents.solver.fair import FairPlay, best_play
from yukon_agents.solver.solution import Solution, solve
from yukon_agents.solver.verdicts import winnable

__all__ = [
    "Agent",
    "Analysis",
    "Candidate",
    "Decision",
    "Evaluator",
    "EvaluatorAgent",
    "FairAgent",
    "FairPlay",
    "PolicyAgent",
    "Review",
    "ReviewedMove",
    "Rules",
    "SearchAgent",
    "Solution",
    "advise",
    "best_play",
    "in_words",
    "load",
    "load_evaluator",
    "review",
    "solve",
    "winnable",
]
