"""One agent playing one game. The agent gets the board observation and the mask, and never the `Game`."""

import math
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from yukon_agents import Agent, Rules
from yukon_env import MAX_STEPS, Game, YukonError
from yukon_env.text.notation import checked_action

FAULTS = ("error", "illegal", "timeout")  # outcomes that are the agent's own doing


def ending(game: Game) -> str | None:
    """How the game has ended, if it has. "hopeless" is "stuck" proved by a longer search than the environment's."""
    if game.won:
        return "won"
    if game.stuck:
        return "stuck"
    return "hopeless" if game.hopeless() else None


def view(game: Game) -> tuple[Any, np.ndarray]:
    """The arguments of `act` and `analyse`."""
    return game.observe(), game.action_mask().astype(np.int8)


@dataclass
class Played:
    """A game as it ended, and what it cost. The times are those spent in the agent's `reset` and `act`."""

    moves: list[str]
    outcome: str = "timeout"  # until the game has ended
    seconds: float = 0.0  # by the clock
    error: str | None = None
    cpu_seconds: float | None = None  # of all threads; not known of a process that died
    work: dict[str, float] = field(default_factory=dict)  # by how much the agent's counts of that name grew

    def timed(self, method: Callable[..., Any], *arguments: Any) -> Any:
        """Call the method, and add its time to the game's."""
        cpu_started, started = time.process_time(), time.perf_counter()
        try:
            return method(*arguments)
        finally:
            self.seconds += time.perf_counter() - started
            self.cpu_seconds = (self.cpu_seconds or 0.0) + time.process_time() - cpu_started


class _OutOfTime(BaseException):
    """Not an Exception, so that an agent's own `except Exception` lets it through."""


def error_text(error: BaseException) -> str:
    """One short line that any file can hold, whatever the error's own text does."""
    text = " ".join("".join(traceback.format_exception_only(error)).split())
    return text.encode(errors="backslashreplace").decode()[:500]


def _work_so_far(agent: Agent) -> dict[str, float]:
    counts = work.items() if isinstance(work := getattr(agent, "work", None), Mapping) else ()
    return {
        str(name): int(count) if isinstance(count, Integral) else float(count)
        for name, count in counts
        if isinstance(count, Real) and math.isfinite(count)
    }


@contextmanager
def _alarm(seconds: float | None) -> Iterator[None]:
    """Raises `_OutOfTime` inside a move that takes too long. Only Unix has the signal, and only for the main thread."""

    def ring(*_: object) -> None:
        raise _OutOfTime

    if seconds is None or not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)


def _play_moves(agent: Agent, game: Game, played: Played, deadline: float, on_move: Any, most_moves: int) -> str:
    """Gives the outcome."""
    for _ in range(most_moves):
        if outcome := ending(game):
            return outcome
        action = played.timed(agent.act, *view(game))
        if time.monotonic() > deadline:
            raise _OutOfTime
        try:
            game.play(action := checked_action(action))
        except YukonError as error:
            played.error = str(error).encode(errors="backslashreplace").decode()
            return "illegal"
        if on_move:
            on_move(action)
    return ending(game) or "truncated"


def play_game(
    agent: Agent,
    game: Game,
    seed: int = 0,
    timeout: float | None = None,
    *,
    on_move: Callable[[int], None] | None = None,
    most_moves: int = MAX_STEPS,
) -> Played:
    """Play a copy of the game to its end. An agent that raises, plays an illegal move or runs out of time loses.

    `on_move` hears each action. Where it is given, a process of its own is assumed, which no user interrupts.
    """
    game, played, folder = game.copy(), Played([]), Path.cwd()
    deadline = time.monotonic() + (timeout or math.inf)
    try:
        with _alarm(timeout):
            played.timed(agent.reset, seed, Rules(game.foundation_return))
            before = _work_so_far(agent)
            played.outcome = _play_moves(agent, game, played, deadline, on_move, most_moves)
            played.work = {name: count - before.get(name, 0) for name, count in _work_so_far(agent).items()}
    except _OutOfTime:
        played.outcome, played.error = "timeout", f"no end within {timeout:g} s"
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) and not on_move:
            raise
        played.outcome, played.error = "error", error_text(error)
    finally:
        if not folder.samefile("."):  # every relative path would now mean another file
            os.chdir(folder)
            played.outcome, played.error = "error", played.error or "the agent changed the working directory"
    played.moves = game.moves
    return played
