"""A window that shows pictures."""

import os
import sys

import pygame

from yukon_env.errors import NoDisplayError


class Window:
    """A resizable window. Making one raises `NoDisplayError` where it could not be seen."""

    def __init__(self, size: tuple[int, int]) -> None:
        # Asked to look for a display where there is none, Wayland's library prints an error of its own.
        if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
            raise NoDisplayError("no display to open a window on")
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # else the program, and any fork of it, ignores SIGTERM
        try:
            pygame.display.init()
        except pygame.error as error:
            raise NoDisplayError(f"no display to open a window on: {error}") from None
        # With no display SDL falls back to a driver that shows nothing. That is fine only if the user chose it.
        if pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get("SDL_VIDEODRIVER"):
            pygame.display.quit()
            raise NoDisplayError("no display to open a window on")
        room = (pygame.display.get_desktop_sizes()[0][1] - 80) / size[1]
        self._window = pygame.Window("Yukon", pygame.Vector2(size) * min(1.0, room), resizable=True)
        self._clock = pygame.time.Clock()

    def show(self, picture: pygame.Surface, fps: float) -> None:
        """Draw the picture as large as it fits, and wait for the end of the frame."""
        pygame.event.pump()
        screen = self._window.get_surface()
        area = picture.get_rect().fit(screen.get_rect())
        screen.fill(picture.get_at((0, 0)))
        screen.blit(picture if area.size == picture.size else pygame.transform.smoothscale(picture, area.size), area)
        self._window.flip()
        self._clock.tick(fps)

    def close(self) -> None:
        """Close this window only."""
        self._window.destroy()  # pygame.quit() would also close the windows of other environments
