"""The subcommands of `yukon`, and the options that they share.

Each subcommand has a module with the functions `add_arguments(parser)` and `run(arguments)`.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from yukon_env import YukonError
from yukon_env.rules import DEALT_FACE_DOWN, FULL_RANKS, Rules
from yukon_env.text.numbers import read_number


def number(text: str, whole: bool = False) -> float:
    """Read a number such as `0.5` or `1e-3`. Use this as the `type` of an argparse option."""
    try:
        return read_number(text, whole)
    except YukonError as error:
        raise ArgumentTypeError(str(error)) from None


def whole(text: str) -> int:
    """Read a whole number such as `2000`, `2e3` or `2k`. Use this as the `type` of an argparse option."""
    return int(number(text, whole=True))


def add_ranks_argument(parser: ArgumentParser) -> None:
    """Add the option `--ranks` to a parser."""
    text = "play Mini Yukon, which has three columns and only the top 4, 5 or 6 ranks (default: 13, the full game)"
    parser.add_argument("--ranks", type=whole, default=FULL_RANKS, metavar="N", help=text)


def add_rule_arguments(parser: ArgumentParser) -> None:
    """Add the options `--no-return` and `--ranks` to a parser. `rules_from` reads them."""
    text = "cards may not come back from the foundations, as in PySolFC and KPat"
    parser.add_argument("--no-return", dest="foundation_return", action="store_false", help=text)
    add_ranks_argument(parser)


def rules_from(arguments: Namespace) -> Rules:
    """Return the rules that a command line asks for.

    Args:
        arguments: The result of a parser that has the options of `add_rule_arguments`, and perhaps `--face-down`.

    Raises:
        YukonError: If a value is out of range.
    """
    return Rules(arguments.foundation_return, getattr(arguments, "face_down", DEALT_FACE_DOWN), arguments.ranks)


def add_worker_arguments(parser: ArgumentParser) -> None:
    """Add the options `--workers` and `--scheduler` to a parser."""
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=whole, default=1, metavar="N", help="number of processes (default: 1)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="use a Dask cluster, such as tcp://127.0.0.1:8786")


def add_luck_argument(parser: ArgumentParser, default: str) -> None:
    """Add the option `--luck` to a parser. `default` describes in words what happens without it."""
    text = f"also compute luck-adjusted win rates; deep is slower and more precise (default: {default})"
    parser.add_argument("--luck", choices=("off", "quick", "deep"), help=text)
