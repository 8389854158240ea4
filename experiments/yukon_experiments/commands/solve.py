import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from tqdm import tqdm

from yukon_agents.solver.solution import DEFAULT_MEGABYTES, DEFAULT_NODES
from yukon_experiments.commands import add_rule_argument, add_worker_arguments
from yukon_experiments.games.deal_lists import Deal, checked_boards, checked_deals
from yukon_experiments.games.records import Record, identity
from yukon_experiments.games.solving import solve_game, solve_in_order, solver_options
from yukon_experiments.support.intervals import rate_text
from yukon_experiments.support.workers import spread_over


def add_arguments(parser: ArgumentParser) -> None:
    games = parser.add_mutually_exclusive_group(required=True)
    games.add_argument("--deals", metavar="FIRST-LAST", help="also one number, or a comma list")
    games.add_argument("--board", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each deal, with its moves")
    budget = "give up beyond this (default: %(default)s)"
    parser.add_argument("--nodes", type=int, default=DEFAULT_NODES, metavar="N", help=f"positions; {budget}")
    parser.add_argument("--megabytes", type=int, default=DEFAULT_MEGABYTES, metavar="N", help=f"of table; {budget}")
    add_rule_argument(parser)
    add_worker_arguments(parser)


def _in_words(solved: Record, with_moves: bool) -> str:
    length = f" in {len(solved['moves'])} moves" * (solved["verdict"] == "won")
    line = f"{solved['deal']}: {solved['verdict']}{length} ({solved['nodes']:,} positions, {solved['seconds']:.3f} s)"
    return f"{line}\n{' '.join(solved['moves'])}".strip() if with_moves else line


def run(arguments: Namespace) -> None:
    budget = solver_options({name: getattr(arguments, name) for name in ("nodes", "megabytes")})
    boards = {} if arguments.board is None else checked_boards(arguments.board)
    deals: list[Deal] = list(boards) if boards else list(checked_deals(arguments.deals))
    games = (identity(deal, boards.get(str(deal)), arguments.foundation_return) for deal in deals)
    verdicts, seconds = Counter[str](), 0.0
    with spread_over(arguments.workers, arguments.scheduler) as spread:
        quiet = len(deals) == 1 or sys.stdout.isatty()
        alone = arguments.workers == 1 and not arguments.scheduler
        results = (solve_game(game, **budget) for game in games) if alone else solve_in_order(games, spread, **budget)
        for solved in tqdm(results, total=len(deals), disable=quiet, mininterval=1):
            print(json.dumps(solved) if arguments.json else _in_words(solved, len(deals) == 1), flush=True)
            verdicts[solved["verdict"]] += 1
            seconds += solved["seconds"]
    if len(deals) > 1:
        counts = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in ("won", "lost", "unknown"))
        rate = rate_text(verdicts["won"], len(deals), verdicts["unknown"])
        print(f"{counts}: {rate} can be won; {1000 * seconds / len(deals):.0f} ms a deal", file=sys.stderr)
