"""Training under slips and damage, and settings that the other tests leave at their defaults."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from helpers import PROJECT
from yukon_agents import load
from yukon_env import YukonError
from yukon_experiments import TrainConfig, train
from yukon_experiments.training.config import make_config, read_recipe
from yukon_experiments.training.games import make_games
from yukon_experiments.training.settling import settle

TINY = {"games": 8, "rollout": 8, "batch_size": 32, "evaluations": 1, "evaluation_games": 2, "threads": 1}
FLAGS = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in TINY.items())


def settled(**settings):
    return settle(TINY | settings | {"out": "run"})


@pytest.mark.parametrize(
    "damage",
    [
        lambda tensors: tensors | {"optimizer.0.exp_avg": np.zeros(3, np.float32)},
        lambda tensors: tensors | {"optimizer.1.exp_avg_sq": tensors["optimizer.1.exp_avg_sq"].astype(np.float16)},
        lambda tensors: {key: tensor for key, tensor in tensors.items() if key != "optimizer.2.step"},
        lambda tensors: tensors | {"optimizer.x": np.zeros(1, np.float32)},
        lambda tensors: tensors | {"policy.layers.0.bias": np.zeros(1, np.float32)},
    ],
    ids=["shape", "type", "missing", "stray", "weights"],
)
def test_a_checkpoint_that_does_not_fit_is_damaged(damage, yukon):
    file = Path(shutil.copytree(PROJECT / "tests/formats/run-1", "run"), "checkpoint.safetensors")
    save_file(damage(load_file(file)), file, safe_open(file, "numpy").metadata())
    assert "is damaged" in yukon("train --out run --resume", fails=True)


def test_a_checkpoint_that_lost_its_count_of_steps_is_not_trained_over(yukon):
    file = Path(shutil.copytree(PROJECT / "tests/formats/run-3", "run"), "checkpoint.safetensors")
    progress = json.loads(safe_open(file, "numpy").metadata()["progress"]) | {"steps": 0, "evaluations": 0}
    save_file(load_file(file), file, {"progress": json.dumps(progress)})
    assert "fewer steps than its log" in yukon("train --out run --resume", fails=True)


@pytest.mark.parametrize(
    "settings",
    [
        {"learning_rate": 1e30},
        {"learning_rate": 1e30, "batch_size": 64},
        {"learning_rate": 1e300, "observation": "cards"},
    ],
    ids=str,
)
def test_a_run_that_diverges_says_so_and_keeps_good_weights(settings, here):
    for resume in (False, True):
        with pytest.raises(YukonError, match="diverged"):
            train(TrainConfig(out="run", steps=640, **TINY | settings), resume)
    assert max(abs(tensor).max() for tensor in load_file("run/latest.safetensors").values()) < 10
    with pytest.warns(UserWarning, match="unfinished"):
        load("run", weights="latest")


@pytest.mark.parametrize("flags", ["--steps 100.000", "--steps 100,000", "--hidden 1,024", "--hidden 64,2,500"])
def test_thousands_separators_are_refused(flags, yukon):
    assert "thousands" in yukon(f"train --out run {flags}", fails=True)


def test_paths_and_numbers_in_a_recipe(here, monkeypatch):
    for name in "HOME", "USERPROFILE":  # Windows reads the second
        monkeypatch.setenv(name, "/somewhere")

    def read(text):
        Path("recipe.toml").write_text(text)
        return make_config(read_recipe(Path("recipe.toml")))

    config = read('out = "~/run"\nstart_from = "~/old"\ngamma = 1.000\nhidden = "256,128"')
    assert (config.out, config.start_from) == (Path("/somewhere/run"), Path("/somewhere/old"))
    assert (config.gamma, config.hidden) == (1, (256, 128))
    for text, cause in {
        r'out = "runs\first"': "backslash",
        r'out = "C:\Users"': "backslash",
        'out = "x"\nsteps = 100.000': "thousands",
    }.items():
        with pytest.raises(YukonError, match=cause):
            read(text)


def test_a_log_that_cannot_be_written_is_a_warning(here, monkeypatch):
    def replace(partial, target, replace=Path.replace):
        if target.name == "progress.csv":
            raise PermissionError(13, "Permission denied")
        return replace(partial, target)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr("time.sleep", lambda _: None)  # between the attempts
    with pytest.warns(UserWarning, match="progress.csv is not up to date"):
        assert train(TrainConfig(out="run", steps=128, **TINY)).steps == 128


def test_a_resume_takes_a_longer_budget_in_either_unit(yukon):
    yukon(f"train --out run --steps 128 {FLAGS}")
    log = Path("run/progress.csv").read_text()
    assert "256 steps" in yukon("train --out run --resume --steps 256") and Path(
        "run/progress.csv"
    ).read_text().startswith(log)
    minutes = (json.loads(Path("run/result.json").read_text())["seconds"] + 0.3) / 60
    yukon("train --out run --resume --minutes", minutes)
    result, settings = (
        json.loads(Path("run/result.json").read_text()),
        json.loads(Path("run/config.json").read_text())["settings"],
    )
    assert (
        result["steps"] > 256
        and result["seconds"] >= 60 * minutes
        and (settings["minutes"], settings["steps"]) == (minutes, None)
    )


def test_a_checkpoint_outlasts_a_reader_that_holds_its_file_open_as_on_windows(here, monkeypatch):
    refused = set()

    def replace(partial, target, replace=Path.replace):
        if target.suffix == ".safetensors" and target.exists() and target.name not in refused:
            refused.add(target.name)
            raise PermissionError(13, "Access is denied")
        return replace(partial, target)

    monkeypatch.setattr(Path, "replace", replace)
    assert train(TrainConfig(out="run", steps=64, **TINY)).steps == 64 and len(refused) == 3


def test_training_games_end_at_dead_ends_only_if_asked_to():
    seen = {}
    for ending in (False, True):
        env = make_games(settled(observation="board", end_dead_ends=ending), 200, training=True)
        terminated = env.step(env.reset(seed=0)[1]["action_mask"].argmax(1))[2]
        seen[ending] = terminated, env.dead_ends()
    (terminated, dead), (cut_short, _) = seen.values()
    assert (cut_short == (terminated | dead)).all() and cut_short.sum() > terminated.sum()
