"""What positions are worth by a network's critic.

A critic judges best just before a card is turned, so the network first plays on to there. The judges of luck are made
of `expectimax`, so its numbers for the shipped scorer must never change.
"""

import math
from typing import NamedTuple

import numpy as np

from yukon_agents.networks.evaluator import PLAN_SET, Evaluator
from yukon_agents.search.budget import Budget
from yukon_agents.search.compiled import NO_TURN, compiles, play_scorer_to_turns
from yukon_agents.search.root import Plan
from yukon_env.arrays import Array
from yukon_env.core.plans import find_choices
from yukon_env.observations.outlook.guesses import MAX_GUESSES, MIN_GUESSES
from yukon_env.simulator.dead_ends import chance_of_no_dead_end
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States, as_positions, as_states

_MIN_SAMPLES, _MAX_SAMPLES = 32, 160  # for the chance of no dead end; few are enough where all agree
_SETTLED = 0.01  # this near to 0 or 1, a closer look finds little
_SLICE = 4  # states between two looks at the clock


class AtTurn(NamedTuple):
    """States whose next plan turns a card, or whose game is over."""

    states: States
    actions: Array  # that plan, or NO_TURN
    values: Array  # the critic's, or the result of the game


def simulator_of(states: States, actions: str = PLAN_SET) -> Simulator:
    position = as_positions(states[:1])
    return Simulator(actions, bool(position["returns"].all()), ranks=int(position["ranks"].max(initial=0)) or 13)


def _play_together(evaluator: Evaluator, states: States, budget: Budget) -> AtTurn:
    """The games advance side by side, so that the evaluator is asked about whole batches."""
    simulator, states = simulator_of(states), states.copy()
    actions, values, playing = np.full(len(states), NO_TURN), np.zeros(len(states)), np.arange(len(states))
    while len(playing):
        budget.check()
        plans = find_choices(positions := as_positions(states[playing]), PLAN_SET)
        values[playing], going = positions["bad"] == 0, (positions["bad"] != 0) & (plans["count"] > 0)
        playing, positions, plans = playing[going], positions[going], plans[going]
        if len(playing):
            scores, chances = evaluator.rate_plans(positions, plans)
            chosen, values[playing] = (
                plans["action"][np.arange(len(plans)), scores.argmax(1)],
                evaluator.wins and chances,
            )
            after = simulator.step(states[playing], chosen)
            turns = simulator.face_down(after) < positions["down"].sum(1)
            actions[playing[turns]], states[playing[~turns]] = chosen[turns], after[~turns]
            budget.work["evaluations"] += len(playing)
            playing = playing[~turns]
    return AtTurn(states, actions, values)


def play_to_turns(evaluator: Evaluator, states: States, guesses: Array, valued: Array, budget: Budget) -> AtTurn:
    """Follow the evaluator's favourite plans until one is about to turn a card.

    By state: the `guesses` that a scorer uses, and whether its value is wanted.
    """
    if not compiles(evaluator):
        return _play_together(evaluator, states, budget)
    positions, actions, values = as_positions(states), np.empty(len(states), np.int64), np.empty(len(states))
    size = _SLICE if budget.timed else max(len(states), 1)
    for part in (slice(first, first + size) for first in range(0, len(states), size)):
        budget.check()
        actions[part], values[part], asked = play_scorer_to_turns(
            evaluator, positions[part], guesses[part], valued[part]
        )
        budget.work["evaluations"] += asked
    return AtTurn(as_states(positions), actions, values)


def expectimax(evaluator: Evaluator, states: States, depth: int, budget: Budget) -> Array:
    """The states' chances of winning, as a mean over the next `depth` cards. All must have equally many unseen.

    The many positions at the end are valued cheaply; the few before them follow the evaluator's very moves.
    """
    guesses = np.full(len(states), MAX_GUESSES if depth else MIN_GUESSES)
    states, actions, values = play_to_turns(evaluator, states, guesses, np.ones(len(states), np.bool_), budget)
    going = actions != NO_TURN
    if evaluator.assumes_alive and going.any():
        positions = as_positions(states[going])
        sets = (math.ceil(n / max(int(positions["down"][0].sum()), 2)) for n in (_MIN_SAMPLES, _MAX_SAMPLES))
        values[going] *= chance_of_no_dead_end(positions, *sets)
    if depth and (undecided := going & (values > _SETTLED) & (values < 1 - _SETTLED)).any():
        children = simulator_of(states).outcomes(states[undecided], actions[undecided])[0]
        values[undecided] = expectimax(evaluator, children, depth - 1, budget).reshape(undecided.sum(), -1).mean(1)
    return values


def over_next_card(evaluator: Evaluator, state: States, plan: Plan, budget: Budget) -> float:
    """A plan's chance of winning, as a mean over every card that can turn up next. `state` is a batch of one."""
    simulator = simulator_of(state, "moves")
    for action in plan:
        state = simulator.outcomes(state, [action])[0]
    return float(expectimax(evaluator, state, int(len(state) == 1), budget).mean())
