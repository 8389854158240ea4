"""Every program in examples/ runs on a small scale, and the learners learn."""

import ast
import importlib
import re
import sys

import numpy as np
import pytest

from helpers import PROJECT
from yukon_agents import load
from yukon_env import Game, Simulator
from yukon_experiments import bench
from yukon_experiments.games.playing import play_game

EXAMPLES = {file.stem: file for file in (PROJECT / "examples").rglob("*.py")}
OPTIONAL_LIBRARIES = {"tianshou_dqn": "tianshou", "torchrl_ppo": "torchrl", "open_spiel_mcts": "pyspiel"}
OPTIONAL_LIBRARIES |= {"optuna_tuning": "optuna"}


@pytest.fixture
def example(request, here, monkeypatch):
    """The example that the test is named after."""
    name = request.node.name.removeprefix("test_")
    if library := OPTIONAL_LIBRARIES.get(name):
        pytest.importorskip(library, reason=f"{library} is not installed; `make interop` runs this test")
    monkeypatch.syspath_prepend(EXAMPLES[name].parent)
    yield importlib.import_module(name)
    del sys.modules[name]


def mini_win_rate(evaluator):
    """Play an evaluator's favourite plans in 1,000 fresh shuffles. Random plans win 37%, and optimal play 69%."""
    simulator, wins = Simulator("plans-v2", ranks=4), 0
    states = simulator.deal(1000, np.random.default_rng(1))
    while len(states := states[~simulator.done(states)]):
        states = simulator.step(states, evaluator.prior(simulator, states).argmax(1))
        won = simulator.bad_links(states) == 0
        states, wins = states[~won], wins + won.sum()
    return wins / 1000


def assert_bench_accepts(name):
    [agent] = bench([name], "1-2", ranks=4, luck="off").agents.values()
    assert agent["learned"] and agent["training"]["steps"] > 0 and not agent["faults"]


def test_each_example_has_a_test():
    assert {f"test_{name}" for name in EXAMPLES} <= globals().keys()


@pytest.mark.parametrize("name", ["td_afterstates", "gumbel_alphazero"])
def test_the_reference_learners_import_only_public_names(name):
    nodes = ast.walk(ast.parse(EXAMPLES[name].read_text("utf-8")))
    ours = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("yukon")]
    assert {node.module for node in ours} == {"yukon_env", "yukon_agents"}
    for node in ours:
        assert {alias.name for alias in node.names} <= set(importlib.import_module(node.module).__all__)


def test_td_afterstates(example, no_sandbox):
    example.train("td.npz", steps=100_000, ranks=4)
    assert mini_win_rate(example.load("td.npz").evaluator) > 0.55
    assert_bench_accepts("td_afterstates:load@path=td.npz")


def test_gumbel_alphazero(example, no_sandbox):
    example.train("zero.pt", steps=1000, ranks=4)
    assert mini_win_rate(example.load("zero.pt").evaluator) > 0.55
    assert_bench_accepts("gumbel_alphazero:load@path=zero.pt,budget=8")


def test_the_manuals_recipe_for_maskable_ppo_learns():
    manual, variables = (PROJECT / "docs/learners.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n([^`]*MaskablePPO[^`]*)model\.learn", manual)[1], variables)
    recent_wins = variables["model"].learn(30_000).ep_success_buffer
    assert np.mean(recent_wins) > 0.2  # random moves win 9%


def test_own_network(example):
    example.main("run", steps=512, games=16, evaluation_games=2)
    assert play_game(load("run"), Game(1)).error is None


def test_one_file_ppo(example):
    assert example.main(updates=20) > 0.2  # choosing plans at random wins about one game in eight


def test_tree_search(example):
    assert example.main(deals=6)["wins"] > 1
    assert example.agent(depth=2).act((game := Game(2)).observe(), game.action_mask()) in game.legal_actions()


def test_curriculum(example, capsys):
    example.main("run", steps=1024, games=8, evaluation_games=2)
    stages = re.findall(r"at most (\d)", capsys.readouterr().out)
    assert stages == sorted(stages) and {"0", "3", "6"} <= set(stages)


def assert_played_without_faults(summary, label):
    assert summary.agents[label]["games"] == 2 and not summary.agents[label]["faults"]


def test_tianshou_dqn(example):
    assert_played_without_faults(example.main(["--seconds", "1", "--deals", "1-2"]), "tianshou-dqn")


def test_torchrl_ppo(example):
    assert_played_without_faults(example.main(["--steps", "512", "--deals", "1-2"]), "torchrl-ppo")


def test_open_spiel_mcts(example):
    assert_played_without_faults(example.main(["--simulations", "5", "--deals", "1-2"]), "open-spiel")


def test_optuna_tuning(example):
    study = example.main(["--trials", "2", "--steps", "512", "--games", "32"])
    assert len({trial.params["learning_rate"] for trial in study.trials}) == 2 and 0 < study.best_value < 1
