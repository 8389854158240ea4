import sys
from argparse import ArgumentParser, Namespace

from yukon_agents.loading import BUILT_IN
from yukon_env.rules import DEALT_FACE_DOWN
from yukon_experiments.commands import (
    add_losses_argument,
    add_luck_argument,
    add_rule_argument,
    add_worker_arguments,
    number,
    whole,
)
from yukon_experiments.support.typed import parse_vary, user_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agents",
        required=True,
        metavar="A,B",
        help=f"{', '.join(BUILT_IN)}, solver, run folders or module:attribute; options follow a "
        "name, as in search@budget=500",
    )
    games = parser.add_mutually_exclusive_group(required=True)
    games.add_argument("--deals", metavar="FIRST-LAST", help="also one number, or a comma list")
    games.add_argument("--boards", nargs="+", metavar="FILE")
    parser.add_argument(
        "--out",
        required=True,
        type=user_path,
        metavar="DIR",
        help="resumes what is there, and adds new agents and deals to it",
    )
    parser.add_argument("--seed", type=whole, default=0, metavar="S", help="for the agents (default: 0)")
    parser.add_argument("--timeout", type=number, metavar="SECONDS", help="a game that takes longer is lost")
    parser.add_argument("--labels", metavar="X,Y", help="short names for the agents, in their order")
    text = "each agent that takes this option plays once for each value, as in seconds=0.01,0.1; may be repeated"
    parser.add_argument("--vary", action="extend", nargs="+", default=[], metavar="NAME=A,B", help=text)
    text = "lay at most this many cards of a column face down (default: %(default)s, as dealt)"
    parser.add_argument("--face-down", type=whole, default=DEALT_FACE_DOWN, metavar="N", help=text)
    text = "then mark the folder as final: nothing is written to it again, and reports read it quickly"
    parser.add_argument("--freeze", action="store_true", help=text)
    add_losses_argument(parser)
    add_luck_argument(parser, "as the folder has it, else off")
    add_rule_argument(parser)
    add_worker_arguments(parser)


def run(arguments: Namespace) -> None:
    from yukon_experiments.benchmark.report import REPORT_FILE
    from yukon_experiments.benchmark.run import bench

    arguments.vary = parse_vary(arguments.vary)
    print(bench(**vars(arguments)))
    print(f"Report: {arguments.out / REPORT_FILE}", file=sys.stderr)
