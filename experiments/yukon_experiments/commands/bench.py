"""`yukon bench`: compare agents on the same deals."""

import sys
from argparse import ArgumentParser, Namespace

from yukon_agents.players.registry import BUILT_IN
from yukon_env.rules import DEALT_FACE_DOWN
from yukon_experiments.commands import add_luck_argument, add_rule_arguments, add_worker_arguments, number, whole
from yukon_experiments.commands.report import add_report_arguments
from yukon_experiments.support.typed import parse_vary, user_path


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of this command to its parser."""
    add = parser.add_argument
    text = f"{', '.join(BUILT_IN)}, solver, run folders, model.zip or module:attribute; options as in mc@budget=50"
    add("--agents", required=True, metavar="A,B", help=text)
    games = parser.add_mutually_exclusive_group(required=True)
    games.add_argument("--deals", metavar="FIRST-LAST", help="a range of deals, one deal, or a comma-separated list")
    games.add_argument("--boards", nargs="+", metavar="FILE", help="board files to play instead of deals")
    text = "output folder; if it holds a benchmark, only the missing games are played"
    add("--out", required=True, type=user_path, metavar="DIR", help=text)
    add("--seed", type=whole, default=0, metavar="S", help="seed for the agents (default: 0)")
    add("--timeout", type=number, metavar="SECONDS", help="time limit for a game; a game that takes longer is lost")
    add("--labels", metavar="X,Y", help="short names for the agents, in the same order")
    text = "each agent that takes this option plays once for each value, as in seconds=0.01,0.1; may be repeated"
    add("--vary", action="extend", nargs="+", default=[], metavar="NAME=A,B", help=text)
    add("--freeze", action="store_true", help="mark the folder as final afterwards, so that it is never changed again")
    add_luck_argument(parser, "the folder's setting, which is off at first; exact regret for Mini Yukon")
    add_rule_arguments(parser)
    parser.set_defaults(ranks=None)  # boards may state their own
    text = "the most cards that lie face down in one column (default: %(default)s, as dealt)"
    add("--face-down", type=whole, default=DEALT_FACE_DOWN, metavar="N", help=text)
    add_worker_arguments(parser)
    add_report_arguments(parser)


def run(arguments: Namespace) -> None:
    """Play the benchmark, and print its summary."""
    from yukon_experiments.benchmark.report import REPORT_FILE
    from yukon_experiments.benchmark.run import bench

    arguments.vary = parse_vary(arguments.vary)
    print(bench(**vars(arguments)))
    print(f"Report: {arguments.out / REPORT_FILE}", file=sys.stderr)
