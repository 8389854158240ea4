"""Version 2 of `ppo-search`: exact play at the end, and before that a race that starts from a look at the next card."""

import numpy as np

from yukon_agents.agent import Agent, Decision, ranked, softmax
from yukon_agents.networks.evaluator import Choices
from yukon_agents.networks.joined import Joined
from yukon_agents.networks.runs import SHIPPED
from yukon_agents.players.racing import RacingAgent, padded
from yukon_agents.players.registry import built_in
from yukon_agents.search.next_card import over_next_card
from yukon_agents.search.race import SCORE_WORTH
from yukon_agents.solver.fair import best_play
from yukon_env.core.rules import Array
from yukon_env.game import Game
from yukon_env.observations.outlook.guesses import MOST_GUESSES
from yukon_env.text.notation import parse_action

# In chances of winning, fitted to rollouts on fresh shuffles: what a plan gains for each unit of its value over the
# next card and of its score; the same for a score alone; and how far the true gain then lies from that.
_LOOK_WORTH, _SCORE_BESIDE_A_LOOK, _SCORE_ALONE, _SPREAD = 0.7, 0.0005, 0.0024, 0.014
_TEMPERATURE = 0.005  # of preferences without a race
_MOST_PLANS, _WIDEST_GAP = 6, 9.0  # of those that are looked at, and below the favourite's score
_EXACT_UNSEEN, _EFFORT_A_ROLLOUT, _LEAST_EFFORT = 5, 25, 5000


class ExpectimaxAgent(RacingAgent):
    FEWEST_ROLLOUTS = 0  # it then only looks at the next card

    def rehearse(self, game: Game) -> None:
        super().rehearse(game)
        self._look(game, game.plans()[:1])
        if self.budget:
            best_play(game, effort=10, worlds=2)

    def _look(self, game: Game, plans: list[list[int]]) -> Array:
        shared, values = self._rollouts, np.empty(len(plans))
        positions = game.state.positions.repeat(len(plans))
        over_next_card(shared.network, positions, padded(plans), shared.scratch[0], shared.memo, values)
        return values

    def choose(self, game: Game, choices: Choices) -> Decision:
        rows = np.argsort(-choices.scores, kind="stable")
        plans, scores = [choices.plans[row] for row in rows], choices.scores[rows] - choices.scores.max()
        looks = self._look(game, plans[: min(_MOST_PLANS, (scores > -_WIDEST_GAP).sum())])
        gains = _SCORE_ALONE * scores.astype(np.float64)
        gains[: len(looks)] = _LOOK_WORTH * (looks - looks[0]) + _SCORE_BESIDE_A_LOOK * scores[: len(looks)]
        if self.budget < 2:
            preferences, best = softmax(gains / _TEMPERATURE), gains.argmax()
            estimates = [(look, None) for look in looks.tolist()] + [(None, None)] * (len(plans) - len(looks))
            return Decision(plans[best], lambda: ranked(plans, preferences, estimates[best][0], estimates))
        return self._race(game, plans, gains / SCORE_WORTH, _SPREAD)

    def decide(self, game: Game, mask: Array) -> Decision:
        if self.budget and game.face_down <= _EXACT_UNSEEN:
            best = best_play(game, max(_EFFORT_A_ROLLOUT * self.budget, _LEAST_EFFORT))
            plan = list(map(parse_action, best.moves))
            if plan and mask[plan[0]] and best.least == best.most:
                return Decision.only(plan, best.least)
        return super().decide(game, mask)


@built_in("ppo-search", version=2, weights=SHIPPED / "ppo")
def _ppo_search(budget: int = 320, horizon: int = 5) -> Agent:
    return ExpectimaxAgent(Joined(MOST_GUESSES), budget, horizon, MOST_GUESSES, far_plans=True)
