"""`Scorer`: the evaluator of our default network, which gives each row of features a score and a value."""

import functools
from typing import Any

import numpy as np

from yukon_agents.cancelling import check_cancelled
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.rollouts import AtTurn
from yukon_agents.networks.scorer_kernels import ANSWER, MEMO_SIZE, PLAY_SCRATCH, choose, play_all_to_turns, score_rows
from yukon_agents.networks.scorer_kernels import Network as Network
from yukon_env.arrays import Array, BoolArray, FloatArray, IntArray
from yukon_env.constants import MAX_MOVES
from yukon_env.errors import YukonError
from yukon_env.observations.moves import RowKernel
from yukon_env.observations.registry import registered
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States, as_positions, as_states

_SLICE = 8  # states that are played between two checks for cancellation


class Scorer(Evaluator):
    """One small network that is applied to every row. It has scratch space, so each thread needs its own.

    Args:
        network: The weights.
        **options: The options of `Evaluator`.
    """

    def __init__(self, network: Network, **options: Any) -> None:
        super().__init__(self, **options)
        self.network, self._results = network, np.empty((MAX_MOVES, 2), np.float32)

    def forward(self, observations: Array, masks: BoolArray, offered_rows: Any) -> tuple[FloatArray, FloatArray]:
        """Return scores by row and values, computing only the rows on offer."""
        shape = (*offered_rows.shape, int(self.network.widths[0]))
        if np.shape(observations) != shape:
            raise YukonError(f"the observations must have shape {shape}, not {np.shape(observations)}")
        scores, values = np.zeros(offered_rows.shape, np.float32), np.empty(len(masks))
        for game, offered in enumerate(offered_rows):
            rows = np.asarray(observations[game], np.float32)[offered]
            score_rows(self.network, rows, len(rows), self._results)
            scores[game, offered] = self._results[: len(rows), 0]
            values[game] = choose(self._results, len(rows), self.wins)[1] if len(rows) else 0
        return scores, values

    @functools.cached_property
    def _workspace(self) -> tuple[Array, Array]:
        scratch = np.zeros(1, PLAY_SCRATCH)
        scratch["careful"] = registered(self.observation).kernel == RowKernel(careful=True)
        return scratch, np.zeros(MEMO_SIZE, ANSWER)

    def play_to_turns(self, simulator: Simulator, states: States, guesses: IntArray, valued: BoolArray) -> AtTurn:
        """Do what `Evaluator.play_to_turns` does in one compiled loop, which is several times as fast."""
        if not (isinstance(registered(self.observation).kernel, RowKernel) and self.wins and self.actions != "moves"):
            return super().play_to_turns(simulator, states, guesses, valued)
        positions, actions, values = as_positions(states), np.empty(len(states), np.int64), np.empty(len(states))
        scratch, memo = self._workspace
        scratch["evaluations"] = 0
        try:
            for first in range(0, len(states), _SLICE):
                check_cancelled()
                part = slice(first, first + _SLICE)
                out = actions[part], values[part]
                play_all_to_turns(self.network, positions[part], guesses[part], valued[part], scratch, memo, out)
        finally:
            self.work["evaluations"] += int(scratch["evaluations"][0])
        return AtTurn(as_states(positions), actions, values)
