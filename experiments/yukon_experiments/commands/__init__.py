"""A module for each subcommand, with `add_arguments(parser)` and `run(arguments)`."""

from argparse import ArgumentParser


def add_rule_argument(parser: ArgumentParser) -> None:
    text = "cards may not come back from the foundations, as in PySolFC and KPat"
    parser.add_argument("--no-return", dest="foundation_return", action="store_false", help=text)


def add_worker_arguments(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, default=1, metavar="N", help="local processes (default: 1)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster, such as tcp://127.0.0.1:8786")


def add_luck_argument(parser: ArgumentParser, default: str) -> None:
    text = f"also score each game less the luck of its cards; deep is slower and sharper (default: {default})"
    parser.add_argument("--luck", choices=("off", "quick", "deep"), help=text)
