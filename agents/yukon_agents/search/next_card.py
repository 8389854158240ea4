"""What plans are worth over every card that can turn up next: expectimax, one card deep.

The critic judges best just before a card is turned, so the network first plays on to that point, after the plan and
again after each card.
"""

from typing import Any

from yukon_agents.networks.scorer import Network
from yukon_agents.search.rollouts import consult
from yukon_agents.worlds import imagine, live_chance, play_in
from yukon_env.core.cards import ACTION_CARD
from yukon_env.core.plans import find_plans_v2, prepare
from yukon_env.core.rules import Array, Position, play_unchecked, unseen
from yukon_env.native.bits import count, has
from yukon_env.native.jit import inline, jit, jit_free
from yukon_env.observations.outlook.guesses import FEWEST_GUESSES, MOST_GUESSES

NO_TURN = -1
_LIVE_WORLDS = 6  # they cost little beside the network, and one is too noisy


@inline
def _turns(position: Position, action: int) -> bool:
    return has(unseen(position), position.below[ACTION_CARD[action]]) != 0


@jit
def play_to_turn(network: Network, position: Position, guesses: int, scratch: Any, memo: Array) -> tuple[int, float]:
    """Follow the network until its plan would turn a card. Gives that one of `scratch.plans`, and the critic's value.

    At an end of the game, it gives NO_TURN and the result.
    """
    plans = scratch.plans
    while position.bad:
        find_plans_v2(position, plans, scratch.plan_scratch)
        if plans.count == 0:
            return NO_TURN, 0.0
        choice = consult(network, position, guesses, scratch, memo).choice if plans.count > 1 else 0
        if _turns(position, plans.action[choice]):
            return choice, consult(network, position, guesses, scratch, memo).value
        prepare(position, plans, choice)
        play_unchecked(position, plans.action[choice])
    return NO_TURN, 1.0


@jit_free
def over_next_card(network: Network, positions: Array, plans: Array, scratch: Any, memo: Array, values: Array) -> None:
    """`positions[plan]` starts as the position, and is spoilt. A row of `plans` is its actions, padded with -1."""
    for plan in range(len(plans)):
        position, turn, values[plan] = positions[plan], NO_TURN, 0.0
        for action in plans[plan]:
            if action >= 0 and _turns(position, action):
                turn = action
            elif action >= 0:
                play_unchecked(position, action)
        if turn == NO_TURN:
            choice, result = play_to_turn(network, position, MOST_GUESSES, scratch, memo)
            if choice == NO_TURN:
                values[plan] = result
                continue
            turn = scratch.plans.action[choice]
            prepare(position, scratch.plans, choice)
        cards = count(unseen(position))
        for number in range(cards):
            imagine(position, 0, number, scratch.world)
            scratch.position = position
            play_in(scratch.world, scratch.position, turn)
            later, value = play_to_turn(network, scratch.position, FEWEST_GUESSES, scratch, memo)
            if later != NO_TURN:
                value *= live_chance(scratch.position, _LIVE_WORLDS, scratch.world)
            values[plan] += value / cards
