import functools

import numpy as np
import pytest

from yukon_agents import load, load_evaluator
from yukon_agents.analysis.chances import after, glance
from yukon_agents.search.batched import roll_out_batch
from yukon_agents.search.far_plans import add_far_plans
from yukon_agents.search.race import race
from yukon_agents.search.rollouts import CompiledRollouts
from yukon_agents.worlds import WORLD, imagine, live_chance, live_share, play_in
from yukon_env import Game
from yukon_env.core.plans import find_choices, plan_actions
from yukon_env.core.reach import is_dead_end
from yukon_env.core.rules import unseen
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


def run_race(chances, budget, seed):
    """Gives the winner, and the number of rollouts that it took."""
    luck, used = np.random.default_rng(seed).random((len(chances), budget)), []

    def roll_out(plans, first_world, worlds):
        used.append(len(plans) * worlds)
        return 1.0 * (luck[plans, first_world : first_world + worlds] < np.array(chances)[plans, None])

    return race(roll_out, -np.arange(len(chances), dtype=float), budget)[0].argmax(), sum(used)


def test_a_race_keeps_to_its_budget_and_more_finds_the_best_plan_more_often():
    found = []
    for budget in (3, 100, 3000):
        winners, used = zip(*(run_race([0.5, 0.4, 0.6], budget, seed) for seed in range(100)), strict=True)
        assert max(used) <= budget
        found.append(winners.count(2))
    assert found[0] < found[1] < found[2] > 85


def test_a_race_between_equals_ends_early_and_goes_to_the_favourite():
    winner, used = run_race([1.0, 1.0, 1.0], 3000, seed=0)
    assert winner == 0 and used < 300


def cards_turned(deal, number, rng):
    """The cards that random play turns up in a world, in order."""
    position, worlds, turned = Game(deal).position.copy(), np.zeros(1, WORLD), []
    imagine(position, 5, number, worlds[0])
    for _ in range(300):
        actions, hidden = Game(Board.of(position)).action_mask().nonzero()[0], unseen(position)
        if len(actions):
            play_in(worlds[0], position, rng.choice(actions))
        if unseen(position) != hidden:
            turned.append(int(hidden ^ unseen(position)).bit_length() - 1)
        live_share(worlds[0], position)  # must not disturb the order
    return turned, worlds[0]["order"][:21][::-1].tolist()


def test_a_world_turns_up_the_same_cards_however_it_is_played():
    games = [cards_turned(2, 7, np.random.default_rng(seed)) for seed in range(4)]
    assert all(len(turned) > 2 and turned == games[0][1][: len(turned)] for turned, _ in games)


def test_a_run_of_worlds_has_every_unseen_card_once_at_every_turn():
    game, worlds, orders = Game(1), np.zeros(1, WORLD), []
    for number in range(21, 42):
        imagine(game.position, 5, number, worlds[0])
        orders.append(worlds[0]["order"][:21].tolist())
    assert all(len(set(cards)) == 21 for cards in [*orders, *zip(*orders, strict=True)])


def test_the_chance_of_no_dead_end_is_that_of_plain_shuffles():
    game, rng = Game(10), np.random.default_rng(0)
    plain = np.mean([not is_dead_end(Game.from_observation(game.observe(), rng).position) for _ in range(2000)])
    assert 0.1 < plain < 0.9
    assert live_chance(game.position, 200, np.zeros(1, WORLD)[0]) == pytest.approx(plain, abs=0.03)


@pytest.mark.parametrize("name", ["search@budget=12", "ppo-search@version=1@budget=12"])
def test_the_solver_finds_a_way_out_when_every_plan_loses(name, monkeypatch):
    agent = load(name)
    assert play_game(agent, Game(TRAP)).outcome == "won"
    monkeypatch.setattr(agent, "_ways_out", lambda game, mask: [])
    assert play_game(agent, Game(TRAP)).outcome == "hopeless"


@pytest.mark.parametrize("name", ["ppo", "ppo-search@budget=0"])
def test_far_plans_find_that_way_out(name):
    assert play_game(load(name), Game(TRAP)).outcome == "won"
    assert play_game(load("ppo", version=1), Game(TRAP)).outcome == "hopeless"


@pytest.mark.parametrize("returns", [True, False])
def test_far_plans_are_quiet_moves_and_then_progress_whatever_lies_face_down(returns):
    agent, rng, added = load("ppo"), np.random.default_rng(0), 0
    for deal in range(10**9, 10**9 + 8):
        game = Game(deal, returns)
        for move in play_game(agent, game).moves[:80]:
            offered = []
            for world in (game, Game.from_observation(game.observe(), rng, returns)) if game.bad_links else ():
                add_far_plans(world.state.positions, plans := find_choices(world.state.positions, "plans-v2")[0])
                offered.append([plan_actions(plans, row) for row in range(plans["count"])])
            assert offered[:1] == offered[1:]
            for plan in offered[0][len(game.plans("plans-v2")) :] if offered else ():
                assert after(game, plan[:-1]).bad_links == game.bad_links > after(game, plan).bad_links
                added += 1
            game.play(move)
    assert added > 3


def test_the_look_over_the_next_card_agrees_with_the_judges():
    """They sample dead ends apart, so they differ a little."""
    agent = load("ppo-search@budget=0")
    games = [Game(deal) for deal in range(2, 8)]
    looks = np.concatenate([agent._look(game, game.plans()) for game in games])
    assert looks == pytest.approx([glance(game, plan) for game in games for plan in game.plans()], abs=0.03)
    assert looks.std() > 0.1


@pytest.fixture
def evaluator():
    return load_evaluator("ppo", version=1)  # the plain scorer, which plays every version's rollouts


def plain_rollout(evaluator, game, plan, number, stop_at, guesses):
    """The values at the last three turns, or the result if the game ends first."""
    position, world, looks = game.position.copy(), np.zeros(1, WORLD)[0], []
    imagine(position, 5, number, world)
    while len(looks) < 3:
        for action in plan:
            play_in(world, position, action)
        now = Game(Board.of(position))
        evaluator.guesses = guesses(now)
        plans, scores, value = evaluator.evaluate(now)
        if not now.bad_links or not plans:
            return [*looks, *[float(not now.bad_links)] * (3 - len(looks))]
        while len(plans) > 1 and len(looks) < 3 and 0 < stop_at > now.face_down - 3 + len(looks):
            looks.append(value * live_share(world, position))
        plan = plans[scores.argmax()]
    return looks


def rolled_out(roll_out, game, stop_at):
    values = np.empty((1, 6))
    roll_out(game.position, np.array(game.plans()[:1]), 5, 0, stop_at, values)
    return values[0]


@pytest.mark.parametrize("stop_at", [16, 0])
def test_compiled_rollouts_have_the_plain_values(stop_at, evaluator):
    game = Game(2)
    plain = [
        plain_rollout(evaluator, game, game.plans()[0], n, stop_at, lambda now: 256 if now.face_down == 21 else 32)
        for n in range(6)
    ]
    assert rolled_out(CompiledRollouts(evaluator), game, stop_at) == pytest.approx(np.mean(plain, 1), abs=1e-5)
    assert np.std(plain) > 0.05


def test_batched_rollouts_have_the_plain_values(evaluator):
    game, roll_out = Game(2), functools.partial(roll_out_batch, evaluator)
    for stop_at in (0, 18):
        plain = [plain_rollout(evaluator, game, game.plans()[0], n, stop_at, lambda now: 64)[-1] for n in range(6)]
        assert rolled_out(roll_out, game, stop_at) == pytest.approx(plain, abs=1e-5)
