import shutil
from pathlib import Path

import pytest

from helpers import PROJECT
from yukon_agents import load
from yukon_env import YukonError
from yukon_experiments import record, recorded_games
from yukon_experiments.games import recordings
from yukon_experiments.games.playing import play_game
from yukon_experiments.games.records import start_of
from yukon_experiments.support.provenance import versions

SAMPLE = PROJECT / "tests/formats/recording-1"
PIECE = "games-000000.jsonl"


@pytest.fixture
def in_process(no_sandbox, monkeypatch):
    """Pieces of two games."""
    monkeypatch.setattr(recordings, "PIECE_GAMES", 2)


def test_a_recording_holds_the_agents_games_and_opinions(no_sandbox, yukon):
    assert "train --imitate games" in yukon("record --agent ppo@guesses=32 --games 3 --out games --no-return")
    games, agent = list(recorded_games("games")), load("ppo@guesses=32")
    assert len({game["board"] for game in games}) == 3
    for game in games:
        played = play_game(agent, start := start_of(game))
        assert (played.moves, played.outcome == "won", start.foundation_return) == (game["moves"], game["won"], False)
        assert len(game["preferences"]) == len(game["win_chances"]) == len(game["moves"])
        for move, plans in zip(game["moves"], game["preferences"], strict=True):
            assert max(plans, key=plans.get).startswith(move) and sum(plans.values()) == pytest.approx(1, abs=0.01)


def test_a_recording_resumes_and_grows(in_process, yukon):
    record("greedy", 5, out="whole")
    record("greedy", 3, out="parts")
    Path("parts", PIECE).rename("parts/.partial-left-by-a-kill")
    record("greedy", 5, out="parts")
    assert list(recorded_games("parts")) == list(recorded_games("whole"))
    assert next(recorded_games(record("greedy", 1, out="other", seed=1))) != next(recorded_games("whole"))
    assert "name was 'greedy', and is now 'random'" in yukon("record --agent random --games 9 --out parts", fails=True)
    assert "no agent" in yukon("record --agent nobody --games 9 --out new", fails=True) and not Path("new").exists()


def test_another_teacher_neither_replaces_nor_joins_the_games(no_sandbox, yukon):
    Path("teacher.py").write_text("from yukon_agents import load\ndef make(): return load(open('choice').read())\n")
    Path("choice").write_text("greedy")
    record("teacher:make", 2, out="games")
    before = {file: file.read_bytes() for file in Path("games").iterdir()}
    command = "record --agent teacher:make --games 4 --out games"
    Path("choice").write_text("random")
    assert "plays differently" in yukon(command, fails=True)
    assert before == {file: file.read_bytes() for file in Path("games").iterdir()}
    Path("teacher.py").write_text("from yukon_agents import load\ndef make(): return load('greedy')\n")
    yukon(command)
    assert len(list(recorded_games("games"))) == 4


@pytest.mark.filterwarnings("ignore:.*would go unnoticed")
def test_a_teacher_that_plays_by_the_clock_adds_to_its_games(no_sandbox):
    Path("timed.py").write_text("from yukon_agents import load\ndef make(seconds): return load(open('choice').read())")
    stored = []
    for games, choice in enumerate(["greedy", "random"], 1):
        Path("choice").write_text(choice)
        stored.append(list(recorded_games(record("timed:make@seconds=1", games, out="games"))))
        Path("games", PIECE).write_bytes(Path("games", PIECE).read_bytes().replace(b"\n", b"\r"))
    assert stored[1][:1] == stored[0] and len(stored[1]) == 2


@pytest.mark.parametrize("sample", ["recording-2", "recording-3"])
def test_a_stored_recording_grows(sample, no_sandbox):
    before = list(recorded_games(shutil.copytree(SAMPLE.with_name(sample), "games")))
    header = recordings.read_header(Path("games"))
    after = list(recorded_games(record("greedy", len(before) + 1, out="games", rules=header.rules)))
    assert after[:-1] == before and start_of(after[-1]).rules == header.rules
    teacher = recordings.read_header(Path("games")).teacher
    assert teacher.versions == header.versions and versions() in (teacher.versions, *teacher.later_versions)


def test_a_recording_of_format_1_opens_but_does_not_grow(no_sandbox):
    before = list(recorded_games(shutil.copytree(SAMPLE, "games")))
    with pytest.raises(YukonError, match="format 1"):
        record("ppo", len(before) + 1, out="games")
    assert list(recorded_games("games")) == before


def test_mini_games_are_recorded_with_their_ranks(no_sandbox, yukon):
    yukon("record --agent greedy --games 2 --out games --ranks 5")
    for game in recorded_games("games"):
        assert game["ranks"] == start_of(game).rules.ranks == 5
        assert play_game(load("greedy"), start_of(game)).moves == game["moves"]
    assert "ranks was 5, and is now 13" in yukon("record --agent greedy --games 3 --out games", fails=True)
