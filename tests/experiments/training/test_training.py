import csv
import json
import re
import subprocess
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from helpers import PROJECT, YUKON, wait_for
from yukon_agents import load, load_evaluator
from yukon_agents.networks.runs import SHIPPED
from yukon_env import Game, Rules, YukonError
from yukon_experiments import TrainConfig, train
from yukon_experiments.games.playing import play_game, view
from yukon_experiments.training import folder
from yukon_experiments.training.config import make_config, read_recipe
from yukon_experiments.training.games import make_games
from yukon_experiments.training.policy import Policy
from yukon_experiments.training.settling import complete, idle_settings, settle

SMALL = {"games": 16, "rollout": 16, "batch_size": 64, "evaluations": 2, "evaluation_games": 8, "threads": 1}
SMALL_FLAGS = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in SMALL.items())


def log_of(run):
    return list(csv.DictReader(Path(run, "progress.csv").read_text().splitlines()))


def test_a_run_learns_draws_its_curve_and_says_how_to_watch(yukon):
    said = yukon(
        "train --out run --steps 12000 --games 64 --batch-size 128 --evaluations 1 --evaluation-games 50 --threads 1"
    )
    result = json.loads(Path("run/result.json").read_text())
    assert result["wins"] > 0.3 * result["games"]  # an untrained network wins about one game in eight
    assert "yukon watch --agent run" in said and f"{result['wins'] / result['games']:.1%}" in said
    assert Path("run/curve.png").read_bytes().startswith(b"\x89PNG")
    steps = [int(row["steps"]) for row in log_of("run")]
    assert [event.step for event in EventAccumulator("run/tensorboard").Reload().Scalars("entropy")] == steps


def test_a_notebook_shows_the_result_as_its_curve(here):
    shown = train(TrainConfig(out="R&D", steps=1, **SMALL))._repr_html_()
    assert "data:image/png;base64,iVBOR" in shown and "R&amp;D" in shown and "R&D" not in shown


@pytest.mark.parametrize("policy", ["scorer", "card-net"])
def test_the_same_seed_gives_the_same_weights_on_one_thread_or_two(policy, here):
    for name, seed, threads in (("a", 1, 1), ("b", 1, 2), ("c", 2, 1)):
        settings = SMALL | {"threads": threads, "batch_size": 128, "evaluations": 1, "evaluation_games": 1}
        train(TrainConfig(out=name, policy=policy, steps=512, seed=seed, overlap=True, **settings))
    a, b, c = (Path(name, "latest.safetensors").read_bytes() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    ("observation", "policy"),
    [("board", "auto"), ("cards", "auto"), ("moves", "auto"), ("moves", "mlp"), ("plans-v2", "auto"), ("plans", "mlp")],
)
def test_the_loaded_network_is_the_trained_one(observation, policy, here):
    settings = SMALL | {"evaluations": 1, "evaluation_games": 1, "observation": observation, "policy": policy}
    train(config := settle(settings | {"out": "run", "steps": 256}))
    trained, (seen, info) = Policy(config), make_games(config, 8, training=False).reset(seed=0)
    folder.load_best(config.out, config, trained.network)
    with torch.no_grad():
        log_probabilities, values = trained(inputs := trained.inputs(seen, info))
    scores, loaded_values = load_evaluator("run")(seen, info["action_mask"])
    loaded = torch.tensor(inputs.by_choice(scores)).masked_fill(~torch.tensor(inputs.offered), -1e9).softmax(1)
    torch.testing.assert_close(loaded, log_probabilities.exp())
    values = values.clamp(0, 1) if config.reward == "win" else values
    assert values.std() > 1e-4 and loaded_values == pytest.approx(values.numpy(), abs=1e-5)


def test_a_run_is_never_overwritten_and_resumes_only_as_it_was(yukon):
    yukon(f"train --out run --steps 512 {SMALL_FLAGS}")
    before = {file: file.read_bytes() for file in Path("run").glob("*.safetensors") if "checkpoint" not in file.name}
    assert "--resume" in yukon("train --out run --steps 512", fails=True)
    assert "seed was 0, and is now 1" in yukon("train --out run --resume --seed 1", fails=True)
    assert "no such folder" in yukon("train --out other --resume", fails=True)
    assert "512 steps" in yukon("train --out run --resume --threads 2 --steps 256")
    assert before == {file: file.read_bytes() for file in before}
    assert "does not fit" in yukon("train --out more --start-from run --hidden 8", fails=True)
    Path("run/checkpoint.safetensors").write_bytes(b"?")
    assert "damaged" in yukon("train --out run --resume", fails=True)


def test_a_killed_run_opens_and_resumes(yukon):
    command = f"train --out run --steps 5120 {SMALL_FLAGS} --evaluations 3"
    with subprocess.Popen([*YUKON, *command.split()], stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: Path("run/curve.png").exists(), process)
        process.kill()
    with pytest.warns(UserWarning, match="unfinished"):
        load("run")
    early = log_of("run")
    yukon("train --out run --resume")
    rows = log_of("run")
    assert rows[: len(early)] == early and [int(row["steps"]) for row in rows] == list(range(256, 5121, 256))
    rates = [float(row["learning_rate"]) for row in rows]
    assert rates == sorted(set(rates), reverse=True) and rates[-1] > 0


def test_a_full_disk_loses_nothing(yukon, monkeypatch):
    def fsync(_, calls=[]):  # noqa: B006
        calls.append(None)
        if len(calls) > 14:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fsync)
        with pytest.raises(OSError, match=r"No space left.*run"):
            train(TrainConfig(out="run", steps=1024, **SMALL))
    with pytest.warns(UserWarning, match="unfinished"):
        load("run", weights="latest")
    assert "1,024 steps" in yukon("train --out run --resume")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--minutes 1 --steps 5", "not both"),
        ("--minutes nan", "minutes"),
        ("--steps -1", "steps"),
        ("--games 4 --rollout 4 --batch-size 17", "more than games times rollout"),
        ("--entropy 0,05", "a point for decimals"),
        ("--steps 1.5", "whole number"),
        ("--no-mask-repeats", "mask_repeats would have no effect"),
        ("--observation board --guesses 128", "guesses would have no effect"),
        ("--ranks 7", "4, 5 or 6"),
        ("--guesses 40", "multiple of 32"),
        ("--imitate games --entropy 0.5", "entropy would have no effect"),
        ("--observation pixels", "pixels"),
        ("--observation board --policy scorer", "scorer needs"),
        ("--device cuda:99", "cuda:99"),
        ("--config absent.toml", "absent.toml"),
    ],
)
def test_a_wrong_setting_leaves_nothing_behind(flags, cause, yukon):
    assert cause in yukon(f"train --out run {flags}", fails=True)
    assert not Path("run").exists()


def test_numbers_as_people_type_them():
    config = settle({"out": "x", "steps": "2M", "games": "1e2", "rollout": "1_0", "learning_rate": " 3E-4"})
    assert (config.steps, config.games, config.rollout, config.learning_rate) == (2_000_000, 100, 10, 0.0003)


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


@pytest.mark.parametrize("name", ["ppo", "linear", "ppo-board"])
def test_a_shipped_recipe_has_the_settings_and_the_network_of_its_shipped_weights(name):
    recipe = complete(read_recipe(PROJECT / f"experiments/configs/{name}.toml") | {"out": "unused"})
    run = folder.load_best(SHIPPED / name, recipe, Policy(recipe).network)  # which raises if a shape differs
    stored, settings = run.settings.model_dump(), recipe.settled()
    assert {key for key in settings if settings[key] != stored[key]} <= {"start_from", *idle_settings(recipe)}


def test_a_run_on_mini_yukon_stores_its_rules_and_plays_by_them(yukon):
    said = yukon(f"train --out run --ranks 4 --no-return --face-down 1 --steps 256 {SMALL_FLAGS}")
    assert "yukon watch --agent run --ranks 4 --no-return" in said
    rules = Rules(foundation_return=False, face_down=1, ranks=4)
    assert Rules(**json.loads(Path("run/config.json").read_text())["rules"]) == rules
    config = settle({"out": "run"}, resume=True)
    assert make_games(config, 1, training=True).rules == TrainConfig(out="run", rules=rules).rules == rules
    assert make_games(config, 1, training=False).rules == Rules(foundation_return=False, ranks=4)
    assert play_game(load("run"), Game(1, ranks=4)).error is None
    assert "ranks was 4, and is now 13" in yukon("train --out run --resume --ranks 13", fails=True)


def test_help_explains_every_setting(yukon):
    explained = re.findall(r"--([a-z-]+) X +[A-Za-z4]", " ".join(yukon("train --help").split()))
    flags = {"foundation_return", "mask_repeats", "end_dead_ends", "overlap"}
    assert {name.replace("-", "_") for name in explained} == TrainConfig.__annotations__.keys() - flags
    assert "(SB3: ent_coef). Default: " in " ".join(yukon("train --help").split())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_run_from_a_gpu_loads_anywhere(here):
    train(TrainConfig(out="run", steps=512, device="cuda", **SMALL))
    assert load("run").act(*view(Game(1))) in Game(1).legal_actions()
