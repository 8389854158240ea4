"""What a plan is worth to a fair player: the probability of winning if it is played and `ppo` plays on."""

import numpy as np

from yukon_agents.agent import Plan
from yukon_agents.networks.rollouts import DEFAULT_HORIZON
from yukon_agents.players.shipped import shipped_network
from yukon_agents.search.evaluators import CheckedEvaluator
from yukon_agents.search.lookahead import next_card_values
from yukon_agents.search.root import Root
from yukon_agents.solver.solution import solve
from yukon_env.arrays import FloatArray
from yukon_env.game import Game

_SEED = 1  # of the determinizations; a search meets different ones, so its favourite is not flattered here
_ENDGAME_NODES = 20_000


def blind(game: Game) -> Game:
    """Return the same position with made-up face-down cards, so that whatever is computed from it is fair."""
    return Game(game.view().filled(), rules=game.rules)


def after(game: Game, plan: Plan) -> Game:
    """Return a copy of the game in which the plan has been played."""
    game = game.copy()
    for action in plan:
        game.play(action)
    return game


def forced_moves(game: Game) -> list[int]:
    """Return the moves before the next real choice: sole plans that turn no card, such as an Ace going home."""
    moves: list[int] = []
    while len(plans := game.plans("plans-v2")) == 1:
        later = after(game, plans[0])
        if later.face_down < game.face_down or not later.plans("plans-v2"):
            break
        game, moves = later, moves + plans[0]
    return moves


def mean_and_error(values: FloatArray) -> tuple[float, float]:
    """Return the mean of the values and its standard error."""
    return float(values.mean()), float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else 0.0


def whole_squares(count: int, game: Game) -> int:
    """Round a number of determinizations so that every unseen card lies in every place equally often."""
    cards = max(game.face_down, 1)
    return cards * max(round(count / cards), 1)


class Chances:
    """Values plans with the shipped scorer.

    Games with the same unseen cards meet the same determinizations, so luck cancels between their plans.
    """

    def __init__(self) -> None:
        self._scorer = shipped_network("ppo")

    def by_lookahead(self, game: Game, plans: list[Plan]) -> FloatArray:
        """Return the critic's value of each plan over the next card. This is rougher than rollouts, and far faster."""
        critic = CheckedEvaluator(self._scorer.rollouts(0))
        return next_card_values(Root(game, plans, seed=_SEED), critic, plans, follow=True)

    def by_rollouts(self, game: Game, plan: Plan, start: int, stop: int) -> FloatArray:
        """Return the plan's value in each of the determinizations with these numbers."""
        root = Root(game, [plan], seed=_SEED, deck=True)
        states = root.after(plan, root.sample(stop)[start:] if game.face_down > 1 else root.sample(1))
        turned = game.face_down - int(root.simulator.face_down(states).max(initial=0))
        rollouts = self._scorer.rollouts(max(DEFAULT_HORIZON - turned, 0))  # so that all plans end equally late
        values = rollouts.value(root.simulator, states, root.rng)
        if game.face_down <= 1 and not values[0]:  # with nothing left to hide, the solver is fair
            values[0] = solve(after(game, plan), _ENDGAME_NODES).verdict == "won"
        return np.broadcast_to(values.clip(0, 1), stop - start)
