"""The mask in the observation."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from helpers import assert_same, random_actions
from yukon_env import MaskInObservation, VectorMaskInObservation, YukonError


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_the_observation_holds_the_mask():
    env, plain = MaskInObservation(gym.make("Yukon-v1"), "obs", "mask"), gym.make("Yukon-v1")
    check_env(env, skip_render_check=True)
    (got, _), (want, info) = env.reset(seed=0), plain.reset(seed=0)
    for _ in range(5):
        assert_same(got, {"obs": want, "mask": info["action_mask"] == 1})
        (got, *_), (want, *_, info) = (each.step(info["action_mask"].argmax()) for each in (env, plain))


@pytest.mark.parametrize("name", ["Yukon-v0", "Yukon-v1"])
def test_the_vector_form_gives_what_wrapped_single_games_would(name):
    mode, rng = AutoresetMode.SAME_STEP, np.random.default_rng(0)
    ours = VectorMaskInObservation(gym.make_vec(name, 3, autoreset_mode=mode, max_episode_steps=4))
    theirs = gym.make_vec(name, 3, "sync", {"autoreset_mode": mode}, [MaskInObservation], max_episode_steps=4)
    assert ours.observation_space == theirs.observation_space
    assert_same(ours.reset(seed=0)[0], seen := theirs.reset(seed=0)[0])
    for _ in range(4):
        actions = random_actions(seen["action_mask"], rng)
        (got, *_, info), (seen, *_, wanted) = ours.step(actions), theirs.step(actions)
        assert_same(got, seen)
    last = info["final_obs"]["action_mask"][1] if name == "Yukon-v1" else info["final_obs"][1]["action_mask"]
    assert_same(last, wanted["final_obs"][1]["action_mask"])
    assert_same(*(env.reset(options={"reset_mask": np.arange(3) == 1})[0] for env in (ours, theirs)))


def test_a_wrong_use_is_named():
    with pytest.raises(YukonError, match="VectorMaskInObservation"):
        MaskInObservation(gym.make_vec("Yukon-v1", 2))
    with pytest.raises(YukonError, match="two different names"):
        MaskInObservation(gym.make("Yukon-v1"), "obs", "obs")
