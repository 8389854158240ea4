"""The single environment."""

import copy
import os
import pickle
import random
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

from helpers import CIRCLE, LONG_WAYS_HOME, NEARLY_WON, assert_same, random_actions
from plain import Plain, small_position
from yukon_env import MOVE_FEATURES, Game, IllegalMoveError, Outcome, YukonError, action_name, parse_action, row_actions

KINDS = [{"observation": name} for name in ("board", "cards", "moves")]
KINDS += [{"observation": name, "actions": name} for name in ("plans", "plans-v2")]
EVERY_KIND = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind["observation"])


def make(**options):
    return gym.make("Yukon-v0", **options)


def offered(info):
    return sorted(action_name(action) for action in info["action_mask"].nonzero()[0])


@EVERY_KIND
def test_gymnasiums_checker_has_no_complaint(kind, monkeypatch):
    monkeypatch.setattr("yukon_env.render.modes.RENDER_FPS", 0)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make("Yukon-v1", **kind).unwrapped)


@EVERY_KIND
def test_observations_fit_their_space_and_match_the_game(kind):
    env, rng = make(**kind), np.random.default_rng(0)
    observation, info = env.reset(seed=1)
    for _ in range(400):
        game = env.unwrapped.game
        assert observation in env.observation_space
        assert_same(observation, game.observe(kind["observation"]))
        assert_same(env.unwrapped.action_masks(), info["action_mask"].astype(bool))
        if kind["observation"] in ("moves", "plans", "plans-v2"):
            assert_same(info["row_actions"], row_actions(observation))
            assert sorted(action_name(a) for a in row_actions(observation) if a >= 0) == offered(info)
        observation, _, terminated, _, info = env.step(random_actions(info["action_mask"], rng))
        if terminated:
            observation, info = env.reset()


@EVERY_KIND
def test_nothing_depends_on_a_face_down_card(kind):
    envs = [make(reward="shaped", mask_repeats=True, render_mode="ansi", **kind) for _ in range(2)]
    for seed in range(25):
        rng = random.Random(seed)
        plain = Plain.parse(Game(seed + 1).text()).wander(seed, rng)
        a, b = (
            env.reset(options={"board": p.text()}) for env, p in zip(envs, (plain, plain.reshuffled(rng)), strict=True)
        )
        hidden = envs[0].unwrapped.game.face_down
        while envs[0].unwrapped.game.face_down == hidden:
            assert_same(a, b)
            assert envs[0].render() == envs[1].render()
            if a[-1]["outcome"]:
                break
            action = parse_action(rng.choice(offered(a[-1])))
            a, b = (env.step(action) for env in envs)


def test_pictures_hide_face_down_cards_too():
    plain, env = Plain.parse(Game(1).text()), make(render_mode="rgb_array")
    frames = []
    for text in (plain.text(), plain.reshuffled(random.Random(0)).text(), Game(2).text()):
        env.reset(options={"board": text})
        frames.append(env.render())
    assert frames[0].shape == (720, 688, 3) and (frames[0] == frames[1]).all() and (frames[0] != frames[2]).any()
    assert Game(1)._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("returns", [True, False])
def test_masks_rewards_and_endings_follow_the_plain_rules(returns):
    env, outcomes = make(mask_repeats=True, reward="shaped", foundation_return=returns), set()
    for seed in range(60):
        plain, rng = small_position(seed, returns), random.Random(seed)
        info, seen = env.reset(options={"board": plain.text()})[1], {plain.key()}
        while not info["outcome"] and len(seen) < 200:
            fresh = {move: p for move, p in plain.successors().items() if p.key() not in seen}
            assert offered(info) == sorted(fresh)
            homeward = [move for move in fresh if move.endswith("F") and seed % 2]
            before, plain = plain, fresh[move := rng.choice(homeward or sorted(fresh))]
            seen.add(plain.key())
            _, reward, terminated, _, info = env.step(parse_action(move))
            turned = sum(map(len, before.hidden)) - sum(map(len, plain.hidden))
            assert reward == pytest.approx(plain.won + 0.03 * turned + 0.005 * (before.bad_links() - plain.bad_links()))
            assert (terminated, info["is_success"]) == (info["outcome"] is not None, plain.won)
        outcomes.add(info["outcome"])
        if info["outcome"] == "repeats":
            assert all(p.key() in seen for p in plain.successors().values())
    assert outcomes >= ({"won", "stuck", "repeats"} if returns else {"won", "stuck"})


def test_auto_finish_wins_with_the_last_bad_link():
    for auto_finish in (False, True):
        env = make(auto_finish=auto_finish)
        env.reset(options={"board": NEARLY_WON})
        assert env.step(parse_action("KS>E"))[1:3] == (0.0, False)
        assert env.step(parse_action("QH>KS"))[1:3] == (float(auto_finish), auto_finish)


@pytest.mark.parametrize("start", [{"deal": 6955}, {"board": CIRCLE}])
@pytest.mark.parametrize("action", ["AC>F", "2H>3S"])
def test_a_game_that_is_over_from_the_start(start, action):
    env = make(strict=True)
    assert env.reset(options=start)[1]["outcome"] == "stuck"
    _, reward, terminated, _, info = env.step(parse_action(action))
    assert (reward, terminated, info["outcome"], info["illegal"]) == (0.0, True, "stuck", False)


def test_illegal_actions_change_nothing_and_the_limit_truncates():
    env = make()
    before, _ = env.reset(options={"deal": 1})
    with pytest.warns(UserWarning, match="mask"):
        for step in range(1, 1001):
            after, reward, terminated, truncated, info = env.step(np.array(0))
            assert (reward, terminated, truncated, info["illegal"]) == (0.0, False, step == 1000, True)
    assert_same(after, before)
    for action in (-1, 152, 1.0, "AS>F", None, True, np.array([1, 2])):
        with pytest.raises(YukonError, match="action"):
            env.step(action)
    (strict := make(strict=True)).reset(options={"deal": 1})
    with pytest.raises(IllegalMoveError, match="AC is covered"):
        strict.step(0)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("options", [{"mask_repeats": True, "render_mode": "human"}, {"actions": "plans"}, {}])
def test_a_copy_in_mid_game_plays_on_alike(duplicate, options, monkeypatch):
    monkeypatch.setattr("yukon_env.render.modes.RENDER_FPS", 0)
    env, rng = make(**options), np.random.default_rng(0)
    info = env.step(random_actions(env.reset(seed=5)[1]["action_mask"], rng))[-1]
    twin = duplicate(env)
    for _ in range(25):
        assert_same(twin.step(action := random_actions(info["action_mask"], rng)), result := env.step(action))
        info = result[-1]
    assert twin.unwrapped.game.moves == env.unwrapped.game.moves
    assert_same(twin.reset(), env.reset())


def test_the_game_is_the_one_being_played():
    env, other = make(mask_repeats=True), make(mask_repeats=True)
    env.reset(options={"board": NEARLY_WON})
    other.reset(options={"board": NEARLY_WON})
    game = env.unwrapped.game
    env.step(parse_action("QS>F"))
    game.undo()
    game.play("QD>F")
    other.step(parse_action("QD>F"))
    assert_same(env.step(parse_action("QC>F")), other.step(parse_action("QC>F")))
    env.reset()
    assert game.moves == ["QD>F", "QC>F"] and game.text() == other.unwrapped.game.text()


def test_a_plan_is_one_step_of_several_moves():
    env, rng = make(actions="plans"), np.random.default_rng(1)
    info, steps = env.reset(options={"deal": 2})[1], 0
    while not info["outcome"]:
        info, steps = env.step(random_actions(info["action_mask"], rng))[-1], steps + 1
    game = env.unwrapped.game
    assert len(game.moves) > steps and Plain.parse(Game(2).text()).after(game.moves).text() == game.text()


@pytest.mark.parametrize("board", LONG_WAYS_HOME, ids=["deep", "wide"])
def test_plans_v2_send_cards_home_where_the_search_finds_no_plan(board):
    assert make(actions="plans").reset(options={"board": board})[1]["outcome"] == "no-plan"
    env = make(actions="plans-v2", observation="plans-v2")
    observation, info = env.reset(options={"board": board})
    [plan] = Game(board).plans("plans-v2")
    assert offered(info) == [action_name(plan[-1])] and plan[-1] < 52
    while not info["outcome"]:
        assert_same(observation, env.unwrapped.game.observe("plans-v2"))
        observation, *_, info = env.step(row_actions(observation)[0])
    assert info["outcome"] == "won" and Plain.parse(Game(board).text()).after(env.unwrapped.game.moves).won


def test_curricula():
    env = make(starts=[1, np.int64(2), NEARLY_WON], face_down=2)
    seen = set()
    for seed in range(30):
        env.reset(seed=seed)
        seen.add((env.unwrapped.game.face_down, env.unwrapped.game.text()[:2]))
    assert seen == {(11, "3D"), (11, "8D"), (0, "Fo")}
    assert (make(face_down=1).reset(seed=0)[0]["tableau"] == 53).sum() == 6


def test_features_say_what_a_move_does():
    game = Game(1)
    rows = {
        action_name(a): dict(zip(MOVE_FEATURES, row, strict=True))
        for row in game.observe("moves")
        if (a := row_actions(row)) >= 0
    }
    assert [rows["5C>6H"][name] for name in ("turns", "turned_pile", "carried")] == pytest.approx([1, 5 / 6, 5 / 12])
    assert rows["2C>3D"]["turns"] == 0


@pytest.mark.parametrize(
    "options",
    [
        {"observation": "pixels"},
        {"observation": "plans"},
        {"observation": "plans-v2", "actions": "plans"},
        {"reward": "score"},
        {"strict": "no"},
        {"face_down": 7},
        {"starts": []},
        {"starts": 5},
        {"starts": range(1, 10**12)},
        {"colour": 1},
    ],
    ids=str,
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(YukonError, match=next(iter(options))):
        make(**options)


def test_a_wrong_reset_leaves_the_game():
    env = make()
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    env.reset(options={"deal": 2})
    for wrong in (
        {"deal": 0},
        {"deal": "one"},
        {"board": "3D"},
        {"board": 1},
        {"deal": 1, "board": CIRCLE},
        {"dael": 1},
    ):
        with pytest.raises(YukonError):
            env.reset(options=wrong)
    assert not env.step(parse_action("AS>F"))[-1]["illegal"]


def test_importing_is_light_and_works_without_a_cache(tmp_path):
    (tmp_path / "file").touch()
    code = "import sys, yukon_env; print(yukon_env.Game(2).legal_moves()[0], {'torch', 'pygame'} & set(sys.modules))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.stdout == "AS>F set()\n" and done.stderr.count("compiling") == 1


FORMS = pytest.mark.parametrize(
    "form", [make, lambda **options: gym.make_vec("Yukon-v0", 1, **options)], ids=["single", "vector"]
)


@FORMS
def test_a_curriculum_acts_from_the_next_deal_and_other_options_are_fixed(form):
    env = form(face_down=0).unwrapped
    env.reset(seed=0)
    env.face_down = np.int64(1)
    assert [(seen["tableau"] == 53).sum() for seen in (env.step(env.action_masks().argmax(-1))[0], env.reset()[0])] == [
        0,
        6,
    ]
    env.starts = ["#ms2"]
    for name, value in {"face_down": 7, "starts": ["3D"], "reward": "shaped", "render_mode": "ansi"}.items():
        with pytest.raises(YukonError):
            setattr(env, name, value)
    env.face_down = 6
    assert (env.reset()[0]["tableau"] == Game(2).observe()["tableau"]).all() and env.starts == ["#ms2"]


@FORMS
def test_a_shallow_copy_shares_no_game(form):
    env = form().unwrapped
    action = env.reset(options={"deal": 2})[1]["action_mask"].argmax(-1)
    assert_same(copy.copy(env).step(action), env.step(action))


def test_info_names_the_rows_actions_where_a_wrapper_has_changed_them():
    env = gym.wrappers.NormalizeObservation(make(observation="plans-v2", actions="plans-v2"))
    normalised, info = env.reset(options={"deal": 2})
    assert_same(info["row_actions"], row_actions(torch.from_numpy(Game(2).observe("plans-v2"))))
    for garbage in (normalised, Game(2).observe("cards")):
        with pytest.raises(YukonError, match="row_actions"):
            row_actions(garbage)


def test_version_1_has_only_numbers_in_info():
    env = gym.make("Yukon-v1", observation="moves")
    for info in env.reset(options={"deal": 6955})[1], env.step(0)[-1]:
        assert info["outcome"] == Outcome.STUCK and all(value.dtype.kind in "bi" for value in info.values())
    pytest.importorskip("array_api_compat")
    info = gym.wrappers.NumpyToTorch(env).reset(seed=0)[1]
    assert (info["outcome"].item(), info["illegal"].item()) == (Outcome.PLAYING, False)


@FORMS
def test_an_unknown_option_is_pythons_usual_error_too(form):
    with pytest.raises(TypeError, match="unexpected keyword argument 'facedown'; did you mean face_down"):
        form(facedown=1)


@FORMS
@pytest.mark.parametrize(("illegal_share", "warned"), [(0.97, 1), (0.5, 0)])
def test_playing_without_the_mask_is_warned_of_once_even_after_long_masked_play(form, illegal_share, warned):
    env, rng = form(), np.random.default_rng(0)
    info = env.reset(seed=0)[1]
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        for step in range(1500):
            mask = info["action_mask"]
            unmasked = step > 800 and rng.random() < illegal_share
            *_, terminated, truncated, info = env.step(random_actions(1 - mask if unmasked else mask, rng))
            if terminated or truncated:
                info = env.reset()[1]
    assert ["mask" in str(warning.message) for warning in heard] == [True] * warned


def test_a_game_lays_cards_face_down_as_the_environment_does():
    for face_down in 0, 2, 6:
        env = make(face_down=face_down)
        env.reset(options={"deal": 5})
        assert Game(5, face_down=face_down).text() == env.unwrapped.game.text()
    assert Game(5, face_down=2).face_down == 11
    with pytest.raises(YukonError, match="face_down"):
        Game(5, face_down=7)
