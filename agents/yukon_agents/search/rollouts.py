"""What determinizations are worth when an evaluator plays them on."""

from typing import Any

import numpy as np

from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.search.budget import Budget
from yukon_agents.search.compiled import NO_TURN
from yukon_agents.search.critic import play_to_turns, simulator_of
from yukon_agents.search.root import Root
from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS, MAX_MOVES
from yukon_env.core.plans import find_choices, last_actions
from yukon_env.errors import one_of
from yukon_env.observations.outlook.guesses import MAX_GUESSES, MIN_GUESSES
from yukon_env.simulator.dead_ends import chance_of_no_dead_end
from yukon_env.simulator.rollouts import score_plans
from yukon_env.simulator.states import States, as_positions

_LOOKS = 3  # a rollout is worth the critic's mean at so many turns, which steadies it
_POINTS_A_SCORE = 10


class Heuristic(Evaluator):
    """The evaluator that has learned nothing: one of the simulator's rollout policies, with no critic."""

    def __init__(self, policy: str = "heuristic") -> None:
        super().__init__(self, actions="plans-v2")
        self.policy = one_of("policy", policy, ("heuristic", "random"))

    def rate_plans(self, positions: Array, plans: Array) -> tuple[Array, Any]:
        points = np.zeros((len(positions), MAX_MOVES))
        if self.policy == "heuristic":
            score_plans(positions, plans, points)
        return np.where(last_actions(plans) >= 0, points / _POINTS_A_SCORE, -np.inf), None

    def on_positions(self, positions: Array, masks: Array, plans: Array | None = None) -> tuple[Array, Any]:
        plans = find_choices(positions, self.actions) if plans is None else plans
        scores = np.full((len(positions), ACTIONS + 1), -np.inf)  # the rows not in use go to the last column
        np.put_along_axis(scores, last_actions(plans), self.rate_plans(positions, plans)[0], 1)
        return np.where(masks, scores[:, :ACTIONS], -np.inf), None


def as_deck(evaluator: Evaluator) -> bool:
    """How its rollouts read a determinization; see `Simulator.step`.

    Over a few cards, plans stay most alike if they meet those in the same order. Over a whole game, the places matter.
    """
    return evaluator.wins


def _play_network(
    root: Root, evaluator: Evaluator, states: States, stop_at: Array, looks: int, budget: Budget
) -> Array:
    """Each state is played until `stop_at` cards are unseen. With 0 or less, or with no critic, to its end."""
    look_below = np.where((stop_at > 0) & evaluator.wins, stop_at + looks, 0)
    totals, looks_left, playing = np.zeros(len(states)), np.full(len(states), looks), np.arange(len(states))
    simulator = simulator_of(states)
    while len(playing):
        unseen = simulator.face_down(states)
        # Until a card is turned all determinizations share each position, so a slip there would not average out.
        guesses, look = np.where(unseen == root.face_down, MAX_GUESSES, MIN_GUESSES), unseen < look_below[playing]
        states, actions, values = play_to_turns(evaluator, states, guesses, look, budget)
        look &= actions != NO_TURN
        if evaluator.assumes_alive:
            values[look] *= chance_of_no_dead_end(as_positions(states[look]), 1, 1)
        weights = np.where(actions == NO_TURN, looks_left[playing], look)
        totals[playing] += weights * values
        looks_left[playing] -= weights
        going = looks_left[playing] > 0
        playing, states = playing[going], simulator.step(states[going], actions[going], as_deck(evaluator))
    return totals / looks


def roll_out(root: Root, evaluator: Evaluator, states: States, unseen: Any, horizon: int, budget: Budget) -> Array:
    """Chances of winning, in the shape of `states`, whose rows are the same determinizations after different plans.

    A network plays until `horizon` fewer cards than `unseen` lie face down, and its critic values the rest. `unseen` is
    one number, or one for each state.
    """
    if isinstance(evaluator, Heuristic):
        seed = root.rng.integers(2**63)  # rows break their ties alike too
        values = np.array(
            [root.simulator.rollout(row, np.random.default_rng(seed), evaluator.policy) for row in states]
        )
    else:
        stop_at, looks = np.broadcast_to(unseen - horizon, states.shape).ravel(), min(max(horizon, 1), _LOOKS)
        values = _play_network(root, evaluator, states.ravel(), stop_at, looks, budget)
    budget.spent += states.size
    budget.work["rollouts"] += states.size
    return values.reshape(states.shape).astype(np.float64)
