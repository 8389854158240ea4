from argparse import ArgumentParser, Namespace

from yukon_env import Game
from yukon_env.text.deals import checked_deal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("number", metavar="N", help="the deal's number, as in PySolFC")


def run(arguments: Namespace) -> None:
    print(Game(checked_deal(arguments.number)).text(), end="")
