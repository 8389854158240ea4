import html
import json
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import pytest

from helpers import CIRCLE, NEARLY_WON, YUKON, assert_same, wait_for
from plain import Plain
from yukon_agents import solve, winnable
from yukon_agents.loading import SHIPPED
from yukon_env import Game, YukonError
from yukon_env.observations.registry import part
from yukon_experiments import bench, demonstration
from yukon_experiments.games.deal_lists import checked_deals, deals_text
from yukon_experiments.support.intervals import paired_difference, wilson
from yukon_experiments.support.storage import claimed


def games_in(out):
    return [json.loads(line) for line in Path(out, "games.jsonl").read_text().splitlines()]


def moves_in(out):
    return sorted((game["agent"], game["deal"], game["moves"]) for game in games_in(out))


class Scripted:
    def __init__(self, act):
        self.act = act

    def reset(self, seed, rules):
        pass


def test_intervals_match_worked_examples():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(81, 263, 10) == (wilson(81, 263)[0], wilson(91, 263)[1])
    assert paired_difference(150, 86, 1600) == pytest.approx((0.0212, 0.0587), abs=1e-4)


def test_deal_lists():
    assert checked_deals(" 7, 1-3,100000000000000000000") == [7, 1, 2, 3, 10**20]
    assert deals_text([7, 1, 2, 3]) == "7,1-3"
    for text, cause in {
        "3-1": "backwards",
        "0-3": "deal number",
        "1-3,2": "twice",
        "1-1,000": "thousands",
        f"1-{10**19}": "limit",
        "a": "FIRST-LAST",
        "": "FIRST-LAST",
    }.items():
        with pytest.raises(YukonError, match=cause):
            checked_deals(text)


def test_the_summary_is_that_of_the_games(yukon):
    table = yukon("bench --agents random,greedy,solver@nodes=20000 --deals 1-20,6955 --no-return --out b")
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
    assert yukon("report b") == table and f"{len(won['greedy']) / 21:.1%}" in table


def test_the_report_escapes_names_and_its_commands_work(yukon):
    bench({"<b>$x_$ 'y": "ppo", "random": "random"}, range(1, 6), out="my results")
    page = Path("my results/report.html").read_text()
    assert "<b>$x" not in page and not re.search(r"""(src|href)=["'](?!data:)""", page)
    command = shlex.split(html.unescape(re.search("<code>(yukon watch.*?)</code>", page)[1]))
    assert yukon("watch --text", *command[2:]).strip().endswith("Won")


def test_faults_lose_the_game_and_are_reported():
    def spin(*_):
        while True:
            pass

    acts = {
        "raises": lambda *_: 1 / 0,
        "exits": lambda *_: sys.exit(),
        "illegal": lambda *_: 51,
        "text": lambda *_: "AS>F",
    }
    acts |= {"sleeps": lambda *_: time.sleep(3), "spins": spin}
    summary = bench({name: Scripted(act) for name, act in acts.items()}, [1], timeout=1)
    outcomes = [next(iter(agent["outcomes"])) for agent in summary.agents.values()]
    assert outcomes == ["error", "error", "illegal", "illegal", "timeout", "timeout"]
    assert "ZeroDivisionError" in str(summary) and "1 by timeout" in str(summary)


def test_boards_and_imitation(yukon):
    for name, text in {"a/x.txt": NEARLY_WON, "b/x.txt": CIRCLE, "two.txt": Game(2).text()}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    yukon("bench --agents greedy --boards a/x.txt b/x.txt two.txt --out out")
    games = games_in("out")
    assert [(Path(g["deal"]).as_posix(), g["outcome"]) for g in games[:2]] == [("a/x.txt", "won"), ("b/x.txt", "stuck")]
    lesson, env = demonstration(games[2], "cards"), gym.make("Yukon-v0", observation="cards")
    observation, info = env.reset(options={"deal": 2})
    assert len(lesson.actions) == len(games[2]["moves"]) > 0
    for seen, mask, action in zip(*lesson, strict=True):
        assert_same((seen, mask), (observation, info["action_mask"].astype(bool)))
        observation, *_, info = env.step(action)
    assert_same(part(demonstration(solve(Game(2)), start=Game(2)).observations, 0), Game(2).observe())


def test_a_cut_file_resumes_and_changes_are_refused(yukon):
    shutil.copytree(SHIPPED / "linear", "run")
    command = "bench --agents greedy,run --deals 1-6 --out b"
    yukon(command)
    whole, file = moves_in("b"), Path("b/games.jsonl")
    for cut in (len(file.read_bytes()) * 2 // 3, -1):
        file.write_bytes(file.read_bytes()[:cut])
        yukon("report b")
        yukon(command)
        assert moves_in("b") == whole
    for more, cause in {
        "--seed 1": "seed",
        "--no-return": "return",
        "--deals 1-7": "deals",
        "--agents run": "agents",
    }.items():
        assert cause in yukon(f"{command} {more}", fails=True)
    with claimed(Path("b")):
        assert "in use" in yukon(command, fails=True)
    shutil.copytree(SHIPPED / "ppo", "run", dirs_exist_ok=True)
    assert "weights" in yukon(command, fails=True)
    assert "no benchmark" in yukon("bench --agents random --deals 1 --out run", fails=True)


def test_a_live_agent_resumes_only_if_it_plays_alike(here):
    bench({"mine": Scripted(lambda _, mask: mask.argmax())}, 1, out="b")
    assert bench({"mine": Scripted(lambda _, mask: mask.argmax())}, 1, out="b").agents["mine"]["games"] == 1
    with pytest.raises(YukonError, match="differently"):
        bench({"mine": Scripted(lambda _, mask: mask.nonzero()[0][-1])}, 1, out="b")


def test_runs_of_one_recipe_show_their_spread(yukon):
    for seed in (1, 2):
        config = Path(shutil.copytree(SHIPPED / "linear", f"run{seed}"), "config.json")
        config.write_text(config.read_text().replace('"seed": 0', f'"seed": {seed}'))
        yukon(f"bench --agents run{seed},ppo --deals 1-3 --out b{seed}")
    yukon("report b1 b2 --out both")
    assert [recipe["agents"] for recipe in json.loads(Path("both/summary.json").read_text())["recipes"]] == [
        ["run1", "run2"]
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix resource limits")
def test_workers_a_kill_and_a_full_disk_change_no_game(yukon):
    import resource

    command = "bench --agents random,search@budget=8 --deals 1-24 --out"
    yukon(command, "alone")
    small_files = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))}
    full = subprocess.run([*YUKON, *command.split(), "b"], capture_output=True, text=True, **small_files)
    assert "games.jsonl: File too large" in full.stderr and "Traceback" not in full.stderr
    stored = len(games_in("b"))
    with subprocess.Popen([*YUKON, *command.split(), "b", "--workers", "2"], stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: Path("b/games.jsonl").read_bytes().count(b"\n") > stored + 2, process)
        process.kill()
    yukon(command, "b", "--workers", 2)
    assert moves_in("b") == moves_in("alone")


def test_a_cluster_without_our_disk_survives_a_killed_worker(yukon, tmp_path_factory):
    pytest.importorskip("distributed")
    elsewhere = tmp_path_factory.mktemp("cluster")
    shutil.copytree(SHIPPED / "linear", "run")
    Path("slow_agent.py").write_text(
        "import time\nfrom yukon_agents.players.baselines import GreedyAgent\n"
        "class Slow(GreedyAgent):\n"
        "    def reset(self, *given):\n        time.sleep(0.05)\n        super().reset(*given)\n"
    )
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(role, *more):
        words = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{role}",
            "--scheduler-file",
            "scheduler.json",
            *loopback,
            *more,
        ]
        return subprocess.Popen(words, cwd=elsewhere, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0")] + [
        start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)
    ]
    try:
        wait_for(
            lambda: (file := elsewhere / "scheduler.json").exists() and file.read_text().endswith("}"), processes[0]
        )
        address = json.loads((elsewhere / "scheduler.json").read_text())["address"]
        solved = [
            json.loads(line)
            for line in yukon("solve --deals 1-4 --nodes 9999 --json --scheduler", address).splitlines()
        ]
        assert [line["moves"] for line in solved] == [solve(Game(deal), 9999).moves for deal in range(1, 5)]
        command = "bench --agents slow_agent:Slow,run --deals 1-30 --out"
        processes.append(subprocess.Popen([*YUKON, *command.split(), "far", "--scheduler", address]))
        wait_for(
            lambda: (file := Path("far/games.jsonl")).exists() and file.read_bytes().count(b"\n") > 3, processes[-1]
        )
        processes[1].kill()
        assert processes[-1].wait(180) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    yukon(command, "near")
    assert moves_in("far") == moves_in("near")
