"""One agent playing one game. The agent gets the board observation and the mask, and never the `Game`."""

import ctypes
import os
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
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
    moves: list[str]
    outcome: str = "timeout"  # until the game has ended
    seconds: float = 0.0  # spent in the agent
    error: str | None = None


class _OutOfTime(BaseException):
    """Not an Exception, so that an agent's own `except Exception` lets it through."""


def error_text(error: BaseException) -> str:
    """One short line that any file can hold, whatever the error's own text does."""
    text = " ".join("".join(traceback.format_exception_only(error)).split())
    return text.encode(errors="backslashreplace").decode()[:500]


def play_here(
    agent: Agent, game: Game, seed: int, played: Played, on_move: Callable[[int], None] | None = None
) -> None:
    """Play the game itself. Where `on_move` is given, a process of its own is assumed, which no user interrupts."""
    outcome, folder, started = ending(game), Path.cwd(), time.perf_counter()
    try:
        agent.reset(seed, Rules(game.foundation_return))
        played.seconds += time.perf_counter() - started
        for _ in range(MAX_STEPS):
            if outcome:
                break
            seen, started = view(game), time.perf_counter()
            action = agent.act(*seen)
            played.seconds += time.perf_counter() - started
            try:
                game.play(action := checked_action(action))
            except YukonError as error:
                outcome, played.error = "illegal", str(error).encode(errors="backslashreplace").decode()
            else:
                outcome = ending(game)
                if on_move:
                    on_move(action)
    except BaseException as error:
        if isinstance(error, _OutOfTime) or (isinstance(error, KeyboardInterrupt) and not on_move):
            raise
        played.seconds += time.perf_counter() - started
        outcome, played.error = "error", error_text(error)
    finally:
        if not folder.samefile("."):  # every relative path would now mean another file
            os.chdir(folder)
            outcome, played.error = "error", played.error or "the agent changed the working directory"
    played.moves, played.outcome = game.moves, outcome or "truncated"


def play_game(agent: Agent, game: Game, seed: int = 0, timeout: float | None = None) -> Played:
    """Play a copy of the game to its end. An agent that raises, plays an illegal move or runs out of time loses."""
    game, played = game.copy(), Played([])
    if timeout is None:
        play_here(agent, game, seed, played)
        return played

    # Signals would work only in a main thread on Unix, and Dask's tasks run in other threads.
    def guarded() -> None:
        try:
            play_here(agent, game, seed, played)
        except _OutOfTime:
            pass
        except KeyboardInterrupt as interrupt:
            interrupts.append(interrupt)

    interrupts: list[KeyboardInterrupt] = []
    thread = threading.Thread(target=guarded, daemon=True)
    thread.start()
    try:
        thread.join(timeout)
    finally:
        late, moves = thread.is_alive(), game.moves
        if late:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_OutOfTime))
            thread.join(0.5)  # one that sleeps in C code ends when it wakes
    if interrupts:
        raise interrupts[0]
    return Played(moves, "timeout", timeout, f"no end within {timeout:g} s") if late else played
