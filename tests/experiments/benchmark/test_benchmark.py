import asyncio
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock

from helpers import CIRCLE, NEARLY_WON, Scripted, assert_same, games_in
from plain import Plain
from yukon_agents import load, solve, winnable
from yukon_agents.cancelling import Cancelled, cancellable, check_cancelled
from yukon_env import Game, YukonError
from yukon_env.observations.registry import part
from yukon_experiments import bench, demonstration
from yukon_experiments.benchmark.folder import read_setup
from yukon_experiments.games import playing
from yukon_experiments.games.playing import Played, play_game
from yukon_experiments.support.processor import processor
from yukon_experiments.support.provenance import versions

pytestmark = pytest.mark.usefixtures("no_sandbox")
TUNABLE = """
class Agent:
    def __init__(self, seconds=None, depth=1, rate=0.5):
        self.work = {"decisions": 100, "start_ups": 0, "note": "no count"}
    def reset(self, seed, rules): pass
    def act(self, observation, mask):
        self.work["start_ups"] = 1
        self.work["decisions"] += 1
        return mask.argmax()
"""


def test_the_summary_is_that_of_the_games(yukon):
    table = yukon("bench --agents random,greedy,solver@nodes=20000 --deals 1-20,6955 --no-return --out b --luck quick")
    games, summary = games_in("b"), json.loads(Path("b/summary.json").read_text())
    won = {name: {g["deal"] for g in games if g["agent"] == name and g["won"]} for name in ("random", "greedy")}
    for game in games:
        end = Plain.parse(Game(game["deal"]).text(), False).after(game["moves"])
        assert (end.won, 21 - sum(map(len, end.hidden))) == (game["won"], game["turned"])
    assert len(games) == 63 and not any(game["moves"] for game in games if game["deal"] == 6955)
    assert list(summary["agents"]) == ["random", "greedy"] and summary["agents"]["greedy"]["wins"] == len(won["greedy"])
    assert summary["ceiling"]["won"] == sum(bool(winnable(deal, False)) for deal in range(1, 21))
    assert summary["agents"]["greedy"]["share_of_winnable"] == len(won["greedy"]) / summary["ceiling"]["won"]
    assert summary["pairs"][0]["only_first"] == len(won["greedy"] - won["random"])
    assert "greedy: the deals look picked by hand" in table
    assert yukon("report b") == table and f"{len(won['greedy']) / 21:.1%}" in table


class Unspeakable(Exception):
    def __str__(self):
        raise TypeError


def raising(error):
    def act(*_):
        raise error

    return act


def test_an_objects_faults_lose_the_game_and_are_reported(no_reports):
    def spin(*_):
        while True:
            pass

    def search_for_ever(*_):
        while True:
            check_cancelled()

    acts = {
        "raises": lambda *_: 1 / 0,
        "exits": lambda *_: sys.exit(),
        "cancelled": raising(asyncio.CancelledError()),
        "surrogate \udcff": raising(ValueError("\ud800")),
        "unspeakable": raising(Unspeakable()),
        "moves house": lambda _, mask: os.chdir("/") or mask.argmax(),
        "illegal": lambda *_: 51,
        "text": lambda *_: "AS>F",
    }
    acts["sleeps"] = lambda *_: time.sleep(0.3)
    acts["spins"] = spin if hasattr(signal, "setitimer") else search_for_ever  # Windows cannot interrupt a move
    summary = bench({name: Scripted(act) for name, act in acts.items()}, [1], timeout=0.2, out="b")
    outcomes = [next(iter(agent["outcomes"])) for agent in summary.agents.values()]
    assert outcomes == [*["error"] * 6, "illegal", "illegal", "timeout", "timeout"]
    assert "ZeroDivisionError" in str(summary) and "1 by timeout" in str(summary) and len(games_in("b")) == 10


def test_boards_and_imitation(yukon, no_reports):
    for name, text in {"a/x.txt": NEARLY_WON, "b/x.txt": CIRCLE, "two.txt": Game(2).text()}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    table = yukon("bench --agents greedy --boards a/x.txt b/x.txt two.txt --out out --luck quick")
    games = games_in("out")
    assert [(g["deal"], g["outcome"]) for g in games[:2]] == [("a/x.txt", "won"), ("b/x.txt", "stuck")]
    Path("b/x.txt").rename("moved.txt")
    for board, ending in {"./a/x.txt": "Won", "moved.txt": "Stuck", "b/x.txt": "Stuck"}.items():
        assert yukon("watch --replay out --text --board", board).splitlines()[-1].startswith(ending)
    assert "boards are picked by hand" in table and not any("adjusted" in game for game in games)
    example, env = demonstration(games[2], "cards"), gym.make("Yukon-v1", observation="cards")
    observation, info = env.reset(options={"deal": 2})
    assert len(example.actions) == len(games[2]["moves"]) > 0
    for seen, mask, action in zip(*example, strict=True):
        assert_same((seen, mask), (observation, info["action_mask"].astype(bool)))
        observation, *_, info = env.step(action)
    assert_same(part(demonstration(solve(Game(2)), start=Game(2)).observations, 0), Game(2).observe())


def test_outside_the_main_thread_a_timeout_counts_between_moves():
    slow, ended = Scripted(lambda _, mask: time.sleep(0.05) or mask.argmax()), []
    thread = threading.Thread(target=lambda: ended.append(play_game(slow, Game(1), timeout=0.01)))
    thread.start()
    thread.join()
    assert (ended[0].outcome, ended[0].moves) == ("timeout", [])


def test_compiling_counts_neither_in_a_games_time_nor_against_its_limit():
    def compile_and_give_up(*_):
        with global_compiler_lock:
            time.sleep(0.4)
        return 51

    played = play_game(Scripted(compile_and_give_up), Game(1), timeout=0.3)
    assert played.outcome == "illegal" and played.seconds < 0.3


def test_a_cancelled_game_is_not_the_agents_fault():
    with pytest.raises(Cancelled), cancellable(raising(Cancelled())):
        play_game(load("greedy"), Game(1))


def test_where_cpu_time_comes_in_coarse_steps_a_quick_game_is_timed_by_the_clock(monkeypatch):
    monkeypatch.setattr(playing, "_MIN_CPU_SECONDS", 0.3)
    quick, slow = Played([], seconds=0.002, cpu_seconds=0.0156), Played([], seconds=2, cpu_seconds=1.5)
    assert (quick.costs()["cpu_seconds"], slow.costs()["cpu_seconds"]) == (0.002, 1.5)


def test_a_game_keeps_its_work_and_its_code_but_not_the_warm_up(no_reports):
    Path("tunable.py").write_text(TUNABLE)
    bench("tunable:Agent,solver", "1-2", out="b")
    *mine, _, solved = games_in("b")
    assert [game["work"] for game in mine] == [{"decisions": len(game["moves"]), "start_ups": 0} for game in mine]
    assert solved["work"]["nodes"] > 0 and all(game["cpu_seconds"] > 0 for game in mine)
    stored = json.loads(Path("b/bench.json").read_text())
    assert stored["versions"] == stored["agents"]["solver"]["versions"] == versions()
    assert stored["agents"]["solver"]["processor"] == processor()


def test_agents_describe_themselves_and_attributes_of_another_type_are_ignored():
    trained, module = load("greedy"), Scripted(lambda *_: 51)
    trained.learned, trained.training = True, {"steps": 5000, "seconds": 2.5}
    module.training, module.settings = True, object()  # every torch module has a `training`
    stored = bench({"trained": trained, "module": module}, 6955, ranks=4).benchmarks.popitem()[1]["agents"]
    assert stored["trained"]["learned"] and stored["trained"]["training"]["steps"] == 5000
    assert [stored["module"][name] for name in ("searches", "learned", "training")] == [None] * 3


def test_report_options_are_passed_on():
    agents = {"seed-0": load("greedy"), "seed-1": load("random"), "base": load("greedy"), "other": load("greedy")}
    summary = bench(agents, "1-3", ranks=4, groups={"method": "seed-*"}, only=["method"], baseline="base")
    assert summary.agents.keys() == {"method", "base"} and len(summary.pairs) == 1


def test_cpu_time_counts_every_thread_and_no_waiting():
    def spin():
        while time.thread_time() < 0.05:
            pass

    def in_a_thread(*_):
        (thread := threading.Thread(target=spin)).start()
        thread.join()

    busy, idle = (play_game(Scripted(act), Game(1)) for act in (in_a_thread, lambda *_: time.sleep(0.2)))
    assert busy.cpu_seconds >= 0.05 and idle.cpu_seconds < 0.1 < idle.seconds


def test_vary_enters_each_agent_that_takes_the_option(yukon, no_reports):
    Path("tunable.py").write_text(TUNABLE)
    command = "bench --agents tunable:Agent,greedy,tunable:Agent@depth=7 --labels a,,b --deals 6955 --out b"
    yukon(command, "--vary", "seconds=5e-3,1", "--vary", "depth=1k")
    options = {label: agent.options for label, agent in read_setup(Path("b")).agents.items()}
    assert {label: [given.get("seconds"), given.get("depth")] for label, given in options.items()} == {
        "a@seconds=0.005@depth=1000": [0.005, 1000],
        "a@seconds=1@depth=1000": [1, 1000],
        "greedy": [None, None],
        "b@seconds=0.005": [0.005, 7],
        "b@seconds=1": [1, 7],
    }
    summary = bench(["tunable:Agent", load("random")], 6955, vary={"depth": np.arange(2)})
    assert list(summary.agents) == ["tunable:Agent@depth=0", "tunable:Agent@depth=1", "RandomAgent"]


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ("speed=1,2", "no effect on these agents; their free options: depth, rate"),
        ("seconds=0,05", "decimal comma"),
        ("rate=0,5", "decimal comma"),
        ("depth=100,1e2", "once"),
        ("depth=1,,2", "missing"),
        ("depth=1,000", "thousands"),
        ("depth=1 depth=2", "twice"),
        ("evaluator.path=a,b", "no effect"),
        ("depth", "NAME=A,B"),
        (f"depth={','.join(map(str, range(101)))}", "more than 100"),
    ],
)
def test_a_bad_variation_is_refused_before_anything_is_written(yukon, vary, cause):
    Path("tunable.py").write_text(TUNABLE)
    assert cause in yukon(f"bench --agents tunable:Agent --deals 1 --out b --vary {vary}", fails=True)
    assert not Path("b").exists()


def test_fewer_face_down_cards_are_another_benchmark_without_luck(yukon, no_reports):
    table = yukon("bench --agents greedy --deals 1-4 --face-down 1 --luck quick --out b")
    for game in games_in("b"):
        end = Plain.parse(Game(game["deal"], face_down=1).text(), True).after(game["moves"])
        assert (end.won, 6 - sum(map(len, end.hidden))) == (game["won"], game["turned"]) and "adjusted" not in game
    assert "fewer face-down cards" in table
    assert "face_down was 1, and is now 6" in yukon("bench --agents greedy --deals 1-4 --out b", fails=True)
    with pytest.raises(YukonError, match="face_down"):
        bench("greedy", 1, face_down=7)
