"""What a plan is worth to a fair player: the chance of winning if it is played, and `ppo` plays on."""

import functools
from collections.abc import Sequence

import numpy as np

from yukon_agents.analysis.judge import JUDGES
from yukon_agents.analysis.luck import every_turn
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.search.rollouts import CompiledRollouts
from yukon_agents.solver import solve
from yukon_env.core.rules import Array
from yukon_env.game import Game
from yukon_env.text.view import View

Plan = Sequence[int]  # actions, of which only the last may turn a card
_HORIZON = 5  # cards that a rollout turns before the critic is asked
_SEED = 1  # of the worlds; a search meets others, so its favourite is not flattered here
_ENDGAME_NODES = 20_000


def blind(view: View, foundation_return: bool) -> Game:
    """A game with a made-up filling. All that is worked out from it is fair."""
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


def glance(game: Game, plan: Plan) -> float:
    """The judges' opinion, over every card that can turn up next. Rougher than rollouts, and far quicker."""
    before, end = after(game, plan[:-1]), after(game, plan)
    if end.face_down == game.face_down:
        return float(JUDGES["deep-1"].values(end.state.positions)[0])
    return float(JUDGES["quick-1"].values(every_turn(before.state.positions, np.array(plan[-1:]))[0]).mean())


def mean_and_error(values: Array) -> tuple[float, float]:
    return float(values.mean()), float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else 0.0


@functools.cache
def _network() -> Evaluator:
    return Run.read(SHIPPED / "ppo").evaluator()


class Rollouts:
    """Plays plans out. Games with the same unseen cards meet the same worlds, so luck cancels between their plans."""

    def __init__(self) -> None:
        self._roll_out = CompiledRollouts(_network())

    def __call__(self, game: Game, plan: Plan, worlds: int, first_world: int = 0) -> Array:
        """The plan's value in each world. With at most one card face down there is one world, and nothing to hide."""
        values, stop_at = np.empty((1, worlds if game.face_down > 1 else 1)), game.face_down - _HORIZON
        self._roll_out(game.position, np.array([[*plan, -1]]), _SEED, first_world, stop_at, values)
        if game.face_down <= 1 and not values[0, 0]:
            values[0, 0] = solve(after(game, plan), _ENDGAME_NODES).verdict == "won"
        return np.broadcast_to(values[0].clip(0, 1), worlds)


def whole_sets(worlds: int, game: Game) -> int:
    """About this many worlds, in which every unseen card turns up first equally often."""
    cards = max(game.face_down, 1)
    return cards * max(round(worlds / cards), 1)
