"""What a plan is worth to a fair player: the chance of winning if it is played, and `ppo` plays on."""

import numpy as np

from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.search.budget import Budget
from yukon_agents.search.critic import over_next_card
from yukon_agents.search.rollouts import as_deck, roll_out
from yukon_agents.search.root import Plan, Root
from yukon_agents.solver import solve
from yukon_env.arrays import Array
from yukon_env.game import Game
from yukon_env.text.view import View

_HORIZON = 5  # cards that a rollout turns before the critic is asked
_SEED = 1  # of the determinizations; a search meets others, so its favourite is not flattered here
_ENDGAME_NODES = 20_000


def blind(view: View, foundation_return: bool) -> Game:
    """A game with made-up face-down cards. All that is worked out from it is fair."""
    return Game(view.filled(), foundation_return)


def after(game: Game, plan: Plan) -> Game:
    game = game.copy()
    for action in plan:
        game.play(action)
    return game


def forced_moves(game: Game) -> list[int]:
    """What comes before the next real choice: sole plans that turn no card, such as an Ace going home."""
    moves: list[int] = []
    while len(plans := game.plans("plans-v2")) == 1:
        later = after(game, plans[0])
        if later.face_down < game.face_down or not later.plans("plans-v2"):
            break
        game, moves = later, moves + plans[0]
    return moves


def mean_and_error(values: Array) -> tuple[float, float]:
    return float(values.mean()), float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else 0.0


def whole_squares(count: int, game: Game) -> int:
    """About this many determinizations, in which every unseen card lies in every place equally often."""
    cards = max(game.face_down, 1)
    return cards * max(round(count / cards), 1)


class Chances:
    """Games with the same unseen cards meet the same determinizations, so luck cancels between their plans."""

    def __init__(self) -> None:
        self._scorer = Run.read(SHIPPED / "ppo").evaluator()

    def at_a_glance(self, game: Game, plan: Plan) -> float:
        """By the critic, over every card that can turn up next. Rougher than rollouts, and far quicker."""
        return over_next_card(self._scorer, Root(game, [plan], np.zeros(1), _SEED).sample(1), plan, Budget())

    def by_rollouts(self, game: Game, plan: Plan, start: int, stop: int) -> Array:
        """The plan's value in the determinizations of these numbers. At most one unseen card leaves nothing to hide."""
        root = Root(game, [plan], np.zeros(1), _SEED)
        states = root.after(
            plan, root.sample(stop)[start:] if game.face_down > 1 else root.sample(1), as_deck(self._scorer)
        )
        values = roll_out(root, self._scorer, states[None], game.face_down, _HORIZON, Budget())[0]
        if game.face_down <= 1 and not values[0]:
            values[0] = solve(after(game, plan), _ENDGAME_NODES).verdict == "won"
        return np.broadcast_to(values.clip(0, 1), stop - start)
