"""The agents to beat: `random` and `greedy`."""

import numpy as np

from yukon_agents.agent import Decision, ranked, softmax
from yukon_agents.fair_agent import FairAgent
from yukon_agents.players.greedy_scores import SCRATCH, score_moves
from yukon_agents.players.registry import built_in
from yukon_env.arrays import BoolArray
from yukon_env.game import Game


@built_in("random", version=1)
class RandomAgent(FairAgent):
    """An agent that makes any move to a position that it has not seen, until no bad link is left."""

    searches = learned = False

    def decide(self, game: Game, mask: BoolArray) -> Decision:
        """Choose uniformly among the freshest moves."""
        actions = self.rng.permutation(self.freshest_actions(game, mask))
        return Decision([int(actions[0])], lambda: ranked(actions.tolist(), np.ones(len(actions))))


@built_in("greedy", version=1)
class GreedyAgent(FairAgent):
    """An agent that follows the usual advice for Yukon, one move at a time."""

    searches = learned = False

    def decide(self, game: Game, mask: BoolArray) -> Decision:
        """Choose the freshest move with the highest score."""
        actions = self.freshest_actions(game, mask)
        scores = np.empty(len(actions))
        best = score_moves(game.state.positions, bytes(actions), SCRATCH, scores)
        return Decision([best], lambda: ranked(actions, softmax(scores)))
