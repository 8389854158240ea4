"""`yukon solve`: decide whether deals can be won by a player who sees every card."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from tqdm import tqdm

from yukon_agents.solver.solution import DEFAULT_MEGABYTES, DEFAULT_NODES
from yukon_experiments.commands import add_rule_arguments, add_worker_arguments, whole
from yukon_experiments.games.deal_lists import Deal, boards_and_rules, checked_deals
from yukon_experiments.games.records import Record, game_record
from yukon_experiments.games.solving import solve_game, solve_in_order, solver_options
from yukon_experiments.support.intervals import rate_text
from yukon_experiments.support.workers import worker_pool


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of this command to its parser."""
    games = parser.add_mutually_exclusive_group(required=True)
    games.add_argument("--deals", metavar="FIRST-LAST", help="a range of deals, one deal, or a comma-separated list")
    games.add_argument("--board", metavar="FILE", help="a board file, in which every card is named")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each deal, with its moves")
    text = "give up after searching this many positions (default: %(default)s)"
    parser.add_argument("--nodes", type=whole, default=DEFAULT_NODES, metavar="N", help=text)
    text = "give up when the table of positions needs more memory than this (default: %(default)s)"
    parser.add_argument("--megabytes", type=whole, default=DEFAULT_MEGABYTES, metavar="N", help=text)
    add_rule_arguments(parser)
    parser.set_defaults(ranks=None)  # a board may state its own
    add_worker_arguments(parser)


def _in_words(solved: Record, with_moves: bool) -> str:
    length = f" in {len(solved['moves'])} moves" if solved["verdict"] == "won" else ""
    line = f"{solved['deal']}: {solved['verdict']}{length} ({solved['nodes']:,} positions, {solved['seconds']:.3f} s)"
    return f"{line}\n{' '.join(solved['moves'])}".strip() if with_moves else line


def run(arguments: Namespace) -> None:
    """Solve the deals, and print a line for each and then a summary."""
    budget = solver_options({name: getattr(arguments, name) for name in ("nodes", "megabytes")})
    boards, rules = boards_and_rules(
        arguments.board, None, foundation_return=arguments.foundation_return, ranks=arguments.ranks
    )
    deals: list[Deal] = list(boards) if boards else list(checked_deals(arguments.deals))
    games = (game_record(deal, boards.get(str(deal)), rules) for deal in deals)
    verdicts, seconds = Counter[str](), 0.0
    with worker_pool(arguments.workers, arguments.scheduler) as pool:
        quiet = len(deals) == 1 or sys.stdout.isatty()
        alone = arguments.workers == 1 and not arguments.scheduler
        results = (solve_game(game, **budget) for game in games) if alone else solve_in_order(games, pool, **budget)
        for solved in tqdm(results, total=len(deals), disable=quiet, mininterval=1):
            print(json.dumps(solved) if arguments.json else _in_words(solved, len(deals) == 1), flush=True)
            verdicts[solved["verdict"]] += 1
            seconds += solved["seconds"]
    if len(deals) > 1:
        counts = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in ("won", "lost", "unknown"))
        rate = rate_text(verdicts["won"], len(deals), verdicts["unknown"])
        print(f"{counts}: {rate} can be won; {1000 * seconds / len(deals):.0f} ms a deal", file=sys.stderr)
