"""Agents that check an evaluator's favourites by rollouts."""

import functools

import numpy as np

from yukon_agents.agent import Agent, Decision, ranked
from yukon_agents.networks.evaluator import Choices, Evaluator
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.players.policy import EvaluatorAgent
from yukon_agents.players.registry import built_in
from yukon_agents.search.batched import roll_out_batch
from yukon_agents.search.race import BATCH, race
from yukon_agents.search.rollouts import CompiledRollouts
from yukon_agents.solver import solve, warm_up
from yukon_env.core.cards import CARDS
from yukon_env.core.rules import Array
from yukon_env.errors import whole_number
from yukon_env.game import Game
from yukon_env.native.bits import stream_start
from yukon_env.observations.outlook.guesses import GUESSES, MOST_GUESSES
from yukon_env.text.notation import parse_action

MOST_ROLLOUTS = 1_000_000


def _winning_start(world: Game, nodes: int) -> tuple[int, ...]:
    """The solver's win in a made-up game, as far as the first card that it turns; nothing if it finds none."""
    face_down, actions = world.face_down, []
    for move in solve(world, nodes, version=1).moves:
        if world.face_down == face_down and world.bad_links:
            world.play(move)
            actions.append(parse_action(move))
    return tuple(actions)


def padded(plans: list[list[int]]) -> Array:
    rows = np.full((len(plans), max(map(len, plans))), -1)
    for row, plan in zip(rows, plans, strict=True):
        row[: len(plan)] = plan
    return rows


def raced_decision(plans: list[list[int]], preferences: Array, rollouts: list[Array]) -> Decision:
    best = preferences.argmax()
    estimates = [(float(v.mean()), float(v.std(ddof=1) / len(v) ** 0.5) if len(v) > 1 else None) for v in rollouts]
    return Decision(plans[best], lambda: ranked(plans, preferences, estimates[best][0], estimates))


class SearchAgent(EvaluatorAgent):
    """Races the plans. If all of them lose, it asks the solver for a way out of made-up games.

    `budget` is the most rollouts for one race. A rollout goes on until `horizon` more cards are turned, and is
    worth what the critic then says. Without a critic of winning, it goes on to the end.
    """

    _DESPERATE = 0.02  # above this chance of winning, the solver's lines are no better than the plans
    _SOLVED_WORLDS, _SOLVER_NODES = 12, 20_000

    def __init__(self, evaluator: Evaluator | Run, budget: int, horizon: int = 5, guesses: int = GUESSES) -> None:
        self.budget = whole_number("budget", budget, 1, MOST_ROLLOUTS)
        self.horizon = whole_number("horizon", horizon, 1, CARDS)
        super().__init__(evaluator, guesses)

    def rehearse(self, game: Game) -> None:
        super().rehearse(game)
        compiled = CompiledRollouts.fit(self.evaluator)
        self._rollouts = (
            CompiledRollouts(self.evaluator) if compiled else functools.partial(roll_out_batch, self.evaluator)
        )
        self._roll_out(game, game.plans()[:1], 0, 1)
        warm_up(1)

    def _roll_out(self, game: Game, plans: list[list[int]], first_world: int, worlds: int) -> Array:
        values, seed = np.empty((len(plans), worlds)), stream_start(self.seed) >> 1
        self._rollouts(game.position, padded(plans), seed, first_world, game.face_down - self.horizon, values)
        return values

    def choose(self, game: Game, choices: Choices) -> Decision:
        likeliest = np.argsort(-choices.scores, kind="stable")[: self.budget]
        plans = [choices.plans[row] for row in likeliest]

        def roll_out(rivals: Array, first_world: int, worlds: int) -> Array:
            return self._roll_out(game, [plans[rival] for rival in rivals], first_world, worlds)

        budget = self.budget if game.face_down > 1 else len(plans)  # one unseen card makes one world
        return raced_decision(plans, *race(roll_out, choices.scores[likeliest].clip(-1e30, 1e30), budget))

    def _ways_out(self, game: Game, mask: Array) -> list[list[int]]:
        bad = int(game.position["bad"])
        if any(bad == earlier for earlier, _ in self.visits):  # asked already, and only quiet moves came since
            return []
        rng, seen = np.random.default_rng([self.seed, bad]), game.observe()
        worlds = [Game.from_observation(seen, rng, game.foundation_return) for _ in range(self._SOLVED_WORLDS)]
        starts = {_winning_start(world, self._SOLVER_NODES) for world in {w.key(): w for w in worlds}.values()}
        return [list(start) for start in sorted(starts) if start and mask[start[0]]]

    def decide(self, game: Game, mask: Array) -> Decision:
        raced = super().decide(game, mask)
        if (raced.explain().win_chance or 0) > self._DESPERATE or not (ways := self._ways_out(game, mask)):
            return raced
        plans = [*ways, raced.plan]  # a tie goes to the solver's line, which is known to win somewhere
        values = self._roll_out(game, plans, 0, 2 * BATCH)
        best = values.mean(1).argmax()
        return raced_decision([plans[best]], np.ones(1), [values[best]])


@built_in("search", version=1, weights=SHIPPED / "linear")
def _search(budget: int = 200, horizon: int = 5) -> Agent:
    return SearchAgent(Run.read(SHIPPED / "linear"), budget, horizon, MOST_GUESSES)


@built_in("ppo-search", version=1, weights=SHIPPED / "ppo")
def _ppo_search(budget: int = 400, horizon: int = 5) -> Agent:
    return SearchAgent(Run.read(SHIPPED / "ppo"), budget, horizon, MOST_GUESSES)
