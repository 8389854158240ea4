"""The built-in searches. test_own_searches.py covers the interface that they share with users' searches."""

import time

import numpy as np
import pytest

from plain import Plain
from yukon_agents import (
    Budget,
    Evaluator,
    Root,
    SearchAgent,
    gumbel,
    load,
    load_evaluator,
    mcts,
    softmax,
)
from yukon_agents.analysis.chances import after
from yukon_agents.analysis.judge import JUDGES
from yukon_agents.cancelling import Cancelled, cancellable
from yukon_agents.search import budget as budgets
from yukon_agents.search import tree
from yukon_agents.search.evaluators import CheckedEvaluator
from yukon_agents.search.monte_carlo import ArmStatistics
from yukon_agents.solver.far_plans import FarPlanSimulator
from yukon_env import Game, Simulator, View, YukonError, action_name
from yukon_env.core.reach import is_dead_end
from yukon_experiments.games.playing import play_game

# Every plan within reach loses, but a longer preparation wins.
TRAP = """\
Foundations: C-3 D-2 H-2 S-A
KS QH JS TH
KD QC JH TC 9H 8C 7D 6C 5H 4C 3H
<KH> <KC> QS JD TS 9D 8S 7H 6S 5D 4S 3D 2S 7C 6D 5S 4H 3S
9C 8H QD JC TD 9S 8D 7S 6H 5C 4D
:
:
:
"""
SEARCHES = ["mc", "mcts", "gumbel", "search@budget=100", "ppo-search", "mc@evaluator=ppo", "mcts@evaluator=ppo"]


def before_a_blunder():
    """TC>JH costs over ten points here, and loses this deal."""
    game = Game(2)
    for move in ("7C>8D", "3D>4S", "9S>TH", "AS>F", "AD>F"):
        game.play(move)
    return game


def analysis_of(agent, game):
    return agent.analyse(game.observe(), game.action_mask())


def run_elimination(chances, budget, seed):
    """Return the winner, and the number of rollouts that it took."""
    rng, arms = np.random.default_rng(seed), ArmStatistics(-0.001 * np.arange(len(chances)), 0.025)
    while len(arms.active) > 1 and sum(arms.counts) < budget:
        arms.add(1.0 * (rng.random((len(arms.active), 12)) < np.array(chances)[arms.active, None]))
        arms.eliminate(0.003, 1)
    return np.argmin(arms.behind), sum(arms.counts)


def test_softmax_takes_any_shape_and_infinite_scores():
    scores = np.random.default_rng(0).normal(0, 30, (3, 4, 5)).T
    assert softmax(scores) == pytest.approx(np.exp(scores) / np.exp(scores).sum(-1, keepdims=True))
    extremes = [[0, -np.inf], [-np.inf, -np.inf], [np.inf, 1e200], [np.inf, np.inf]]
    assert softmax(extremes).tolist() == [[1, 0], [0.5, 0.5], [1, 0], [0.5, 0.5]]
    assert np.isnan(softmax([np.nan, 0])).all()


def test_more_rollouts_find_the_best_plan_more_often():
    found = [sum(run_elimination([0.5, 0.4, 0.6], n, seed)[0] == 2 for seed in range(60)) for n in (1, 150, 2000)]
    assert found[0] < found[1] < found[2] > 50


def test_elimination_among_equals_ends_early_with_the_favourite():
    winner, used = run_elimination([1.0, 1.0, 1.0], 3000, seed=0)
    assert winner == 0 and used < 300


@pytest.mark.parametrize("name", ["mc", "mcts", "gumbel", "hindsight", "mc@evaluator=ppo", "search"])
@pytest.mark.parametrize("budget", [1, 3, 100])
def test_a_search_keeps_to_its_budget_and_accounts_for_it(name, budget):
    found = analysis_of(agent := load(name, budget=budget), before_a_blunder())
    simulations = found.work.get("simulations", 0)
    assert budget / 4 - 1 <= simulations == sum(c.simulations or 0 for c in found.candidates) <= budget
    assert agent.work["simulations"] == simulations and agent.work["decisions"] == 1 and agent.repeatable


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_sees_a_blunder(name):
    found = analysis_of(load(name), game := before_a_blunder())
    blunder = next(candidate for candidate in found.candidates if candidate.moves[-1] == "TC>JH")
    assert blunder.preference < found.candidates[0].preference / 2 and 0.2 < found.win_chance < 0.9
    assert {c.moves for c in found.candidates} >= {tuple(map(action_name, plan)) for plan in game.plans()}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_timed_search_stops_on_time_and_does_more_with_more(name, monkeypatch):
    """On a clock that moves with each look at it, so that the machine's speed plays no part."""
    done = []
    for seconds in (0.001, 0.01, 0.05):
        agent, ticks = load(name.removesuffix("@budget=100"), seconds=seconds), iter(range(10**6))
        monkeypatch.setattr(budgets, "time", type(time)("clock"))
        budgets.time.perf_counter = lambda ticks=ticks: next(ticks) * 0.001
        found = analysis_of(agent, before_a_blunder())
        assert budgets.time.perf_counter() <= 1.2 * seconds + 0.012 and found.candidates and not agent.repeatable
        done.append(found.work.get("rollouts", 0) + found.work.get("evaluations", 0))
        monkeypatch.undo()
    assert done[0] <= done[1] < done[2] / 2


@pytest.mark.parametrize("name", ["mc@budget=1e6", "mcts@seconds=60", "hindsight@budget=1e5", "ppo-search"])
def test_a_search_can_be_cancelled(name):
    def withdraw():
        raise Cancelled

    with pytest.raises(Cancelled), cancellable(withdraw):
        analysis_of(load(name), before_a_blunder())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((f"mc@budget={budget}", "budget must be a whole number from 1") for budget in (0, -1, 1.5, "x", "true")),
        *((f"mcts@seconds={seconds}", "seconds must be a positive") for seconds in (0, -1, "NaN", "Infinity", "true")),
        ("hindsight@seconds=0.1,budget=5", "not both"),
        ("ppo-search@seconds=0.1,budget=0", "not both"),
        ("ppo-search@budget=-1", "budget must be"),
        ("mc@evaluator=greedy", "greedy has no evaluator"),
        ("mc@evaluator=3", "not an evaluator"),
        ("mc@evaluator=ppo,policy=random", "evaluator or policy"),
        ("ppo-search@version=2", "retired.*8e5691f"),
        ("search@version=1", "retired.*8e5691f"),
        ("search@version=2", "retired.*8090313"),
        ("mc@evaluator=ppo@version=1", "ambiguous.*evaluator.version=1"),
        ("mc@evaluator=ppo@guesses=32", "evaluator.NAME=value"),
        ("mc@evaluator=ppo,evaluator.version=9", "ppo has no version 9"),
        ("mc@evaluator.version=1", "would do nothing"),
        ("mc@horizon=20", "would do nothing"),
        ("mcts@horizon=5", "would do nothing"),
        ("ppo-search@horizon=2", "would do nothing"),
        ("mcts@noise=2", "from 0 to 1"),
        ("mcts@exploration=-1", "at least 0"),
        ("mc@policy=best", "policy must be"),
    ],
)
def test_wrong_options(name, cause):
    with pytest.raises(YukonError, match=cause):
        load(name)


@pytest.mark.parametrize("name", ["mc", "mcts", "gumbel"])
@pytest.mark.parametrize("critic", [True, False])
def test_any_function_guides_a_search(name, critic):
    def network(observations, masks):
        return (masks * -np.arange(152.0), observations["foundations"].sum(1) / 52) if critic else masks * 1.0

    agent = load(name, budget=12, evaluator=Evaluator(network, wins=critic))
    found = analysis_of(agent, before_a_blunder())
    assert found.work["evaluations"] > 12 and 0 <= found.win_chance <= 1


def test_a_tree_stops_growing_at_its_cap(monkeypatch):
    assert analysis_of(load("mcts@budget=10000"), before_a_blunder()).work["nodes"] > 5
    monkeypatch.setattr(tree, "MAX_NODES", 5)
    work = analysis_of(load("mcts@budget=10000"), before_a_blunder()).work
    assert work == {"simulations": 10_000, "rollouts": 10_000, "nodes": 5}


@pytest.mark.parametrize("option", ["exploration=0", "noise=1"])
def test_the_options_of_mcts_change_its_visits(option):
    plain, other = (analysis_of(load(name), before_a_blunder()) for name in ("mcts", f"mcts@{option}"))
    assert plain.preferences != other.preferences


class Misleading:
    """Its prior is random and its value says nothing, so a search can rely only on the ends of games."""

    def prior(self, simulator, states):
        return simulator.mask(states) * (1 + simulator.keys(states)[:, None] % np.arange(2, 154, dtype=np.uint64))

    def value(self, simulator, states, rng):
        return np.full(len(states), 0.5)


def plain_expectimax(simulator, states):
    values = 1.0 * (simulator.bad_links(states) == 0)
    parents, actions = (simulator.mask(states) & (values == 0)[:, None]).nonzero()
    if len(parents):
        np.maximum.at(values, parents, plain_plan_values(simulator, states[parents], actions))
    return values


def plain_plan_values(simulator, states, actions):
    children, parents = simulator.outcomes(states, actions)
    _, distinct, copies = np.unique(simulator.keys(children), return_index=True, return_inverse=True)
    return np.bincount(parents, plain_expectimax(simulator, children[distinct])[copies]) / np.bincount(parents)


@pytest.mark.parametrize("search", [mcts, gumbel])
def test_a_tree_search_finds_the_best_plan_of_small_endings(search):
    simulator, rng, decisions = Simulator("plans-v2", ranks=4), np.random.default_rng(0), []
    states = simulator.deal(300, rng)
    for _ in range(5):
        masks = simulator.mask(states)
        states = simulator.step(states, np.where(masks.any(1), (rng.random(masks.shape) * masks).argmax(1), -1))
    for state in states[~simulator.done(states)]:
        root = Root(Game(View.of(state).filled()))
        values = plain_plan_values(simulator, root.sample(len(root.plans)), [plan[-1] for plan in root.plans])
        if values.max() > values[0] + 0.2 and len(decisions) < 8:
            chosen = search(root, CheckedEvaluator(Misleading()), Budget(2000)).candidates[0].moves[-1]
            decisions.append(values.max() - values[[action_name(plan[-1]) for plan in root.plans].index(chosen)])
    assert len(decisions) == 8 and np.mean(decisions) < 0.03


def test_the_gumbel_noise_samples_from_the_prior():
    game, prior = before_a_blunder(), np.array([0.6, 0.3, 0.1])
    plans, evaluator = game.plans("plans-v2")[:3], CheckedEvaluator(Misleading())
    analyses = [gumbel(Root(game, plans, prior, seed), evaluator, Budget(3), noise=1) for seed in range(300)]
    chosen = [analysis.candidates[0].moves[-1] for analysis in analyses]
    assert [chosen.count(action_name(plan[-1])) / 300 for plan in plans] == pytest.approx(prior, abs=0.07)
    assert sorted(c.preference for c in analyses[0].candidates) == pytest.approx(sorted(prior))  # all values are equal


def test_hindsight_prefers_the_plan_that_the_solver_wins_most_often():
    candidates = analysis_of(load("hindsight@budget=200"), before_a_blunder()).candidates
    chances = [candidate.win_chance for candidate in candidates]
    assert chances == sorted(chances, reverse=True) and chances[0] > chances[-1] > 0.7
    assert len({candidate.simulations for candidate in candidates}) == 1


def test_the_chance_of_no_dead_end_is_that_of_plain_shuffles():
    game, rng = Game(10), np.random.default_rng(0)
    plain = np.mean([not is_dead_end(Game.from_observation(game.observe(), rng).position) for _ in range(2000)])
    assert 0.1 < plain < 0.9
    assert Simulator().alive_chance(Simulator().from_games([game]), 200) == pytest.approx(plain, abs=0.03)


@pytest.mark.parametrize("name", ["ppo", "ppo-search@budget=0", "search@budget=12"])
def test_far_plans_find_the_way_out_of_a_trap(name):
    assert play_game(load(name), Game(TRAP)).outcome == "won"
    assert play_game(load("ppo", version=1), Game(TRAP)).outcome == "hopeless"


def test_an_exact_ending_wins_what_the_plans_lose_and_names_them_too():
    scorer = load_evaluator("ppo", version=1)
    assert play_game(SearchAgent(scorer, 12), Game(TRAP)).outcome == "hopeless"
    agent = SearchAgent(scorer, 12, exact_endings=True)
    assert play_game(agent, Game(TRAP)).outcome == "won"
    agent.reset()
    best, *others = analysis_of(agent, Game(TRAP)).candidates
    assert best.win_chance == 1 and others and Plain.parse(TRAP).after(best.moves).bad_links()


@pytest.mark.parametrize("returns", [True, False])
def test_far_plans_are_quiet_moves_and_then_progress_whatever_lies_face_down(returns):
    agent, rng, added = load("ppo"), np.random.default_rng(0), 0
    for deal in range(10**9, 10**9 + 8):
        game = Game(deal, returns)
        simulator = FarPlanSimulator("plans-v2", game.rules)
        for move in play_game(agent, game).moves[:80]:
            states = simulator.sample(game, 2, rng)
            plans = simulator.plans(states)
            assert plans.moves(0) == plans.moves(1)
            for plan in plans.moves(0)[len(game.plans("plans-v2")) :]:
                assert after(game, plan[:-1]).bad_links == game.bad_links > after(game, plan).bad_links
                assert simulator.step(states, [plan[-1]] * 2).tobytes() == simulator.play(states, plan).tobytes()
                added += 1
            game.play(move)
    assert added > 3


def test_the_deep_judge_stays_near_the_quick_one():
    states = Simulator().from_games(map(Game, range(1, 30)))
    quick, deep = (JUDGES[name].values(states) for name in ("quick-1", "deep-1"))
    assert 0 < np.abs(deep - quick).mean() < 0.04 and quick.std() > 0.1
