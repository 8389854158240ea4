"""Running the solver on many deals, and its options when it is named like an agent."""

import functools
from collections.abc import Iterator, Mapping

from yukon_agents import solve
from yukon_agents.players.registry import checked_version
from yukon_agents.solver.solution import DEFAULT_MEGABYTES, DEFAULT_NODES, VERSION
from yukon_env.errors import one_of, whole_number
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.support.clock import clock
from yukon_experiments.support.workers import Batches, WorkerPool, isolated

SOLVER = "solver"
SOLVER_DEFAULTS = {"nodes": DEFAULT_NODES, "megabytes": DEFAULT_MEGABYTES, "version": VERSION}


def solver_options(options: Mapping[str, object]) -> dict[str, int]:
    """Return the keyword arguments for `solve`, given the options that follow the name "solver".

    Raises:
        YukonError: If an option is unknown or not a positive whole number, or if the version is retired.
    """
    checked = {
        one_of("an option of solver", key, SOLVER_DEFAULTS): whole_number(key, options[key], 1) for key in options
    }
    checked_version(SOLVER, checked.pop("version", None), [VERSION])
    return checked


def solve_game(game: Record, **budget: int) -> Record:
    """Solve a stored start, and return its record with `verdict`, `moves`, `nodes` and `seconds` added."""
    start, started = start_of(game), clock()
    solution = solve(start, **budget)
    seconds = round(clock() - started, 6)
    return game | {"verdict": solution.verdict, "moves": solution.moves, "nodes": solution.nodes, "seconds": seconds}


def _solve_batch(games: list[tuple[int, Record]], budget: dict[str, int]) -> list[tuple[int, Record]]:
    return [(place, solve_game(game, **budget)) for place, game in games]


def solve_in_order(games: Iterator[Record], pool: WorkerPool, **budget: int) -> Iterator[Record]:
    """Run `solve_game` on the pool's workers, and yield the results in the order of the games."""
    batches, finished, due = Batches(), {}, 0
    tasks = (isolated(functools.partial(_solve_batch, part, budget)) for part in batches.cut(enumerate(games)))
    for solved in pool(tasks):
        finished.update(solved)
        while due in finished:
            batches.note(finished[due]["seconds"])
            yield finished.pop(due)
            due += 1
