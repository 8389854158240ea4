"""Watching without a browser: the terminal, a GIF and the window."""

from pathlib import Path

import pygame
import pytest
from PIL import Image

from helpers import NEARLY_WON
from yukon_agents import load
from yukon_env import Game
from yukon_env.text.notation import CARD_NUMBERS
from yukon_experiments.viewer.playback import LivePlayback
from yukon_experiments.viewer.scene import sprites_between
from yukon_experiments.viewer.window import Viewer


def test_text_and_gif_show_the_game(yukon):
    Path("end.txt").write_text(NEARLY_WON)
    text = yukon("watch --agent ppo --board end.txt --text --gif game.gif")
    assert "Best moves" in text and "chance of winning" in text and text.strip().endswith("Won")
    with Image.open("game.gif") as gif:
        assert gif.n_frames > text.count("Plays")
    opening = yukon("watch --agent solver --deal 1 --text").split("Plays")[0]
    assert opening.count("##") == 21 and "JD" not in opening


def test_mini_yukon_is_played_by_the_optimal_agent(yukon):
    Path("mini.txt").write_text(Game(4, ranks=4).text())
    for start in "--ranks 4 --deal 4", "--board mini.txt":
        opening = yukon(f"watch {start} --text").split("Plays")[0]
        assert opening.startswith("optimal, ") and opening.count("##") == 6 and "chance of winning: 84%" in opening


def test_the_viewers_keys():
    agent = load("greedy")
    playbacks = (LivePlayback("greedy", deal, Game(deal), agent, 0) for deal in (1, 2))
    viewer = Viewer(next(playbacks), playbacks)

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
    assert viewer.playback.deal == 2 and not viewer.open


def test_cards_slide_and_then_turn():
    game = Game(1)
    before = game.view()
    game.play("5C>6H")
    start, middle, end = ({s.card: s for s in sprites_between(before, game.view(), p)} for p in (0.0, 0.35, 1.0))
    five, nine = CARD_NUMBERS["5C"], CARD_NUMBERS["9D"]
    assert start[five].x < middle[five].x < end[five].x and nine not in middle and end[nine].width == pytest.approx(1)
