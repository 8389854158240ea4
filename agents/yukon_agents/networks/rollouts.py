"""`NetworkRollouts`: the evaluator that values a state by letting a network play on from it."""

import math
from collections import Counter
from typing import NamedTuple, Protocol

import numpy as np

from yukon_env.arrays import BoolArray, FloatArray, IntArray
from yukon_env.constants import CARDS
from yukon_env.errors import whole_number
from yukon_env.observations.outlook.guesses import MAX_GUESSES, MIN_GUESSES
from yukon_env.simulator.batches import NO_ACTION
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States

DEFAULT_HORIZON = 5
_AVERAGED_TURNS = 3  # a rollout is worth the critic's mean over its last turns, which lowers the noise
_SHARED = 4  # a position that this many states of a batch share is worth a more careful outlook
_MIN_SAMPLES, _MAX_SAMPLES = 32, 160  # of the dead-end test, when a value rests on a single turn


class AtTurn(NamedTuple):
    """States in which the network's favourite plan turns a card, or in which the game is over."""

    states: States
    actions: IntArray  # that plan, or NO_ACTION if the game is over
    values: FloatArray  # the critic's value, or the result of the game


class PlayingNetwork(Protocol):
    """The part of `Evaluator` that rollouts use. Its members are documented there."""

    wins: bool
    assumes_alive: bool
    has_policy: bool | None
    work: Counter[str]

    def prior(self, simulator: Simulator, states: States) -> FloatArray:
        """Return the policy."""

    def value(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        """Return the critic's win probabilities."""

    def play_to_turns(self, simulator: Simulator, states: States, guesses: IntArray, valued: BoolArray) -> AtTurn:
        """Follow the favourite plans until one is about to turn a card."""


class NetworkRollouts:
    """An evaluator whose value is a truncated rollout of a network. Make one with `Evaluator.rollouts`.

    The network plays its favourite plans until `horizon` more cards are turned, and its critic values the rest. The
    critic is asked just before a card is turned, where it is most accurate. A network without a critic of winning
    plays to the end.

    The horizon counts from the state of the batch with the most face-down cards. All states are therefore valued
    equally late in the game, so that the critic's errors cancel when plans are compared.

    Args:
        network: An `Evaluator`.
        horizon: How many cards to turn. A longer horizon has less of the critic's error, but more noise.
    """

    def __init__(self, network: PlayingNetwork, horizon: int = DEFAULT_HORIZON) -> None:
        self.network, self.horizon = network, whole_number("horizon", horizon, 0, CARDS)
        self.work = network.work
        # Over a few cards, plans stay most alike if they meet the same cards in the same order. Over a whole game,
        # it matters more that the cards lie in the same places.
        self.deck = network.wins

    def prior(self, simulator: Simulator, states: States) -> FloatArray:
        """Return the network's policy as `(n, 152)` probabilities.

        Args:
            simulator: The simulator that made the states.
            states: `(n,)` states.
        """
        return self.network.prior(simulator, states)

    def value(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        """Return `(n,)` win probabilities, from one rollout each.

        Args:
            simulator: The simulator that made the states.
            states: `(n,)` states.
            rng: Not needed, since the states hold the cards and the network's play is deterministic.
        """
        if self.network.has_policy is None and len(states):
            self.network.prior(simulator, states[:1])
        if not self.network.has_policy:
            return self.network.value(simulator, states, rng)  # nothing can play the rollouts
        simulator = Simulator("plans-v2", rules=simulator.rules)
        turns = min(max(self.horizon, 1), _AVERAGED_TURNS)
        stop_at = simulator.face_down(states).max(initial=0) - self.horizon
        value_below = stop_at + turns if stop_at > 0 and self.network.wins else 0
        totals, turns_left, playing = np.zeros(len(states)), np.full(len(states), turns), np.arange(len(states))
        guesses = self._first_guesses(simulator, states)
        while len(playing):
            valued = simulator.face_down(states) < value_below
            states, actions, values = self.network.play_to_turns(simulator, states, guesses, valued)
            over = actions == NO_ACTION
            valued &= ~over
            if self.network.assumes_alive and valued.any():
                values[valued] *= self._alive_chance(simulator, states[valued])
            weights = np.where(over, turns_left[playing], valued)
            totals[playing] += weights * values
            turns_left[playing] -= weights
            going = turns_left[playing] > 0
            playing, states = playing[going], simulator.step(states[going], actions[going], self.deck)
            guesses = np.full(len(states), MIN_GUESSES)
        self.work["rollouts"] += len(totals)
        return totals / turns

    def _first_guesses(self, simulator: Simulator, states: States) -> IntArray:
        """Return the most guesses for positions that many states share, as a slip there would not average out."""
        _, position_of, copies = np.unique(simulator.keys(states), return_inverse=True, return_counts=True)
        return np.where(copies[position_of] >= _SHARED, MAX_GUESSES, MIN_GUESSES)

    def _alive_chance(self, simulator: Simulator, states: States) -> FloatArray:
        if self.horizon:
            return simulator.alive_chance(states, 1)
        unseen = max(int(simulator.face_down(states).max()), 2)
        return simulator.alive_chance(states, math.ceil(_MIN_SAMPLES / unseen), math.ceil(_MAX_SAMPLES / unseen))
