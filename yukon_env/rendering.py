"""The render modes. They are given the board observation alone, so none can show a face-down card."""

from itertools import zip_longest
from typing import Any

import gymnasium as gym

from yukon_env.board import FACE_DOWN, NO_CARD
from yukon_env.cards import SUITS
from yukon_env.notation import CARD_NAMES

RENDER_MODES = ["human", "rgb_array", "ansi"]
RENDER_FPS = 4


def as_text(observation: Any, colour: bool = False) -> str:
    """The table as a player sees it: foundations above, columns side by side, `##` for a face-down card."""

    def cell(code: int) -> str:
        if code in (NO_CARD, FACE_DOWN):
            return "##" if code == FACE_DOWN else "  "
        name = CARD_NAMES[code - 1]
        return f"\x1b[{31 if name[1] in 'DH' else 30};107m{name}\x1b[0m" if colour else name

    heights = observation["foundations"].tolist()
    tops = [cell(4 * height + suit - 3) if height else f"{SUITS[suit]}-" for suit, height in enumerate(heights)]
    columns = [[cell(code) for code in row if code] or [".."] for row in observation["tableau"].tolist()]
    rows = ["  ".join(row).rstrip() for row in zip_longest(*columns, fillvalue="  ")]
    return "\n".join(["Home:       " + "  ".join(tops), "", *rows]) + "\n"


class Renderer:
    """Imports pygame only when a picture is asked for."""

    def __init__(self, mode: str | None) -> None:
        self.mode = mode
        self._window: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self.mode,)  # a copy opens its own window

    def render(self, observation: Any) -> Any:
        if self.mode is None:
            gym.logger.warn('render() draws nothing without a render_mode, such as render_mode="ansi"')
            return None
        if self.mode == "ansi":
            return as_text(observation)
        from yukon_env import drawing
        from yukon_env.window import Window

        if self.mode == "rgb_array":
            return drawing.pixels(drawing.picture(observation))
        self._window = self._window or Window(drawing.SIZE)
        self._window.show(drawing.picture(observation), RENDER_FPS)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None
