"""An observation that a user registers cannot learn a face-down card."""

import random
from unittest.mock import patch

import gymnasium as gym
import numpy as np
import pytest

from plain import Plain
from yukon_env import OBSERVATIONS, Game, Observation, Simulator, View, parse_action, register_observation
from yukon_env.observations import registry
from yukon_env.simulator.states import as_states


@pytest.fixture(autouse=True)
def forget_what_is_registered():
    with patch.dict(OBSERVATIONS), patch.dict(registry._BY_NAME):
        yield


def register(show):
    def kernel(positions, observations):
        for position, observation in zip(positions, observations, strict=True):
            observation[:] = show(position)

    return register_observation(Observation("mine-v1", gym.spaces.Box(0, 255, (52,)), kernel))


def with_simulator(text, name):
    return Simulator().observe(as_states(Game(text).state.positions), name)


@pytest.mark.parametrize(
    "observe",
    [
        lambda text, name: gym.make("Yukon-v1", observation=name).reset(options={"board": text})[0],
        lambda text, name: gym.make_vec("Yukon-v1", 2, observation=name).reset(options={"board": text})[0],
        lambda text, name: Game(text).observe(name),
        with_simulator,
    ],
)
def test_one_that_reads_the_face_down_cards_learns_nothing(observe):
    name, plain = register(lambda position: position["below"]), Plain.parse(Game(7).text())
    one, other = (observe(each.text(), name) for each in (plain, plain.reshuffled(random.Random(0))))
    assert one.any() and np.array_equal(one, other)


def test_one_that_uses_views_can_observe_afterstates():
    simulator, name = Simulator(), register(lambda position: sum(View.of(position).down))
    assert simulator.observe_after(simulator.from_games([Game(1)]), [parse_action("AS>2H")], name)[0, 0] == 21
