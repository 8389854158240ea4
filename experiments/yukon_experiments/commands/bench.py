import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from yukon_agents.loading import BUILT_IN
from yukon_experiments.commands import add_rule_argument, add_worker_arguments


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
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the same command resumes what is there")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="for the agents (default: 0)")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="a game that takes longer is lost")
    add_rule_argument(parser)
    add_worker_arguments(parser)


def run(arguments: Namespace) -> None:
    from yukon_experiments.benchmark.report import REPORT_FILE
    from yukon_experiments.benchmark.run import bench

    print(bench(**vars(arguments)))
    print(f"Report: {arguments.out / REPORT_FILE}", file=sys.stderr)
