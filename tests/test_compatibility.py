"""What a release has promised. No expectation here may change: new behaviour gets a new id, version or format."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from helpers import LONG_WAYS_HOME, PROJECT
from yukon_agents import load
from yukon_agents.analysis.judge import JUDGES
from yukon_agents.analysis.luck import adjusted_score
from yukon_agents.networks.runs import read_settings
from yukon_env import Game
from yukon_experiments import TrainConfig, bench, sweep, train
from yukon_experiments.games.playing import play_game

FORMATS = PROJECT / "tests/formats"
PINNED = json.loads((FORMATS / "pinned.json").read_text())
GAMES = json.loads((FORMATS / "games-1.json").read_text())  # the start of deal 3
GAMES_2 = json.loads((FORMATS / "games-2.json").read_text())  # a deal on which far plans matter


def shuffle(seed):
    env = gym.make("Yukon-v0")
    env.reset(seed=seed)
    return env.unwrapped.game.text()


def trace(observation, **options):
    """Sums over 200 steps of 8 games: of each feature, then of the masks, the rewards and the endings."""
    actions = observation.removesuffix("-v1") if "plans" in observation else "moves"
    env = gym.make_vec("Yukon-v0", 8, observation=observation, actions=actions, reward="shaped", **options)
    info, totals = env.reset(seed=0)[1], 0
    for step in range(200):
        mask, liking = info["action_mask"], 1 + np.arange(152) * (step + 1) % 157
        seen, rewards, terminated, _, info = env.step((mask * liking).argmax(1))
        features = (seen["tableau"] if isinstance(seen, dict) else seen).sum((0, 1), np.float64)
        totals += np.array([*features, info["action_mask"].sum(), rewards.sum(), terminated.sum()])
    return totals.tolist()


def test_what_seeds_and_deal_numbers_deal():
    assert {seed: shuffle(int(seed)) for seed in PINNED["seeds"]} == PINNED["seeds"]
    assert {deal: Game(int(deal)).text() for deal in PINNED["deals"]} == PINNED["deals"]


@pytest.mark.parametrize("observation", PINNED["traces"])
def test_dynamics_and_observations(observation):
    assert trace(observation) == pytest.approx(PINNED["traces"][observation], abs=1e-3)


def test_the_two_kinds_of_plans_part_where_the_next_progress_move_is_far():
    """The masks, rewards and endings of `trace`."""
    ends = {name: trace(name, starts=LONG_WAYS_HOME)[-3:] for name in ("plans-v1", "plans-v2")}
    assert ends == {"plans-v1": [0, 0, 800], "plans-v2": pytest.approx([1603, 76.065, 73])}


@pytest.mark.parametrize("name", GAMES)
def test_version_1_of_the_agents_that_grade_deals_plays_the_same_games(name):
    assert play_game(load(name, version=1), Game(3)).moves[:60] == GAMES[name].split()


@pytest.mark.parametrize("name", GAMES_2["moves"])
def test_an_agent_whose_version_has_not_risen_plays_the_same_games(name):
    assert play_game(load(name, version=2), Game(GAMES_2["deal"])).moves == GAMES_2["moves"][name].split()


def test_the_judges_are_frozen():
    scores = {name: adjusted_score(Game(3), GAMES["ppo"].split(), judge) for name, judge in JUDGES.items()}
    assert scores == pytest.approx({"quick-1": 0.388, "deep-1": 0.7314}, abs=2e-4)


def test_a_benchmark_of_format_2_and_a_sweep_of_format_1_grow(yukon):
    shutil.copytree(FORMATS / "bench-2", "bench")
    assert bench({"g": "greedy"}, "1-3", out="bench").agents["g"]["adjusted"]["judge"] == "quick-1"
    shutil.copytree(FORMATS / "sweep-1", "moved")
    settings = read_settings(Path("moved/runs/hidden-none/seed-0")).model_dump()
    assert sweep({"hidden": [()]}, "1-3", out="moved", seeds=1, **settings).settings["hidden=none"]["adjusted"]
    for sample, grown in (("bench-2", "bench"), ("sweep-1/bench", "moved/bench")):
        assert Path(grown, "games.jsonl").read_text().startswith((FORMATS / sample / "games.jsonl").read_text())


def test_a_sweep_of_format_2_grows(yukon):
    shutil.copytree(FORMATS / "sweep-2", "moved")
    settings = "--steps 1 --games 16 --evaluation-games 1 --threads 1"
    yukon(f"sweep --vary hidden=none --seeds 1 --deals 1-3 {settings} --out moved")
    games = Path("moved/bench/games.jsonl").read_text()
    assert games.startswith((FORMATS / "sweep-2/bench/games.jsonl").read_text()) and len(games.splitlines()) == 3


def test_a_run_of_format_1_plays_and_resumes(yukon):
    shutil.copytree(FORMATS / "run-1", "run")
    stored = next(map(json.loads, (FORMATS / "bench-1/games.jsonl").read_text().splitlines()))
    assert play_game(load("run"), Game(stored["deal"])).moves == stored["moves"]
    log = Path("run/progress.csv").read_text()
    assert "2,048 steps" in yukon("train --out run --resume")
    assert Path("run/progress.csv").read_text().startswith(log) and Path("run/progress.csv").read_text() != log


def test_a_benchmark_of_format_1_reports_replays_and_resumes(yukon):
    shutil.copytree(FORMATS / "run-1", "run")
    shutil.copytree(FORMATS / "bench-1", "bench")
    assert "| run " in yukon("report bench") and "Plays" in yukon("watch --replay bench --text")
    before = Path("bench/games.jsonl").read_text()
    assert "8e5691f" in yukon("bench --agents solver --deals 1-2 --out bench", fails=True)  # its solver is retired
    yukon("bench --agents run --deals 1-3 --out bench")
    after = Path("bench/games.jsonl").read_text()
    assert after.startswith(before) and after.count("\n") > before.count("\n")
    assert json.loads(Path("bench/bench.json").read_text())["agents"]["solver"]["options"]["version"] == 1


def test_a_run_on_an_earlier_default_observation_goes_on_with_it(here):
    shutil.copytree(FORMATS / "run-1", "run")
    train(TrainConfig(out="new", start_from="run", steps=1, games=16, hidden=4, evaluation_games=1))
    assert (read_settings(Path("new")).observation, TrainConfig(out="new").observation) == ("plans-v1", "plans-v2")
    assert play_game(load("run@budget=12"), Game(1)).error is None
