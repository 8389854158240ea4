"""The joined network: card-net's view of the columns, beside the features, corrects a scorer's close calls.

It was fitted to rollouts by `scripts/fit_joined.py`, which has its twin in torch.
"""

from typing import Any

import numpy as np

from yukon_agents.networks.cards import describe_moves, linear, on_one_thread
from yukon_agents.networks.runs import SHIPPED, Run, read_tensors
from yukon_agents.networks.scorer import Scorer
from yukon_env.arrays import Array
from yukon_env.core.plans import find_choices, last_actions, prepare
from yukon_env.game import Game
from yukon_env.observations.board import BOARD
from yukon_env.observations.registry import encode
from yukon_env.simulator.dead_ends import chance_of_no_dead_end

JOINED_FILE = SHIPPED / "joined.safetensors"
CARD_LAYERS = [48] * 5
MAX_RIVALS, WIDEST_GAP = 6, 10  # of the plans that are compared, and below the favourite's score
SETTLED = 0.04  # with a chance of winning this near to 0 or 1, the choice matters little


def rivals(position: Array, scores: Array, value: float) -> Array:
    """The rows of the plans that are worth comparing, the favourite first. `position` holds one record."""
    chance = value * chance_of_no_dead_end(position, 2, 2)[0]
    most = MAX_RIVALS if SETTLED < chance < 1 - SETTLED else 1
    return np.argsort(-scores, kind="stable")[: min(most, (scores > scores.max() - WIDEST_GAP).sum())]


def score_worth(values: Any) -> Any:
    """The chance of winning that a unit of score stands for, in positions with these values."""
    return 0.006 * (values * (1 - values)) ** 0.5


def prepared_boards(position: Array, plans: Array, rows: Array) -> dict[str, Array]:
    """The board before each plan's last move. Both arrays hold one record."""
    prepared = position.repeat(len(rows))
    for start, row in zip(prepared, rows, strict=True):
        prepare(start, plans[0], row)
    return encode(BOARD, prepared)


@on_one_thread
def corrections(tensors: dict[str, Array], boards: dict[str, Array], actions: Array, facts: Array) -> Array:
    """A row of `facts` has a plan's features, its score less the favourite's, and the position's value."""
    tableaus = [tableau.tobytes() for tableau in boards["tableau"]]
    distinct, games = np.unique([tableaus.index(tableau) for tableau in tableaus], return_inverse=True)
    boards = {name: part[distinct] for name, part in boards.items()}
    near, table, moves = describe_moves(tensors, CARD_LAYERS, boards, games, actions)
    inputs = (np.hstack([near, table, moves, facts], dtype=np.float32) - tensors["shift"]) * tensors["scale"]
    hidden = np.maximum(linear(tensors, "second", np.maximum(linear(tensors, "first", inputs), 0)), 0)
    return (linear(tensors, "deep", hidden) + linear(tensors, "direct", inputs))[:, 0]


class Joined(Scorer):
    """Observations lack the board, so on those, and in compiled rollouts, it is the plain scorer."""

    def __init__(self, guesses: int) -> None:
        scorer: Any = Run.read(SHIPPED / "ppo").evaluator(guesses)
        super().__init__(scorer.network, observation=scorer.observation, guesses=guesses, wins=True)
        self.assumes_alive, self.tensors = scorer.assumes_alive, read_tensors(JOINED_FILE)
        self.evaluate(Game(1))  # it has rivals, so no game waits for the compiler

    def on_positions(self, positions: Array, masks: Array, plans: Array | None = None) -> tuple[Array, Any]:
        plans = find_choices(positions, self.actions) if plans is None else plans
        features, actions = encode(self.observation, positions, None, plans, self.guesses), last_actions(plans)
        by_action, values = self(features, masks, actions)
        for game in np.flatnonzero(plans["count"] > 1):
            scores = by_action[game, offered := actions[game, : plans["count"][game]]]
            if len(rows := rivals(positions[[game]], scores, values[game])) > 1:
                facts = np.column_stack([features[game, rows], scores[rows] - scores.max(), values[[game] * len(rows)]])
                boards = prepared_boards(positions[[game]], plans[[game]], rows)
                corrected = scores[rows] + corrections(self.tensors, boards, offered[rows], facts)
                # The rest stay as far behind the last of the rivals as they were.
                by_action[game, offered] += corrected.min() - scores[rows[-1]]
                by_action[game, offered[rows]] = corrected
        return by_action, values
