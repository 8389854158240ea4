"""Yukon as a game of OpenSpiel."""

import copy
import importlib
import pickle
import subprocess
import sys

import numpy as np
import pytest

from yukon_env import Game, YukonError

pyspiel = pytest.importorskip("pyspiel")
importlib.import_module("yukon_experiments.integrations.open_spiel")


@pytest.mark.parametrize("parameters", [{}, {"foundation_return": False}, {"actions": "moves"}, {"ranks": 5}])
def test_it_passes_open_spiels_random_simulations(parameters):
    game = pyspiel.load_game("python_yukon", parameters)
    pyspiel.random_sim_test(game, num_sims=1 if "actions" in parameters else 5, serialize=True, verbose=False)


def face_up(view):
    return [card for column in view.columns for card in column]


@pytest.mark.parametrize(("returns", "ranks"), [(True, 13), (False, 13), (True, 4), (False, 6)])
def test_it_follows_a_real_game_when_chance_brings_the_real_cards(returns, ranks):
    rng, results = np.random.default_rng(0), set()
    for deal in range(1, 41):
        real = Game(deal, returns, ranks=ranks)
        state = pyspiel.load_game("python_yukon", {"foundation_return": returns, "ranks": ranks}).new_initial_state()
        for card in face_up(real.view()):
            state.apply_action(card)
        while not state.is_terminal():
            plans = {plan[-1]: plan for plan in real.plans("plans-v2")}
            assert state.view() == real.view() and state.legal_actions() == sorted(plans)
            before, unseen = real.view(), real.face_down
            state.apply_action(action := rng.choice(list(plans)))
            for move in plans[action]:
                real.play(move)
            assert state.is_chance_node() == (0 < real.face_down < unseen)
            if state.is_chance_node():
                outcomes = dict(state.chance_outcomes())
                assert list(outcomes.values()) == [1 / unseen] * unseen and not outcomes.keys() & face_up(before)
                [turned] = outcomes.keys() & face_up(real.view())
                state.apply_action(turned)
        assert state.returns() == [real.bad_links == 0]
        results.add(real.bad_links == 0)
    assert results == {True, False}


@pytest.mark.parametrize("copied", [copy.deepcopy, copy.copy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_games_and_states_can_be_copied(copied):
    game = pyspiel.load_game("python_yukon", {"foundation_return": False, "ranks": 4})
    state = game.state_of(Game(1, ranks=4))
    assert copied(game).rules == game.rules and len(copied(game).new_initial_state().chance_outcomes()) == 16
    assert copied(state).view() == state.view() and copied(state).legal_actions() == state.legal_actions()
    assert copied(state).get_game().new_initial_state().is_chance_node()


def test_a_worker_process_can_unpickle_a_game_and_a_state():
    game = pyspiel.load_game("python_yukon", {"ranks": 5})
    state = game.new_initial_state().child(51)
    program = "import pickle, sys; state, game = pickle.load(sys.stdin.buffer)\n"
    program += "print(len(game.new_initial_state().child(50).legal_actions()), state)"
    said = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps((state, game)))
    assert said.decode().strip() == f"19 {state}"


def test_an_illegal_action_changes_nothing():
    state = pyspiel.load_game("python_yukon").state_of(Game(1).view())
    with pytest.raises(YukonError, match="not legal"):
        state.apply_action(min(set(range(152)) - set(state.legal_actions())))
    assert state.view() == Game(1).view() and not state.history()
