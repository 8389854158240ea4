"""`yukon advise`: print the best plans in a position."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from yukon_agents import Candidate, advise, in_words
from yukon_agents.names import split_options
from yukon_env import Game, View, YukonError
from yukon_env.render.modes import as_text
from yukon_env.text.board_text import SIZE_LIMIT
from yukon_env.text.deals import checked_deal
from yukon_env.text.files import decoded
from yukon_experiments.commands import add_rule_arguments, rules_from
from yukon_experiments.viewer.account import percent


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    position = parser.add_mutually_exclusive_group(required=True)
    text = "a file of board text, with face-down cards written as ??, ## or XX; - reads standard input"
    position.add_argument("--board", metavar="FILE", help=text)
    position.add_argument("--deal", metavar="N", help="the start of a numbered deal")
    text = "the agent that picks the plans: any of bench except the solver (default: ppo-search)"
    parser.add_argument("--agent", metavar="A", help=text)
    parser.add_argument("--json", action="store_true", help="print the plans as JSON")
    add_rule_arguments(parser)


def _position(arguments: Namespace) -> Game:
    """Return the position that the arguments name, with made-up face-down cards."""
    rules = rules_from(arguments)
    ranks = rules.ranks if rules.is_mini else None  # a board may state its own
    if arguments.board is None:
        view = Game(checked_deal(arguments.deal), rules=rules).view()
    elif arguments.board == "-":
        view = View.of(decoded(sys.stdin.buffer.read(4 * SIZE_LIMIT + 4), "standard input"), ranks)
    else:
        view = View.read(arguments.board, ranks)
    return Game(view.filled(), rules.foundation_return)


def _advice(game: Game, name: str | None) -> tuple[Candidate, ...]:
    if name is None:
        return advise(game)
    from yukon_experiments.games.agent_process import agent_named
    from yukon_experiments.games.solving import SOLVER

    if split_options(name)[0] == SOLVER:
        raise YukonError("the solver needs the real cards, but advice uses only the face-up ones: use yukon solve")
    with agent_named(name) as agent:
        return advise(game, agent)


def run(arguments: Namespace) -> None:
    """Print the position as it was read, and then the plans."""
    game = _position(arguments)
    view, candidates = game.view(), _advice(game, arguments.agent)
    if arguments.json:
        print(json.dumps({"candidates": [asdict(c) | {"words": in_words(view, c.moves)} for c in candidates]}))
        return
    print(as_text(view))
    for rank, candidate in enumerate(candidates, 1):
        print(f"{rank}. {percent(candidate.win_chance or 0):>4} to win  {' '.join(candidate.moves)}")
        print(f"   {in_words(view, candidate.moves)}")
    if not candidates:
        print("The game is won." if game.won else "The game is lost: no move can make progress.")
