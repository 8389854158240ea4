import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from helpers import PROJECT, YUKON, games_in, moves_in, wait_for
from yukon_agents import load, solve
from yukon_env import Game, Rules, YukonError
from yukon_experiments import TrainConfig, bench, sweep, train
from yukon_experiments.cli import main
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.typed import parse_vary
from yukon_experiments.sweeps import run, trainer
from yukon_experiments.sweeps.curves import band
from yukon_experiments.sweeps.grid import also_differing, read_choices, trials
from yukon_experiments.training.ppo import PPO

TINY = {"steps": 128, "games": 8, "rollout": 8, "batch_size": 32, "evaluations": 1, "evaluation_games": 2, "threads": 1}
FLAGS = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in TINY.items())


def test_every_combination_gets_a_label_a_folder_and_its_seeds():
    grid = trials(read_choices(parse_vary(["Learning-Rate=1e-3, 3e-3", "hidden=8x4,none"])), 2, {"seed": 5}, Path("s"))
    assert len({trial.config.out for trial in grid}) == 8 and [trial.config.seed for trial in grid] == [5] * 4 + [6] * 4
    assert (grid[0].setting, grid[0].name) == (
        "learning_rate=0.001 hidden=8x4",
        "learning_rate-0.001_hidden-8x4/seed-5",
    )
    assert (grid[0].config.hidden, grid[1].config.hidden, grid[3].config.learning_rate) == ((8, 4), (), 0.003)
    [odd] = trials({"start_from": [PROJECT / "tests/../tests/formats/run-2"]}, 1, {}, Path("s"))
    assert odd.name.count("/") == 1 and not odd.name.startswith(".")


def test_defaults_that_follow_a_varied_setting_are_named():
    assert also_differing(trials({"gamma": [0.9, 1]}, 2, {}, Path("s"))) == []
    assert {"observation", "hidden"} <= {*also_differing(trials({"policy": ["scorer", "card-net"]}, 1, {}, Path("s")))}


def test_a_shared_setting_needs_an_effect_on_only_some_runs():
    grid = trials({"observation": ["plans-v2", "board"]}, 1, {"guesses": 64}, Path("s"))
    assert [trial.config.guesses for trial in grid] == [64, 32] and "guesses" not in also_differing(grid)
    with pytest.raises(YukonError, match="guesses would have no effect"):
        trials({"observation": ["cards", "board"]}, 1, {"guesses": 64}, Path("s"))


def test_values_read_as_people_type_them():
    grid = trials(read_choices({"steps": "1e2, 2k", "entropy": "0,0.05"}), 1, {}, Path("s"))
    assert [(t.config.steps, t.config.entropy) for t in grid] == [(100, 0), (100, 0.05), (2000, 0), (2000, 0.05)]
    assert read_choices({"policy": "mine:Net@a=1,b=2,scorer"}) == {"policy": ["mine:Net@a=1,b=2", "scorer"]}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--vary gamma", "NAME=A,B"),
        ("--vary gama=1", "did you mean gamma"),
        ("--vary gamma=1,1.0", "twice"),
        ("--vary gamma=1 --vary gamma=0.9", "twice"),
        ("--vary gamma=1,", "missing"),
        ("--vary gamma=1,2", "gamma = 2"),
        ("--vary seed=1,2", "seed"),
        ("--vary steps=100,000", "thousands"),
        ("--vary entropy=0,05", "decimal comma"),
        ("--vary minutes=1,05", "decimal comma"),
        ("--vary hidden=16,32 --policy mine:Net --observation board", "hidden"),
        ("--vary start-from=missing", "no such folder"),
        ("--vary ranks=4,5", "a sweep for each"),
        ("--seeds 101", "limit"),
        ("--workers 0", "workers"),
    ],
)
def test_a_slip_stops_the_sweep_before_it_starts(flags, cause, yukon):
    assert cause in yukon(f"sweep --out s {flags}", fails=True) and not Path("s").exists()


def test_a_band_covers_what_all_seeds_reach():
    places, heights = band([np.array([[0, 2, 4], [0, 2, 4]]), np.array([[1, 3], [5, 7]])])
    assert places.tolist() == [1, 2, 3] and heights.tolist() == [[1, 2, 3], [5, 6, 7]]


COMMAND = f"sweep --vary learning-rate=1e-3,1e30,3e-3 --seeds 2 --deals 1-4 --out s {FLAGS}"


def test_a_sweep_outlasts_an_interruption_and_a_failing_run(no_sandbox, no_reports, capsys, monkeypatch):
    first = Path("s/runs/learning_rate-0.001/seed-0")

    def update(ppo, remaining, update=PPO.update):
        if (first / "result.json").exists():
            raise KeyboardInterrupt
        return update(ppo, remaining)

    monkeypatch.setattr("yukon_experiments.training.folder.write_curve", lambda *_: None)  # slower than a tiny run
    with monkeypatch.context() as patch:
        patch.setattr(PPO, "update", update)
        assert main(COMMAND.split()) == 130
    trained_at, status = (first / "best.safetensors").stat().st_mtime_ns, main(COMMAND.split())
    said, complaints = capsys.readouterr()
    assert status == 1 and "2 of 6 runs failed" in complaints and said.count("failed: training diverged") == 2
    assert (first / "best.safetensors").stat().st_mtime_ns == trained_at
    rows = {
        row["learning_rate"]: row for row in csv.DictReader(Path("s/results.csv").read_text("utf-8-sig").splitlines())
    }
    scores = [game["adjusted"] for game in games_in("s/bench") if "0.003" in game["agent"]]
    assert [rows[rate]["seeds"] for rate in ("0.001", "1e+30", "0.003")] == ["2", "0", "2"] and len(scores) == 8
    assert float(rows["0.003"]["adjusted"]) == pytest.approx(np.mean(scores), abs=1e-5)
    assert len(json.loads(Path("s/summary.json").read_text())["pairs"]) == 1 and Path("s/curves.pdf").stat().st_size
    assert f"Trained by yukon {versions()['yukon']}" in Path("s/report.html").read_text()


class Training(Exception):
    """The sweep has passed every check."""


@pytest.fixture
def stored(here, monkeypatch):
    """A sweep of format 1, as a function that takes it up to its training and gives the runs that it would make."""

    def stop(grid, *_):
        raise Training(grid)

    def resumed(vary=None, **changes):
        with pytest.raises(Training) as stopped:
            sweep(vary or {"hidden": ["none"]}, "1-2", out="s", seeds=1, **{"steps": 64} | changes)
        return [trial.config for trial in stopped.value.args[0]]

    shutil.copytree(PROJECT / "tests/formats/sweep-1", "s")
    monkeypatch.setattr(run, "train_all", stop)
    return resumed


def edit(file, change):
    content = json.loads(Path(file).read_text())
    change(content)
    Path(file).write_text(json.dumps(content))


def test_a_sweep_of_format_1_goes_on_with_the_settings_of_its_runs(stored):
    old, new = stored({"hidden": ["none", "4"]})
    assert old.settled() | {"hidden": [4], "threads": new.threads} == new.settled() and new.games == 8
    header = json.loads(Path("s/sweep.json").read_text())
    assert (header["format"], header["given"], header["versions"]) == (2, ["steps"], versions())
    idle = {"mask_repeats": False}  # an earlier default that does nothing is no reason to refuse a new run
    edit("s/runs/hidden-none/seed-0/config.json", lambda config: config["settings"].update(idle))
    assert [config.mask_repeats for config in stored({"hidden": ["none", "4"]})] == [False, True]


def test_a_sweep_stays_one_experiment_whatever_values_are_asked_for(stored):
    with pytest.raises(YukonError, match=r"entropy was 0\.08, and is now 0\.02"):
        stored({"hidden": ["4"]}, entropy=0.02)
    with pytest.raises(YukonError, match="--vary was 'hidden', and is now 'gamma'"):
        stored({"gamma": [1]})
    stored(games=8)
    with pytest.raises(YukonError, match="games was 8, and is now"):
        stored({"hidden": ["4"]})


NETWORK = """
import torch

class Net(torch.nn.Linear):
    def __init__(self, space):
        super().__init__(space.shape[1], 2)

    def forward(self, observation, action_mask):
        outputs = super().forward(observation)
        return outputs[..., 0], outputs[:, 0, 1]
"""


def test_a_network_that_has_changed_since_a_run_trained_is_refused(stored, monkeypatch):
    def rewrite(code):
        Path("net_here.py").write_text(code)
        sys.modules.pop("net_here", None)

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    rewrite(NETWORK)
    shutil.rmtree("s/runs")
    edit("s/sweep.json", lambda header: header.update(varied=["gamma"]))
    settings = TINY | {"policy": "net_here:Net"}
    train(TrainConfig(out="s/runs/gamma-1.0/seed-0", **settings))
    rewrite(f'"""A docstring."""{NETWORK}')
    stored({"gamma": [0.9]}, **settings)
    rewrite(NETWORK.replace("return ", "return -"))
    with pytest.raises(YukonError, match="net_here:Net has changed"):
        stored({"gamma": [0.9]}, **settings)


def test_the_order_of_the_varied_settings_does_not_matter(stored):
    shutil.rmtree("s/runs")
    edit("s/sweep.json", lambda header: header.update(varied=["gamma", "epochs"]))
    assert stored({"epochs": [2], "gamma": [1]})[0].out.parent.name == "gamma-1.0_epochs-2"


def test_a_sweep_on_mini_yukon_is_benchmarked_on_it_and_leaves_other_files_alone(no_sandbox, no_reports):
    strays = [Path("s/.DS_Store"), Path("s/job.log"), Path("s/runs/default/seed-0/notes.txt")]
    strays[-1].parent.mkdir(parents=True)
    for file in strays:
        file.write_text("mine")
    summary = sweep({}, "1-3", out="s", seeds=1, rules=Rules(ranks=4), **TINY)
    assert not summary.failures and [game["ranks"] for game in games_in("s/bench")] == [4] * 3
    assert [file.read_text() for file in strays] == ["mine"] * 3
    with pytest.raises(YukonError, match="ranks was 4, and is now 13"):
        sweep({}, "1-3", out="s", seeds=1, ranks=13, **TINY)


def test_what_the_benchmark_would_refuse_is_refused_before_training(stored):
    edit("s/sweep.json", lambda header: header.update(varied=["foundation_return"]))
    edit("s/bench/bench.json", lambda plan: plan.update(foundation_return=False))
    with pytest.raises(YukonError, match="played without returns"):
        stored({"foundation_return": "false,true"})


def test_only_the_sweeps_own_files_are_replaced(stored, no_sandbox, no_reports, monkeypatch):
    Path("paper").mkdir()
    Path("paper/results.csv").write_text("mine")
    with pytest.raises(YukonError, match=r"results\.csv"):
        sweep({}, out="paper")
    monkeypatch.setattr(run, "train_all", lambda *_: {})
    page = sweep({"hidden": ["none"]}, "1-2", out="s", seeds=1, steps=64)._repr_html_()
    assert '<td class="name">hidden=none' in page and "data:image/png" in page and "<html" not in page
    Path("s/results.csv").write_text("mine")
    with pytest.raises(YukonError, match=r"modified.*results\.csv"):
        sweep({"hidden": ["none"]}, "1-2", out="s", seeds=1, steps=64)
    assert [file.name for file in Path("paper").iterdir()] == ["results.csv"]


@pytest.fixture
def cluster(tmp_path_factory):
    """The address of a Dask scheduler, and its two workers, in a folder of their own."""
    pytest.importorskip("distributed")
    file = tmp_path_factory.mktemp("cluster") / "scheduler.json"
    shared = f"--scheduler-file {file.name} --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    roles = ["scheduler --port 0", *["worker --no-nanny --nthreads 1"] * 2]
    commands = ([sys.executable, "-m", *f"distributed.cli.dask_{role} {shared}".split()] for role in roles)
    processes = [subprocess.Popen(command, cwd=file.parent, stderr=subprocess.DEVNULL) for command in commands]
    try:
        wait_for(lambda: file.exists() and file.read_text().endswith("}"), processes[0])
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_without_our_disk_benchmarks_past_a_killed_worker_solves_and_sweeps(cluster, yukon, monkeypatch):
    address, workers = cluster
    Path("slow_agent.py").write_text(
        "import time\nfrom yukon_agents.players.baselines import GreedyAgent\n"
        "class Slow(GreedyAgent):\n"
        "    def reset(self, *given):\n        time.sleep(0.05)\n        super().reset(*given)\n"
    )
    command = "bench --agents slow_agent:Slow --labels slow --deals 1-30 --out far --scheduler"
    with subprocess.Popen([*YUKON, *command.split(), address]) as process:
        wait_for(lambda: (file := Path("far/games.jsonl")).exists() and file.read_bytes().count(b"\n") > 3, process)
        workers[0].kill()
        assert process.wait(180) == 0
    bench({"slow": load("greedy")}, "1-30", out="near")
    assert moves_in("far") == moves_in("near")

    solved = map(json.loads, yukon("solve --deals 1-4 --nodes 9999 --json --scheduler", address).splitlines())
    assert [line["moves"] for line in solved] == [solve(Game(deal), 9999).moves for deal in range(1, 5)]

    fetched, unpack = [], trainer._unpack
    monkeypatch.setattr(trainer, "FETCH_SECONDS", 0)
    monkeypatch.setattr(trainer, "_unpack", lambda files, folder: fetched.append(set(files)) or unpack(files, folder))
    summary = sweep({}, "1-2", out="s", seeds=1, luck="off", scheduler=address, **TINY | {"steps": 6400})
    assert any("checkpoint.safetensors" in names and "result.json" not in names for names in fetched)  # in progress
    assert not summary.failures and summary.settings["default"]["wins"] and load("s/runs/default/seed-0")


SCRIPT = f"""
import gymnasium, torch
from yukon_env import Observation, register_observation
from yukon_experiments import sweep

def face_down(positions, observations):
    observations[:] = positions["down"]

class Net(torch.nn.Linear):
    def __init__(self, space):
        super().__init__(7, 153)

    def forward(self, observation, action_mask):
        return (outputs := super().forward(observation))[:, 1:], outputs[:, 0]

register_observation(Observation("down", gymnasium.spaces.Box(0, 6, (7,)), face_down))
summary = sweep(dict(), "1-2", out="s", seeds=1, luck="off", policy=Net, observation="down", **{TINY})
print(summary.failures, summary.settings["default"]["runs"])
"""


def test_a_script_sweeps_its_own_network_on_its_own_observation(here):
    Path("script.py").write_text(SCRIPT)
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "{} ['default/seed-0']\n"
    assert not any("error" in game for game in games_in("s/bench"))
