"""Agents that play by a trained scorer: alone, or checking its favourites by rollouts."""

import numpy as np

from yukon_agents.agent import softmax
from yukon_agents.network import judge
from yukon_agents.policy import PolicyAgent
from yukon_agents.rollouts import SEARCH_ROOM, live_share, new_memo, roll_out_plans
from yukon_agents.runs import Run
from yukon_env.bits import stream_start
from yukon_env.cards import CARDS
from yukon_env.encodings import OF_PLANS
from yukon_env.errors import YukonError, whole_number
from yukon_env.game import Game
from yukon_env.move_features import row_actions
from yukon_env.rules import Array

MOST_ROLLOUTS = 1_000_000


class ScorerAgent(PolicyAgent):
    """One evaluation of the network for each decision."""

    def __init__(self, run: Run) -> None:
        self._network, self._settings = run.network(), run.settings
        self._rooms = np.zeros(1, SEARCH_ROOM)
        self.observation, self.mask_repeats = run.settings.observation, run.settings.mask_repeats
        self._warm_up()

    def _rehearse(self, game: Game) -> None:
        self._weigh(game, self._choices(game, game.action_mask()))

    def _judge(self, game: Game, choices: dict[int, list[int]]) -> tuple[list[int], Array, Array]:
        """The choices in the order of the rows, with their scores and values."""
        rows = game.observe(self.observation)
        rows = rows[[action in choices for action in row_actions(rows).tolist()]]
        results = np.empty((len(rows), 2), np.float32)
        judge(self._network, rows, len(rows), results)
        return row_actions(rows).tolist(), results[:, 0], results[:, 1]

    def _weigh(self, game: Game, choices: dict[int, list[int]]) -> tuple[list[int], Array, float | None]:
        actions, scores, values = self._judge(game, choices)
        chances = softmax(scores)
        if self._settings.reward != "win":
            return actions, chances, None
        win_chance = float(chances @ (1 + np.tanh(values / 2)) / 2)
        if self._settings.end_dead_ends:  # then the critic has only ever seen positions that were no dead end
            win_chance *= live_share(game.position, 64, self._rooms[0])
        return actions, chances, win_chance


class SearchAgent(ScorerAgent):
    """Plays each likely plan out in the same worlds, and drops those that fall behind.

    `budget` is the most rollouts for one decision. A rollout goes on until `horizon` more cards are turned, and is
    worth the mean of the scorer's values at its last few turns.
    """

    _BATCH = 12  # worlds between two looks at the standings
    _WIDEST = 6  # plans compared
    # In chances of winning, as measured on fresh shuffles:
    _SCORE_WORTH = 0.002  # of a unit of score
    _SPREAD = 0.025  # of a plan's true gain around what its score suggests
    _UNSEEN_SWING = 0.01  # variance allowed for a difference too rare to have shown yet
    # A plan is dropped once _DOUBT deviations would not lift its gain above _NEGLIGIBLE.
    _DOUBT, _NEGLIGIBLE = 1.7, 0.003

    def __init__(self, run: Run, budget: int, horizon: int) -> None:
        if run.settings.observation not in OF_PLANS or run.settings.reward != "win":
            raise YukonError('only a scorer trained on the observation "plans" and the reward "win" can guide a search')
        self.budget = whole_number("budget", budget, 1, MOST_ROLLOUTS)
        self.horizon = whole_number("horizon", horizon, 1, CARDS)
        self._memo = new_memo()
        super().__init__(run)

    def _rehearse(self, game: Game) -> None:
        super()._rehearse(game)
        self._roll_out(game, game.plans(), 0, 1)

    def _roll_out(self, game: Game, plans: list[list[int]], first_world: int, worlds: int) -> Array:
        padded = np.full((len(plans), max(map(len, plans))), -1)
        for row, plan in zip(padded, plans, strict=True):
            row[: len(plan)] = plan
        values, seed = np.empty((len(plans), worlds)), stream_start(self._seed) >> 1
        horizon = game.face_down - self.horizon
        roll_out_plans(
            self._network, game.position, padded, seed, first_world, horizon, self._rooms[0], self._memo, values
        )
        return values

    def _weigh(self, game: Game, choices: dict[int, list[int]]) -> tuple[list[int], Array, float | None]:
        if len(choices) == 1 or self.budget < 2:
            return super()._weigh(game, choices)
        actions, scores, _ = self._judge(game, choices)
        rivals = np.argsort(-scores, kind="stable")[: min(self._WIDEST, self.budget)]
        compared, behind = rivals, np.zeros(len(actions))
        values, left = np.empty((len(rivals), 0)), self.budget
        while len(rivals) > 1 and left >= len(rivals):
            worlds = 1 if game.face_down < 2 else min(max(self._BATCH, values.shape[1] // 4), left // len(rivals))
            plans = [choices[actions[rival]] for rival in rivals]
            values = np.hstack([values, self._roll_out(game, plans, values.shape[1], worlds)])
            left = 0 if game.face_down < 2 else left - worlds * len(rivals)
            keep, behind[rivals], win_chance = self._standings(values, scores[rivals])
            rivals, values = rivals[keep], values[keep]
        return [actions[plan] for plan in compared], softmax(-behind[compared] / self._SPREAD * 4), win_chance

    def _lead_over(self, leader: int, values: Array, scores: Array) -> tuple[Array, Array]:
        """What each plan gains over the leader: the mean and deviation of a belief that starts from the scores."""
        gains, worlds = values - values[leader], values.shape[1]
        noise = (gains.var(1) + self._UNSEEN_SWING / worlds) / worlds
        trust = self._SPREAD**2 / (self._SPREAD**2 + noise)
        expected = self._SCORE_WORTH * (scores - scores[leader])
        return trust * gains.mean(1) + (1 - trust) * expected, (trust * noise) ** 0.5

    def _standings(self, values: Array, scores: Array) -> tuple[Array, Array, float]:
        """Which plans stay in the race, how far each is behind the leader, and the leader's value."""
        leader = int(self._lead_over(0, values, scores)[0].argmax())
        gain, doubt = self._lead_over(leader, values, scores)
        keep = gain + self._DOUBT * doubt > self._NEGLIGIBLE
        keep[leader] = keep[gain.argmax()] = True
        return keep, gain.max() - gain, float(values[gain.argmax()].mean())
