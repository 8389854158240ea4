"""A whole game as a GIF, or as text."""

import io
import sys
import time
from pathlib import Path

import pygame
from PIL import Image

from yukon_env.render.modes import as_text
from yukon_experiments.viewer.outputs import GIF, write_output
from yukon_experiments.viewer.scene import SIZE, frame
from yukon_experiments.viewer.show import Show

_GIF_SIZE = (SIZE[0] * 3 // 4, SIZE[1] * 3 // 4)
_SLIDING_MOVES = 200  # later moves get one frame each, which bounds the memory that a wandering agent takes


def write_gif(show: Show, file: Path) -> None:
    def image(number: int, progress: float = 0.0) -> Image.Image:
        surface = pygame.transform.smoothscale(frame(show, number, progress), _GIF_SIZE)
        return Image.frombytes("RGB", _GIF_SIZE, pygame.image.tobytes(surface, "RGB"))

    shots = []  # move number, progress, milliseconds
    for number, moment in enumerate(show):
        routine = moment.win_chance == 1 or number >= _SLIDING_MOVES
        shots.append((number, 0.0, 2500 if moment.ending else 60 if routine else 200))
        if moment.move and not routine:
            shots += [(number, progress, 40) for progress in (0.25, 0.5, 0.8)]
    samples = Image.new("RGB", (_GIF_SIZE[0], 2 * _GIF_SIZE[1]))
    samples.paste(image(0))
    samples.paste(image(shots[-1][0]), (0, _GIF_SIZE[1]))
    palette = samples.quantize(160)  # one for all frames, so only changes are stored
    frames = (image(*shot[:2]).quantize(palette=palette, dither=Image.Dither.NONE) for shot in shots)
    gif = io.BytesIO()
    next(frames).save(gif, "GIF", save_all=True, append_images=frames, duration=[shot[2] for shot in shots], loop=0)
    write_output(file, gif.getvalue().removesuffix(b";"), GIF)


def print_game(show: Show) -> None:
    """On a terminal each position replaces the last; in a pipe they follow one another."""
    live = sys.stdout.isatty()
    for number, moment in enumerate(show):
        lines = [f"{show.player}, {show.title}, after {number} moves", "", as_text(moment.observation, colour=live)]
        if favourites := moment.favourites():
            lines.append("Best moves: " + ", ".join(f"{move} {share:.0%}" for move, share in favourites))
        if moment.win_chance is not None:
            lines.append(f"Its chance of winning: {moment.win_chance:.0%}")
        lines.append(moment.ending or f"Plays {moment.move}\n")
        print("\x1b[H\x1b[J" * live + "\n".join(lines), flush=True)
        if live and moment.move:
            time.sleep(0.3)
