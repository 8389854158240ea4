import sys
from argparse import ArgumentParser, Namespace

from yukon_agents.loading import BUILT_IN
from yukon_experiments.commands import add_losses_argument, add_luck_argument, add_rule_argument, add_worker_arguments
from yukon_experiments.support.typed import user_path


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
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="for the agents (default: 0)")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="a game that takes longer is lost")
    parser.add_argument("--labels", metavar="X,Y", help="short names for the agents, in their order")
    add_losses_argument(parser)
    add_luck_argument(parser, "as the folder has it, else off")
    add_rule_argument(parser)
    add_worker_arguments(parser)


def run(arguments: Namespace) -> None:
    from yukon_experiments.benchmark.report import REPORT_FILE
    from yukon_experiments.benchmark.run import bench

    print(bench(**vars(arguments)))
    print(f"Report: {arguments.out / REPORT_FILE}", file=sys.stderr)
