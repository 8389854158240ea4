"""The viewer's window and its keys."""

import math
import time
from collections.abc import Iterator

import pygame

from yukon_env.render.window import Window
from yukon_experiments.viewer.playback import Playback
from yukon_experiments.viewer.scene import SIZE, picture

KEYS = [
    ("Space", "pause"),
    ("Left, Right", "step"),
    ("Up, Down", "faster, slower"),
    ("N", "next deal"),
    ("Q, Esc", "quit"),
]
_FPS, _MOVES_A_SECOND, _REST = 60, 3.0, 0.3  # _REST: the share of a move's time in which nothing moves


class Viewer:
    """The state of the window, without the window itself.

    Its `place` is the number of moves shown, with a fraction while cards are in motion. It runs towards `goal`.

    Args:
        playback: The first game.
        following: The games that the key N leads to.
    """

    def __init__(self, playback: Playback, following: Iterator[Playback]) -> None:
        self.playback, self._following = playback, following
        self.place, self.goal = 0.0, 0
        self.speed, self.paused, self.open = 1.0, False, True

    def _step(self, moves: int) -> None:
        if moves < 0 or not self.playback.frame(self.goal).ending:
            self.goal = max(0, self.goal + moves)

    def press(self, key: int) -> None:
        """Act on a key, given by its pygame code."""
        if key == pygame.K_SPACE:
            self.paused = not self.paused
        elif key in (pygame.K_LEFT, pygame.K_RIGHT):
            self.paused = True
            self._step(1 if key == pygame.K_RIGHT else -1)
        elif key in (pygame.K_UP, pygame.K_DOWN):
            self.speed = min(max(self.speed * (2 if key == pygame.K_UP else 0.5), 0.125), 16)
        elif key == pygame.K_n and (playback := next(self._following, None)):
            self.playback, self.place, self.goal = playback, 0.0, 0
        elif key in (pygame.K_q, pygame.K_ESCAPE):
            self.open = False

    def advance(self, seconds: float) -> None:
        """Move the animation on by this much time."""
        if self.place == self.goal and not self.paused:
            self._step(1)
        distance = self.goal - self.place
        stride = seconds * _MOVES_A_SECOND * self.speed * max(1, abs(distance))  # catch up with quick key presses
        self.place = self.goal if abs(distance) <= stride else self.place + math.copysign(stride, distance)

    def picture(self) -> pygame.Surface:
        """Draw what the window shows now."""
        number, progress = int(self.place), max(0.0, (self.place % 1 - _REST) / (1 - _REST))
        return picture(self.playback, number, progress, "Paused" if self.paused else f"Speed {self.speed:g}x", KEYS)


def watch_in_window(playback: Playback, following: Iterator[Playback]) -> None:
    """Show games in a window until the user closes it, or raise `NoDisplayError` if there is no display."""
    window, viewer = Window(SIZE), Viewer(playback, following)
    pygame.key.set_repeat(300, 80)
    try:
        while viewer.open:
            surface = viewer.picture()
            started = time.monotonic()  # the agent's thinking does not count as animation
            window.show(surface, _FPS)
            for event in pygame.event.get():
                if event.type == pygame.KEYDOWN:
                    viewer.press(event.key)
                viewer.open &= event.type not in (pygame.QUIT, pygame.WINDOWCLOSE)
            viewer.advance(min(max(time.monotonic() - started, 1 / _FPS), 0.1))
    finally:
        window.close()
