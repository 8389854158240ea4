"""The joined network, which corrects the shipped scorer's close calls by also looking at the columns.

It joins card-net's view of the board to the scorer's features. `scripts/fit_joined.py` fitted it to rollouts, and has
the same network in torch.
"""

from typing import TypeVar

import numpy as np

from yukon_agents.networks.cards import describe_moves, linear, on_one_thread
from yukon_agents.networks.evaluator import Answer, Evaluator
from yukon_agents.networks.rollouts import AtTurn
from yukon_agents.networks.runs import SHIPPED, read_tensors
from yukon_env.arrays import Array, BoolArray, FloatArray, IntArray
from yukon_env.errors import YukonError
from yukon_env.observations.registry import Observations
from yukon_env.simulator.plans import Plans
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States

JOINED_FILE = SHIPPED / "joined.safetensors"
CARD_LAYERS = [48] * 5
MAX_COMPARED, MAX_SCORE_GAP = 6, 10  # how many plans are compared, and how far below the favourite they may score
DECIDED = 0.04  # with a win probability this close to 0 or 1, the choice matters little
Values = TypeVar("Values")


def close_calls(simulator: Simulator, state: States, scores: FloatArray, value: float) -> IntArray:
    """Return the rows of the plans that are worth comparing, the favourite first. `state` is a batch of one."""
    chance = value * simulator.alive_chance(state, 2)[0]
    most = MAX_COMPARED if DECIDED < chance < 1 - DECIDED else 1
    return np.argsort(-scores, kind="stable")[: min(most, (scores > scores.max() - MAX_SCORE_GAP).sum())]


def score_worth(values: Values) -> Values:
    """Return the win probability that one unit of score stands for, in positions with these values."""
    return 0.006 * (values * (1 - values)) ** 0.5  # type: ignore[operator]  # an array or a tensor


def prepared_boards(simulator: Simulator, state: States, plans: list[list[int]]) -> Observations:
    """Return the board just before each plan's last move. `state` is a batch of one."""
    return simulator.observe(simulator.play_each(state, [plan[:-1] for plan in plans])[0])


@on_one_thread
def corrections(tensors: dict[str, Array], boards: Observations, actions: IntArray, facts: FloatArray) -> FloatArray:
    """Return what to add to each plan's score.

    A row of `facts` holds a plan's features, its score minus the favourite's, and the position's value.
    """
    tableaus = [tableau.tobytes() for tableau in boards["tableau"]]
    distinct, games = np.unique([tableaus.index(tableau) for tableau in tableaus], return_inverse=True)
    boards = {name: part[distinct] for name, part in boards.items()}
    near, table, moves = describe_moves(tensors, CARD_LAYERS, boards, games, actions)
    inputs = (np.hstack([near, table, moves, facts], dtype=np.float32) - tensors["shift"]) * tensors["scale"]
    hidden = np.maximum(linear(tensors, "second", np.maximum(linear(tensors, "first", inputs), 0)), 0)
    return (linear(tensors, "deep", hidden) + linear(tensors, "direct", inputs))[:, 0]


def _needs_the_board(*_: object) -> None:
    raise YukonError(
        "ppo-joined looks at the board as well as the features, so it cannot be called on observations: "
        'use its prior or evaluate, or load_evaluator("ppo")'
    )


class Joined(Evaluator):
    """The evaluator `ppo-joined`. Its policy is the corrected one, and its critic and rollouts are the scorer's."""

    def __init__(self, scorer: Evaluator) -> None:
        super().__init__(_needs_the_board, scorer.observation, guesses=scorer.guesses, wins=True)
        self.scorer, self.work, self.tensors = scorer, scorer.work, read_tensors(JOINED_FILE)
        self.assumes_alive, self.has_policy = scorer.assumes_alive, True

    def rate(self, simulator: Simulator, states: States, plans: Plans, masks: BoolArray | None = None) -> Answer:
        """Return the scorer's scores and values, with the scores of its close calls corrected."""
        features = simulator.observe(states, self.observation, self.guesses, plans)
        by_action, values = self.scorer(features, plans.mask() if masks is None else masks, plans.actions)
        assert by_action is not None and values is not None
        for game in np.flatnonzero(plans.counts > 1):
            state, offered = states[[game]], plans.actions[game, : plans.counts[game]]
            scores = by_action[game, offered]
            rows = close_calls(simulator, state, scores, values[game])
            if len(rows) > 1:
                facts = np.column_stack([features[game, rows], scores[rows] - scores.max(), values[[game] * len(rows)]])
                moves = plans.moves(int(game))
                boards = prepared_boards(simulator, state, [moves[row] for row in rows])
                corrected = scores[rows] + corrections(self.tensors, boards, offered[rows], facts)
                # The other plans stay as far behind the last of the close calls as they were.
                by_action[game, offered] += corrected.min() - scores[rows[-1]]
                by_action[game, offered[rows]] = corrected
        return by_action, values

    def value(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        """Return the scorer's win probabilities."""
        return self.scorer.value(simulator, states, rng)

    def play_to_turns(self, simulator: Simulator, states: States, guesses: IntArray, valued: BoolArray) -> AtTurn:
        """Play with the scorer alone, which is many times as fast."""
        return self.scorer.play_to_turns(simulator, states, guesses, valued)
