"""A run goes on as the same experiment, in a folder of its own, and says how far it has come."""

import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch

from helpers import PROJECT
from yukon_agents import load
from yukon_agents.networks.runs import SHIPPED, Run, read_config, read_training
from yukon_env import YukonError
from yukon_experiments import TrainConfig, train
from yukon_experiments.support.provenance import versions
from yukon_experiments.training.optimizer import Optimizer
from yukon_experiments.training.ppo import Actor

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
    with pytest.warns(UserWarning, match="goes on without callbacks, but it had the callbacks print"):
        train(tiny(128), resume=True)
    train(tiny(192), resume=True, callbacks=[easier])
    assert "easier, which changed its games" in yukon("train --out run --resume --steps 256", fails=True)
    assert train(tiny(256), resume=True, callbacks=[easier]).steps == 256


def test_an_unfinished_run_says_from_which_step_its_weights_are():
    def stop(training):
        if training.steps == 448:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tiny(640, evaluations=2), callbacks=[stop])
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


def test_ctrl_c_does_not_wait_for_the_thread_that_learns(monkeypatch):
    def roll_out(actor, first=[], roll_out=Actor.roll_out):  # noqa: B006
        if first:
            raise KeyboardInterrupt
        first.append(roll_out(actor))
        return first[0]

    monkeypatch.setattr(Actor, "roll_out", roll_out)
    with pytest.raises(KeyboardInterrupt):
        train(tiny(64, threads=2, epochs=10**9))
    assert read_training(Path("run")).steps == 0


@pytest.mark.parametrize("stored_format", [1, 2, 3])
def test_a_run_of_each_format_goes_on_with_its_own_settings(stored_format):
    run = shutil.copytree(PROJECT / f"tests/formats/run-{stored_format}", Path("run"))
    stored, log = json.loads((run / "config.json").read_text()), (run / "progress.csv").read_text()
    assert "its best weights are from step" in Run.read(run).caveat
    steps = read_training(run).steps + 1
    train(TrainConfig(out=run, steps=max(steps, stored["settings"]["steps"] + 1)), resume=True, callbacks=[id])
    config = read_config(run)
    settings = config.settings.model_dump()
    assert settings == {"optimizer": "adam", "guesses": 64, **settings | stored["settings"], "steps": settings["steps"]}
    assert (settings["optimizer"], settings["guesses"]) == (("soap", 32) if stored_format == 3 else ("adam", 64))
    assert config.format == 3 and config.versions == versions()
    assert stored["versions"] in [*config.earlier_versions, config.versions]
    assert config.environment_options == stored.get("environment_options", {})
    assert (run / "progress.csv").read_text().startswith(log)
    assert (read_training(run).cpu_seconds is None) == (stored_format < 3)


def test_a_users_file_is_never_replaced(yukon):
    Path("run").mkdir()
    Path("run/curve.png").write_text("mine")
    assert "holds other files" in yukon("train --out run", fails=True)
    assert "no training run" in yukon("train --out run --resume", fails=True)
    assert files() == {Path("run/curve.png"): b"mine"}
    Path("run/curve.png").unlink()
    train(tiny(64))
    Path("run/progress.csv").write_text("my notes")
    before = files()
    assert "progress.csv has been edited" in yukon("train --out run --resume --steps 128", fails=True)
    assert files() == before


def test_soap_separates_near_copies_sooner_than_adam_and_resumes():
    torch.manual_seed(0)
    inputs = torch.randn(256, 1) + 0.03 * torch.randn(256, 8)
    targets, losses = (inputs[:, :1] - inputs[:, 1:2]) * 5, {}
    for kind in ("adam", "soap"):
        layer = torch.nn.Linear(8, 1, bias=False)
        optimizer = Optimizer(layer, kind)
        for step in range(200):
            if step == 100:
                state, optimizer = optimizer.state(), Optimizer(layer, kind)
                optimizer.restore(dict(state))
                torch.testing.assert_close(optimizer.state(), state)
            optimizer.descend(loss := (layer(inputs) - targets).square().mean(), 0.1 * (1 - step / 200))
        losses[kind] = loss.item()
    assert losses["soap"] < losses["adam"] / 2
