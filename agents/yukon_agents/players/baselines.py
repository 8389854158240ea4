"""The agents to beat: `random` and `greedy`."""

import numpy as np

from yukon_agents.agent import Decision, FairAgent, ranked, softmax
from yukon_agents.players.registry import built_in
from yukon_env.core.rules import Array
from yukon_env.game import Game
from yukon_env.observations.moves import MOVE_FEATURES, MOVES_V1
from yukon_env.observations.outlook.guesses import FEWEST_GUESSES

_USED = (
    "safe to_foundation returns turns turned_pile mends empties children_bad children_unseen target_next_home "
    "after_waiting_kings after_turns after_mends"
)
_COLUMNS = {name: MOVE_FEATURES.index(name) for name in _USED.split()}


@built_in("random", version=1)
class RandomAgent(FairAgent):
    """Any move to a position that it has not seen, until no bad link is left."""

    def decide(self, game: Game, mask: Array) -> Decision:
        actions = self.rng.permutation(self.freshest(game, mask).nonzero()[0])
        return Decision([int(actions[0])], lambda: ranked(actions.tolist(), np.full(len(actions), 1 / len(actions))))


@built_in("greedy", version=1)
class GreedyAgent(FairAgent):
    """The usual advice, one move at a time."""

    def decide(self, game: Game, mask: Array) -> Decision:
        rows = game.observe(MOVES_V1, guesses=FEWEST_GUESSES)  # it has no use for the outlook
        actions = game.action_mask().nonzero()[0]
        fresh = self.freshest(game, mask)[actions]
        rows, actions = rows[: len(actions)][fresh], actions[fresh].tolist()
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
        return Decision([actions[scores.argmax()]], lambda: ranked(actions, softmax(scores)))
