import importlib
import sys
from pathlib import Path

import pytest

from yukon_agents import load, load_evaluator
from yukon_agents.networks.progress import read_note
from yukon_env import Game, YukonError, parse_action
from yukon_env.observations import registry
from yukon_env.text.board import Board
from yukon_experiments import TrainConfig, train
from yukon_experiments.games.playing import play_game, view
from yukon_experiments.training.games import make_games
from yukon_experiments.training.settling import settle

SMALL = {"games": 8, "rollout": 8, "batch_size": 32, "evaluations": 1, "evaluation_games": 2, "threads": 1}
FLAGS = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in SMALL.items())
NETWORKS = """
from torch import nn

class Rows(nn.Module):
    def __init__(self, observation_space, width=8):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(observation_space.shape[1], width), nn.ReLU(), nn.Linear(width, 2))
        self.spare = nn.Linear(1, 1)

    def forward(self, observation, action_mask):
        scores, values = self.body(observation).unbind(2)
        return scores, values[:, 0]

class Flat(nn.Module):
    def __init__(self, observation_space, actions=152, tall=False):
        super().__init__()
        self.layer, self.tall = nn.Sequential(nn.Linear(364, actions + 1), nn.BatchNorm1d(actions + 1)), tall

    def forward(self, observation, action_mask):
        outputs = self.layer(observation["tableau"].flatten(1) / 53)
        return outputs[:, 1:], outputs[:, :1] if self.tall else outputs[:, 0]

class NoMask(Flat):
    def forward(self, observation): ...

class NoCritic(Flat):
    def forward(self, *inputs):
        return super().forward(*inputs)[0]

def trap(*args, **options):
    open("sprung", "w").close()

class Trap:
    __init__ = trap
"""


@pytest.fixture(autouse=True)
def mine(here, monkeypatch):
    Path("mine.py").write_text(NETWORKS)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # a quick edit of the same length would go unnoticed
    monkeypatch.syspath_prepend(here.absolute())
    yield __import__("mine")
    sys.modules.pop("mine", None)


def test_a_network_of_rows_learns_and_guides_a_search():
    settings = {"games": 64, "rollout": 16, "batch_size": 128, "learning_rate": 0.01, "evaluation_games": 40}
    result = train(TrainConfig(out="run", policy="mine:Rows@width=16", steps=12_000, **SMALL | settings))
    assert result.win_rate > 0.3  # an untrained network wins about one game in eight
    evaluator = load_evaluator("run")
    assert evaluator.wins and 0 < evaluator.evaluate(Game(1)).value < 1
    assert load("run@budget=4").act(*view(Game(1))) in Game(1).legal_actions()


def test_a_class_trains_resumes_and_plays_plans(mine, yukon):
    train(TrainConfig(out="run", policy=mine.Flat, actions="plans-v2", steps=64, **SMALL))
    assert "128 steps" in yukon("train --out run --resume --steps 128")
    assert load_evaluator("run").actions == "plans-v2" and play_game(load("run"), Game(1)).error is None
    mine.Flat = type("Flat", (mine.Flat,), {"__init__": lambda self, space: mine.nn.Module.__init__(self)})
    with pytest.raises(YukonError, match="does not fit mine:Flat"):
        load("run")


def test_a_run_folder_cannot_name_other_code(yukon):
    yukon(f"train --out run --policy mine:Rows --steps 1 {FLAGS}")
    assert "128 steps" in yukon("train --out run --resume --steps 128")  # with a weight that is never used
    config = Path("run/config.json").read_text()
    for name in ("mine:trap", "mine:Trap", "mine.__main__:Rows"):
        Path("run/config.json").write_text(config.replace("mine:Rows", name))
        with pytest.raises(YukonError, match="is not a valid network"):
            load("run")
        assert "is not a valid network" in yukon("train --out run --resume", fails=True)
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("mine", "module:Class"),
        ("absent:Net", "cannot import the network"),
        ("mine:Rows@depth=2", "unexpected keyword argument 'depth'"),
        ("mine:Rows --observation moves --actions plans", "needs actions moves"),
        ("mine:NoMask --observation board", "NoMask.forward(observation, action_mask) fails"),
        ("mine:NoCritic --observation board", "scores and values"),
        ("mine:Flat@actions=20 --observation board", "scores of shape (3, 152), got (3, 20)"),
        ("mine:Flat@tall=true --observation board", "values of shape (3,), got (3, 1)"),
        ("mine:Rows --observation cards", "scores of shape (3, 152), got (3, 52)"),
        ("mine:Rows --hidden 16", "hidden would have no effect, so leave it out: mine:Rows makes its own layers"),
        ("card-net --observation cards", "needs the observation board"),
        ("card-net --hidden 32,16", "one width"),
    ],
)
def test_a_wrong_network_is_named_before_training(flags, cause, yukon):
    assert cause in yukon(f"train --out run --policy {flags}", fails=True)
    assert not Path("run").exists()


def test_a_run_that_diverges_keeps_its_last_good_weights():
    with pytest.raises(YukonError, match="diverged"):
        train(TrainConfig(out="run", policy="mine:Rows", reward="shaped", learning_rate=1e30, steps=640, **SMALL))
    with pytest.warns(UserWarning, match="unfinished"):
        load("run")


@pytest.mark.parametrize("policy", ["scorer", "mine:Rows"])
def test_callbacks_and_options_of_the_environment(policy):
    steps, boards = [], set()

    def watch(training):
        steps.append((training.steps, training.share_done, training.figures.get("steps")))
        if training.steps:
            boards.update(Board.of(position) for position in training.env.positions)
        else:
            training.env.face_down = 0

    config = TrainConfig(out="run", policy=policy, steps=128, **SMALL)
    with pytest.raises(YukonError, match="reward is a setting"):
        train(config, environment={"reward": "win"})
    with pytest.raises(YukonError, match="did you mean starts"):
        train(config, environment={"start": [7]})
    train(config, callbacks=[watch], environment={"starts": [7], "max_episode_steps": 1})
    assert steps == [(0, 0, None), (64, 0.5, 64), (128, 1, 128)]
    assert boards == {Board.of(Game(7).position).with_face_down(0)}


def test_a_training_game_that_wanders_is_lost():
    config = settle({"out": "x", "policy": "card-net", "mask_repeats": False})
    board = "Foundations: C-9 D-9 H-9 S-9\nKC QD\nKD QC\nQH KS\nKH QS\nJC TD\nJD TC\nJH TS JS TH\n"
    env, endings = make_games(config, 1, True, {"starts": [board]}), []
    env.reset(seed=0)
    for move in [*["TD>F", "TD>JC"] * 12, "TD>F"] * 2:
        endings.append(env.step([parse_action(move)])[2][0])
    assert [step for step, ended in enumerate(endings) if ended] == [24, 49]


def edit(old, new):
    """Change the user's module, as a new process would see it."""
    assert old in NETWORKS
    Path("mine.py").write_text(NETWORKS.replace(old, new))
    sys.modules.pop("mine", None)


def test_a_run_plays_and_resumes_only_while_its_network_computes_the_same(yukon):
    yukon(f"train --out run --policy mine:Rows --steps 1 {FLAGS}")
    for harmful in ("nn.ReLU()", "nn.GELU()"), ("return scores,", "return -scores,"), ("[:, 0]", "[:, 0] + 0.01"):
        edit(*harmful)
        assert "mine:Rows has changed" in yukon("train --out run --resume --steps 128", fails=True)
        for weights in "best", "latest":
            with pytest.raises(YukonError, match=r"mine:Rows has changed.*--start-from"):
                load("run", weights=weights)
    assert Path("run/result.json").exists() and "64 steps" in yukon(
        f"train --out new --start-from run --steps 1 {FLAGS}"
    )
    edit("return scores,", "import math\n        return (scores / math.pi * math.pi).where(observation.any(2), -1e9),")
    assert load("run") and "128 steps" in yukon("train --out run --resume --steps 128")


def test_a_run_without_a_fingerprint_plays_and_resumes(yukon):
    """Earlier releases stored none, and a network that is random has none."""
    edit("return scores,", "return scores + scores.clone().normal_(),")
    yukon(f"train --out run --policy mine:Rows --steps 1 {FLAGS}")
    assert read_note(Path("run/best.safetensors"), "fingerprint") is None
    assert load("run") and "128 steps" in yukon("train --out run --resume --steps 128")


def test_a_network_that_failed_before_it_learned_may_be_fixed(yukon):
    edit("return scores, values[:, 0]", "return scores, values[:6, 0]")
    with pytest.raises(YukonError, match="values of shape"):
        train(TrainConfig(out="run", policy="mine:Rows", steps=1, **SMALL))
    edit("width=8", "width=128")
    assert "64 steps" in yukon("train --out run --resume")


HEIGHTS = """
import gymnasium as gym
from yukon_agents.networks.progress import read_note
from yukon_env import Observation, View, register_observation

def count_cards(positions, observations):
    for position, observation in zip(positions, observations):
        observation[:] = [len(cards) for cards in View.of(position).columns]

register_observation(Observation("own-v1", gym.spaces.Box(0, 52, (7,)), count_cards))
"""


def test_a_run_imports_and_checks_its_observation(yukon):
    def forget():
        """As in a new process."""
        sys.modules.pop("heights", None)
        for names in (registry.OBSERVATIONS, registry._BY_NAME):
            names.pop("own", None), names.pop("own-v1", None)

    Path("heights.py").write_text(HEIGHTS)
    importlib.invalidate_caches()
    try:
        importlib.import_module("heights")
        train(TrainConfig(out="run", observation="own", steps=1, **SMALL))
        forget()
        assert play_game(load("run"), Game(1)).error is None
        forget()
        assert "128 steps" in yukon("train --out run --resume --steps 128")
        forget()
        Path("heights.py").write_text(HEIGHTS.replace("len(cards)", "min(len(cards), 6)"))
        with pytest.raises(YukonError, match="the observation own-v1 has changed"):
            load("run")
        forget()
        Path("heights.py").unlink()
        with pytest.raises(
            YukonError, match=r"observation 'own-v1', which is not registered.*No module named 'heights'"
        ):
            load("run")
    finally:
        forget()
