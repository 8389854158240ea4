"""A run goes on as the same experiment, in a folder of its own, and says how far it has come."""

import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest

from helpers import PROJECT
from yukon_agents import load, load_evaluator
from yukon_agents.networks.progress import read_note
from yukon_agents.networks.runs import RUN_FORMAT, SHIPPED, Run, read_config, read_training
from yukon_env import YukonError
from yukon_experiments import TrainConfig, train
from yukon_experiments.cli import main
from yukon_experiments.support.provenance import versions
from yukon_experiments.training.ppo import PPO

TINY = {"games": 8, "rollout": 8, "batch_size": 32, "evaluations": 1, "evaluation_games": 2, "threads": 1}
pytestmark = pytest.mark.usefixtures("here")


def tiny(steps, **settings):
    return TrainConfig(out="run", steps=steps, **TINY | settings)


def files():
    return {file: file.read_bytes() for file in Path("run").rglob("*") if file.is_file()}


def test_the_environment_is_stored():
    train(tiny(64), environment={"starts": iter(np.array([1, 2])), "max_episode_steps": np.int64(30)})
    seen, before = [], files()
    for other, difference in ({"starts": [1, 2]}, "max_episode_steps was 30"), ({}, r"starts was \[1, 2\]"):
        with pytest.raises(YukonError, match=difference):
            train(tiny(128), resume=True, environment=other)
    assert files() == before
    train(tiny(128), resume=True, environment={"starts": range(1, 3), "max_episode_steps": 30})
    train(TrainConfig(out="run", steps=192), resume=True, callbacks=[lambda now: seen.append(now.env.starts)])
    assert seen == [[1, 2]] * 2


def test_a_run_says_that_it_had_callbacks_and_needs_those_that_changed_its_games(yukon):
    def easier(training):
        training.env.face_down = 2

    train(tiny(64), callbacks=[print])
    with pytest.warns(UserWarning, match="continues without callbacks, but it had the callbacks print"):
        train(tiny(128), resume=True)
    train(tiny(192), resume=True, callbacks=[easier])
    assert "easier, which changed its games" in yukon("train --out run --resume --steps 256", fails=True)
    assert train(tiny(256), resume=True, callbacks=[easier]).steps == 256


def test_an_unfinished_run_says_from_which_step_its_weights_are():
    interrupted(tiny(640, evaluations=2), 448)
    for weights, step in ("best", 320), ("latest", 448):
        said = f"run is unfinished: it has trained for 448 steps, and its {weights} weights are from step {step}"
        with pytest.warns(UserWarning, match=said):
            load("run", weights=weights)
    stopped = read_training(Path("run"))
    train(TrainConfig(out="run"), resume=True, callbacks=[id])
    with warnings.catch_warnings(action="error"):
        load("run")
    done = read_training(Path("run"))
    assert (stopped.finished, done.finished, done.steps) == (False, True, 640)
    assert 0 < stopped.seconds < done.seconds and 0 < stopped.cpu_seconds < done.cpu_seconds
    assert read_training(SHIPPED / "ppo") is None and Run.read(SHIPPED / "ppo").caveat is None


@pytest.mark.parametrize("stored_format", [1, 2, 3, 4])
def test_a_run_of_each_format_goes_on_with_its_own_settings(stored_format):
    run = shutil.copytree(PROJECT / f"tests/formats/run-{stored_format}", Path("run"))
    stored, log = json.loads((run / "config.json").read_text()), (run / "progress.csv").read_text()
    assert "its best weights are from step" in Run.read(run).caveat
    steps = read_training(run).steps + 1
    train(TrainConfig(out=run, steps=max(steps, stored["settings"]["steps"] + 1)), resume=True, callbacks=[id])
    config = read_config(run)
    settings = config.settings.model_dump()
    assert settings == {"optimizer": "adam", "guesses": 64, **settings | stored["settings"], "steps": settings["steps"]}
    assert (settings["optimizer"], settings["guesses"]) == (("soap", 32) if stored_format >= 3 else ("adam", 64))
    assert settings["overlap"] == stored["settings"].get("overlap", stored_format == 3)
    assert config.format == RUN_FORMAT and config.versions == versions()
    assert stored["versions"] in [*config.earlier_versions, config.versions]
    assert config.environment_options == stored.get("environment_options", {})
    assert (run / "progress.csv").read_text().startswith(log)
    assert (read_training(run).cpu_seconds is None) == (stored_format < 3)


@pytest.mark.parametrize("name", ["curve.png", "config.json", "result.json", "best.safetensors"])
def test_a_users_file_is_never_replaced(name, yukon):
    Path("run").mkdir()
    Path("run", name).write_text("mine")
    assert f"would replace {name}" in yukon("train --out run", fails=True)
    yukon("train --out run --resume", fails=True)
    assert files() == {Path("run", name): b"mine"}


def test_other_files_are_left_alone_and_an_edited_log_is_kept(yukon):
    Path("run/tensorboard").mkdir(parents=True)
    for name in (".DS_Store", "slurm-1.out", "recipe.toml", "old.safetensors", "tensorboard/notes.txt"):
        Path("run", name).write_text("mine")
    strays = files()
    train(tiny(64))
    train(tiny(128), resume=True)
    assert strays.items() <= files().items()
    Path("run/progress.csv").write_text("my notes")
    before = files()
    assert "progress.csv" in yukon("train --out run --resume --steps 192", fails=True)
    assert files() == before


@pytest.mark.parametrize("kept", [["best"], ["latest"], ["best", "latest"], ["best", "result", "progress"], ["result"]])
def test_a_copy_of_a_run_without_its_checkpoint_is_not_trained_over(kept, yukon):
    train(TrainConfig(out="original", steps=64, **TINY))
    Path("run").mkdir()
    for file in Path("original").iterdir():
        if file.stem in ("config", *kept):
            shutil.copy(file, "run")
    before = files()
    for flags in "--resume", "--resume --steps 128", "--steps 64":
        assert "--start-from run" in yukon(f"train --out run {flags}", fails=True)
    assert files() == before


def test_a_run_that_lost_its_best_weights_resumes_from_its_checkpoint():
    train(tiny(64))
    Path("run/best.safetensors").unlink()
    assert train(tiny(64), resume=True).steps == 64
    np.testing.assert_equal(Run.read(Path("run")).tensors, Run.read(Path("run"), "latest").tensors)


def interrupted(config, after_steps):
    def stop(training):
        if training.steps == after_steps:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(config, callbacks=[stop])


@pytest.mark.parametrize(("budget", "steps"), [({"steps": 192}, 192), ({"steps": 1}, 128), ({"minutes": 1e-9}, 128)])
def test_a_smaller_budget_ends_the_run_sooner_with_trained_weights(budget, steps):
    interrupted(tiny(10**9), 128)
    result = train(TrainConfig(out="run", **budget), resume=True, callbacks=[id])
    assert result.steps == steps and read_training(Path("run")).finished
    assert read_note(Path("run/best.safetensors"), "steps") == str(steps)


def test_a_new_run_takes_the_place_of_one_that_learned_nothing():
    interrupted(tiny(64), 0)
    with warnings.catch_warnings(action="error"):
        assert train(tiny(64, hidden=4)).steps == 64
    with pytest.raises(YukonError, match="--resume"):
        train(tiny(64, hidden=4))


def test_after_ctrl_c_resume_is_suggested_only_if_it_would_work(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    def said(method, flags):
        with monkeypatch.context() as patch:
            patch.setattr(PPO, method, interrupt)
            assert main(f"train --out run --games 8 --rollout 8 --evaluation-games 1 {flags}".split()) == 130
        return capsys.readouterr().err

    assert "run the same command again" in said("__init__", "--steps 64") and not Path("run").exists()
    assert "yukon train --out run --resume" in said("update", "--steps 64")
    assert "run the same command again" in said("__init__", "--resume --steps 128")  # the new budget is not stored


def test_the_cost_of_training_includes_the_runs_that_it_started_from():
    first = train(TrainConfig(out="first", steps=64, **TINY))
    second = train(TrainConfig(out="second", start_from="first", steps=64, **TINY))
    train(tiny(64, start_from="second"))
    shutil.rmtree("first"), shutil.rmtree("second")
    last = train(TrainConfig(out="run", steps=128), resume=True)
    seconds = first.seconds + second.seconds + last.seconds
    assert load_evaluator("run").training == {"steps": 256, "seconds": pytest.approx(seconds)}
    config = json.loads(Path("run/config.json").read_text())
    Path("run/config.json").write_text(json.dumps(config | {"parent_training": None}))  # as before format 4
    assert load_evaluator("run").training is None
