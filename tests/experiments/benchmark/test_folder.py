"""What `bench` and `report` read from a folder, and what they may write to it."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import PROJECT, games_in
from yukon_agents import load
from yukon_env import YukonError
from yukon_experiments import bench, report
from yukon_experiments.benchmark import folder, run
from yukon_experiments.games.records import is_torn

GAMES = Path("b/games.jsonl")


@pytest.fixture(autouse=True)
def plain_reports(here, monkeypatch):
    """The same files, without the second that drawing takes."""

    def write(summary, out):
        for name in run.REPORT_FILES:
            (out / name).write_text(json.dumps({"benchmarks": 0, "agents": list(summary.agents), "pairs": 0}))

    monkeypatch.setattr(run, "write_report", write)


def play(deals="1-3", out="b", **more):
    return bench({"g": load("greedy")}, deals, out=out, **more)


def contents(home):
    return {file.name: file.read_bytes() for file in Path(home).iterdir()}


def edit_game(place, **fields):
    games = games_in("b")
    games[place] |= fields
    GAMES.write_text("".join(json.dumps(game) + "\n" for game in games))


@pytest.mark.parametrize("name", ["results.csv", "summary.json", "report.html"])
def test_a_report_replaces_no_file_of_the_users(name):
    play()
    Path("paper").mkdir()
    Path("paper", name).write_text('{"settings": "mine"}')
    games = GAMES.read_bytes()
    with pytest.raises(YukonError, match=f"not created by yukon: paper.{name}"):
        report("b", "paper", luck="quick")
    assert list(contents("paper")) == [name] and GAMES.read_bytes() == games
    Path("b", name).write_text("mine")
    for command in play, lambda: report("b"):
        with pytest.raises(YukonError, match=f"modified .*: b.{name}"):
            command()


def test_a_benchmark_that_never_came_to_its_report_owns_none_of_its_names():
    shutil.copytree(PROJECT / "tests/formats/bench-2", "b")
    Path("b/plot.png").write_text("mine")
    with pytest.raises(YukonError, match=r"not created by yukon: b.plot\.png"):
        report("b")


def test_a_report_replaces_its_own_files_and_those_of_release_2():
    play()
    for label in "xyz":
        report("b", "paper", labels={"g": label})
        assert f'["{label}"]' in Path("paper/results.csv").read_text()
        if label == "y":
            Path("paper/benchmark-checksums.json").unlink()


def test_a_report_skips_what_is_not_a_benchmark():
    play(out="results/a"), bench({"other": load("random")}, 1, out="results/b")
    for _ in range(2):  # the second time, the pattern also matches the first report
        assert list(report(sorted(Path("results").glob("*"))).agents) == ["g", "other"]
    Path("results/log.txt").touch()
    with pytest.warns(UserWarning, match="skipped results.log.txt"):
        assert len(report([*Path("results").glob("*"), Path("results/a").absolute()]).agents) == 2
    with pytest.raises(YukonError, match="no such folder"):
        report(["results/a", "results/typo"])


def test_a_read_only_folder_is_reported_elsewhere(monkeypatch):
    play(luck="quick"), play(out="plain")
    before = contents("b"), contents("plain")
    monkeypatch.setattr(run.os, "access", lambda *_: False)  # file modes do not stop the root user
    monkeypatch.setattr(run, "locked", None)
    assert report("b", luck="quick").agents["g"]["adjusted"] and Path("results/report/results.csv").exists()
    with pytest.warns(UserWarning, match="read-only"):
        report("plain", luck="quick")
    assert (contents("b"), contents("plain")) == before


def test_a_benchmark_may_share_its_folder_with_files_that_it_does_not_replace():
    Path("b").mkdir()
    for name in ".DS_Store", "log.txt":
        Path("b", name).write_text("mine")
    play()
    assert contents("b")[".DS_Store"] == contents("b")["log.txt"] == b"mine"
    Path("b/bench.json").unlink()
    with pytest.raises(YukonError, match=r"no bench\.json"):
        play()


@pytest.mark.parametrize(("start", "gap", "end"), [("", "\r", "\r"), ("", "\r", ""), ("\ufeff", "\r\n", "\r\n\r\n")])
def test_games_saved_with_other_line_ends_stay(start, gap, end):
    play()
    saved = (start + gap.join(GAMES.read_text().splitlines()) + end).encode()
    GAMES.write_bytes(saved)
    assert play("1-4").agents["g"]["games"] == 4 and GAMES.read_bytes().startswith(saved)


@pytest.mark.parametrize("between", ["", " ", ",", "\u2028"])
def test_games_on_one_line_are_refused_and_not_cut(between):
    play()
    GAMES.write_bytes(saved := between.join(GAMES.read_text().splitlines()).encode())
    with pytest.raises(YukonError, match="line 1 is not a stored game"):
        play()
    assert GAMES.read_bytes() == saved


def test_only_the_start_of_a_game_is_torn():
    line = json.dumps({"error": 'é "x"', "won": False, "cpu_seconds": None, "adjusted": -1.5e-05, "moves": ["AS>F"]})
    assert all(is_torn(line[:cut]) and is_torn(line[:cut] + "\0\0") for cut in range(len(line)))
    assert not any(map(is_torn, [line, line + "x", line + line[:9], "my notes", line.replace(":", "", 1)]))


def test_one_edited_score_is_refused():
    play(luck="quick")
    edit_game(1, adjusted=0.99)
    for command in play, lambda: report("b"):
        with pytest.raises(YukonError, match="score of g on 2"):
            command()
    edit_game(1, adjusted=None)
    assert report("b", luck="quick").agents["g"]["adjusted"]


def test_scores_without_a_checksum_are_scored_again():
    shutil.copytree(PROJECT / "tests/formats/bench-2", "b")
    assert report("b").agents["g"]["adjusted"]
    edit_game(0, adjusted=0.99)
    with pytest.raises(YukonError, match="score of g on 1"):
        report("b")


def test_a_benchmark_of_format_3_reports_and_grows(no_sandbox):
    shutil.copytree(PROJECT / "tests/formats/bench-3", "b")
    before = GAMES.read_text()
    summary = bench({"g": "greedy"}, "1-3", out="b")
    assert [(agent["games"], agent["adjusted"]["judge"]) for agent in summary.agents.values()] == [
        (3, "quick-1"),
        (2, "quick-1"),
    ]
    assert GAMES.read_text().startswith(before) and not folder.read_setup(Path("b")).agents["timed"].repeatable


def test_a_frozen_folder_is_never_written_to_and_little_of_it_replayed(monkeypatch):
    play(luck="quick", freeze=True)
    for name in (*run.REPORT_FILES, ".lock", "benchmark-checksums.json"):
        Path("b", name).unlink(missing_ok=True)
    before, checked = contents("b"), []
    bench({"mine": load("random")}, 1, out="mine")
    for command in play, lambda: report("mine", "b"):
        with pytest.raises(YukonError, match="frozen"):
            command()
    assert report(["b", "mine"], luck="deep").pairs[0]["games"] == 1
    with monkeypatch.context() as patch:
        patch.setattr(folder, "_check", lambda *game: checked.append(game))
        assert report("b").agents["g"]["games"] == 3 > len(checked)
    assert contents("b") == before and Path("results/report/results.csv").exists()
    edit_game(1, won=True, outcome="won")
    with pytest.raises(YukonError, match="do not give its result"):
        report("b")
