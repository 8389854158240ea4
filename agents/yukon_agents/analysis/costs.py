"""What a move gave up, judged from the face-up cards alone."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from yukon_agents.agent import Agent, Plan
from yukon_agents.analysis.advice import MAX_PLANS, plans_of
from yukon_agents.analysis.chances import Chances, after, forced_moves, mean_and_error, whole_squares
from yukon_agents.cancelling import check_cancelled
from yukon_env.arrays import FloatArray
from yukon_env.game import Game

MISTAKE_COST = 0.05  # a move is a mistake if it costs this much win probability
_STANDARD_ERRORS = 2.5  # and at least this many standard errors
_PROMISING = 0.005  # by how much an alternative must lead in the lookahead to get rollouts
_ALTERNATIVES, _FIRST_ROUND = 2, 42  # plans that get rollouts, and the determinizations after which one may be dropped


class Continuation(NamedTuple):
    """A way to play on, with its value in each determinization and its value by one-step lookahead."""

    values: FloatArray
    lookahead: float


class MoveCost(NamedTuple):
    """The verdict on one move."""

    best: Continuation  # the one that was played, unless another is better
    better: Plan = ()
    cost: float = 0.0
    mistake: bool = False


class MoveEvaluator:
    """Compares what was played with the other plans: by lookahead first, and the most promising by rollouts.

    Args:
        rollouts: About how many rollouts each plan gets.
        agent: If it is given, only its plans are compared.
    """

    def __init__(self, rollouts: int, agent: Agent | None = None) -> None:
        self._rollouts, self._agent, self._chances = rollouts, agent, Chances()

    def continuation(self, game: Game, plan: Plan) -> Continuation:
        """Return the values of playing a plan, which may be empty, and then going on as `ppo` does."""
        values = self._chances.by_rollouts(game, plan, 0, whole_squares(self._rollouts, game))
        return Continuation(values, float(self._chances.by_lookahead(game, [plan])[0]))

    def _alternatives(self, game: Game) -> list[tuple[float, Plan]]:
        check_cancelled()
        plans: list[Plan]
        if self._agent:
            plans = list(islice(plans_of(self._agent, game), MAX_PLANS))
        else:
            forced = forced_moves(game)
            plans = [forced + plan for plan in after(game, forced).plans("plans-v2")]
        values = self._chances.by_lookahead(game, plans).tolist() if plans else []
        return sorted(zip(values, plans, strict=True), key=lambda pair: -pair[0])[:_ALTERNATIVES]

    def cost(self, game: Game, played: Continuation) -> MoveCost:
        """Return what a continuation gives up in a game whose face-down cards are made up.

        The continuation starts in that position, or in a later one with the same cards unseen.
        """
        best, total = played, len(played.values)
        better: Plan = ()
        first_round = min(whole_squares(_FIRST_ROUND, game), total)
        for lookahead, plan in self._alternatives(game) if played.values.mean() < 1 else ():
            if lookahead < played.lookahead + _PROMISING and game.face_down > 1:
                break
            values = self._chances.by_rollouts(game, plan, 0, first_round)
            gain, error = mean_and_error(values - best.values[:first_round])
            if gain + error <= 0:
                continue
            values = np.append(values, self._chances.by_rollouts(game, plan, first_round, total))
            if values.mean() > best.values.mean():
                best, better = Continuation(values, lookahead), plan
        cost, error = mean_and_error(best.values - played.values)
        return MoveCost(best, better, cost, cost >= max(MISTAKE_COST, _STANDARD_ERRORS * error))
