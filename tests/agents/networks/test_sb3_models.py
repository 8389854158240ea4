"""Models that Stable-Baselines3 saved, as agents and evaluators."""

import random
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from helpers import games_in
from yukon_agents import load, load_evaluator
from yukon_agents.networks.sb3_models import model_files
from yukon_env import Game, Simulator, YukonError

pytestmark = pytest.mark.usefixtures("here")
BRIEF = {
    PPO: {"n_steps": 32, "batch_size": 32, "n_epochs": 1},
    MaskablePPO: {"n_steps": 32, "batch_size": 32, "n_epochs": 1},
    A2C: {"n_steps": 32},
    DQN: {"buffer_size": 100},
    QRDQN: {"buffer_size": 100},
}


def saved(algorithm, env, name="model", policy="MlpPolicy", steps=32, callback=None, **options):
    model = algorithm(policy, env, seed=0, policy_kwargs={"net_arch": [8]}, **BRIEF[algorithm], **options)
    model.learn(steps, callback).save(name)
    return model


def assert_plays_as_predict_does(agent, model, env, normalize=lambda observation: observation):
    observation, _ = env.reset(options={"deal": 1})
    game, over = Game(1), False
    while not over and len(env.unwrapped.game.moves) < 30:
        masks = {"action_masks": env.unwrapped.action_masks()} if isinstance(model, MaskablePPO) else {}
        observation, _, over, _, _ = env.step(model.predict(normalize(observation), deterministic=True, **masks)[0])
    agent.reset(0, game.rules)
    for _ in env.unwrapped.game.moves:
        game.play(agent.act(game.observe(), game.action_mask()))
    assert game.moves == env.unwrapped.game.moves and len(game.moves) > 3


@pytest.mark.parametrize("algorithm", [PPO, MaskablePPO, A2C, DQN])
def test_a_model_of_slots_plays_as_in_its_environment(algorithm):
    model = saved(algorithm, gym.make("YukonPlans-v0"))
    Path("vecnormalize.pkl").write_text("another model's, which is never opened")
    agent = load("model.zip")
    assert (agent.learned, agent.searches, agent.training) == (True, False, {"steps": 32})
    assert_plays_as_predict_does(agent, model, gym.make("YukonPlans-v0"))


@pytest.mark.parametrize(
    ("options", "flatten", "given"),
    [
        ({}, False, ""),
        ({}, True, ""),
        ({"observation": "cards", "actions": "plans-v2"}, False, "@actions=plans-v2"),
        ({"observation": "plans", "actions": "plans"}, False, "@observation=plans"),
    ],
)
def test_a_model_of_152_actions_plays_as_in_its_environment(options, flatten, given):
    env = gym.make("Yukon-v1", mask_repeats=True, **options)
    env = gym.wrappers.FlattenObservation(env) if flatten else env
    model = saved(MaskablePPO, env, policy="MlpPolicy" if options or flatten else "MultiInputPolicy")
    assert_plays_as_predict_does(load(f"model.zip{given}"), model, env)


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        (PPO, {"id": "YukonPlans-v0"}),
        (DQN, {"id": "YukonPlans-v0"}),
        (MaskablePPO, {"id": "Yukon-v1", "mask_repeats": True}),
    ],
)
def test_normalized_observations_need_their_statistics(algorithm, options):
    envs = VecNormalize(DummyVecEnv([lambda: gym.make(**options)]))
    policy = "MultiInputPolicy" if algorithm is MaskablePPO else "MlpPolicy"
    model = saved(algorithm, envs, policy=policy, callback=CheckpointCallback(32, "saves", save_vecnormalize=True))
    with pytest.raises(YukonError, match=r"normalized observations.*model_vecnormalize\.pkl"):
        load("model.zip")
    envs.save("elsewhere.pkl")
    agents = [load("model.zip@statistics=elsewhere.pkl")]
    envs.save("model_vecnormalize.pkl")
    for agent in [*agents, load("model.zip")]:
        assert_plays_as_predict_does(agent, model, gym.make(**options), envs.normalize_obs)
    assert [file.name for file in model_files("saves/rl_model_32_steps.zip", {})] == [
        "rl_model_32_steps.zip",
        "rl_model_vecnormalize_32_steps.pkl",
    ]
    Path("model_vecnormalize.pkl").write_text("damaged")
    with pytest.raises(YukonError, match="cannot read the statistics"):
        load("model.zip")


def test_it_guides_a_search_and_its_critic_counts_only_if_it_predicts_wins():
    simulator, rng = Simulator("plans-v2", ranks=4), np.random.default_rng(0)
    for name, gamma, reward in ("wins", 1, "win"), ("discounted", 0.99, "win"), ("shaped", 1, "shaped"):
        saved(A2C, gym.make("YukonPlans-v0", ranks=4, reward=reward), name, steps=256, gamma=gamma)
        evaluator, states = load_evaluator(f"{name}.zip"), simulator.deal(50, rng)
        prior, values = evaluator.prior(simulator, states), evaluator.value(simulator, states, rng)
        assert np.array_equal(prior > 0, simulator.mask(states))
        assert (set(values) == {0, 1}) == (name != "wins")  # without a critic, the model plays to the end
    game = Game(1)
    assert load("mcts@evaluator=wins.zip,budget=8").act(game.observe(), game.action_mask()) in game.legal_actions()


def test_loading_leaves_the_random_generators_alone():
    saved(PPO, gym.make("YukonPlans-v0"))
    random.random(), np.random.random()
    before = random.getstate(), np.random.get_state()[1:3], torch.get_rng_state()
    load("model.zip")
    np.testing.assert_equal((random.getstate(), np.random.get_state()[1:3]), before[:2])
    assert torch.equal(torch.get_rng_state(), before[2])


def test_wrong_files_are_explained():
    saved(PPO, gym.make("CartPole-v1"), "cartpole")
    saved(QRDQN, gym.make("YukonPlans-v0"), "quantiles")
    saved(MaskablePPO, gym.make("Yukon-v1", observation="moves"), "rows")
    Path("cut.zip").write_bytes(Path("rows.zip").read_bytes()[:-500])
    with zipfile.ZipFile("notes.zip", "w") as archive:
        archive.writestr("notes.txt", "no model")
    for name, message in {
        "absent.zip": "no such file",
        "cut.zip": "is damaged",
        "notes.zip": "not a model saved by Stable-Baselines3",
        "cartpole.zip": "trained on another environment",
        "quantiles.zip": "only PPO, MaskablePPO, A2C and DQN",
        "rows.zip": "fit moves-v1 or plans-v1; say which",
        "rows.zip@observation=cards": "was not trained on observation=cards",
    }.items():
        with pytest.raises(YukonError, match=message):
            load(name)


def test_a_benchmark_plays_it_and_a_report_never_opens_it(yukon, no_sandbox, monkeypatch):
    envs = VecNormalize(DummyVecEnv([lambda: gym.make("YukonPlans-v0")]))
    saved(PPO, envs)
    envs.save("vecnormalize.pkl")
    yukon("bench --agents model.zip --deals 1-2 --out out")
    assert [game["outcome"] in ("error", "illegal") for game in games_in("out")] == [False, False]
    monkeypatch.setattr("yukon_agents.networks.sb3_models._read_policy", lambda _: pytest.fail("it was unpickled"))
    assert "model" in yukon("report out")
