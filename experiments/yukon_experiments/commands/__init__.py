"""A module for each subcommand, with `add_arguments(parser)` and `run(arguments)`."""

import os
import shlex
import subprocess
from argparse import ArgumentParser


def command_line(*words: object) -> str:
    """A `yukon` command for the user to paste into a shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["yukon", *map(str, words)])


def add_rule_argument(parser: ArgumentParser) -> None:
    text = "cards may not come back from the foundations, as in PySolFC and KPat"
    parser.add_argument("--no-return", dest="foundation_return", action="store_false", help=text)


def add_worker_arguments(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, default=1, metavar="N", help="local processes (default: 1)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster, such as tcp://127.0.0.1:8786")
