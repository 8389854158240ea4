"""Pictures of the table, from a `View` or a board observation."""

import io
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pygame

from yukon_env.arrays import Array
from yukon_env.constants import COLUMNS
from yukon_env.render import card_art
from yukon_env.text.view import View

SIZE = (688, 720)
FELT = (22, 96, 62)
_MARGIN, _PITCH, _TABLEAU_TOP = 14, 96, 144
_STRIP, _DOWN_STRIP = 26, 9  # what shows of a covered card when there is room


class Sprite(NamedTuple):
    """One card, and where to draw it."""

    card: int | None  # None if face down
    x: float
    y: float
    strip: int = _STRIP
    width: float = 1.0  # below 1 while the card turns

    @property
    def home(self) -> bool:
        """Whether the card lies on a foundation."""
        return self.y == _MARGIN


def _left(column: int, columns: int = COLUMNS) -> int:
    """Return the x coordinate of a column. Fewer than seven columns are centred."""
    return _MARGIN + (column + (COLUMNS - columns) // 2) * _PITCH


def lay_out(observation: Any) -> list[Sprite]:
    """Return where every card lies, in drawing order. A long column closes up, and its lettering shrinks to fit."""
    view = View.of(observation)
    sprites = [
        Sprite(4 * rank + suit, _left(3 + suit), _MARGIN)
        for suit, height in enumerate(view.home)
        for rank in range(height)
    ]
    for column, (cards, down) in enumerate(zip(view.columns, view.down, strict=True)):
        room = SIZE[1] - _TABLEAU_TOP - _STRIP
        down_strip = _DOWN_STRIP if down * _DOWN_STRIP + len(cards) * _STRIP <= room else 4
        strip = min(_STRIP, (room - down * down_strip) // max(1, len(cards)))
        left = _left(column, view.column_count)
        sprites += [Sprite(None, left, _TABLEAU_TOP + depth * down_strip) for depth in range(down)]
        top = _TABLEAU_TOP + down * down_strip
        sprites += [Sprite(card, left, top + depth * strip, strip) for depth, card in enumerate(cards)]
    return sprites


def draw(surface: pygame.Surface, sprites: Iterable[Sprite], columns: int = COLUMNS) -> None:
    """Draw the table with this many columns, and then the cards."""
    surface.fill(FELT, (0, 0, *SIZE))
    surface.blits([(card_art.place(suit), (_left(3 + suit), _MARGIN)) for suit in range(4)])
    surface.blits([(card_art.place(), (_left(column, columns), _TABLEAU_TOP)) for column in range(columns)])
    for card, x, y, strip, width in sprites:
        art = card_art.back() if card is None else card_art.face(card, strip)
        if width < 1:
            art = pygame.transform.smoothscale(art, (card_art.WIDTH * width, card_art.HEIGHT))
        surface.blit(art, (x + (card_art.WIDTH - art.width) / 2, y))


def picture(observation: Any) -> pygame.Surface:
    """Return a picture of the table."""
    surface = pygame.Surface(SIZE, depth=32)
    view = View.of(observation)
    draw(surface, lay_out(view), view.column_count)
    return surface


def pixels(surface: pygame.Surface) -> Array:
    """Return a picture as a (height, width, 3) array."""
    return np.ascontiguousarray(pygame.surfarray.array3d(surface).swapaxes(0, 1))


def png(observation: Any) -> bytes:
    """Return a picture of the table as the bytes of a PNG file."""
    file = io.BytesIO()
    pygame.image.save(picture(observation), file, "png")
    return file.getvalue()
