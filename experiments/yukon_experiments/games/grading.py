"""Deals that are proved winnable, graded by how many of three fair agents win them."""

import functools
import random
import threading
from collections.abc import Callable

from yukon_agents import Agent, load, solve
from yukon_env import Game
from yukon_env.errors import one_of
from yukon_experiments.games.playing import play_game

PANEL = ("greedy", "ppo", "ppo-board")  # at version 1, so that a deal keeps its grade
GRADES = {"easy": {3}, "medium": {1, 2}, "hard": {0}}  # the wins of the panel
DEALS = range(1, 1_000_000)
_SOLVER_NODES = 50_000  # a deal that needs more is passed over
_playing = threading.Lock()  # an agent plays one game at a time


@functools.cache
def panel() -> list[Agent]:
    return [load(name, version=1) for name in PANEL]


def has_grade(deal: int, grade: str) -> bool:
    """An agent's win proves a deal winnable. Where none wins, the solver must."""
    game, wanted, wins = Game(deal), GRADES[one_of("the grade", grade, GRADES)], 0
    for played, agent in enumerate(panel(), 1):
        with _playing:
            wins += play_game(agent, game).outcome == "won"
        if wanted.isdisjoint(range(wins, wins + len(PANEL) - played + 1)):
            return False
    return wins > 0 or solve(game, _SOLVER_NODES).verdict == "won"


def find_deal(grade: str, between_deals: Callable[[], None] = lambda: None) -> int:
    """A random deal of that grade. Raising from `between_deals` ends the search."""
    while not has_grade(deal := random.choice(DEALS), grade):
        between_deals()
    return deal
