"""`greedy`'s kernel against the plain sum of the features that it stands for."""

import numpy as np
import pytest

from yukon_agents import Rules, load
from yukon_agents.agent import ranked, softmax
from yukon_env import MOVE_FEATURES, Game
from yukon_experiments.games.playing import view


def plain_scores(game):
    move = dict(zip(MOVE_FEATURES, game.observe("moves", guesses=32)[: len(game.legal_actions())].T, strict=True))
    return (
        8 * move["safe"] * (move["to_foundation"] - move["returns"])
        + 3 * move["turns"]
        + 2 * move["turned_pile"]
        + 3 * move["mends"]
        + move["empties"] * np.where(move["after_waiting_kings"] > 0, 1.5, -1.5)
        - move["to_foundation"] * (1 + 3 * (move["children_bad"] + move["children_unseen"]))
        - 2 * move["returns"]
        - move["target_next_home"]
        + 2 * move["after_turns"]
        + 3 * move["after_mends"]
    )


@pytest.mark.parametrize("returns", [True, False])
def test_greedy_scores_the_moves_to_the_least_visited_positions_to_the_last_bit(returns):
    agent, circled = load("greedy"), 0
    for deal in range(1, 16):
        game, visited = Game(deal, returns), []
        agent.reset(0, Rules(returns))
        while game.bad_links and game.legal_actions() and len(visited) < 100:
            actions, visits = np.array(game.legal_actions()), []
            for action in actions:
                game.play(action)
                visits.append(visited.count(game.key()))
                game.undo()
            fresh = np.array(visits) == min(visits)
            assert agent.analyse(*view(game)) == ranked(actions[fresh], softmax(plain_scores(game)[fresh]))
            visited.append(game.key())
            game.play(agent.act(*view(game)))
            circled += min(visits) > 0
    assert circled
