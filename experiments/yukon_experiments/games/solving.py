"""The solver over many deals."""

import functools
import time
from collections.abc import Iterator
from typing import Any

from yukon_agents import solve
from yukon_agents.players.registry import checked_version
from yukon_agents.solver.solution import DEFAULT_MEGABYTES, DEFAULT_NODES, VERSION, warm_up
from yukon_env.errors import one_of, whole_number
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.support.workers import Batches, Spread, isolated

SOLVER = "solver"
SOLVER_DEFAULTS = {"nodes": DEFAULT_NODES, "megabytes": DEFAULT_MEGABYTES, "version": VERSION}


def solver_options(options: dict[str, Any]) -> dict[str, Any]:
    """The arguments for `solve`, from options written after the name. A version is only checked."""
    checked = {
        one_of("an option of solver", key, SOLVER_DEFAULTS): whole_number(key, options[key], 1) for key in options
    }
    checked_version(SOLVER, checked.pop("version", None), [VERSION])
    return checked


def solve_game(game: Record, **budget: Any) -> Record:
    """The record with the solver's verdict, moves, nodes and seconds added."""
    warm_up()
    start, started = start_of(game), time.perf_counter()
    solution = solve(start, **budget)
    seconds = round(time.perf_counter() - started, 6)
    return game | {"verdict": solution.verdict, "moves": solution.moves, "nodes": solution.nodes, "seconds": seconds}


def _solve_batch(games: list[tuple[int, Record]], budget: dict[str, int]) -> list[tuple[int, Record]]:
    return [(place, solve_game(game, **budget)) for place, game in games]


def solve_in_order(games: Iterator[Record], spread: Spread, **budget: int) -> Iterator[Record]:
    batches, early, due = Batches(), {}, 0
    for solved in spread(
        isolated(functools.partial(_solve_batch, part, budget)) for part in batches.cut(enumerate(games))
    ):
        early.update(solved)
        while due in early:
            batches.note(early[due]["seconds"])
            yield early.pop(due)
            due += 1
