"""A benchmark goes on, and grows, only with the agents that played it."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import Scripted, games_in, moves_in
from yukon_agents import load
from yukon_agents.loading import SHIPPED
from yukon_agents.players.registry import VERSIONS, Shipped
from yukon_env import YukonError
from yukon_experiments import bench
from yukon_experiments.benchmark import run
from yukon_experiments.benchmark.entrants import Entrant
from yukon_experiments.support.storage import claimed


@pytest.fixture(autouse=True)
def no_reports(monkeypatch):
    monkeypatch.setattr(run, "write_report", lambda *_: None)


def edit_plan(change):
    plan = json.loads(Path("b/bench.json").read_text())
    change(plan)
    Path("b/bench.json").write_text(json.dumps(plan))


def test_a_cut_file_resumes_and_other_settings_are_refused(here):
    agents = {"greedy": load("greedy"), "ppo": load("ppo")}
    bench(agents, "1-6", out="b")
    whole, file = moves_in("b"), Path("b/games.jsonl")
    for cut in (len(file.read_bytes()) * 2 // 3, -1):
        file.write_bytes(file.read_bytes()[:cut])
        assert ("Unfinished: ppo has played" in str(run.report("b"))) == (cut > 0)
        bench(agents, "1-6", out="b")
        assert moves_in("b") == whole
    for name, value in {"seed": 1, "foundation_return": False, "timeout": 9}.items():
        with pytest.raises(YukonError, match=name):
            bench(agents, "1-6", out="b", **{name: value})
    with claimed(Path("b")), pytest.raises(YukonError, match="in use"):
        bench(agents, "1-6", out="b")
    with pytest.raises(YukonError, match="no benchmark"):
        bench(agents, 1, out=shutil.copytree(SHIPPED / "linear", "run"))


def test_more_agents_and_deals_leave_the_stored_games(here):
    greedy, ppo = load("greedy"), load("ppo")
    bench([greedy], "1-3", out="b", luck="quick", labels=["g"])
    before = Path("b/games.jsonl").read_text()
    bench({"p": ppo}, "1-2", out="b")
    summary = bench({"g": greedy, "p": ppo}, "2-5", out="b")
    bench({"g": greedy, "p": ppo}, "1-5", out="whole", luck="quick")
    assert Path("b/games.jsonl").read_text().startswith(before) and moves_in("b") == moves_in("whole")
    assert sorted(game["adjusted"] for game in games_in("b")) == sorted(game["adjusted"] for game in games_in("whole"))
    assert not summary.unfinished and summary.pairs[0]["games"] == 5


def test_an_object_resumes_only_if_it_plays_alike(here):
    first, last, broken = (
        Scripted(act) for act in (lambda _, m: m.argmax(), lambda _, m: m.nonzero()[0][-1], lambda *_: 1 / 0)
    )
    for out, stored, other in (("b", first, last), ("faults", broken, first)):
        bench({"mine": stored}, 1, out=out)
        assert bench({"mine": stored}, 1, out=out).agents["mine"]["games"] == 1
        with pytest.raises(YukonError, match="differently"):
            bench({"mine": other}, 1, out=out)


def test_a_function_resumes_only_if_it_plays_alike(yukon):
    Path("choosy.py").write_text("from yukon_agents import load\ndef make(x, y=2): return load(open('choice').read())")
    command = f"bench --agents choosy:make@x=NaN,choosy:make@x={'a' * 300} --labels nan,long --deals 1-3 --out b"
    Path("choice").write_text("greedy")
    yukon(command)
    assert json.loads(Path("b/bench.json").read_text())["agents"]["nan"]["options"] == {"x": "NaN", "y": 2}
    Path("choice").write_text("random")
    assert "nan now plays 1 differently" in yukon(command, fails=True)


def test_shipped_agents_and_runs_resume_only_as_they_were(yukon):
    shutil.copytree(SHIPPED / "linear", "run")
    yukon("bench --agents ppo,run --deals 1 --out b")
    stored = json.loads(Path("b/bench.json").read_text())["agents"]
    assert stored["ppo"]["options"] == {"guesses": 256, "version": 2} and stored["run"]["options"]["weights"] == "best"
    edit_plan(lambda plan: plan["agents"]["ppo"]["options"].update(guesses=128))  # as if the default had changed
    assert "options of ppo" in yukon("bench --agents ppo --deals 1 --out b", fails=True)
    shutil.copytree(SHIPPED / "ppo", "run", dirs_exist_ok=True)
    assert "weights" in yukon("bench --agents run --deals 1 --out b", fails=True)


def test_a_new_version_is_the_default_and_the_old_one_stays(here, monkeypatch):
    monkeypatch.setitem(VERSIONS["greedy"], 2, Shipped(VERSIONS["random"][1].make, None))
    assert [type(load(name)).__name__ for name in ("greedy", "greedy@version=1")] == ["RandomAgent", "GreedyAgent"]
    monkeypatch.setattr("yukon_experiments.benchmark.entrants._first_folder", Path.cwd)
    assert Entrant("g", "greedy").load_here()[0] == {"version": 2}
