"""The agents to beat: `random` and `greedy`."""

import numpy as np

from yukon_agents.agent import Analysis, FairAgent, ranked, softmax
from yukon_env.encodings import MOVES_V1
from yukon_env.game import Game
from yukon_env.guesses import FEWEST_GUESSES
from yukon_env.move_features import MOVE_FEATURES, row_actions
from yukon_env.rules import Array

_USED = (
    "safe to_foundation returns turns turned_pile mends empties children_bad children_unseen target_next_home "
    "after_waiting_kings after_turns after_mends"
)
_COLUMNS = {name: MOVE_FEATURES.index(name) for name in _USED.split()}


class RandomAgent(FairAgent):
    """Any move to a position that it has not seen, until no bad link is left."""

    def __init__(self) -> None:
        self._warm_up()

    def _decide(self, game: Game, mask: Array) -> tuple[list[int], Analysis]:
        actions = self._rng.permutation(self._freshest(game, mask).nonzero()[0])
        return [int(actions[0])], ranked(actions, np.full(len(actions), 1 / len(actions)))


class GreedyAgent(FairAgent):
    """The usual advice, one move at a time."""

    def __init__(self) -> None:
        self._warm_up()

    def _decide(self, game: Game, mask: Array) -> tuple[list[int], Analysis]:
        rows = game.observe(MOVES_V1, guesses=FEWEST_GUESSES)  # it has no use for the outlook
        rows = rows[(row_actions(rows) >= 0) & self._freshest(game, mask)[row_actions(rows)]]
        move = {name: rows[:, column] for name, column in _COLUMNS.items()}
        king_ready = move["after_waiting_kings"] > 0
        scores = (
            8 * move["safe"] * (move["to_foundation"] - move["returns"])  # Aces, Twos and the like go home
            + 3 * move["turns"]
            + 2 * move["turned_pile"]  # the deepest pile first
            + 3 * move["mends"]
            + move["empties"] * np.where(king_ready, 1.5, -1.5)
            - move["to_foundation"] * (1 + 3 * (move["children_bad"] + move["children_unseen"]))  # still needed
            - 2 * move["returns"]
            - move["target_next_home"]  # buries a card that could go home
            + 2 * move["after_turns"]  # what it uncovers, less what it buries
            + 3 * move["after_mends"]
        )
        analysis = ranked(row_actions(rows), softmax(scores))
        return [next(iter(analysis.preferences))], analysis
