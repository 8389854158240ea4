"""One agent playing one game. The agent gets the board observation and the action mask, and never the `Game`."""

import math
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import TypeVar

import numpy as np

from yukon_agents import Agent
from yukon_agents.cancelling import Cancelled, cancellable, check_cancelled
from yukon_env import MAX_STEPS, Game, YukonError
from yukon_env.arrays import Array
from yukon_env.observations.registry import Observations
from yukon_env.text.notation import checked_action
from yukon_experiments.support.clock import clock, cpu_clock

FAULTS = ("error", "illegal", "timeout")  # the outcomes that are the agent's own doing
# Windows counts CPU time in steps of 15.6 ms, so a game of fewer than 20 steps is measured by the clock instead.
_MIN_CPU_SECONDS = 0.3 if sys.platform == "win32" else 0.0
Result = TypeVar("Result")


def ending(game: Game) -> str | None:
    """Return how the game has ended, or None if it goes on.

    The endings are "won", "stuck" and "hopeless", which is "stuck" proved by a longer search than the environment's.
    """
    if game.won:
        return "won"
    if game.stuck:
        return "stuck"
    return "hopeless" if game.hopeless() else None


def view(game: Game) -> tuple[Observations, Array]:
    """Return the arguments of an agent's `act` and `analyse`: the board observation and the `(152,)` action mask."""
    return game.observe(), game.action_mask().astype(np.int8)


@dataclass
class Played:
    """The result of one game, and what it cost.

    Attributes:
        moves: The moves that were played, as text.
        outcome: One of the values of `ending`, "truncated", or one of `FAULTS`.
        seconds: The time by the clock that was spent in the agent's `reset` and `act`.
        error: The cause of a fault.
        cpu_seconds: The CPU time of all threads during those calls, or None if the agent's process died.
        work: How much each count in the agent's dict `work` grew during the game.
    """

    moves: list[str]
    outcome: str = "timeout"
    seconds: float = 0.0
    error: str | None = None
    cpu_seconds: float | None = None
    work: dict[str, float] = field(default_factory=dict)

    def timed(self, method: Callable[..., Result], *arguments: object) -> Result:
        """Call a method with the arguments, add its time to the game's, and return its result."""
        cpu_started, started = cpu_clock(), clock()
        try:
            return method(*arguments)
        finally:
            self.seconds += clock() - started
            self.cpu_seconds = (self.cpu_seconds or 0.0) + cpu_clock() - cpu_started

    def costs(self) -> dict[str, object]:
        """Return the fields `seconds`, `cpu_seconds` and `work` of a stored game."""
        cpu_seconds = self.seconds if self.seconds < _MIN_CPU_SECONDS else self.cpu_seconds
        return {
            "seconds": round(self.seconds, 6),
            "cpu_seconds": cpu_seconds and round(cpu_seconds, 6),
            "work": self.work,
        }


class _TimedOut(BaseException):
    """A game has passed its time limit. It is not an `Exception`, so that the agent's own handlers let it through."""


def printable(text: str) -> str:
    """Return the text with any character escaped that UTF-8 cannot hold."""
    return text.encode(errors="backslashreplace").decode()


def error_text(error: BaseException) -> str:
    """Return an exception's type and message as one short, printable line, even if its `__str__` fails."""
    return printable(" ".join("".join(traceback.format_exception_only(error)).split()))[:500]


def _work_so_far(agent: Agent) -> dict[str, float]:
    work = getattr(agent, "work", None)
    return {
        str(name): int(count) if isinstance(count, Integral) else float(count)
        for name, count in (work.items() if isinstance(work, Mapping) else ())
        if isinstance(count, Real) and math.isfinite(count)
    }


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    """Raise `_TimedOut` in the block once the time is up.

    It is raised by `check_cancelled`. In the main thread on Unix, a signal also interrupts code that never calls that.
    """
    deadline = clock() + (seconds or math.inf)

    def check() -> None:
        if clock() > deadline:
            raise _TimedOut

    def set_alarm(*_: object) -> None:
        check()
        signal.setitimer(signal.ITIMER_REAL, max(deadline - clock(), 0.01))  # compiling can postpone the deadline

    with cancellable(check):
        if not (seconds and hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()):
            yield
            return
        usual_handler = signal.signal(signal.SIGALRM, set_alarm)
        try:
            set_alarm()
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, usual_handler)


def _play_moves(agent: Agent, game: Game, played: Played, on_move: Callable[[int], None] | None) -> str:
    """Play the agent's moves until the game ends, and return the outcome."""
    for _ in range(MAX_STEPS):
        if outcome := ending(game):
            return outcome
        action = played.timed(agent.act, *view(game))
        check_cancelled()
        try:
            action = checked_action(action)
            game.play(action)
        except YukonError as error:
            played.error = printable(str(error))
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
) -> Played:
    """Let an agent play a copy of a game to its end. If it raises, plays an illegal move or times out, it loses.

    Args:
        agent: The agent.
        game: The starting position, which is not changed.
        seed: The seed for the agent's `reset`.
        timeout: The time limit for the whole game, in seconds.
        on_move: Called with each action after it is played.

    Raises:
        Cancelled: If an enclosing `cancellable` block stops the work.
    """
    game, played, folder = game.copy(), Played([]), Path.cwd()
    try:
        with _time_limit(timeout):
            played.timed(agent.reset, seed, game.rules)
            before = _work_so_far(agent)
            played.outcome = _play_moves(agent, game, played, on_move)
            played.work = {name: count - before.get(name, 0) for name, count in _work_so_far(agent).items()}
    except _TimedOut:
        played.outcome, played.error = "timeout", f"timed out after {timeout:g} s"
    except (Cancelled, KeyboardInterrupt):
        raise
    except BaseException as error:
        played.outcome, played.error = "error", error_text(error)
    finally:
        if not folder.samefile("."):  # every relative path would now mean another file
            os.chdir(folder)
            played.outcome, played.error = "error", played.error or "the agent changed the working directory"
    played.moves = game.moves
    return played
