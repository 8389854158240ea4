"""`make interop` installs OpenSpiel and runs these."""

import importlib

import numpy as np
import pytest

from yukon_env import Game, YukonError

pyspiel = pytest.importorskip("pyspiel")
importlib.import_module("yukon_experiments.integrations.open_spiel")


@pytest.mark.parametrize("parameters", [{}, {"foundation_return": False}, {"actions": "moves"}])
def test_it_passes_open_spiels_random_simulations(parameters):
    game = pyspiel.load_game("python_yukon", parameters)
    pyspiel.random_sim_test(game, num_sims=2 if "actions" in parameters else 20, serialize=True, verbose=False)


def face_up(view):
    return [card for column in view.columns for card in column]


@pytest.mark.parametrize("returns", [True, False])
def test_it_follows_a_real_game_when_chance_brings_the_real_cards(returns):
    rng, results = np.random.default_rng(0), set()
    for deal in range(1, 41):
        real = Game(deal, returns)
        state = pyspiel.load_game("python_yukon", {"foundation_return": returns}).new_initial_state()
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


def test_an_illegal_action_changes_nothing():
    state = pyspiel.load_game("python_yukon").state_of(Game(1).view())
    with pytest.raises(YukonError, match="not legal"):
        state.apply_action(min(set(range(152)) - set(state.legal_actions())))
    assert state.view() == Game(1).view() and not state.history()
