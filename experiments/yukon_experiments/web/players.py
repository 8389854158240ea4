"""Whoever gives the page's hints, and plays when it is watched."""

import functools
import threading
from concurrent.futures import ThreadPoolExecutor, wait

from flask import abort

from yukon_agents import load, solve
from yukon_agents.analysis import hints
from yukon_agents.names import split_options
from yukon_env import Game, YukonError
from yukon_experiments.games.playing import error_text
from yukon_experiments.games.solving import SOLVER, solver_options
from yukon_experiments.support.sandbox import Sandbox, start_clock
from yukon_experiments.web import table
from yukon_experiments.web.work import Check, holding

HINT_SECONDS = 30
_GRACE = 2.0  # seconds for a cancelled hint to end by itself, which spares the next a new process
_load = functools.cache(load)


class Player:
    """The default agent, which is trusted to answer soon."""

    name, chosen, looks = table.HINT_AGENT, False, False

    def plan(self, game: Game, check: Check) -> list[str]:
        return table.hint(game)

    def close(self) -> None:
        pass


def _plan(name: str, game: Game) -> list[str]:
    """In the sandbox."""
    base, options = split_options(name)
    if base == SOLVER:
        return solve(game, **solver_options(options)).moves
    agent = _load(name)
    start_clock()
    try:
        return hints.hint(agent, game)
    except BaseException as error:  # the server may not know the error's class
        raise YukonError(str(error) if isinstance(error, YukonError) else error_text(error)) from None


class ChosenPlayer(Player):
    """Any agent, in a process of its own, so that its crash or hang cannot take the table along."""

    def __init__(self, name: str) -> None:
        self.name, self.chosen, self.looks = name, True, split_options(name)[0] == SOLVER
        self._sandbox, self._caller, self._lock = Sandbox(), ThreadPoolExecutor(1), threading.Lock()
        try:  # a bad name shows now
            self._sandbox.call(functools.partial(_prepare, name))
        except BaseException:
            self.close()
            raise

    def plan(self, game: Game, check: Check) -> list[str]:
        with holding(self._lock, check):
            call = self._caller.submit(self._sandbox.call, functools.partial(_plan, self.name, game), HINT_SECONDS)
            try:
                while not wait([call], _GRACE).done:
                    check()
            except BaseException:
                self._sandbox.close()
                self._sandbox = Sandbox()
                raise
        try:
            return call.result()
        except YukonError as error:
            abort(502, f"The agent {self.name} failed: {error}")

    def close(self) -> None:
        self._sandbox.close()


def _prepare(name: str) -> None:
    if split_options(name)[0] == SOLVER:
        _plan(name, Game(1))
    else:
        _load(name)
