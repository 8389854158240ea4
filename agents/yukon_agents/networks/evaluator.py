"""`Evaluator`: the one form in which a network plays, guides a search and explains itself."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_SETS, ACTIONS, MAX_MOVES
from yukon_env.core.plans import find_choices, last_actions, plan_actions
from yukon_env.core.rules import play_unchecked
from yukon_env.errors import YukonError, excerpt, flag, one_of
from yukon_env.game import Game
from yukon_env.native.jit import jit
from yukon_env.observations import moves
from yukon_env.observations.outlook.guesses import GUESSES, checked_guesses
from yukon_env.observations.registry import encode, registered
from yukon_env.simulator.dead_ends import chance_of_no_dead_end
from yukon_env.simulator.states import States, as_positions, as_states

PLAN_SET = "plans-v2"  # what a search chooses among, whatever its evaluator was trained on


class Choices(NamedTuple):
    plans: list[list[int]]  # the actions of each; under actions="moves", just one
    scores: Array  # of each; their softmax is the policy
    value: float | None


@jit
def play_to_forks(positions: Array, plans: Array, next_moves: Array) -> None:
    """Play the quiet moves with which all of a position's plans start, and write the move that each then has next."""
    for game in range(len(positions)):
        offered, step, shared = plans[game], -1, True
        while shared and offered.count:
            step += 1
            for row in range(offered.count):
                quiet = step < offered.steps[row]
                next_moves[game, row] = offered.path[row, step] if quiet else offered.action[row]
                shared &= quiet and next_moves[game, row] == next_moves[game, 0]
            if shared:
                play_unchecked(positions[game], next_moves[game, 0])


class Evaluator:
    """Wraps `function(observations, masks)`, which gives a batch's scores, or a pair of scores and values.

    Scores are by action, or by row of the observation. `wins` says that the values are chances of winning.
    """

    assumes_alive = False  # whether the critic has only ever seen positions that were no dead end

    def __init__(
        self,
        function: Callable[[Any, Array], Any],
        observation: str = "board",
        mask_repeats: bool = True,
        actions: str | None = None,
        guesses: int = GUESSES,
        wins: bool = False,
    ) -> None:
        if not callable(function):
            raise YukonError(f"a function of observation and mask is needed, not {excerpt(function)}")
        kind, self.function = registered(observation), function
        self.observation, self._by_row = kind.name, bool(kind.rows)
        self.actions = one_of("actions", actions or kind.rows or "moves", [kind.rows] if kind.rows else ACTION_SETS)
        self.mask_repeats, self.guesses = flag("mask_repeats", mask_repeats), checked_guesses(guesses)
        self.wins = flag("wins", wins)

    @functools.cached_property
    def quick(self) -> "Evaluator":
        """What stands in for this one deep in a search."""
        return self

    def forward(self, observations: Any, masks: Array, offered_rows: Array | None) -> Any:
        """The function's answer, unchecked. A subclass may compute only the `offered_rows`, a mask of shape (n, 20)."""
        return self.function(observations, masks)

    def __call__(self, observations: Any, masks: Array, row_actions: Array | None = None) -> tuple[Array, Any]:
        """Scores by action, -inf outside the masks; and values, or None without a critic."""
        masks, offered = np.asarray(masks, np.bool_), None
        if self._by_row:
            row_actions = moves.row_actions(observations) if row_actions is None else row_actions
            offered = (row_actions >= 0) & masks[np.arange(len(masks))[:, None], row_actions]
        answer = self.forward(observations, masks, offered)
        given, values = answer if isinstance(answer, tuple) else (answer, None)
        given = np.asarray(given)
        scores = np.full(masks.shape, -np.inf, np.result_type(given, np.float32))
        if given.shape == masks.shape:
            scores[masks] = given[masks]
        elif offered is not None and row_actions is not None and given.shape == offered.shape:
            scores[offered.nonzero()[0], row_actions[offered]] = given[offered]
        else:
            by_row = f" or {(len(masks), MAX_MOVES)}" * self._by_row
            raise YukonError(f"the scores must have shape {masks.shape}{by_row}, not {given.shape}")
        if values is not None and (values := np.asarray(values).ravel()).size != len(masks):
            raise YukonError(f"there must be one value for each of {len(masks)} observations, not {values.size}")
        if np.isnan(scores).any() or (self.wins and (values is None or np.isnan(values).any())):
            raise YukonError("the network gave NaN" + ", or no values" * self.wins)
        if (masks.any(1) & (scores == -np.inf).all(1)).any():
            raise YukonError("the network gave no usable score: that of every action on offer is -inf")
        return scores, values

    def on_positions(self, positions: Array, masks: Array, plans: Array | None = None) -> tuple[Array, Any]:
        """The same for POSITION records. `plans` are their choices, if those are known."""
        plans = find_choices(positions, self.actions) if plans is None else plans
        return self(encode(self.observation, positions, None, plans, self.guesses), masks, last_actions(plans))

    def evaluate(self, game: Game, first_moves: Array | None = None, found: Array | None = None) -> Choices:
        """A game's choices, or those that start with a move in this mask. No face-down card is looked at."""
        found = find_choices(game.state.positions, self.actions) if found is None else found
        plans = [plan_actions(found[0], index) for index in range(found["count"][0])]
        if not (plans := [plan for plan in plans if first_moves is None or first_moves[plan[0]]]):
            return Choices([], np.empty(0), None)
        masks, actions = np.zeros((1, ACTIONS), np.bool_), [plan[-1] for plan in plans]
        masks[0, actions] = True
        scores, values = self.on_positions(game.state.positions, masks, found)
        return Choices(plans, scores[0, actions], None if values is None else float(values[0]))

    def rate_plans(self, positions: Array, plans: Array) -> tuple[Array, Any]:
        """Scores by position and plan, -inf beyond the last; and values. Each position must have a plan.

        A network of single moves rates a plan by the move at which it parts from the others.
        """
        actions, masks = last_actions(plans), np.zeros((len(positions), ACTIONS + 1), np.bool_)
        if by_moves := self.actions == "moves":
            play_to_forks(positions := positions.copy(), plans, actions)
        np.put_along_axis(masks, actions, True, 1)  # the rows not in use go to the last column
        scores, values = self.on_positions(positions, masks[:, :ACTIONS].copy(), None if by_moves else plans)
        return np.where(actions >= 0, np.take_along_axis(scores, actions, 1), -np.inf), values

    def rated_plans(self, game: Game, first_moves: Array | None = None, found: Array | None = None) -> Choices:
        """As `evaluate`, but the choices are plans, whatever the network chooses."""
        found = find_choices(game.state.positions, PLAN_SET) if found is None else found
        plans = [plan_actions(found[0], row) for row in range(found["count"][0])]
        rows = [row for row, plan in enumerate(plans) if first_moves is None or first_moves[plan[0]]]
        scores = self.rate_plans(game.state.positions, found)[0][0, rows] if len(rows) > 1 else np.zeros(len(rows))
        return Choices([plans[row] for row in rows], scores, None)

    def win_chances(self, states: States, values: Array) -> Array:
        """The values of a simulator's states, times the chance of no dead end if the critic knows of none."""
        return values * chance_of_no_dead_end(as_positions(states), 8, 8) if self.assumes_alive else values

    def win_chance(self, game: Game, value: float | None) -> float | None:
        """What the game's value means for winning, if it does."""
        if value is None or not self.wins:
            return None
        return float(self.win_chances(as_states(game.state.positions.copy()), np.array([value]))[0])
