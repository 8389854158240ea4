"""Users' searches, evaluators and rollout policies work through the same interface as ours."""

import ast
import inspect
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import yukon_agents
from yukon_agents import Evaluator, EvaluatorAgent, SearchAgent, load, load_evaluator, ranked
from yukon_env import Game, Simulator, View, YukonError, action_name
from yukon_experiments.games.playing import play_game, view

MINE = """
import numba, numpy as np
from yukon_agents import load

class Constant:
    def __init__(self, level=0.5, path=None):
        self.level, self.path = level, path
    def value(self, simulator, states, rng):
        return np.full(len(states), self.level)

ready = Constant(0.25)
def agent(): return load("ppo@version=1")

@numba.njit
def deepest(features): return features[2]
"""


@pytest.fixture
def mine(here, monkeypatch):
    Path("my_parts.py").write_text(MINE)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("my_parts", None)


GAME = Game(1)  # it starts with four plans


def analysis_of(agent):
    return agent.analyse(*view(GAME))


class FewerBadLinks:
    def value(self, simulator, states, rng):
        assert not simulator.done(states).any()
        return 1 - simulator.bad_links(states) / 104 - simulator.face_down(states) / 42


class LastPlan:
    def prior(self, simulator, states):
        return simulator.mask(states) * np.arange(1.0, 153) ** 40


def test_monte_carlo_works_as_a_users_copy(here):
    source = inspect.getsource(sys.modules["yukon_agents.search.monte_carlo"])
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    used = {alias.name for node in imports if node.module.startswith("yukon_agents") for alias in node.names}
    assert used and used <= set(yukon_agents.__all__)
    Path("copied.py").write_text(source)
    search = runpy.run_path("copied.py")["monte_carlo"]
    for evaluator, options in (load_evaluator("mc"), {}), (load_evaluator("ppo"), {"horizon": 5}):
        copied, ours = SearchAgent(evaluator, 40, search=search, **options), load("mc", budget=40, evaluator=evaluator)
        assert analysis_of(copied) == analysis_of(ours)


@pytest.mark.parametrize("limit", [{"budget": 30}, {"seconds": 0.002}])
def test_a_users_search_plays_and_its_simulations_are_counted(limit):
    def flat(root, evaluator, budget):
        totals = np.ones(len(root.plans))
        while budget.left():
            state = root.sample(1)
            totals += [evaluator.value(root.simulator, root.after(plan, state), root.rng)[0] for plan in root.plans]
            budget.spend(10)
        return ranked(root.plans, totals)

    played = play_game(SearchAgent(FewerBadLinks(), search=flat, **limit), Game(3, face_down=1))
    assert played.error is None and played.work["simulations"] % 10 == 0
    assert "seconds" in limit or played.work["simulations"] == 30 * played.work["decisions"] > 0


@pytest.mark.parametrize("name", ["mc", "mcts", "gumbel"])
def test_either_method_is_enough(name):
    assert play_game(load(name, budget=8, evaluator=FewerBadLinks()), Game(2)).error is None
    found = analysis_of(load(name, budget=1, evaluator=LastPlan()))
    assert found.candidates[0].moves[-1] == action_name(max(plan[-1] for plan in GAME.plans("plans-v2")))
    assert found.work["rollouts"] == 1


def test_a_value_alone_plays_the_best_mean_over_the_next_card():
    def value(view):
        return sum(cards[-1] for cards in view.columns if cards) / 400

    class Views:
        def value(self, simulator, states, rng):
            return [value(View.of(state)) for state in states]

    def network(boards, masks):
        return None, [value(View.of({name: part[row] for name, part in boards.items()})) for row in range(len(masks))]

    game, simulator = GAME, Simulator("plans-v2")
    plans = game.plans("plans-v2")
    children, parents = simulator.outcomes(simulator.from_games([game] * len(plans)), [plan[-1] for plan in plans])
    values = np.array([value(View.of(child)) for child in children]) * ~simulator.done(children)
    means = np.bincount(parents, values) / np.bincount(parents)
    for evaluator in Views(), Evaluator(network):
        found = analysis_of(EvaluatorAgent(evaluator))
        assert found.candidates[0].moves == tuple(map(action_name, plans[means.argmax()]))
        assert found.win_chance == pytest.approx(means.max())
    assert analysis_of(SearchAgent(Evaluator(network), 100)).win_chance == pytest.approx(means.max(), abs=0.02)


def test_options_reach_an_evaluator_and_a_policy_is_imported(mine):
    assert analysis_of(load("mcts@evaluator=my_parts:Constant,evaluator.level=.75,budget=4")).win_chance == 0.75
    assert load("mc@evaluator=my_parts:Constant,evaluator.path=a/b.pt").evaluator.path == "a/b.pt"
    assert load("mc@evaluator=my_parts:ready@budget=5").evaluator.level == 0.25
    assert load("mc@evaluator=ppo,evaluator.version=1,evaluator.guesses=32").evaluator.guesses == 32
    assert load_evaluator("my_parts:agent").observation == "plans-v2"
    own, random = (load(f"mc@policy={policy},budget=40") for policy in ("my_parts:deepest", "random"))
    assert analysis_of(own) != analysis_of(random) and own.settings != random.settings
    for name, cause in {"Constant,evaluator.depth=1": "depth", "ready,evaluator.level=1": "no options"}.items():
        with pytest.raises(YukonError, match=cause):
            load(f"mc@evaluator=my_parts:{name}")


@pytest.mark.parametrize(
    ("method", "answer", "cause"),
    [
        ("value", lambda states: np.full(len(states), 50.0), "Broken.value returned the value 50"),
        ("value", lambda states: np.full(len(states), np.nan), "value NaN"),
        ("value", lambda states: np.zeros((len(states), 2)), "array of shape"),
        ("value", lambda states: None, "got None"),
        ("value", lambda states: "high", "array of numbers"),
        ("prior", lambda states: np.zeros((len(states), 20)), r"shape \(1, 152\)"),
        ("prior", lambda states: -np.ones((len(states), 152)), "must return probabilities"),
    ],
)
def test_a_wrong_answer_of_an_evaluator_is_named(method, answer, cause):
    broken = type("Broken", (), {method: lambda self, simulator, states, *_: answer(states)})
    with pytest.raises(YukonError, match=cause):
        analysis_of(load("mcts", evaluator=broken()))


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        (lambda root, *_: root.plans[0], "must return ranked"),
        (lambda root, *_: ranked(root.plans, [1]), "one preference"),
        (lambda root, *_: ranked(root.plans, root.logits), "non-negative"),
        (lambda root, *_: ranked(root.plans, root.prior * np.nan), "finite"),
        (lambda root, evaluator, budget: budget.spend(0.5), "whole number"),
    ],
)
def test_a_wrong_answer_of_a_search_is_named(search, cause):
    with pytest.raises(YukonError, match=cause):
        analysis_of(SearchAgent(LastPlan(), search=search))
