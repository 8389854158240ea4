"""`deal`, `solve`, `watch` and `speed`, and how every command complains."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pygame
import pytest
from PIL import Image, ImageGrab

from helpers import NEARLY_WON, YUKON, wait_for
from plain import DECK, Plain
from yukon_agents import load
from yukon_env import Game
from yukon_env.render import drawing
from yukon_experiments.benchmark.speed import Speed
from yukon_experiments.cli import COMMANDS
from yukon_experiments.viewer.scene import sprites_between
from yukon_experiments.viewer.show import LiveShow
from yukon_experiments.viewer.window import Viewer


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


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fly", "fly"),
        ("deal 0", "deal number"),
        ("deal one", "'one'"),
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
        ("bench --agents random,greedy --labels a --deals 1 --out b", "a label for each"),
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


def test_text_and_gif_show_the_game(yukon):
    Path("end.txt").write_text(NEARLY_WON)
    text = yukon("watch --agent ppo --board end.txt --text --gif game.gif")
    assert "Best moves" in text and "chance of winning" in text and text.strip().endswith("Won")
    with Image.open("game.gif") as gif:
        assert gif.n_frames > text.count("Plays")
    opening = yukon("watch --agent solver --deal 1 --text").split("Plays")[0]
    assert opening.count("##") == 21 and "JD" not in opening


def test_the_viewers_keys():
    agent = load("greedy")
    shows = (LiveShow("greedy", deal, Game(deal), agent, 0) for deal in (1, 2))
    viewer = Viewer(next(shows), shows)

    def press(*keys):
        for key in keys:
            viewer.press(key)
        for _ in range(10):
            viewer.advance(0.1)
        return pygame.image.tobytes(viewer.picture(), "RGB")

    start = press(pygame.K_SPACE)
    assert press(pygame.K_RIGHT, pygame.K_RIGHT) != start and viewer.place == 2
    assert press(*[pygame.K_LEFT] * 3) == start
    press(pygame.K_UP, pygame.K_UP, pygame.K_DOWN, pygame.K_SPACE)
    assert viewer.speed == 2 and viewer.place > 3
    press(pygame.K_n, pygame.K_n, pygame.K_q)
    assert viewer.show.deal == 2 and not viewer.open


def test_cards_slide_and_then_turn():
    game = Game(1)
    before = game.observe()
    game.play("5C>6H")
    start, middle, end = ({s.card: s for s in sprites_between(before, game.observe(), p)} for p in (0.0, 0.35, 1.0))
    five, nine = DECK.index("5C"), DECK.index("9D")
    assert start[five].x < middle[five].x < end[five].x and nine not in middle and end[nine].width == pytest.approx(1)


def test_speed_measures_every_observation(yukon):
    rows = [
        json.loads(line)
        for line in yukon("speed --games 2 --threads 2 --seconds 0.001 --json --training none").splitlines()
    ]
    assert [(row["games"], row["threads"], len(row["yukon"])) for row in rows] == [(None, 1, 5), (2, 1, 5), (2, 2, 5)]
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
