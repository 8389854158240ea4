"""`Plans`: the choices in a batch of states, each with the moves that it stands for."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from yukon_env.arrays import Array, BoolArray, FloatArray, IntArray
from yukon_env.constants import ACTIONS, MAX_MOVES
from yukon_env.core.plans import MAX_PLAN_STEPS, last_actions
from yukon_env.core.rules import play_unchecked
from yukon_env.native.jit import jit
from yukon_env.simulator.states import States, as_positions, as_states


@jit
def _play_to_forks(positions: Array, plans: Array, next_moves: IntArray) -> None:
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


class Plans:
    """The choices in each of a batch of states, as `Simulator.plans` returns them.

    A state has at most 20 choices, in the same order as the rows of an observation such as "plans-v2". A choice is
    named by its last move, which is the action to give to the simulator.

    Args:
        records: The compiled code's records, one for each state.
    """

    def __init__(self, records: Array) -> None:
        self.records = records

    @property
    def counts(self) -> IntArray:
        """`(n,)` integers: the number of choices in each state."""
        return self.records["count"]

    @cached_property
    def actions(self) -> IntArray:
        """`(n, 20)` integers: the action of each choice, and -1 after the last."""
        return last_actions(self.records)

    def moves(self, index: int) -> list[list[int]]:
        """Return every choice of one state as a list of moves.

        Args:
            index: The position of the state in the batch.
        """
        count, actions, steps, paths, _ = self.records[index].item()  # far faster than field by field
        rows = enumerate(zip(actions[:count].tolist(), steps[:count].tolist(), strict=True))
        return [[*paths[row, :quiet].tolist(), action] if quiet else [action] for row, (action, quiet) in rows]

    def mask(self) -> BoolArray:
        """Return `(n, 152)` booleans that mark the actions of the choices."""
        return self.by_action(np.ones(self.actions.shape), 0).astype(np.bool_)

    def by_action(self, by_row: FloatArray, fill: float) -> FloatArray:
        """Rearrange one number for each choice into one for each action.

        Args:
            by_row: `(n, 20)` numbers, in the order of `actions`.
            fill: The number for an action that is not on offer.

        Returns:
            An array of shape `(n, 152)`.
        """
        spread = np.full((len(by_row), ACTIONS + 1), fill, by_row.dtype)  # unused rows go to the extra column
        spread[np.arange(len(by_row))[:, None], self.actions] = by_row
        return spread[:, :ACTIONS]

    def forks(self, states: States) -> tuple[States, IntArray]:
        """Play the quiet moves with which all of a state's plans begin.

        A network that chooses single moves can rate each plan by the move that it makes next.

        Args:
            states: The states that these plans were found in.

        Returns:
            The states where the plans part, and `(n, 20)` integers: each plan's next move, and -1 after the last.
        """
        positions, next_moves = as_positions(states), self.actions.copy()
        _play_to_forks(positions, self.records, next_moves)
        return as_states(positions), next_moves

    def add(self, index: int, moves: Sequence[int]) -> None:
        """Add a plan to one state, unless it has too many moves, the state is full, or its action is on offer.

        Args:
            index: The position of the state in the batch.
            moves: Legal quiet moves, followed by a progress move. They are not checked.
        """
        record, (*quiet, action) = self.records[index], moves
        row = int(record["count"])
        if row < MAX_MOVES and len(quiet) <= MAX_PLAN_STEPS and action not in record["action"][:row]:
            record["action"][row], record["steps"][row], record["count"] = action, len(quiet), row + 1
            record["path"][row, : len(quiet)] = quiet
            vars(self).pop("actions", None)
