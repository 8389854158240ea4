"""An observation that a user registers cannot learn a face-down card."""

import random
from unittest.mock import patch

import gymnasium as gym
import numpy as np
import pytest

from plain import Plain
from yukon_env import OBSERVATIONS, Game, Observation, Simulator, View, YukonError, register_observation
from yukon_env.observations import registry


@pytest.fixture(autouse=True)
def forget_what_is_registered():
    with patch.dict(OBSERVATIONS), patch.dict(registry._BY_NAME):
        yield


def register(show):
    def kernel(positions, observations):
        for position, observation in zip(positions, observations, strict=True):
            observation[:] = show(position)

    return register_observation(Observation("mine-v1", gym.spaces.Box(0, 255, (52,)), kernel))


def in_simulator(name):
    simulator = Simulator()
    simulator.observe(simulator.sample(Game(1).view(), 1, np.random.default_rng(0)), name)


@pytest.mark.parametrize(
    "use",
    [
        lambda name: gym.make("Yukon-v1", observation=name).reset(seed=0),
        lambda name: gym.make_vec("Yukon-v1", 2, observation=name).reset(seed=0),
        lambda name: Game(1).observe(name),
        in_simulator,
    ],
)
def test_one_that_peeks_is_refused(use):
    with pytest.raises(YukonError, match="mine-v1 reads face-down cards"):
        use(register(lambda position: position["below"]))


def test_one_that_peeks_too_rarely_to_be_caught_sees_the_same_for_the_same_view():
    name = register(lambda position: position["below"] * (position["returns"] == 0))
    plain = Plain.parse(Game(7).text())
    one, other = (Game(each.text(), False).observe(name) for each in (plain, plain.reshuffled(random.Random(0))))
    assert one.any() and np.array_equal(one, other)


def test_a_noisy_one_is_not_taken_for_peeking():
    rng = np.random.default_rng(0)
    assert Game(1).observe(register(lambda position: sum(View.of(position).down) + rng.random(52))).min() >= 21
