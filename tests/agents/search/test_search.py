import time

import numpy as np
import pytest
from yukon_agents.search.critic import expectimax, play_to_turns
from yukon_agents.search.far_plans import add_far_plans
from yukon_agents.search.rollouts import roll_out

from plain import Plain
from yukon_agents import Evaluator, SearchAgent, load, load_evaluator
from yukon_agents.analysis.chances import after
from yukon_agents.search import budget as budgets
from yukon_agents.search import mcts as tree_search
from yukon_agents.search.budget import Budget
from yukon_agents.search.monte_carlo import Standings
from yukon_agents.search.root import Root
from yukon_env import Game, Simulator, YukonError, action_name
from yukon_env.core.plans import find_choices, plan_actions
from yukon_env.core.reach import is_dead_end
from yukon_env.simulator.dead_ends import chance_of_no_dead_end
from yukon_env.simulator.states import as_positions
from yukon_env.text.board import Board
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
SEARCHES = ["mc", "mcts", "hindsight", "search", "ppo-search", "mc@evaluator=ppo", "mcts@evaluator=ppo"]


def before_a_blunder():
    """TC>JH costs over ten points here, and loses this deal."""
    game = Game(2)
    for move in ("7C>8D", "3D>4S", "9S>TH", "AS>F", "AD>F"):
        game.play(move)
    return game


def analysis_of(agent, game):
    return agent.analyse(game.observe(), game.action_mask())


def run_standings(chances, budget, seed):
    """Gives the winner, and the number of rollouts that it took."""
    rng, standings = np.random.default_rng(seed), Standings(-0.001 * np.arange(len(chances)), 0.025)
    while len(rivals := standings.rivals) > 1 and standings.counts.sum() < budget:
        standings.add(1.0 * (rng.random((len(rivals), 12)) < np.array(chances)[rivals, None]), 0.003)
    return standings.behind.argmin(), standings.counts.sum()


def test_more_rollouts_find_the_best_plan_more_often():
    found = [sum(run_standings([0.5, 0.4, 0.6], n, seed)[0] == 2 for seed in range(60)) for n in (1, 150, 2000)]
    assert found[0] < found[1] < found[2] > 50


def test_elimination_among_equals_ends_early_with_the_favourite():
    winner, used = run_standings([1.0, 1.0, 1.0], 3000, seed=0)
    assert winner == 0 and used < 300


@pytest.mark.parametrize("name", ["mc", "mcts", "mc@evaluator=ppo", "mcts@evaluator=ppo", "search", "ppo-search"])
@pytest.mark.parametrize("budget", [1, 3, 100])
def test_a_search_keeps_to_its_budget_and_accounts_for_it(name, budget):
    found = analysis_of(agent := load(name, budget=budget), before_a_blunder())
    rollouts = found.work.get("rollouts", 0)
    assert budget / 4 - 1 <= rollouts == sum(c.simulations or 0 for c in found.candidates) <= budget
    assert agent.work["rollouts"] == rollouts and agent.work["decisions"] == 1 and agent.repeatable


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
    for seconds in (0.001, 0.03, 0.3):
        agent, ticks = load(name, seconds=seconds), iter(range(10**6))
        monkeypatch.setattr(budgets, "time", type(time)("clock"))
        budgets.time.perf_counter = lambda ticks=ticks: next(ticks) * (0.005 if name in ("mc", "mcts") else 0.001)
        found = analysis_of(agent, before_a_blunder())
        assert budgets.time.perf_counter() <= 1.2 * seconds + 0.025 and found.candidates and not agent.repeatable
        done.append(found.work.get("rollouts", 0) + found.work.get("evaluations", 0))
        monkeypatch.undo()
    assert done[0] <= done[1] < done[2] / 3


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((f"mc@budget={budget}", "budget must be a whole number from 1") for budget in (0, -1, 1.5, "x", "true")),
        *((f"mcts@seconds={seconds}", "seconds must be a positive") for seconds in (0, -1, "NaN", "Infinity", "true")),
        ("hindsight@seconds=0.1,budget=5", "not both"),
        ("ppo-search@seconds=0.1,budget=0", "not both"),
        ("ppo-search@budget=-1", "budget must be"),
        ("mc@evaluator=greedy", "greedy has no evaluator"),
        ("mc@evaluator=3", "Evaluator is needed"),
        ("mc@evaluator=ppo,policy=random", "evaluator or policy"),
        ("ppo-search@version=2", "retired.*8e5691f"),
        ("search@version=1", "retired.*8e5691f"),
    ],
)
def test_wrong_options(name, cause):
    with pytest.raises(YukonError, match=cause):
        load(name)


@pytest.mark.parametrize("name", ["mc", "mcts"])
@pytest.mark.parametrize("critic", [True, False])
def test_any_function_guides_a_search(name, critic):
    def network(observations, masks):
        return (masks * -np.arange(152.0), observations["foundations"].sum(1) / 52) if critic else masks * 1.0

    agent = load(name, budget=12, evaluator=Evaluator(network, wins=critic))
    found = analysis_of(agent, before_a_blunder())
    assert found.work["evaluations"] > 12 and 0 <= found.win_chance <= 1


def test_a_network_of_moves_rates_each_plan_where_it_parts_from_the_others():
    evaluator, forks = Evaluator(lambda seen, masks: masks * np.arange(152.0)), set()
    for game in (Game(10**9 + deal) for deal in range(6)):
        for move in play_game(load("greedy"), game).moves:
            if len(plans := game.plans("plans-v2")) > 1:
                forks.add(fork := next(step for step in range(32) if len({plan[step] for plan in plans}) > 1))
                assert evaluator.rated_plans(game).scores.tolist() == [plan[fork] for plan in plans]
            game.play(move)
    assert len(forks) > 1


def test_a_tree_stops_growing_at_its_cap(monkeypatch):
    agent = load("mcts@budget=3000")
    assert analysis_of(agent, before_a_blunder()).work["nodes"] > 20
    monkeypatch.setattr(tree_search, "MAX_NODES", 5)
    assert analysis_of(load("mcts@budget=3000"), before_a_blunder()).work == {"rollouts": 3000, "nodes": 5}


def test_the_chance_of_no_dead_end_is_that_of_plain_shuffles():
    game, rng = Game(10), np.random.default_rng(0)
    plain = np.mean([not is_dead_end(Game.from_observation(game.observe(), rng).position) for _ in range(2000)])
    assert 0.1 < plain < 0.9
    assert chance_of_no_dead_end(game.state.positions, 200, 200) == pytest.approx(plain, abs=0.03)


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
        for move in play_game(agent, game).moves[:80]:
            offered = []
            for alike in (game, Game.from_observation(game.observe(), rng, returns)) if game.bad_links else ():
                add_far_plans(alike.state.positions, plans := find_choices(alike.state.positions, "plans-v2")[0])
                offered.append([plan_actions(plans, row) for row in range(plans["count"])])
            assert offered[:1] == offered[1:]
            for plan in offered[0][len(game.plans("plans-v2")) :] if offered else ():
                assert after(game, plan[:-1]).bad_links == game.bad_links > after(game, plan).bad_links
                added += 1
            game.play(move)
    assert added > 3


@pytest.fixture(scope="module")
def scorer():
    return load_evaluator("ppo", version=1, guesses=32)


def test_a_compiled_scorer_plays_as_any_evaluator_does(scorer):
    wrapped = Evaluator(lambda *batch: scorer(*batch), "plans-v2", guesses=32, wins=True)
    simulator, rng = Simulator("plans-v2"), np.random.default_rng(0)
    states = np.concatenate([simulator.sample(Game(10**9 + deal), 1, rng) for deal in range(12)])
    for _ in range(22):
        options = np.full(len(states), 32), np.ones(len(states), np.bool_), Budget()
        compiled, plain = play_to_turns(scorer, states, *options), play_to_turns(wrapped, states, *options)
        assert (compiled.states == plain.states).all() and (compiled.actions == plain.actions).all()
        assert compiled.values == pytest.approx(plain.values, abs=1e-6)
        states = simulator.step(plain.states[plain.actions >= 0], plain.actions[plain.actions >= 0])
    assert not len(states)


def plain_rollout(scorer, state, stop_at):
    """The values just before the last three turns, or the result if the game ends first."""
    simulator, looks = Simulator("plans-v2"), []
    while len(looks) < 3:
        game = Game(Board.of(as_positions(state)[0]))
        plans, scores, value = scorer.evaluate(game)
        if not game.bad_links or not plans:
            return looks + [float(not game.bad_links)] * (3 - len(looks))
        state = simulator.step(state, [plans[scores.argmax()][-1]], deck=True)
        if simulator.face_down(state)[0] < game.face_down < stop_at + 3 and stop_at > 0:
            looks.append(value * chance_of_no_dead_end(game.state.positions, 1, 1)[0])
    return looks


@pytest.mark.parametrize("horizon", [5, 52])
def test_rollouts_have_the_plain_values(horizon, scorer):
    root = Root(game := Game(1), plans := game.plans(), np.zeros(len(plans)), 5)
    states = root.after(
        next(plan for plan in plans if after(game, plan).face_down < game.face_down), root.sample(8), True
    )
    plain = [plain_rollout(scorer, states[[n]], game.face_down - horizon) for n in range(8)]
    values = roll_out(root, scorer, states[None], game.face_down, horizon, Budget())[0]
    assert values == pytest.approx(np.mean(plain, 1), abs=1e-5) and np.std(plain) > 0.05


def test_a_look_at_the_next_card_stays_near_the_critic(scorer):
    states = np.concatenate([Simulator().sample(Game(deal), 1, np.random.default_rng(0)) for deal in range(1, 30)])
    quick, deep = (expectimax(scorer, states, depth, Budget()) for depth in (0, 1))
    assert 0 < np.abs(deep - quick).mean() < 0.04 and quick.std() > 0.1
