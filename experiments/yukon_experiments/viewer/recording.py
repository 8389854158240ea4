"""A whole game as a GIF, or as text."""

import io
import sys
import time
from pathlib import Path

import pygame
from PIL import Image

from yukon_env.render.modes import as_text
from yukon_experiments.viewer.outputs import GIF, write_output
from yukon_experiments.viewer.playback import Playback
from yukon_experiments.viewer.scene import SIZE, picture

_GIF_SIZE = (SIZE[0] * 3 // 4, SIZE[1] * 3 // 4)
_SLIDING_MOVES = 200  # later moves get one image each, which bounds the memory that a wandering agent takes
_CLEAR_SCREEN = "\x1b[H\x1b[J"


def write_gif(playback: Playback, file: Path) -> None:
    """Play a game to its end and write it as an animation.

    Raises:
        YukonError: If the agent fails, or the file exists and is not our own unedited output.
    """

    def image(number: int, progress: float = 0.0) -> Image.Image:
        surface = pygame.transform.smoothscale(picture(playback, number, progress), _GIF_SIZE)
        return Image.frombytes("RGB", _GIF_SIZE, pygame.image.tobytes(surface, "RGB"))

    shots = []  # each is a move number, the progress through the next move, and a duration in milliseconds
    for number, frame in enumerate(playback):
        is_routine = frame.win_chance == 1 or number >= _SLIDING_MOVES
        shots.append((number, 0.0, 2500 if frame.ending else 60 if is_routine else 200))
        if frame.move and not is_routine:
            shots += [(number, progress, 40) for progress in (0.25, 0.5, 0.8)]
    samples = Image.new("RGB", (_GIF_SIZE[0], 2 * _GIF_SIZE[1]))
    samples.paste(image(0))
    samples.paste(image(shots[-1][0]), (0, _GIF_SIZE[1]))
    palette = samples.quantize(160)  # with one palette for all images, the file stores only what changes
    images = (image(*shot[:2]).quantize(palette=palette, dither=Image.Dither.NONE) for shot in shots)
    gif = io.BytesIO()
    next(images).save(gif, "GIF", save_all=True, append_images=images, duration=[shot[2] for shot in shots], loop=0)
    write_output(file, gif.getvalue().removesuffix(b";"), GIF)


def print_game(playback: Playback) -> None:
    """Print every position of a game. On a terminal each replaces the last; in a pipe they follow one another."""
    is_terminal = sys.stdout.isatty()
    for number, frame in enumerate(playback):
        heading = f"{playback.player}, {playback.title}, after {number} moves"
        lines = [_CLEAR_SCREEN + heading if is_terminal else heading, "", as_text(frame.view, colour=is_terminal)]
        if favourites := frame.favourites():
            lines.append("Best moves: " + ", ".join(f"{move} {share:.0%}" for move, share in favourites))
        if frame.win_chance is not None:
            lines.append(f"Its chance of winning: {frame.win_chance:.0%}")
        lines.append(frame.ending or f"Plays {frame.move}\n")
        print("\n".join(lines), flush=True)
        if is_terminal and frame.move:
            time.sleep(0.3)
