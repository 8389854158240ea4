"""Learning from recorded games."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from helpers import PROJECT
from yukon_agents import load_evaluator
from yukon_agents.networks.runs import read_settings
from yukon_env import Simulator, parse_action
from yukon_experiments import TrainConfig, demonstration, record, recorded_games, train
from yukon_experiments.games.records import start_of
from yukon_experiments.training.dataset import read_examples

SAMPLE = PROJECT / "tests/formats/recording-1"
PIECE = "games-000000.jsonl"
SMALL = {"games": 16, "rollout": 16, "batch_size": 32, "evaluations": 1, "evaluation_games": 1, "threads": 1}


@pytest.mark.parametrize("agent", ["ppo@guesses=32", "greedy", "solver@nodes=20000"])
def test_examples_prefer_choices_that_the_student_has(agent, no_sandbox):
    file = record(agent, 2, out="games") / PIECE
    first = next(game for game in recorded_games("games") if game["moves"])
    for actions in "plans-v2", "moves":
        simulator = Simulator(actions)
        examples = read_examples(file, simulator)
        least = 0.99 if actions == "moves" or "ppo" in agent else 0.7  # the others may go where no plan leads
        assert len(examples.states) > 10
        assert (examples.preferences * simulator.mask(examples.states)).sum(1).mean() > least
        assert simulator.keys(examples.states[:1]) == simulator.keys(simulator.from_games([start_of(first)]))
        assert examples.values[0] == pytest.approx(first.get("win_chances", [None])[0] or float(first["won"]))
    assert examples.preferences[0, parse_action(first["moves"][0])] > 0


@pytest.mark.parametrize(("policy", "actions"), [("scorer", "plans-v2"), ("card-net", "moves"), ("mlp", "moves")])
def test_a_student_learns_a_recording_of_format_1(policy, actions, here):
    settings = SMALL | {"policy": policy, "actions": actions, "hidden": 32, "learning_rate": 0.01}
    train(TrainConfig(out="student", imitate=SAMPLE, steps=2048, **settings))
    student, simulator = load_evaluator("student"), Simulator(actions)
    states, preferences, _ = read_examples(SAMPLE / PIECE, simulator)
    masks = simulator.mask(states)
    chosen = student(simulator.observe(states, student.observation), masks)[0].argmax(1)
    gains = preferences[np.arange(len(masks)), chosen] - (preferences * masks).sum(1) / masks.sum(1)
    assert gains[masks.sum(1) > 1].mean() > 0.2  # a random choice gains 0
    assert train(TrainConfig(out="next", start_from="student", steps=1, **SMALL)).steps == 256


def test_a_student_of_mini_yukon_is_evaluated_and_trained_further_on_it(yukon, no_sandbox):
    yukon("record --agent greedy --ranks 4 --games 3 --out games")
    train(TrainConfig(out="student", imitate="games", steps=1, **SMALL))
    train(TrainConfig(out="next", start_from="student", steps=1, **SMALL))
    assert [read_settings(Path(run)).ranks for run in ("student", "next")] == [4, 4]
    game = next(game for game in recorded_games("games") if game["moves"])
    assert (demonstration(game).observations["foundations"] >= 9).all()


def test_a_damaged_recording_is_named(yukon):
    assert "no such folder" in yukon("train --imitate games --out run", fails=True)
    shutil.copytree(SAMPLE, "games")
    game = next(recorded_games("games"))
    for damage in ({"moves": game["moves"][::-1]}, {"preferences": [1]}, {"board": "?"}):
        Path("games", PIECE).write_text(json.dumps(game | damage) + "\n")
        assert f"{PIECE} is damaged" in yukon("train --imitate games --out run", fails=True)
    Path("games", PIECE).write_text("")
    assert "no move" in yukon("train --imitate games --out run", fails=True)
    Path("games/recording.json").write_text('{"format": 99}')
    assert "upgrade" in yukon("train --imitate games --out run", fails=True) and not Path("run").exists()
