from argparse import ArgumentParser, Namespace

from yukon_env import Game
from yukon_experiments.games.deal_lists import parse_deal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("number", metavar="N", help="the deal's number, as in PySolFC")


def run(arguments: Namespace) -> None:
    print(Game(parse_deal(arguments.number)).text(), end="")
