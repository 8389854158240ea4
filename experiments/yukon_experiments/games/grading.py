"""Deals that are proved winnable, graded by how many of three fair agents win them."""

import functools
import random
import threading

from yukon_agents import Agent, load, solve
from yukon_agents.cancelling import check_cancelled
from yukon_env import Game
from yukon_env.errors import one_of
from yukon_experiments.games.playing import play_game

PANEL = ("greedy", "ppo", "ppo-board")  # they play at version 1, so that a deal keeps its grade
GRADES = {"easy": {3}, "medium": {1, 2}, "hard": {0}}  # how many of them win
DEALS = range(1, 1_000_000)
_SOLVER_NODES = 50_000  # a deal that needs more is passed over
_playing = threading.Lock()  # an agent plays one game at a time


@functools.cache
def _panel() -> list[Agent]:
    return [load(name, version=1) for name in PANEL]


def has_grade(deal: int, grade: str) -> bool:
    """Return whether a deal is proved winnable and has this grade. The proof is an agent's win, or the solver's."""
    game, wanted, wins = Game(deal), GRADES[one_of("the grade", grade, GRADES)], 0
    for played, agent in enumerate(_panel(), 1):
        with _playing:
            wins += play_game(agent, game).outcome == "won"
        check_cancelled()
        if wanted.isdisjoint(range(wins, wins + len(PANEL) - played + 1)):
            return False
    return wins > 0 or solve(game, _SOLVER_NODES).verdict == "won"


def find_deal(grade: str) -> int:
    """Return a random deal of a grade: "easy", "medium" or "hard". The search is cancellable."""
    while True:
        deal = random.choice(DEALS)
        if has_grade(deal, grade):
            return deal
