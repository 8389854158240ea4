"""Stable-Baselines3 on top of both forms of the environment."""

import copy
import warnings

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

from helpers import assert_same, random_actions
from yukon_env import YukonError
from yukon_experiments import SB3VecEnv


def adapted(**options):
    return SB3VecEnv(gym.make_vec("Yukon-v1", 2, autoreset_mode="same-step", **options))


def test_maskable_ppo_learns_through_subprocesses():
    env = SubprocVecEnv([lambda: gym.make("yukon_env:Yukon-v1", strict=True)])
    assert MaskablePPO("MultiInputPolicy", env, n_steps=32, n_epochs=1).learn(64).num_timesteps == 64
    env.close()


def test_the_adapter_keeps_stable_baselines_conventions():
    with pytest.raises(YukonError, match="same-step"):
        SB3VecEnv(gym.make_vec("Yukon-v1", 2))
    env = SB3VecEnv(gym.make_vec("Yukon-v1", 2, autoreset_mode="same-step", max_episode_steps=2, strict=True))
    env.seed(4)
    assert_same(env.reset(), gym.make_vec("Yukon-v1", 2).reset(seed=4)[0])
    for _ in range(2):
        observations, _, done, infos = env.step(np.stack(env.env_method("action_masks")).argmax(1))
    assert done.all() and infos[0]["TimeLimit.truncated"] and infos[0]["episode"]["l"] == 2
    assert (infos[0]["terminal_observation"]["tableau"] != observations["tableau"][0]).any()
    assert MaskablePPO("MultiInputPolicy", env, n_steps=32, n_epochs=1).learn(64).ep_info_buffer


@pytest.mark.parametrize("numeric_info", [False, True])
def test_its_infos_are_those_of_make_vec_env(numeric_info):
    options, rng = {"max_episode_steps": 3, "numeric_info": numeric_info}, np.random.default_rng(0)
    ours, theirs = adapted(**options), make_vec_env("Yukon-v1", 2, env_kwargs=options)
    for env in ours, theirs:
        env.seed(1)
        env.reset()
    for _ in range(4):
        actions = random_actions(ours.action_masks(), rng)
        infos = [env.step(actions)[3] for env in (ours, theirs)]
        for info in (*infos[0], *infos[1]):
            info.get("episode", {}).pop("t", None)
        for info in (*infos[1], *theirs.reset_infos):  # the single form gives its numbers as arrays
            info.update({key: value.item() for key, value in info.items() if getattr(value, "ndim", None) == 0})
        assert_same((infos[0], ours.reset_infos), (infos[1], theirs.reset_infos))


@pytest.mark.parametrize("observation", ["board", "cards", "moves"])
def test_later_steps_do_not_overwrite_what_the_learner_holds(observation):
    env, held = adapted(observation=observation, copy=False, max_episode_steps=3), []
    result = env.reset()
    for _ in range(5):
        results = result, env.reset_infos[:], env.action_masks()
        held.append((results, copy.deepcopy(results)))
        result = env.step(env.action_masks().argmax(1))
    for arrays, copies in held:
        assert_same(arrays, copies)


def test_it_renders_in_a_window_and_counts_as_monitored(monkeypatch):
    env = adapted(render_mode="human", max_episode_steps=2)
    monkeypatch.setattr("yukon_env.render.modes.RENDER_FPS", 0)
    env.reset()
    assert env.render() is None and env.metadata["render_fps"] == 4
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        evaluate_policy(MaskablePPO("MultiInputPolicy", env), env, 2)


def test_set_attr_runs_a_curriculum():
    env = adapted(face_down=0)
    env.set_attr("face_down", 6)
    assert (env.reset()["tableau"] == 53).sum() == 42 and env.get_attr("face_down") == [6, 6]
    for arguments in (("reward", "shaped"), ("face_down", 1, [0])):
        with pytest.raises(YukonError, match=arguments[0]):
            env.set_attr(*arguments)
