"""Benchmarks of Mini Yukon store their rules, and the exact regret of every move."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import PROJECT, Scripted, games_in
from yukon_agents import load, optimal_value
from yukon_env import Game, Rules, YukonError
from yukon_experiments import bench, report
from yukon_experiments.benchmark.folder import read_setup

pytestmark = pytest.mark.usefixtures("no_sandbox", "no_reports")


def test_every_game_has_its_optimum_and_its_regret(yukon):
    yukon("bench --agents optimal,random,solver --deals 1-6 --ranks 4 --out b")
    games = {
        label: [game for game in games_in("b") if game["agent"] == label] for label in ("optimal", "random", "solver")
    }
    for game in games["optimal"] + games["random"]:
        assert (game["ranks"], game["judge"], len(game["move_regrets"])) == (4, "exact", len(game["moves"]))
        assert game["optimum"] == pytest.approx(optimal_value(Game(game["deal"], ranks=4)), abs=1e-6)
        assert game["adjusted"] == pytest.approx(game["optimum"] - game["regret"], abs=2e-6)
    assert {game["regret"] for game in games["optimal"]} == {0} and sum(game["regret"] for game in games["random"]) > 0
    assert not any("regret" in game for game in games["solver"])


def test_a_fault_gives_up_all_the_remaining_value():
    bench([Scripted(lambda *_: 1 / 0)], boards={"two": Game(2, ranks=4).text()}, out="b")
    [game] = games_in("b")
    assert game["outcome"] == "error" and game["regret"] == game["optimum"] > 0
    assert read_setup(Path("b")).rules == Rules(ranks=4)


def test_different_rules_are_never_mixed():
    greedy = load("greedy")
    bench([greedy], 1, out="mini", ranks=4), bench([greedy], 1, out="full")
    with pytest.raises(YukonError, match="ranks was 4, and is now 5"):
        bench([greedy], 2, out="mini", rules=Rules(ranks=5))
    with pytest.raises(YukonError, match=r"rules|ranks"):
        report(["mini", "full"])
    with pytest.raises(YukonError, match="different numbers of ranks"):
        bench([greedy], boards={"a": Game(1, ranks=4).text(), "b": Game(1).text()})
    shutil.copy("full/games.jsonl", "mini")
    with pytest.raises(YukonError, match="damaged"):
        report("mini")


def test_a_benchmark_of_format_4_grows_and_an_edited_regret_is_refused():
    shutil.copytree(PROJECT / "tests/formats/bench-4", "b")
    before = games_in("b")
    assert bench({"g": "greedy"}, "1-3", out="b", ranks=4).agents["g"]["games"] == 3
    assert games_in("b")[:2] == before and games_in("b")[2]["judge"] == "exact"
    Path("b/games.jsonl").write_text(json.dumps(before[1] | {"regret": before[1]["regret"] + 0.1}) + "\n")
    with pytest.raises(YukonError, match="score of g on 2"):
        report("b")
