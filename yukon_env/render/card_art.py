"""Pictures of single cards. They are drawn large and scaled down, which smooths their edges."""

import functools
import math

import pygame

from yukon_env.constants import RANKS

WIDTH, HEIGHT = 84, 116
_ZOOM = 3
_RED, _BLACK, _PAPER, _EDGE, _BLUE = (196, 24, 36), (24, 26, 32), (253, 252, 247), (120, 124, 120), (38, 72, 140)

# Where the pips of each number card stand in the left half, with x and y from -1 to 1.
_CORNERS, _EIGHT = [(-1, -1), (-1, 1)], [(-1, -1), (-1, -1 / 3), (-1, 1 / 3), (-1, 1)]
_PIPS: list[list[tuple[float, float]]] = [
    [(0, 0)],
    [(0, -1), (0, 1)],
    [(0, -1), (0, 0), (0, 1)],
    [*_CORNERS],
    [*_CORNERS, (0, 0)],
    [*_CORNERS, (-1, 0)],
    [*_CORNERS, (-1, 0), (0, -0.5)],
    [*_CORNERS, (-1, 0), (0, -0.5), (0, 0.5)],
    [*_EIGHT, (0, 0)],
    [*_EIGHT, (0, -2 / 3), (0, 2 / 3)],
]


def lettering(text: str, size: float, colour: tuple[int, ...]) -> pygame.Surface:
    """Return text as a picture."""
    pygame.font.init()  # a font made earlier would not survive a user's pygame.quit()
    return pygame.Font(None, round(size)).render(text, True, colour)


def _draw_suit(surface: pygame.Surface, suit: int, x: float, y: float, radius: float, colour: tuple[int, ...]) -> None:
    """Draw a suit symbol from shapes, since the default font has none."""

    def polygon(points: list[tuple[float, float]]) -> None:
        pygame.draw.polygon(surface, colour, [(x + radius * a, y + radius * b) for a, b in points])

    turns = [step * math.tau / 60 for step in range(60)]
    heart = [
        (math.sin(t) ** 3, (-13 * math.cos(t) + 5 * math.cos(2 * t) + 2 * math.cos(3 * t) + math.cos(4 * t) - 2.5) / 15)
        for t in turns
    ]
    if suit == 0:
        for a, b, size in ((0, -0.53, 0.47), (-0.53, 0.2, 0.47), (0.53, 0.2, 0.47), (0, 0, 0.25)):
            pygame.draw.circle(surface, colour, (x + radius * a, y + radius * b), radius * size)
    elif suit == 1:
        polygon([(0, -1.05), (0.8, 0), (0, 1.05), (-0.8, 0)])
    else:
        polygon(heart if suit == 2 else [(0.92 * a, -0.85 * b - 0.2) for a, b in heart])
    if suit in (0, 3):
        polygon([(0, 0), (0.12, 0.65), (0.36, 1), (-0.36, 1), (-0.12, 0.65)])


def _blank(fill: tuple[int, ...], edge: tuple[int, ...]) -> pygame.Surface:
    surface = pygame.Surface((WIDTH * _ZOOM, HEIGHT * _ZOOM), pygame.SRCALPHA)
    surface.fill((*edge[:3], 0))
    pygame.draw.rect(surface, fill, surface.get_rect(), border_radius=7 * _ZOOM)
    pygame.draw.rect(surface, edge, surface.get_rect(), _ZOOM, border_radius=7 * _ZOOM)
    return surface


def _finished(surface: pygame.Surface) -> pygame.Surface:
    small = pygame.transform.smoothscale(surface, (WIDTH, HEIGHT))
    alpha = pygame.surfarray.pixels_alpha(small)
    alpha[alpha > 240] = 255  # scaling rounds down, which would let the card beneath show through
    return small


@functools.cache
def face(card: int, strip: int = 26) -> pygame.Surface:
    """Return a card whose rank and suit fit into its top `strip` pixels, which is all that shows of it in a column."""
    rank, suit = divmod(card, 4)
    colour, surface, z = _RED if suit in (1, 2) else _BLACK, _blank(_PAPER, _EDGE), _ZOOM
    name, middle = RANKS[rank].replace("T", "10"), (strip + 1) / 2 * z
    index = lettering(name, (strip + 4) * 1.1 * z, colour)
    capital = lettering("K", (strip + 4) * 1.1 * z, colour).get_bounding_rect()
    surface.blit(index, (6 * z, middle - capital.centery))
    _draw_suit(surface, suit, (WIDTH - 15) * z, middle, (strip + 2) * 0.32 * z, colour)
    x, y = WIDTH / 2 * z, 70 * z
    if rank < 10:
        for a, b in _PIPS[rank]:
            for side in {a, -a}:
                _draw_suit(surface, suit, x + side * 20 * z, y + b * 29 * z, (8.5 if rank else 24) * z, colour)
    else:
        pygame.draw.rect(surface, (250, 238, 200), (10 * z, 31 * z, 64 * z, 77 * z), border_radius=4 * z)
        pygame.draw.rect(surface, colour, (10 * z, 31 * z, 64 * z, 77 * z), z, border_radius=4 * z)
        letter = lettering(name, 56 * z, colour)
        surface.blit(letter, letter.get_rect(center=(x, y - 12 * z)))
        _draw_suit(surface, suit, x, y + 20 * z, 12 * z, colour)
    return _finished(surface)


@functools.cache
def back() -> pygame.Surface:
    """Return the back of a card."""
    surface = _blank(_BLUE, (225, 230, 240))
    surface.set_clip(surface.get_rect().inflate(-10 * _ZOOM, -10 * _ZOOM))
    for start in range(-HEIGHT * _ZOOM, (WIDTH + HEIGHT) * _ZOOM, 10 * _ZOOM):
        for slope in (-1, 1):
            pygame.draw.line(surface, (92, 128, 196), (start, 0), (start + slope * HEIGHT * _ZOOM, HEIGHT * _ZOOM), 4)
    return _finished(surface)


@functools.cache
def place(suit: int | None = None) -> pygame.Surface:
    """Return the outline of an empty column, or of the foundation of a suit."""
    surface = _blank((0, 0, 0, 40), (255, 255, 255, 80))
    if suit is not None:
        _draw_suit(surface, suit, WIDTH / 2 * _ZOOM, HEIGHT / 2 * _ZOOM, 20 * _ZOOM, (255, 255, 255, 70))
    return _finished(surface)
