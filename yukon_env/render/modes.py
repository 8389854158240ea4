"""The render modes. They draw a `View`, so they cannot show a face-down card."""

from itertools import zip_longest
from typing import Any

import gymnasium as gym

from yukon_env.constants import SUITS
from yukon_env.rules import FULL_RANKS
from yukon_env.text.notation import CARD_NAMES
from yukon_env.text.view import View

RENDER_MODES = ["human", "rgb_array", "ansi"]
RENDER_FPS = 4


def as_text(observation: Any, colour: bool = False) -> str:
    """Return the table as a player sees it: the foundations above the columns, with `##` for a face-down card."""

    def cell(card: int) -> str:
        name = CARD_NAMES[card]
        return f"\x1b[{31 if name[1] in 'DH' else 30};107m{name}\x1b[0m" if colour else name

    view = View.of(observation)
    tops = [cell(4 * height + suit - 4) if height else f"{SUITS[suit]}-" for suit, height in enumerate(view.home)]
    columns = [
        ["##"] * down + [*map(cell, cards)] or [".."] for cards, down in zip(view.columns, view.down, strict=True)
    ]
    rows = ["  ".join(row).rstrip() for row in zip_longest(*columns[: view.column_count], fillvalue="  ")]
    heading = [] if view.ranks == FULL_RANKS else [f"Ranks: {view.ranks}"]
    return "\n".join([*heading, "Home:       " + "  ".join(tops), "", *rows]) + "\n"


class Renderer:
    """Renders in one of the modes. It imports pygame only when a picture is asked for."""

    def __init__(self, mode: str | None) -> None:
        self.mode = mode
        self._window: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self.mode,)  # a copy opens its own window

    def render(self, observation: Any) -> Any:
        """Return a view as text or pixels, or draw it in the window."""
        if self.mode is None:
            gym.logger.warn('render() draws nothing without a render_mode, such as render_mode="ansi"')
            return None
        if self.mode == "ansi":
            return as_text(observation)
        from yukon_env.render import drawing
        from yukon_env.render.window import Window

        if self.mode == "rgb_array":
            return drawing.pixels(drawing.picture(observation))
        self._window = self._window or Window(drawing.SIZE)
        self._window.show(drawing.picture(observation), RENDER_FPS)
        return None

    def close(self) -> None:
        """Close the window, if one is open."""
        if self._window is not None:
            self._window.close()
            self._window = None
