"""A module for each subcommand, with `add_arguments(parser)` and `run(arguments)`."""

from argparse import ArgumentParser
from pathlib import Path

from yukon_env import YukonError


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


def add_losses_argument(parser: ArgumentParser) -> None:
    text = "examine this many lost games of each agent for their cause; 0 for none (default: up to 30)"
    parser.add_argument("--losses", type=int, metavar="N", help=text)


def check_writable(file: Path) -> None:
    """Before the work, and not after it."""
    if file.is_dir() or not file.parent.is_dir():
        raise YukonError(f"cannot write {file}: " + ("it is a folder" if file.is_dir() else "no such folder"))
