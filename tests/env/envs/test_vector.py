"""The native vector form, and Stable-Baselines3 on top of both forms."""

import copy
import multiprocessing

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import SubprocVecEnv

from helpers import NEARLY_WON, assert_same, random_actions
from yukon_env import IllegalMoveError, YukonError
from yukon_experiments import SB3VecEnv


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"observation": "cards", "mask_repeats": True, "reward": "shaped", "face_down": 1},
        {"observation": "moves", "foundation_return": False, "auto_finish": True},
        {"observation": "plans", "actions": "plans"},
        {"starts": [1, 6955, NEARLY_WON], "render_mode": "ansi"},
    ],
    ids=lambda options: "-".join(options),
)
def test_it_gives_what_the_sync_form_would(mode, options):
    options = options | {"max_episode_steps": 70}
    native = gym.make_vec("Yukon-v0", 5, autoreset_mode=mode, threads=len(options) % 3 + 1, **options)
    sync = gym.make_vec("Yukon-v0", 5, "sync", {"autoreset_mode": mode}, **options)
    rng, endings = np.random.default_rng(0), 0
    assert_same(native.reset(seed=7), want := sync.reset(seed=7))
    for step in range(250):
        actions = np.where(rng.random(5) < 0.1, rng.integers(152, size=5), random_actions(want[-1]["action_mask"], rng))
        assert_same(native.step(actions), want := sync.step(actions))
        assert_same(native.action_masks(), want[-1]["action_mask"].astype(bool))
        endings += (want[2] | want[3]).sum()
        if step == 100:
            some = {"reset_mask": np.arange(5) < 2, "deal": 3}
            assert_same(*(env.reset(seed=[1, None, 2, 3, 4], options=dict(some)) for env in (native, sync)))
            native = copy.deepcopy(native)
    assert endings > 10
    if "render_mode" in options:
        assert native.render() == sync.render()


def test_a_step_that_raises_changes_no_game():
    env, twin = (gym.make_vec("Yukon-v0", 3, strict=True) for _ in range(2))
    legal = twin.reset(seed=0)[1]["action_mask"].argmax(1)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(legal)
    illegal = env.reset(seed=0)[1]["action_mask"].argmin(1)
    with pytest.raises(IllegalMoveError, match="in game 2"):
        env.step([*legal[:2], illegal[2]])
    for wrong in ([*legal[:2], 152], [*legal[:2], -1], legal[:2], legal * 1.0, np.full(3, 2**64 - 1, np.uint64)):
        with pytest.raises(YukonError, match="action"):
            env.step(wrong)
    assert_same(env.step(legal), twin.step(legal))


def test_actions_for_games_being_reset_are_ignored():
    env = gym.make_vec("Yukon-v0", 2, strict=True)
    env.reset(options={"deal": 6955})
    assert env.step([0, 0])[2].all()
    assert not env.step([-1, 999])[2].any()


def threaded_step():
    env = gym.make_vec("Yukon-v0", 64, threads=2)
    return env.step(env.reset(seed=0)[1]["action_mask"].argmax(1))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this platform cannot fork")
def test_threads_work_in_a_forked_child():
    want = threaded_step()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same(pool.apply_async(threaded_step).get(60), want)


def test_maskable_ppo_learns_through_subprocesses():
    env = SubprocVecEnv([lambda: gym.make("yukon_env:Yukon-v0", strict=True)] * 2)
    assert MaskablePPO("MultiInputPolicy", env, n_steps=32, n_epochs=1).learn(64).num_timesteps == 64
    env.close()


def test_the_adapter_keeps_stable_baselines_conventions():
    with pytest.raises(YukonError, match="same-step"):
        SB3VecEnv(gym.make_vec("Yukon-v0", 2))
    env = SB3VecEnv(gym.make_vec("Yukon-v0", 2, autoreset_mode="same-step", max_episode_steps=2, strict=True))
    env.seed(4)
    assert_same(env.reset(), gym.make_vec("Yukon-v0", 2).reset(seed=4)[0])
    for _ in range(2):
        observations, _, done, infos = env.step(np.stack(env.env_method("action_masks")).argmax(1))
    assert done.all() and infos[0]["TimeLimit.truncated"] and infos[0]["episode"]["l"] == 2
    assert (infos[0]["terminal_observation"]["tableau"] != observations["tableau"][0]).any()
    assert MaskablePPO("MultiInputPolicy", env, n_steps=32, n_epochs=1).learn(64).ep_info_buffer
