"""What a move gave up, judged from the face-up cards alone."""

from typing import NamedTuple

import numpy as np

from yukon_agents.agent import Agent
from yukon_agents.analysis.advice import MAX_PLANS, plans_of
from yukon_agents.analysis.chances import Chances, after, forced_moves, mean_and_error, whole_squares
from yukon_agents.cancelling import check_cancelled
from yukon_agents.search.root import Plan
from yukon_env.arrays import Array
from yukon_env.game import Game

# In chances of winning. A move is a mistake if it costs _MISTAKE, and _SURE standard errors.
_MISTAKE, _SURE = 0.05, 2.5
_PROMISING = 0.005  # the lead at a glance that earns a rival its rollouts
_RIVALS, _FIRST_LOOK = 2, 42  # plans, and determinizations


class Line(NamedTuple):
    """A way to play on, and its value in each determinization."""

    values: Array
    at_a_glance: float


class MoveCost(NamedTuple):
    best: Line  # the played line itself, unless another is better
    better: Plan = ()
    cost: float = 0.0
    mistake: bool = False


class Referee:
    """Sets a played line against the other plans: a glance at each, and rollouts of the most promising."""

    def __init__(self, rollouts: int, agent: Agent | None = None) -> None:
        self._rollouts, self._agent, self._chances = rollouts, agent, Chances()

    def _values(self, game: Game, plan: Plan, start: int, stop: int) -> Array:
        check_cancelled()
        return self._chances.by_rollouts(game, plan, start, stop)

    def line(self, game: Game, plan: Plan) -> Line:
        return Line(
            self._values(game, plan, 0, whole_squares(self._rollouts, game)), self._chances.at_a_glance(game, plan)
        )

    def _rivals(self, game: Game) -> list[tuple[float, list[int]]]:
        check_cancelled()
        if self._agent:
            plans = [list(plan) for plan in plans_of(self._agent, game)][:MAX_PLANS]
        else:
            forced = forced_moves(game)
            plans = [forced + plan for plan in after(game, forced).plans("plans-v2")]
        rivals = [(self._chances.at_a_glance(game, plan), plan) for plan in plans]
        return sorted(rivals, key=lambda rival: -rival[0])[:_RIVALS]

    def cost(self, game: Game, played: Line) -> MoveCost:
        """`game` must have made-up face-down cards. `played` starts there, or later with the same cards unseen."""
        best, better, early = played, list[int](), min(whole_squares(_FIRST_LOOK, game), len(played.values))
        for at_a_glance, plan in self._rivals(game) if played.values.mean() < 1 else ():
            if at_a_glance < played.at_a_glance + _PROMISING and game.face_down > 1:
                break
            values = self._values(game, plan, 0, early)
            if sum(mean_and_error(values - best.values[:early])) <= 0:
                continue
            values = np.append(values, self._values(game, plan, early, len(played.values)))
            if values.mean() > best.values.mean():
                best, better = Line(values, at_a_glance), plan
        cost, error = mean_and_error(best.values - played.values)
        return MoveCost(best, better, cost, cost >= max(_MISTAKE, _SURE * error))
