import io
import json

import pytest

from helpers import CIRCLE, NEARLY_WON, PROJECT
from yukon_env import Game, View

BLUNDER = "7C>8D 3D>4S 9S>TH TC>JH"


def test_advice_can_be_pasted_back_in(yukon, monkeypatch):
    text = yukon("advise --deal 1")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    candidates = json.loads(yukon("advise --board - --json"))["candidates"]
    assert View.of(text) == Game(1).view() and len(candidates) == 4
    for rank, plan in enumerate(candidates, 1):
        assert f"{rank}.  {plan['win_chance']:.0%} to win  {' '.join(plan['moves'])}\n   {plan['words']}" in text


def test_advice_on_a_lost_game_and_by_a_users_agent(yukon, here):
    (here / "lost").write_text(CIRCLE)
    (here / "mine.py").write_text(
        "class Last:\n def reset(self, seed, rules): pass\n def act(self, seen, mask): return mask.nonzero()[0][-1]"
    )
    assert "The game is lost" in yukon("advise --board lost")
    [plan] = json.loads(yukon("advise --deal 1 --json --agent mine:Last"))["candidates"]
    assert plan["moves"] == Game(1).legal_moves()[-1:]


def test_the_account_of_a_stored_game(yukon, here):
    games = [{"agent": "a", "deal": 2, "moves": []}, {"agent": "b\x1b", "deal": 2, "moves": BLUNDER.split()}]
    (here / "games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    text = yukon("review --replay . --deal #2 --agent", "b\x1b")
    assert text.startswith("Deal 2, played by b\\x1b\nUnfinished after 4 moves, with 1 clear mistake.")
    assert "has looked at the face-down cards, proves that move 4, TC>JH, lost the game. It was a mistake" in text
    found = json.loads(yukon("review --deal 2 --json --no-solver --moves", BLUNDER.lower().replace(" ", ", ")))
    assert [move["move"] for move in found["moves"]] == BLUNDER.split() and found["fatal"] is None


def test_games_of_the_solver_and_of_a_recording_can_be_reviewed(yukon, here):
    (here / "ending").write_text(NEARLY_WON)
    (here / "solved").write_text(yukon("solve --board ending --json"))
    assert "ending, played by solver\nWon after" in yukon("review --replay solved --board ending")
    (here / "recording.json").write_text('{"format": 1, "agent": "mine", "seed": 0, "foundation_return": true}')
    (here / "games-000000.jsonl").write_text(
        json.dumps({"deal": "shuffle 3", "board": CIRCLE, "moves": ["2H>3S"]}) + "\n"
    )
    assert "shuffle 3, played by mine\nLost after 1 move," in yukon("review --replay . --deal 3")


@pytest.mark.parametrize("number", [3, 4])
def test_a_game_that_the_page_exported_can_be_reviewed(number, yukon, here):
    export = json.loads((PROJECT / f"tests/formats/export-{number}.json").read_text())
    (here / "saved.json").write_text("\ufeff" + json.dumps(export, indent=1, sort_keys=True), "utf-8", newline="\r\n")
    found = json.loads(yukon("review --replay saved.json --deal 2 --no-solver --json"))
    assert [move["move"] for move in found["moves"]] == ["AS>F", "7S>8D"]
    assert "some face-down ones are still unknown" in yukon("review --replay saved.json --deal entered-1")
    assert "holds no game on deal 3" in yukon("review --replay saved.json --deal 3", fails=True)


def test_a_review_of_mini_yukon_is_exact(yukon):
    text = yukon("review --ranks 4 --deal 4 --moves", Game(4, ranks=4).legal_moves()[0])
    assert text.startswith("Deal 4, 4 ranks") and "exact chance of winning with optimal play began at 84%" in text


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("advise --board absent", "absent: No such file"),
        ("advise --deal 1 --agent solver", "the solver needs the real cards"),
        ("review --moves AS>F", "needs the game's --deal or --board"),
        ("review --deal 1 --moves AS>2H,KS>F", "move 2: KS>F is illegal"),
        ("review --deal 1 --moves AS>2H --html absent/page.html", "no such folder"),
        ("review --replay . --deal 1", "games.jsonl: No such file"),
    ],
)
def test_bad_input_names_the_cause(command, cause, yukon):
    assert cause in yukon(command, fails=True)
