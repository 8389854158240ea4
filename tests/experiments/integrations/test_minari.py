import json
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from helpers import PROJECT
from yukon_agents import load
from yukon_env import Game, Rules, YukonError
from yukon_experiments import export_minari, recorded_games
from yukon_experiments.games.playing import play_game

minari = pytest.importorskip("minari")


@pytest.fixture(autouse=True)
def datasets(here, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(Path("datasets").absolute()))
    shutil.copytree(PROJECT / "tests/formats/recording-1", "games")


def store(*games):
    Path("games/games-000000.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))


def greedy_game(outcome):
    agent = load("greedy")
    for deal in range(1, 200):
        if (played := play_game(agent, Game(deal))).outcome == outcome:
            return {"deal": deal, "board": Game(deal).text(), "moves": played.moves, "outcome": outcome}
    raise AssertionError(f"no game ends as {outcome}")


def assert_replays(dataset):
    """Each episode is what the dataset's own environment gives, from the start that the dataset names."""
    env = dataset.recover_environment()
    starts = dataset.storage.get_episode_metadata(dataset.episode_indices)
    for episode, start in zip(dataset.iterate_episodes(), starts, strict=True):

        def stored(step, episode=episode):
            parts = episode.observations, episode.infos
            return [{key: part[key][step] for key in part} if isinstance(part, dict) else part[step] for part in parts]

        np.testing.assert_equal(list(env.reset(seed=start.get("seed"), options=start.get("options"))), stored(0))
        for step, action in enumerate(episode.actions):
            observation, reward, terminated, _, info = env.step(action)
            assert episode.infos["action_mask"][step, action]
            np.testing.assert_equal([observation, info], stored(step + 1))
            assert (reward, terminated) == (episode.rewards[step], episode.terminations[step])
        assert (episode.terminations | episode.truncations).nonzero()[0].tolist() == [len(episode) - 1]


def test_a_recording_of_mini_yukon_replays_by_its_rules(yukon, no_sandbox):
    yukon("record --agent greedy --ranks 4 --no-return --games 3 --out mini --minari yukon/mini-v0")
    assert_replays(dataset := minari.load_dataset("yukon/mini-v0"))
    assert dataset.recover_environment().unwrapped.rules == Rules(foundation_return=False, ranks=4)


@pytest.mark.parametrize("observation", ["board", "cards"])
def test_games_of_every_ending_replay(observation):
    store(*map(greedy_game, ("won", "stuck", "hopeless")))
    export_minari("games", "yukon/greedy-v0", observation)
    assert_replays(dataset := minari.load_dataset("yukon/greedy-v0"))
    ends = [(game.rewards.sum(), game.terminations[-1], game.truncations[-1]) for game in dataset]
    assert ends == [(1, True, False), (0, True, False), (0, False, True)]
    assert dataset.storage.metadata["left_out"] == {}


def test_the_environment_forgives_an_illegal_action_as_usual():
    export_minari("games", "ppo-v0")
    env = minari.load_dataset("ppo-v0").recover_environment()
    _, info = env.reset(seed=0)
    assert env.step(info["action_mask"].argmin())[-1]["illegal"]


def test_the_games_that_are_left_out_are_counted():
    won = greedy_game("won")
    store(won | {"moves": [], "outcome": "lost"}, won, won | {"moves": [], "outcome": "unknown"})
    with pytest.warns(UserWarning, match="leaves out 2 of 3 games"):
        export_minari("games", "yukon/solver-v0")
    metadata = minari.load_dataset("yukon/solver-v0").storage.metadata
    assert (metadata["total_episodes"], metadata["left_out"]) == (1, {"lost": 1, "unknown": 1})
    assert "1 lost, 1 unknown" in metadata["description"]


def test_namespaces_are_made_and_kept():
    minari.namespace.create_namespace("mine", description="Mine")
    export_minari("games", "mine/yukon/ppo-v0")
    export_minari("games", "mine/yukon/ppo-v1")
    assert minari.namespace.list_local_namespaces() == ["mine", "mine/yukon"]
    assert minari.namespace.get_namespace_metadata("mine") == {"description": "Mine"}
    assert list(minari.list_local_datasets()) == ["mine/yukon/ppo-v0", "mine/yukon/ppo-v1"]


def test_a_failed_export_leaves_nothing():
    game = next(recorded_games("games"))
    for moves, cause in ((game["moves"][::-1], "damaged"), (game["moves"] * 2, "damaged"), ([], "has a move")):
        store(game | {"moves": moves})
        with pytest.raises(YukonError, match=cause):
            export_minari("games", "yukon/ppo-v0")
        assert not any(Path("datasets").iterdir())


def test_the_command_exports_and_refuses_before_it_plays(yukon, monkeypatch):
    command = "record --agent greedy --games 2 --minari"
    yukon(f"{command} yukon/greedy-v0 --out first --no-return")
    assert_replays(dataset := minari.load_dataset("yukon/greedy-v0"))
    assert len(dataset) == 2 and dataset.env_spec.kwargs["foundation_return"] is False
    assert "already exists" in yukon(f"{command} yukon/greedy-v0 --out second", fails=True)
    assert "not a valid Minari dataset id" in yukon(f"{command} greedy --out second", fails=True)
    monkeypatch.setitem(sys.modules, "minari.storage", None)
    assert "pip install" in yukon(f"{command} yukon/greedy-v1 --out second", fails=True)
    assert not Path("second").exists()


@pytest.mark.filterwarnings("ignore:.* is set to None", "ignore:.*eval_env")
def test_minaris_collector_records_games_with_their_masks():
    pytest.importorskip("jax", reason="the collector needs JAX, which `make interop` installs")
    env = minari.DataCollector(gym.make("Yukon-v1", observation="cards", mask_repeats=True), record_infos=True)
    env.action_space.seed(0)
    for seed in range(3):
        (_, info), ended = env.reset(seed=seed), False
        while not ended:
            *_, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
            ended = terminated or truncated
    dataset = env.create_dataset("yukon/random-v0")
    assert len(dataset) == 3
    assert_replays(dataset)
