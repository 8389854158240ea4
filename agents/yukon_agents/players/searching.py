"""Agents that check an evaluator's favourites by rollouts."""

import numpy as np

from yukon_agents.agent import Agent, Decision
from yukon_agents.networks.evaluator import Choices, Evaluator
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.players.racing import RacingAgent, raced_decision
from yukon_agents.players.registry import built_in
from yukon_agents.search.race import BATCH
from yukon_agents.solver import solve, warm_up
from yukon_env.core.rules import Array
from yukon_env.game import Game
from yukon_env.observations.outlook.guesses import GUESSES, MOST_GUESSES
from yukon_env.text.notation import parse_action


def _winning_start(world: Game, nodes: int) -> tuple[int, ...]:
    """The solver's win in a made-up game, as far as the first card that it turns; nothing if it finds none."""
    face_down, actions = world.face_down, []
    for move in solve(world, nodes, version=1).moves:
        if world.face_down == face_down and world.bad_links:
            world.play(move)
            actions.append(parse_action(move))
    return tuple(actions)


class SearchAgent(RacingAgent):
    """Races the plans. If all of them lose, it asks the solver for a way out of made-up games."""

    _DESPERATE = 0.02  # above this chance of winning, the solver's lines are no better than the plans
    _SOLVED_WORLDS, _SOLVER_NODES = 12, 20_000

    def __init__(self, evaluator: Evaluator | Run, budget: int, horizon: int = 5, guesses: int = GUESSES) -> None:
        super().__init__(evaluator, budget, horizon, guesses, far_plans=False)

    def rehearse(self, game: Game) -> None:
        super().rehearse(game)
        warm_up(1)

    def choose(self, game: Game, choices: Choices) -> Decision:
        return self._race(game, choices.plans, choices.scores)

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
