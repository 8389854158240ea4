"""What the searching agents share: a race of rollouts between plans."""

import functools
from typing import Any

import numpy as np

from yukon_agents.agent import Decision, ranked
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.runs import Run
from yukon_agents.players.policy import EvaluatorAgent
from yukon_agents.search.batched import roll_out_batch
from yukon_agents.search.race import SPREAD, race
from yukon_agents.search.rollouts import CompiledRollouts
from yukon_env.core.cards import CARDS
from yukon_env.core.rules import Array
from yukon_env.errors import whole_number
from yukon_env.game import Game
from yukon_env.native.bits import stream_start

MOST_ROLLOUTS = 1_000_000


def padded(plans: list[list[int]]) -> Array:
    rows = np.full((len(plans), max(map(len, plans))), -1)
    for row, plan in zip(rows, plans, strict=True):
        row[: len(plan)] = plan
    return rows


def raced_decision(plans: list[list[int]], preferences: Array, rollouts: list[Array]) -> Decision:
    best = preferences.argmax()
    estimates = [(float(v.mean()), float(v.std(ddof=1) / len(v) ** 0.5) if len(v) > 1 else None) for v in rollouts]
    return Decision(plans[best], lambda: ranked(plans, preferences, estimates[best][0], estimates))


class RacingAgent(EvaluatorAgent):
    """`budget` is the most rollouts for one race. A rollout goes on until `horizon` more cards are turned, and is
    worth what the critic then says. Without a critic of winning, it goes on to the end.
    """

    FEWEST_ROLLOUTS = 1

    def __init__(self, evaluator: Evaluator | Run, budget: int, horizon: int, guesses: int, far_plans: bool) -> None:
        self.budget = whole_number("budget", budget, self.FEWEST_ROLLOUTS, MOST_ROLLOUTS)
        self.horizon = whole_number("horizon", horizon, 1, CARDS)
        super().__init__(evaluator, guesses, far_plans)

    def rehearse(self, game: Game) -> None:
        super().rehearse(game)
        compiled = CompiledRollouts.fit(self.evaluator)
        self._rollouts: Any = (
            CompiledRollouts(self.evaluator) if compiled else functools.partial(roll_out_batch, self.evaluator)
        )
        self._roll_out(game, game.plans()[:1], 0, 1)

    def _roll_out(self, game: Game, plans: list[list[int]], first_world: int, worlds: int) -> Array:
        values, seed = np.empty((len(plans), worlds)), stream_start(self.seed) >> 1
        self._rollouts(game.position, padded(plans), seed, first_world, game.face_down - self.horizon, values)
        return values

    def _race(self, game: Game, plans: list[list[int]], scores: Array, spread: float = SPREAD) -> Decision:
        likeliest = np.argsort(-scores, kind="stable")[: self.budget]
        plans = [plans[row] for row in likeliest]

        def roll_out(rivals: Array, first_world: int, worlds: int) -> Array:
            return self._roll_out(game, [plans[rival] for rival in rivals], first_world, worlds)

        budget = self.budget if game.face_down > 1 else len(plans)  # one unseen card makes one world
        return raced_decision(plans, *race(roll_out, scores[likeliest].clip(-1e30, 1e30), budget, spread))
