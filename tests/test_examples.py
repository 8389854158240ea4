"""Every program in examples/ runs, on a small scale."""

import importlib
import re
import sys
from pathlib import Path

import pytest

from helpers import PROJECT
from yukon_agents import load
from yukon_env import Game
from yukon_experiments.games.playing import play_game

EXAMPLES = PROJECT / "examples"


@pytest.fixture
def example(request, here, monkeypatch):
    """The example that the test is named after."""
    monkeypatch.syspath_prepend(EXAMPLES)
    yield importlib.import_module(name := request.node.name.removeprefix("test_"))
    del sys.modules[name]


def test_each_example_has_a_test():
    assert {f"test_{file.stem}" for file in EXAMPLES.glob("*.py")} <= globals().keys()


def test_own_network(example):
    example.main("run", steps=512, games=16, evaluation_games=2)
    assert play_game(load("run"), Game(1)).error is None


def test_one_file_ppo(example):
    assert example.main(updates=20) > 0.2  # choosing plans at random wins about one game in eight


def test_tree_search(example):
    assert example.main(deals=6)["wins"] > 1
    assert example.Expectimax(depth=2).act((game := Game(2)).observe(), game.action_mask()) in game.legal_actions()


def test_expert_iteration(example, no_sandbox):
    small = {"minutes": 0.001, "evaluation_games": 2, "workers": 1, "threads": 1}
    assert example.main("out", rounds=2, games=4, budget=4, deals=2, **small).keys() == {"student", "ppo"}
    assert "student-0" in Path("out/games-1/recording.json").read_text()


def test_curriculum(example, capsys):
    example.main("run", steps=1024, games=8, evaluation_games=2)
    stages = re.findall(r"at most (\d)", capsys.readouterr().out)
    assert stages == sorted(stages) and {"0", "3", "6"} <= set(stages)
