from argparse import ArgumentParser, Namespace

from yukon_env.text.board_text import format_board
from yukon_env.text.deals import deal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("number", metavar="N", help="the deal's number, as in PySolFC")


def run(arguments: Namespace) -> None:
    print(format_board(deal(arguments.number)), end="")
