"""`Evaluator`: a network, in the form in which agents and searches use it."""

import functools
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from yukon_agents.agent import softmax
from yukon_agents.cancelling import check_cancelled
from yukon_agents.networks.rollouts import DEFAULT_HORIZON, AtTurn, NetworkRollouts
from yukon_env.arrays import Array, BoolArray, FloatArray, IntArray
from yukon_env.constants import ACTION_SETS, ACTIONS, CARDS, MAX_MOVES
from yukon_env.errors import YukonError, excerpt, flag, one_of
from yukon_env.game import Game
from yukon_env.native.jit import jit
from yukon_env.observations import moves
from yukon_env.observations.outlook.guesses import GUESSES, checked_guesses
from yukon_env.observations.registry import Observations, registered
from yukon_env.rules import Rules
from yukon_env.simulator.batches import NO_ACTION
from yukon_env.simulator.plans import Plans
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States

_ROUNDING = 1e-4  # by which a float32 probability may pass 0 or 1

Answer = tuple[FloatArray | None, FloatArray | None]  # scores and values


class Choices(NamedTuple):
    """A network's opinion of one position, as `Evaluator.evaluate` returns it."""

    plans: list[list[int]]  # the actions of each plan; a network of single moves has one action in each
    scores: FloatArray  # one for each plan, whose softmax is the policy; all 0 for a network without a policy
    value: float | None


@functools.cache
def _simulator(actions: str, rules: Rules) -> Simulator:
    return Simulator(actions, rules=rules)


@jit
def _all_between(numbers: FloatArray, lower: float, upper: float) -> bool:
    inside = True
    for number in numbers:
        inside &= lower <= number <= upper
    return inside


def all_between(numbers: FloatArray, lower: float, upper: float) -> bool:
    """Return whether no number lies outside the bounds or is NaN. On a small array, NumPy takes many times as long."""
    return _all_between(np.array(numbers, np.float64).ravel(), float(lower), float(upper))


def checked_probabilities(values: FloatArray, source: str) -> FloatArray:
    """Return win probabilities clipped to [0, 1], or raise `YukonError` if one is NaN or clearly outside."""
    if all_between(values, 0, 1):
        return values
    if not all_between(values, -_ROUNDING, 1 + _ROUNDING):
        wrong = values[~((values >= 0) & (values <= 1))][0]
        raise YukonError(
            f"{source} returned the value {'NaN' if np.isnan(wrong) else wrong}, but a win probability must be from "
            "0 to 1; pass it through a sigmoid, or clip it"
        )
    return values.clip(0, 1)


class Evaluator:
    """Wraps a network, so that it can play, guide a search and explain itself.

    Args:
        function: Called as `function(observations, masks)` with a batch. It returns scores, `(scores, values)` or
            `(None, values)`. Scores are logits, either `(n, 152)` by action or `(n, 20)` by row of the observation.
        observation: The name of the observation that the function takes.
        mask_repeats: Whether moves back to an earlier position are masked when the network plays single moves.
        actions: What the network chooses: "moves", "plans" or "plans-v2". The default follows from the observation.
        guesses: The number of guesses behind an observation's outlook.
        wins: Whether the values are win probabilities. They always are if the function returns no scores.

    Attributes:
        work: Running counts of "evaluations" and "rollouts".
        has_policy: Whether the function returns scores, or None until it has been called.
        training: What training the network cost, as `{"steps": ..., "seconds": ...}`, if that is known.
    """

    assumes_alive = False  # whether the critic was trained only on positions that are not dead ends
    has_policy: bool | None = None
    learned = True
    training: dict[str, float] | None = None

    def __init__(
        self,
        function: Callable[[Observations, BoolArray], Any],
        observation: str = "board",
        mask_repeats: bool = True,
        actions: str | None = None,
        guesses: int = GUESSES,
        wins: bool = False,
    ) -> None:
        if not callable(function):
            raise YukonError(f"expected a function of observations and masks, got {excerpt(function)}")
        kind, self.function = registered(observation), function
        self.observation, self._by_row = kind.name, bool(kind.rows)
        self.actions = one_of("actions", actions or kind.rows or "moves", [kind.rows] if kind.rows else ACTION_SETS)
        self.mask_repeats, self.guesses = flag("mask_repeats", mask_repeats), checked_guesses(guesses)
        self.wins, self.work = flag("wins", wins), Counter[str]()

    @property
    def has_win_values(self) -> bool:
        """Whether the network's values are win probabilities."""
        return self.wins or self.has_policy is False

    # The two methods that a search uses

    def prior(self, simulator: Simulator, states: States) -> FloatArray:
        """Return the policy as `(n, 152)` probabilities over the simulator's actions, and zeros for a finished game.

        A network of single moves rates a plan by the move at which it parts from the other plans.

        Args:
            simulator: The simulator that made the states.
            states: `(n,)` states.
        """
        plans = simulator.plans(states)
        return plans.by_action(softmax(self.rate_plans(simulator, states, plans)[0]), 0)

    def value(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        """Return the critic's `(n,)` win probabilities. Without a critic of winning, the network plays to the end.

        Args:
            simulator: The simulator that made the states.
            states: `(n,)` states.
            rng: Not needed, since the network is deterministic.
        """
        if self.wins or not self.has_policy:
            own = _simulator(self.actions, simulator.rules)
            values = self.rate(own, states, own.plans(states))[1]
            if self.has_win_values and values is not None:
                return values * own.alive_chance(states) if self.assumes_alive else values
        return self.rollouts(CARDS).value(simulator, states, rng)

    def rollouts(self, horizon: int = DEFAULT_HORIZON) -> NetworkRollouts:
        """Return an evaluator with the same prior, whose value is a rollout of this network.

        Args:
            horizon: How many cards a rollout turns before the critic values the rest.
        """
        return NetworkRollouts(self, horizon)

    # Asking the network directly

    def __call__(self, observations: Observations, masks: Array, row_actions: IntArray | None = None) -> Answer:
        """Call the network on a batch of observations, and check its answer.

        Args:
            observations: A batch, as a vector environment returns it.
            masks: `(n, 152)` flags that mark the available actions.
            row_actions: The action of each row, if the observation has rows and they are known.

        Returns:
            `(n, 152)` scores, which are -inf outside the masks, and `(n,)` values. A network that lacks one of the
            two gives None in its place.

        Raises:
            YukonError: If the answer has the wrong shape, holds NaN, or has a win probability outside [0, 1].
        """
        masks, offered = np.asarray(masks, np.bool_), None
        if self._by_row:
            row_actions = moves.row_actions(observations) if row_actions is None else row_actions
            offered = (row_actions >= 0) & masks[np.arange(len(masks))[:, None], row_actions]
        answer = self.forward(observations, masks, offered)
        scores, values = answer if isinstance(answer, tuple) else (answer, None)
        self.work["evaluations"] += len(masks)
        self.has_policy = scores is not None
        if values is None and self.has_win_values:
            raise YukonError("the network returned no values, but it needs them with wins=True or without scores")
        if values is not None:
            values = np.asarray(values).ravel()
            if values.size != len(masks):
                raise YukonError(f"expected one value for each of {len(masks)} observations, got {values.size}")
            values = checked_probabilities(values, "the network") if self.has_win_values else values
        return None if scores is None else _by_action(np.asarray(scores), masks, row_actions, offered), values

    def forward(self, observations: Observations, masks: BoolArray, offered_rows: BoolArray | None) -> Any:
        """Return the function's answer, unchecked. A subclass may override this.

        Args:
            observations: A batch of observations.
            masks: `(n, 152)` booleans that mark the available actions.
            offered_rows: For an observation with rows, `(n, 20)` booleans that mark the rows that matter.
        """
        return self.function(observations, masks)

    def evaluate(self, game: Game, first_moves: Array | None = None, simulator: Simulator | None = None) -> Choices:
        """Return the network's choices in a game, their scores, and its value. No face-down card is looked at.

        Args:
            game: The position to evaluate.
            first_moves: `(152,)` flags. If they are given, only plans that start with one of these moves count.
            simulator: The simulator that lists the choices. By default they are the environment's.
        """
        simulator = simulator or _simulator(self.actions, game.rules)
        state = simulator.from_games([game])
        found = simulator.plans(state)
        plans = [plan for plan in found.moves(0) if first_moves is None or first_moves[plan[0]]]
        if not plans:
            return Choices([], np.empty(0), None)
        masks, actions = np.zeros((1, ACTIONS), np.bool_), [plan[-1] for plan in plans]
        masks[0, actions] = True
        scores, values = self.rate(simulator, state, found, masks)
        plan_scores = np.zeros(len(plans)) if scores is None else scores[0, actions]
        return Choices(plans, plan_scores, None if values is None else float(values[0]))

    def win_chances(self, states: States, values: FloatArray) -> FloatArray:
        """Turn the critic's values into win probabilities, by allowing for dead ends if it was trained without them.

        Args:
            states: `(n,)` states of a simulator.
            values: `(n,)` values that the network gave them.
        """
        if not (self.assumes_alive and len(states)):
            return values
        return values * Simulator.of(states).alive_chance(states)

    def win_chance(self, game: Game, value: float | None) -> float | None:
        """Turn the critic's value of a game into a win probability, or return None if it is not one.

        Args:
            game: The position that was evaluated.
            value: The value that `evaluate` returned.
        """
        if value is None or not self.has_win_values:
            return None
        return float(self.win_chances(_simulator("moves", game.rules).from_games([game]), np.array([value]))[0])

    # What the methods above are built from. A subclass may override these.

    def rate(self, simulator: Simulator, states: States, plans: Plans, masks: BoolArray | None = None) -> Answer:
        """Observe the states, and return the network's scores by action and its values.

        Args:
            simulator: The simulator that made the states.
            states: `(n,)` states.
            plans: Their choices.
            masks: `(n, 152)` booleans, if only some of the choices are on offer.
        """
        observations = simulator.observe(states, self.observation, self.guesses, plans)
        return self(observations, plans.mask() if masks is None else masks, plans.actions)

    def rate_plans(self, simulator: Simulator, states: States, plans: Plans) -> tuple[FloatArray, FloatArray | None]:
        """Return `(n, 20)` scores in the order of the plans, which are -inf after the last, and the values.

        Args:
            simulator: The simulator that made the states.
            states: `(n,)` states.
            plans: Their plans.
        """
        actions, games = plans.actions, np.arange(len(states))[:, None]
        if self.actions == "moves":
            states, actions = plans.forks(states)
            simulator = _simulator("moves", simulator.rules)
            plans = simulator.plans(states)
        masks = np.zeros((len(states), ACTIONS + 1), np.bool_)  # the unused rows mark the extra column
        masks[games, actions] = True
        scores, values = self.rate(simulator, states, plans, masks[:, :ACTIONS].copy())
        return np.where(actions >= 0, 0.0 if scores is None else scores[games, actions], -np.inf), values

    def play_to_turns(self, simulator: Simulator, states: States, guesses: IntArray, valued: BoolArray) -> AtTurn:
        """Follow the network's favourite plans until one is about to turn a card, or the game is over.

        The games advance side by side, so that the network is asked about whole batches.

        Args:
            simulator: A simulator with `actions="plans-v2"`.
            states: `(n,)` states.
            guesses: For each state, the guesses that are enough for it. A subclass may use these to save time.
            valued: For each state, whether its value is needed. A subclass may skip the others.
        """
        states, actions, values = states.copy(), np.full(len(states), NO_ACTION), np.zeros(len(states))
        playing = np.arange(len(states))
        while len(playing):
            check_cancelled()
            plans, cleared = simulator.plans(states[playing]), simulator.bad_links(states[playing]) == 0
            values[playing], going = cleared, ~cleared & (plans.counts > 0)
            playing, plans = playing[going], Plans(plans.records[going])
            if len(playing):
                before = states[playing]
                scores, critic = self.rate_plans(simulator, before, plans)
                chosen = plans.actions[np.arange(len(playing)), scores.argmax(1)]
                values[playing] = critic if self.wins else 0
                after = simulator.step(before, chosen)
                turns = simulator.face_down(after) < simulator.face_down(before)
                actions[playing[turns]], states[playing[~turns]] = chosen[turns], after[~turns]
                playing = playing[~turns]
        return AtTurn(states, actions, values)


def _by_action(given: Array, masks: BoolArray, row_actions: IntArray | None, offered: BoolArray | None) -> FloatArray:
    """Check a network's scores, and return them by action with -inf outside the masks."""
    scores = np.full(masks.shape, -np.inf, np.result_type(given, np.float32))
    if given.shape == masks.shape:
        scores[masks] = given[masks]
    elif offered is not None and row_actions is not None and given.shape == offered.shape:
        scores[offered.nonzero()[0], row_actions[offered]] = given[offered]
    else:
        by_row = "" if offered is None else f" or {(len(masks), MAX_MOVES)}"
        raise YukonError(f"the scores must have shape {masks.shape}{by_row}, not {given.shape}")
    best = scores.max(1)  # NaN if any score is
    if not (best > -np.inf).all():
        if np.isnan(best).any():
            raise YukonError("the network returned NaN as the score of an available action")
        if masks[best == -np.inf].any():
            raise YukonError("the network returned no usable score: that of every available action is -inf")
    return scores
