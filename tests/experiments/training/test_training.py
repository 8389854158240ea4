import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from helpers import PROJECT, YUKON, wait_for
from yukon_agents import Rules, load
from yukon_agents.networks.runs import read_settings
from yukon_env import Game, YukonError, row_actions
from yukon_experiments import TrainConfig, train
from yukon_experiments.games.playing import view
from yukon_experiments.training import folder
from yukon_experiments.training.config import make_config, read_recipe
from yukon_experiments.training.learner import make_model

SMALL = {"games": 16, "rollout": 16, "batch_size": 64, "evaluations": 2, "evaluation_games": 8, "threads": 1}
SMALL_FLAGS = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in SMALL.items())


def log_of(run):
    return list(csv.DictReader(Path(run, "progress.csv").read_text().splitlines()))


def test_a_run_learns_logs_and_says_how_to_watch(yukon):
    said = yukon(
        "train --out run --steps 24000 --games 64 --rollout 16 --batch-size 128 --evaluation-games 100 --threads 1"
    )
    result = json.loads(Path("run/result.json").read_text())
    assert result["wins"] > 0.3 * result["games"]  # an untrained network wins about one game in eight
    assert "yukon watch --agent run" in said and f"{result['wins'] / result['games']:.1%}" in said
    assert Path("run/curve.png").read_bytes().startswith(b"\x89PNG")
    steps = [int(row["steps"]) for row in log_of("run")]
    assert [event.step for event in EventAccumulator("run/tensorboard").Reload().Scalars("entropy")] == steps


def test_the_same_seed_gives_the_same_weights(here):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(TrainConfig(out=name, steps=512, seed=seed, **SMALL))
    a, b, c = (Path(name, "latest.safetensors").read_bytes() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    ("observation", "policy"),
    [("board", "auto"), ("cards", "auto"), ("moves", "auto"), ("moves", "mlp"), ("plans-v2", "auto"), ("plans", "mlp")],
)
def test_the_loaded_agent_is_the_trained_policy(observation, policy, here):
    config = TrainConfig(out="run", steps=256, observation=observation, policy=policy, **SMALL)
    train(config)
    config = make_config(config.settled() | {"out": "run"})
    model, agent = make_model(config, 0, lambda: 1), load("run")
    folder.load_best(Path("run"), config, model.policy)
    for game in map(Game, range(1, 9)):
        seen, mask, first_moves = game.observe(observation), game.action_mask(), {}
        if "plans" in observation:
            mask[:] = False
            mask[[action for action in row_actions(seen) if action >= 0]] = True
            first_moves = {plan[-1]: plan[0] for plan in game.plans()}
        actions = row_actions(seen) if config.policy == "scorer" else np.arange(152)
        action = actions[model.predict(seen, deterministic=True, action_masks=mask[actions] & (actions >= 0))[0]]
        agent.reset(0, Rules())
        assert agent.act(*view(game)) == first_moves.get(action, action)


def test_a_run_is_never_overwritten_and_resumes_only_as_it_was(yukon):
    yukon(f"train --out run --steps 512 {SMALL_FLAGS}")
    before = {file: file.read_bytes() for file in Path("run").glob("*.safetensors") if "checkpoint" not in file.name}
    assert "--resume" in yukon("train --out run --steps 512", fails=True)
    assert "seed = 0" in yukon("train --out run --resume --seed 1", fails=True)
    assert "steps = 512" in yukon("train --out run --resume --steps 256", fails=True)
    assert "no such folder" in yukon("train --out other --resume", fails=True)
    assert "512 steps" in yukon("train --out run --resume --threads 2")
    assert before == {file: file.read_bytes() for file in before}
    assert "does not fit" in yukon("train --out more --start-from run --hidden 8", fails=True)
    Path("run/checkpoint.safetensors").write_bytes(b"?")
    assert "damaged" in yukon("train --out run --resume", fails=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_opens_and_resumes(stop, yukon):
    command = f"train --out run --steps 10240 {SMALL_FLAGS} --evaluations 3"
    # A test run in a shell's background inherits an ignored SIGINT.
    listening = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*YUKON, *command.split()], stderr=subprocess.PIPE, text=True, **listening) as process:
        wait_for(lambda: Path("run/curve.png").exists(), process)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.communicate()[1] and process.returncode
    load("run")
    early = log_of("run")
    yukon("train --out run --resume")
    rows = log_of("run")
    assert rows[: len(early)] == early and [int(row["steps"]) for row in rows] == list(range(256, 10241, 256))
    rates = [float(row["learning_rate"]) for row in rows]
    assert rates == sorted(set(rates), reverse=True) and rates[-1] > 0


def test_a_resumed_run_gets_new_deals():
    config = make_config(TrainConfig(out="unused", observation="cards", **SMALL).settled() | {"out": "unused"})
    first, again, resumed = (make_model(config, sitting, lambda: 1).env.reset() for sitting in (0, 0, 1))
    assert (first == again).all() and not {game.tobytes() for game in first} & {game.tobytes() for game in resumed}


def test_a_full_disk_loses_nothing(yukon, monkeypatch):
    def fsync(_, calls=[]):  # noqa: B006
        calls.append(None)
        if len(calls) > 14:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fsync)
        with pytest.raises(OSError, match=r"No space left.*run"):
            train(TrainConfig(out="run", steps=1024, **SMALL))
    load("run", weights="latest")
    assert "1,024 steps" in yukon("train --out run --resume")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--minutes 1 --steps 5", "not both"),
        ("--minutes nan", "minutes"),
        ("--steps -1", "steps"),
        ("--batch-size 1000", "must divide"),
        ("--observation pixels", "pixels"),
        ("--observation board --policy scorer", "scorer needs"),
        ("--device cuda:99", "cuda:99"),
        ("--config absent.toml", "absent.toml"),
    ],
)
def test_a_wrong_setting_leaves_nothing_behind(flags, cause, yukon):
    assert cause in yukon(f"train --out run {flags}", fails=True)
    assert not Path("run").exists()


def test_recipes_as_people_save_them(here):
    file = Path("recipe.toml")
    file.write_bytes('\ufeff# mine\r\nLearning-Rate = 1e-3\r\n\r\nsteps = 2e6\r\nhidden = 32\r\nout = "x"'.encode())
    config = make_config(read_recipe(file))
    assert (config.learning_rate, config.steps, config.hidden) == (0.001, 2_000_000, (32,))
    broken = {
        "sede = 1": "did you mean seed",
        "seed = ": "line 1",
        "[train]\nseed = 1": "top level",
        "seed = true": "seed",
    }
    for text, cause in (broken | {"face-down = 1\nface_down = 1": "twice", "#" * 10**6: "limit", "": "empty"}).items():
        file.write_text(text + "\n")
        with pytest.raises(YukonError, match=cause):
            make_config(read_recipe(file) | {"out": "x"})


def test_the_shipped_weights_come_from_the_shipped_recipes():
    recipes = {
        file: make_config(read_recipe(file) | {"out": "x"}) for file in PROJECT.glob("experiments/configs/**/*.toml")
    }
    for file in PROJECT.glob("agents/yukon_agents/weights/*/config.json"):
        stored = {"imitate": None} | read_settings(file.parent).model_dump()
        assert stored == recipes[PROJECT / f"experiments/configs/{file.parent.name}.toml"].settled()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_run_from_a_gpu_loads_anywhere(here):
    train(TrainConfig(out="run", steps=512, device="cuda", **SMALL))
    assert load("run").act(*view(Game(1))) in Game(1).legal_actions()
