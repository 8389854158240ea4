"""YukonPlans-v0, in both forms."""

import copy
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3

from helpers import NEARLY_WON, assert_same
from yukon_env import PLANS_V2_FEATURES, SLOT_FEATURES, Game, MaskInObservation, Rules, YukonError

ID = "YukonPlans-v0"


def plain_slots(game):
    """The actions and the observation, one number at a time, as docs/learners.md describes them."""
    plans = game.plans("plans-v2")
    rows = [dict(zip(PLANS_V2_FEATURES, row, strict=True)) for row in game.observe("plans-v2")[: len(plans)]]
    best_first = sorted(range(len(plans)), key=lambda row: 8 * rows[row]["after_left"] - rows[row]["turned_pile"])
    chosen = sorted((4 * best_first)[:4])
    mean = {name: sum(rows[row][name] for row in chosen) / 4 for name in PLANS_V2_FEATURES}
    scales = {"after_left": 10, "turned_pile": 2.5, "after_turn_depth": 3, "after_cleared": 8}
    numbers = {
        "mean_after_nearly": 4 * (mean["after_nearly"] - 0.75),
        "mean_after_left": 4 * (mean["after_left"] - 0.2),
    }
    for name, scale in (scales | {"uncovered_children_unseen": 1.5}).items():
        numbers |= {f"slot_{slot}_{name}": scale * (rows[row][name] - mean[name]) for slot, row in enumerate(chosen)}
    return [plans[row][-1] for row in chosen], np.clip([numbers[name] for name in SLOT_FEATURES], -5, 5)


def test_both_libraries_accept_it_without_a_warning():
    with warnings.catch_warnings(action="error"):
        check_env(gym.make(ID).unwrapped, skip_render_check=True)
        check_env_for_sb3(gym.make(ID))


@pytest.mark.parametrize("rules", [Rules(), Rules(foundation_return=False, face_down=3), Rules(ranks=4)], ids=str)
def test_every_slot_holds_a_legal_plan_and_no_face_down_card_shows(rules):
    env, twin = gym.make(ID, rules=rules, strict=True), gym.make(ID, rules=rules)
    rng, plan_counts = np.random.default_rng(0), set()
    observation, info = env.reset(seed=0)
    for _ in range(150):
        game, slot = env.unwrapped.game, rng.integers(4)
        actions, expected = plain_slots(game)
        assert game.rules == rules and info["slot_actions"].tolist() == actions and info["action_mask"].all()
        np.testing.assert_allclose(observation, expected, atol=1e-5)
        reshuffled = Game.from_observation(game.view(), rng, rules=rules)
        assert_same(twin.reset(options={"board": reshuffled.text()}), (observation, info))
        plan_counts.add(len(plans := game.plans("plans-v2")))
        after = game.copy()
        for move in next(plan for plan in plans if plan[-1] == actions[slot]):
            after.play(move)
        observation, reward, terminated, _, info = env.step(slot)
        assert game.key() == after.key() and reward == (game.bad_links == 0)
        if terminated:
            observation, info = env.reset()
    assert {1, 2, 3, 4, 5} <= plan_counts


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_vector_form_gives_what_the_sync_form_would(mode):
    options = {"starts": [1, 2, 6955, NEARLY_WON], "max_episode_steps": 20}
    native = gym.make_vec(ID, 3, autoreset_mode=mode, **options)
    sync = gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **options)
    assert (native.observation_space, native.action_space) == (sync.observation_space, sync.action_space)
    assert_same(native.reset(seed=7), sync.reset(seed=7))
    rng, endings = np.random.default_rng(0), 0
    for step in range(80):
        slots = rng.integers(4, size=3)
        ours, theirs = native.step(slots), sync.step(slots)
        if "final_obs" in theirs[-1]:
            ended = theirs[-1]["_final_obs"]
            assert_same(*(np.stack(result[-1].pop("final_obs")[ended]) for result in (ours, theirs)))
        assert_same(ours, theirs)
        assert_same(native.action_masks(), theirs[-1]["action_mask"].astype(bool))
        endings += (theirs[2] | theirs[3]).sum()
        if step == 30:
            some = {"reset_mask": np.arange(3) < 2, "deal": 3}
            assert_same(*(env.reset(options=dict(some)) for env in (native, sync)))
            native = copy.deepcopy(native)
    assert endings > 10


def test_a_move_on_the_game_itself_changes_the_slots():
    env = gym.make(ID, strict=True)
    env.reset(options={"deal": 1})
    env.step(0)
    game = env.unwrapped.game
    first_moves = game.moves
    for _ in first_moves:
        game.undo()
    env.step(0)
    assert game.moves == first_moves


def test_a_deal_without_a_plan_ends_on_its_first_step():
    env = MaskInObservation(gym.make(ID, strict=True))
    observation, _ = env.reset(options={"deal": 6955})
    assert observation in env.observation_space and not observation["action_mask"].any()
    assert env.step(3)[1:3] == (0.0, True)


def test_mistakes_are_explained():
    env, envs = gym.make(ID), gym.make_vec(ID, 2)
    for form, action in (env, 0), (envs, [0, 0]):
        with pytest.raises(gym.error.ResetNeeded):
            form.step(action)
        form.reset(seed=0)
    for form, action in (env, 4), (env, -1), (env, 1.0), (env, True), (env, [0]), (envs, [0, 4]), (envs, [0]):
        with pytest.raises(YukonError, match="from 0 to 3"):
            form.step(action)
    with pytest.raises(YukonError, match="use Yukon-v1"):
        gym.make(ID, observation="cards")
