"""The native vector form."""

import copy
import multiprocessing

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode

from helpers import NEARLY_WON, assert_same, random_actions
from yukon_env import IllegalMoveError, YukonError


@pytest.fixture(autouse=True)
def threads_for_any_work(monkeypatch):
    monkeypatch.setattr("yukon_env.envs.batch.MIN_SHARE", 1)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"observation": "cards", "mask_repeats": True, "reward": "shaped", "face_down": 1},
        {"observation": "moves", "foundation_return": False, "auto_finish": True},
        {"observation": "plans", "actions": "plans"},
        {"observation": "plans-v2", "actions": "plans-v2"},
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


@pytest.mark.parametrize("mode", ["next-step", "same-step"])
@pytest.mark.parametrize("observation", ["board", "cards"])
def test_arrays_are_fresh_unless_copy_is_off_and_the_numbers_are_the_same(observation, mode):
    options = {"observation": observation, "autoreset_mode": mode, "max_episode_steps": 7, "threads": 2}
    fresh, reusing = (gym.make_vec("Yukon-v1", 9, copy=each, **options) for each in (True, False))
    assert_same(reusing.reset(seed=0), result := fresh.reset(seed=0))
    held, places = [], set()
    for _ in range(20):
        actions = result[-1]["action_mask"].argmax(1)
        assert_same(reused := reusing.step(actions), result := fresh.step(actions))
        held.append((result, copy.deepcopy(result), reused))
        places.add((reused[0]["tableau"] if observation == "board" else reused[0]).ctypes.data)
    assert_same([kept for kept, _, _ in held], [was for _, was, _ in held])
    assert len(places) <= 2


def test_a_reused_board_cannot_be_spoilt():
    env = gym.make_vec("Yukon-v1", 2, copy=False)
    seen = env.step(env.reset(seed=0)[1]["action_mask"].argmax(1))[0]
    with pytest.raises(ValueError, match="read-only"):
        seen["tableau"][:] = 0


def test_threads_are_woken_only_for_enough_work(monkeypatch):
    monkeypatch.undo()
    shared = []
    monkeypatch.setattr("yukon_env.envs.batch.Batch._share_out", lambda batch, work, threads: shared.append(threads))
    for games in 1024, 16384:
        env = gym.make_vec("Yukon-v0", games, threads=2)
        env.unwrapped._batch.observe()
    assert shared == [2]


def threaded_step():
    env = gym.make_vec("Yukon-v0", 64, threads=2)
    return env.step(env.reset(seed=0)[1]["action_mask"].argmax(1))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this platform cannot fork")
def test_threads_work_in_a_forked_child():
    want = threaded_step()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same(pool.apply_async(threaded_step).get(60), want)


def test_seeds_may_be_any_sequence_or_a_generator():
    def dealt(seed=None, generator=None):
        env = gym.make_vec("Yukon-v0", 3)
        if generator:
            env.np_random = np.random.default_rng(generator)
        return env.reset(seed=seed)[0]["tableau"].tobytes()

    assert dealt(4) == dealt(range(4, 7)) == dealt(np.arange(4, 7)) != dealt(range(3))
    assert dealt(generator=1) == dealt(generator=1) != dealt(generator=2)


def test_without_autoreset_an_ended_game_waits_for_its_reset():
    env = gym.make_vec("Yukon-v0", 2, autoreset_mode=AutoresetMode.DISABLED)
    env.reset(seed=0)
    env.reset(options={"deal": 6955, "reset_mask": np.array([False, True])})
    ended = env.step([0, 0])[2]
    with pytest.raises(gym.error.ResetNeeded, match="game 1"):
        env.step([0, 0])
    env.reset(options={"reset_mask": ended})
    assert not env.step([0, 0])[2].any()


@pytest.mark.parametrize("mode", ["next-step", "same-step"])
def test_numeric_info_passes_through_numpy_to_torch(mode):
    pytest.importorskip("array_api_compat")
    plain, numeric = (gym.make_vec("Yukon-v0", 2, autoreset_mode=mode, numeric_info=n) for n in (False, True))
    numeric = gym.wrappers.vector.NumpyToTorch(numeric)
    for env in plain, numeric:
        env.reset(seed=0, options={"deal": 6955})
    want, info = plain.step([0, 0])[-1], numeric.step(torch.zeros(2, dtype=int))[-1]
    assert info.get("final_info", info)["outcome"].tolist() == [2, 2]
    if mode == "same-step":
        assert_same(info["final_obs"]["tableau"][1].numpy(), want["final_obs"][1]["tableau"])
