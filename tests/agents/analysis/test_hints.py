import pytest

from helpers import CIRCLE, LONG_WAYS_HOME
from yukon_agents import load
from yukon_agents.analysis.hints import hint
from yukon_env import Game
from yukon_experiments.games.playing import play_game


@pytest.mark.parametrize("board", [2, *LONG_WAYS_HOME], ids=["near", "deep", "wide"])
def test_a_hint_is_what_the_agent_plays_up_to_its_next_progress(board):
    agent, game = load("ppo"), Game(board)
    moves = hint(agent, game)
    assert moves == play_game(agent, game).moves[: len(moves)]
    for move in moves:
        assert game.bad_links == Game(board).bad_links
        game.play(move)
    assert game.bad_links < Game(board).bad_links


def test_there_is_no_hint_where_only_circles_remain():
    assert hint(load("ppo"), Game(CIRCLE)) == []
