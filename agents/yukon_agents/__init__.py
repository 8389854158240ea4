"""Agents, searches and analysis for Yukon. Every agent is fair, except the solver, which sees all cards."""

from yukon_agents.agent import Agent, Analysis, Candidate, Decision, Estimate, ranked, softmax
from yukon_agents.analysis.advice import advise, in_words
from yukon_agents.analysis.regret import GameRegret, game_regret
from yukon_agents.analysis.review import Review, ReviewedMove, review
from yukon_agents.fair_agent import FairAgent
from yukon_agents.loading import load, load_evaluator
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.rollouts import NetworkRollouts
from yukon_agents.players.policy import EvaluatorAgent, PolicyAgent
from yukon_agents.players.searching import SearchAgent
from yukon_agents.search.budget import Budget
from yukon_agents.search.evaluators import HeuristicRollouts, SearchEvaluator
from yukon_agents.search.gumbel import gumbel
from yukon_agents.search.mcts import mcts
from yukon_agents.search.monte_carlo import flat_monte_carlo, monte_carlo
from yukon_agents.search.root import Root
from yukon_agents.solver.fair import FairPlay, best_play
from yukon_agents.solver.optimal import OptimalPlay, optimal_value
from yukon_agents.solver.solution import Solution, solve
from yukon_agents.solver.verdicts import winnable
from yukon_env.rules import Rules

__all__ = [
    "Agent",
    "Analysis",
    "Budget",
    "Candidate",
    "Decision",
    "Estimate",
    "Evaluator",
    "EvaluatorAgent",
    "FairAgent",
    "FairPlay",
    "GameRegret",
    "HeuristicRollouts",
    "NetworkRollouts",
    "OptimalPlay",
    "PolicyAgent",
    "Review",
    "ReviewedMove",
    "Root",
    "Rules",
    "SearchAgent",
    "SearchEvaluator",
    "Solution",
    "advise",
    "best_play",
    "flat_monte_carlo",
    "game_regret",
    "gumbel",
    "in_words",
    "load",
    "load_evaluator",
    "mcts",
    "monte_carlo",
    "optimal_value",
    "ranked",
    "review",
    "softmax",
    "solve",
    "winnable",
]
