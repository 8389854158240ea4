"""`yukon deal`: print a numbered deal as board text."""

from argparse import ArgumentParser, Namespace

from yukon_env.rules import checked_ranks
from yukon_env.text.board_text import format_board
from yukon_env.text.deals import deal
from yukon_experiments.commands import add_ranks_argument


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of this command to its parser."""
    parser.add_argument("number", metavar="N", help="the deal's number, as in PySolFC")
    add_ranks_argument(parser)


def run(arguments: Namespace) -> None:
    """Print the board, with its face-down cards named."""
    print(format_board(deal(arguments.number, checked_ranks(arguments.ranks))), end="")
