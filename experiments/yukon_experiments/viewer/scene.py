"""Drawing one picture: the table, with any cards that are in motion, and the panel beside it."""

import functools
from collections.abc import Sequence

import pygame

from yukon_env import View
from yukon_env.render import card_art, drawing
from yukon_env.render.drawing import Sprite
from yukon_experiments.viewer.playback import Playback

Colour = tuple[int, int, int]
Keys = Sequence[tuple[str, str]]  # each key with what it does
PANEL = 264
SIZE = (drawing.SIZE[0] + PANEL, drawing.SIZE[1])
_DARK, _TEXT, _DIM, _GOLD, _TRACK = (14, 48, 34), (240, 244, 240), (160, 190, 172), (240, 196, 80), (34, 78, 58)
_SLIDE = 0.7  # of a move's time, if a card turns in the rest

_lettering = functools.lru_cache(512)(card_art.lettering)


def sprites_between(before: View, after: View, progress: float) -> list[Sprite]:
    """Return the cards at a `progress` from 0 to 1 through a move. They slide, and then the uncovered one turns."""
    old = {sprite.card: sprite for sprite in drawing.lay_out(before)}
    new = drawing.lay_out(after)
    turns = any(sprite.card is not None and sprite.card not in old for sprite in new)
    slid = min(1.0, progress / _SLIDE) if turns else progress
    eased, turned = slid * slid * (3 - 2 * slid), max(0.0, (progress - _SLIDE) / (1 - _SLIDE))
    resting, flying = list[Sprite](), list[Sprite]()
    for sprite in new:
        if sprite.card is None:
            resting.append(sprite)
        elif sprite.card not in old:
            resting.append(sprite._replace(card=sprite.card if turned > 0.5 else None, width=abs(2 * turned - 1)))
        else:
            start = old[sprite.card]
            here = sprite._replace(x=start.x + (sprite.x - start.x) * eased, y=start.y + (sprite.y - start.y) * eased)
            (flying if start.x != sprite.x or start.home != sprite.home else resting).append(here)
    return resting + flying


def _write(surface: pygame.Surface, text: str, x: int, y: int, size: int = 24, colour: Colour = _TEXT) -> None:
    text = "".join(letter if letter.isprintable() else "?" for letter in text[-60:])
    while _lettering(text, size, colour).width > surface.width - x - 10:
        text = "..." + text[4:]
    surface.blit(_lettering(text, size, colour), (x, y))


def _bar(surface: pygame.Surface, x: int, y: int, share: float, colour: Colour) -> None:
    width = PANEL - x - 66
    pygame.draw.rect(surface, _TRACK, (x, y + 1, width, 14), border_radius=3)
    pygame.draw.rect(surface, colour, (x, y + 1, round(width * min(max(share, 0), 1)), 14), border_radius=3)
    _write(surface, f"{share:.0%}", PANEL - 58, y)


def _draw_panel(panel: pygame.Surface, playback: Playback, number: int, status: str, keys: Keys) -> None:
    frame = playback.frame(number)
    panel.fill(_DARK)
    _write(panel, playback.player, 18, 18, 34)
    _write(panel, playback.title, 18, 54, colour=_DIM)
    _write(panel, f"Moves: {number}", 18, 80, colour=_DIM)
    if frame.ending:
        for line, words in enumerate(frame.ending.split(": ")):
            _write(panel, words, 18, 134 + 36 * line, 24 if line or len(words) > 15 else 40, _GOLD)
    elif favourites := frame.favourites():
        _write(panel, "Best moves", 18, 134, colour=_DIM)
        for row, (move, share) in enumerate(favourites):
            colour = _GOLD if move == frame.move else _DIM
            _write(panel, move, 18, 164 + 28 * row, colour=_GOLD if move == frame.move else _TEXT)
            _bar(panel, 90, 164 + 28 * row, share, colour)
    else:
        _write(panel, f"Next: {frame.move}", 18, 134, colour=_GOLD)
    if frame.win_chance is not None:
        _write(panel, "Its chance of winning", 18, 326, colour=_DIM)
        _bar(panel, 18, 354, frame.win_chance, (110, 205, 140))
    top = panel.height - 14 - 26 * len(keys)
    _write(panel, status, 18, top - 36, colour=_GOLD)
    for row, (key, meaning) in enumerate(keys):
        _write(panel, key, 18, top + 26 * row, 22)
        _write(panel, meaning, 118, top + 26 * row, 22, _DIM)


def picture(
    playback: Playback, number: int, progress: float = 0.0, status: str = "", keys: Keys = ()
) -> pygame.Surface:
    """Draw a position with its panel.

    Args:
        playback: The game.
        number: The number of moves that have been played.
        progress: How far the next move has come, from 0 to 1.
        status: A line for the panel, such as "Paused".
        keys: The keys that the panel lists.
    """
    surface, now = pygame.Surface(SIZE, depth=32), playback.frame(number).view
    sprites = sprites_between(now, playback.frame(number + 1).view, progress) if progress else drawing.lay_out(now)
    drawing.draw(surface, sprites, now.column_count)
    _draw_panel(surface.subsurface((drawing.SIZE[0], 0, PANEL, SIZE[1])), playback, number, status, keys)
    return surface
