"""Agents that play by a trained scorer: alone, or checking its favourites by rollouts."""

import numpy as np

from yukon_agents.agent import Analysis, softmax
from yukon_agents.network import judge
from yukon_agents.policy import ChoosingAgent
from yukon_agents.race import BATCH, race
from yukon_agents.rollouts import SEARCH_ROOM, live_chance, new_memo, roll_out_plans
from yukon_agents.runs import Run
from yukon_agents.solver import solve, warm_up
from yukon_env.bits import stream_start
from yukon_env.cards import CARDS
from yukon_env.encodings import OF_PLANS
from yukon_env.errors import YukonError, whole_number
from yukon_env.game import Game
from yukon_env.guesses import GUESSES
from yukon_env.move_features import row_actions
from yukon_env.notation import parse_action
from yukon_env.rules import Array

MOST_ROLLOUTS = 1_000_000


class ScorerAgent(ChoosingAgent):
    """One evaluation of the network for each decision, on an observation whose outlook has this many `guesses`."""

    def __init__(self, run: Run, guesses: int = GUESSES) -> None:
        self._network, self._settings, self.guesses = run.network(), run.settings, guesses
        self._rooms = np.zeros(1, SEARCH_ROOM)
        super().__init__(run.settings.observation, run.settings.mask_repeats)

    def _rehearse(self, game: Game) -> None:
        self._weigh(game, self._choices(game, game.action_mask()))

    def _judge(self, game: Game, choices: dict[int, list[int]]) -> tuple[list[int], Array, Array]:
        """The choices in the order of the rows, with their scores and values."""
        rows = game.observe(self.observation, self.guesses)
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
            win_chance *= live_chance(game.position, 8, self._rooms[0])
        return actions, chances, win_chance


def _winning_start(world: Game, nodes: int) -> tuple[int, ...]:
    """The solver's win in a made-up game, as far as the first card that it turns; nothing if it finds none."""
    face_down, actions = world.face_down, []
    for move in solve(world, nodes).moves:
        if world.face_down == face_down and world.bad_links:
            world.play(move)
            actions.append(parse_action(move))
    return tuple(actions)


class SearchAgent(ScorerAgent):
    """Races the plans. If all of them lose, it asks the solver for a way out of made-up games.

    `budget` is the most rollouts for one race. A rollout goes on until `horizon` more cards are turned, and is
    worth the mean of the scorer's values at its last few turns.
    """

    _DESPERATE = 0.02  # above this chance of winning, the solver's lines are no better than the plans
    _SOLVED_WORLDS, _SOLVER_NODES = 12, 20_000

    def __init__(self, run: Run, budget: int, horizon: int, guesses: int = GUESSES) -> None:
        if run.settings.observation not in OF_PLANS or run.settings.reward != "win":
            raise YukonError('only a scorer trained on "plans" or "plans-v2" with the reward "win" can guide a search')
        self.budget = whole_number("budget", budget, 1, MOST_ROLLOUTS)
        self.horizon = whole_number("horizon", horizon, 1, CARDS)
        self._memo = new_memo()
        super().__init__(run, guesses)

    def _rehearse(self, game: Game) -> None:
        super()._rehearse(game)
        self._roll_out(game, game.plans(), 0, 1)
        warm_up()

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
        actions, scores, _ = self._judge(game, choices)
        likeliest = np.argsort(-scores, kind="stable")[: self.budget]
        plans = [choices[actions[row]] for row in likeliest]

        def roll_out(rivals: Array, first_world: int, worlds: int) -> Array:
            return self._roll_out(game, [plans[rival] for rival in rivals], first_world, worlds)

        budget = self.budget if game.face_down > 1 else len(plans)  # one unseen card makes one world
        return [plan[-1] for plan in plans], *race(roll_out, scores[likeliest], budget)

    def _ways_out(self, game: Game, mask: Array) -> list[list[int]]:
        bad = int(game.position["bad"])
        if any(bad == earlier for earlier, _ in self._visits):  # asked already, and only quiet moves came since
            return []
        rng, seen = np.random.default_rng([self._seed, bad]), game.observe()
        worlds = [Game.from_observation(seen, rng, game.foundation_return) for _ in range(self._SOLVED_WORLDS)]
        starts = {_winning_start(world, self._SOLVER_NODES) for world in {w.key(): w for w in worlds}.values()}
        return [list(start) for start in sorted(starts) if start and mask[start[0]]]

    def _decide(self, game: Game, mask: Array) -> tuple[list[int], Analysis]:
        plan, analysis = super()._decide(game, mask)
        if (analysis.win_chance or 0) > self._DESPERATE or not (ways := self._ways_out(game, mask)):
            return plan, analysis
        plans = [*ways, plan]  # a tie goes to the solver's line, which is known to win somewhere
        values = self._roll_out(game, plans, 0, 2 * BATCH).mean(1)
        plan = plans[values.argmax()]
        return plan, Analysis({plan[0]: 1.0}, float(values.max()))
