"""`deal`, `solve`, `watch` and `speed`, and how every command complains."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import ImageGrab

from helpers import YUKON, wait_for
from plain import Plain
from yukon_env import Game
from yukon_env.render import drawing
from yukon_experiments.benchmark.speed import Speed
from yukon_experiments.cli import COMMANDS
from yukon_experiments.games.records import start_of


def test_help_imports_nothing_heavy(yukon):
    code = "import sys; from yukon_experiments.cli import main; main([]); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], stdout=subprocess.DEVNULL).returncode == 0
    for command in COMMANDS:
        assert f"usage: yukon {command}" in yukon(f"{command} --help")


def test_deal_solve_and_replay(yukon):
    Path("two.txt").write_text(yukon("deal #ms2"))
    Path("solved.jsonl").write_text(line := yukon("solve --board two.txt --json --no-return"))
    assert Plain.parse(Game(2).text(), False).after(json.loads(line)["moves"]).won
    assert yukon("watch --replay solved.jsonl --text").strip().endswith("Won")
    assert [line.split()[:2] for line in yukon("solve --deals 6955,2").splitlines()] == [
        ["6955:", "lost"],
        ["2:", "won"],
    ]


def test_long_deal_numbers_may_have_separators(yukon):
    assert yukon("deal 1,234,567") == yukon("deal 1234567")
    assert yukon("solve --deals 12345-67890-12345 --nodes 1k").startswith("123456789012345: ")


def test_a_mini_deal_is_printed_and_solved_as_a_deal_or_as_a_board(yukon):
    Path("mini.txt").write_text(yukon("deal 2 --ranks 4"))
    by_number, by_board = (
        json.loads(yukon(f"solve {game} --json")) for game in ("--deals 2 --ranks 4", "--board mini.txt")
    )
    assert by_number["ranks"] == by_board["ranks"] == 4 and by_number["moves"] == by_board["moves"]
    assert start_of(by_number).text() == start_of(by_board).text() == Game(2, ranks=4).text()
    assert "ranks=4" in yukon("solve --board mini.txt --ranks 5", fails=True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fly", "fly"),
        ("deal 0", "deal number"),
        ("deal one", "'one'"),
        ("deal 1 --ranks 7", "ranks must be"),
        ("bench --agents random --deals 1 --out b --baseline nobody", "matches no agent"),
        ("solve", "required"),
        ("solve --board .", "directory" if os.name == "posix" else "denied"),
        ("solve --deals 1 --workers 0", "workers"),
        ("bench --agents random,random --deals 1 --out b", "twice"),
        ("bench --agents random --deals 1 --out b --timeout 0", "timeout"),
        ("bench --agents solver@depth=1 --deals 1 --out b", "depth"),
        ("report b", "no such folder"),
        ("watch --agent nobody --text", "nobody"),
        ("watch --gif absent/game.gif", "no such folder"),
        ("watch --replay absent.jsonl", "absent.jsonl"),
        ("play --port 70000", "port"),
        ("speed --games 0", "games"),
        ("train", "--out"),
        ("speed --games 1,024", "thousands"),
        ("bench --agents random,greedy --labels a --deals 1 --out b", "expected 2 labels, got 1"),
        ("sweep", "--out"),
    ],
)
def test_bad_input_gets_one_line(command, cause, yukon):
    assert cause in yukon(command, fails=True)
    assert not any(Path().iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_a_window_without_a_display():
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "SDL_VIDEODRIVER"}
    done = subprocess.run([*YUKON, "watch", "--agent", "random"], env=bare, capture_output=True, text=True)
    [complaint] = [line for line in done.stderr.splitlines() if "compiling" not in line]
    assert done.returncode == 1 and complaint.startswith("yukon watch: no display")


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="no Xvfb or xdotool on PATH")
def test_a_window_on_a_display_shows_the_table_and_takes_keys():
    # By default the server resets after each screenshot's client leaves, and drops a viewer that is just connecting.
    screen = ["Xvfb", "-noreset", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1000x820x24"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as server:
        variables = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}
        viewer = subprocess.Popen([*YUKON, "watch", "--agent", "greedy"], env=variables)

        def shows_felt():
            return ImageGrab.grab(xdisplay=variables["DISPLAY"]).getpixel((60, 100)) == drawing.FELT

        def has_quit():
            subprocess.run(["xdotool", "mousemove", "500", "400", "key", "q"], env=variables, check=True)
            return viewer.poll() is not None

        try:
            wait_for(shows_felt, viewer)
            wait_for(has_quit)
        finally:
            viewer.kill()
            server.terminate()
    assert viewer.returncode == 0


def test_speed_measures_every_observation(yukon):
    rows = [
        json.loads(line)
        for line in yukon("speed --games 2 --threads 2 --seconds 0.001 --json --training none").splitlines()
    ]
    assert [(row["games"], row["threads"], len(row["yukon"])) for row in rows] == [(None, 1, 6), (2, 1, 6), (2, 2, 6)]
    assert rows[0]["undo"] > 0 and rows[0]["greedy"] > 0 and rows[1]["no_copy"] > 0


def test_speed_sets_each_path_beside_its_baseline(yukon, monkeypatch):
    rates = {(None, 1): 9, (8, 1): 40, (8, 2): 30, (64, 1): 60, (64, 2): 90}
    speeds = [Speed(*row, 10, {"board": rate}, 2 * rate) for row, rate in rates.items()]
    monkeypatch.setattr("yukon_experiments.commands.speed.measure", lambda *_: speeds)
    monkeypatch.setattr("yukon_experiments.training.speed.steps_per_second", lambda _, threads, __: 10 + 10 * threads)
    lines = yukon("speed --seconds 0.001 --threads 2 --training scorer").splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    assert rows[-7:-3] == [
        ["board, 64 games", "60", "8 games", "40", "1.50"],
        ["board, 2 threads, at worst (8 games)", "30", "1 thread", "40", "0.75"],
        ["board, 64 games, copy=False", "120", "CartPole-v1", "10", "12.00"],
        ["board, 64 games, 2 threads", "90", "1 thread", "60", "1.50"],
    ]
    assert "undo" in rows[-3][0] and "greedy" in rows[-2][0] and rows[-2][2] == "CartPole-v1"
    assert rows[-1] == ["training scorer, 2 threads", "30", "1 thread", "20", "1.50"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals")
def test_a_program_with_a_window_can_be_terminated(monkeypatch):
    monkeypatch.delenv("SDL_NO_SIGNAL_HANDLERS", raising=False)
    program = "import signal, yukon_env.render.window as w; w.Window((99, 99)); signal.raise_signal(signal.SIGTERM)"
    assert subprocess.run([sys.executable, "-c", program]).returncode < 0
