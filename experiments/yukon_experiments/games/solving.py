"""The solver over many deals."""

import functools
import time
from collections.abc import Iterator

from yukon_agents import solve
from yukon_agents.solver.restarts import warm_up
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.support.workers import Batches, Spread


def solve_game(game: Record, **budget: int) -> Record:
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
    for solved in spread(functools.partial(_solve_batch, batch, budget) for batch in batches.cut(enumerate(games))):
        early.update(solved)
        while due in early:
            batches.note(early[due]["seconds"])
            yield early.pop(due)
            due += 1
