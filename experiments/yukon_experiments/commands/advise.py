import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from yukon_agents import Candidate, advise, in_words
from yukon_agents.analysis.chances import blind
from yukon_agents.loading import split_options
from yukon_env import Game, View, YukonError
from yukon_env.render.modes import as_text
from yukon_env.text.board_text import SIZE_LIMIT
from yukon_env.text.deals import checked_deal
from yukon_env.text.files import decoded
from yukon_experiments.commands import add_rule_argument
from yukon_experiments.viewer.account import percent


def add_arguments(parser: ArgumentParser) -> None:
    position = parser.add_mutually_exclusive_group(required=True)
    text = "board text or our text picture, with face-down cards as ??, ## or XX; - reads standard input"
    position.add_argument("--board", metavar="FILE", help=text)
    position.add_argument("--deal", metavar="N")
    parser.add_argument("--agent", metavar="A", help="picks the plans; any fair one of bench (default: ppo-search)")
    parser.add_argument("--json", action="store_true", help="print the plans as JSON")
    add_rule_argument(parser)


def _view(arguments: Namespace) -> View:
    if arguments.board is None:
        return Game(checked_deal(arguments.deal)).view()
    if arguments.board == "-":
        return View.of(decoded(sys.stdin.buffer.read(4 * SIZE_LIMIT + 4), "standard input"))
    return View.read(arguments.board)


def _advice(view: View, name: str | None, foundation_return: bool) -> tuple[Candidate, ...]:
    if name is None:
        return advise(view, None, foundation_return)
    from yukon_experiments.games.agent_process import agent_named
    from yukon_experiments.games.solving import SOLVER

    if split_options(name)[0] == SOLVER:
        raise YukonError("the solver needs the real cards, and advice looks at none that is face down: use yukon solve")
    with agent_named(name) as agent:
        return advise(view, agent, foundation_return)


def run(arguments: Namespace) -> None:
    view = _view(arguments)
    candidates = _advice(view, arguments.agent, arguments.foundation_return)
    if arguments.json:
        print(json.dumps({"candidates": [asdict(c) | {"words": in_words(view, c.moves)} for c in candidates]}))
        return
    print(as_text(view))
    for rank, candidate in enumerate(candidates, 1):
        print(f"{rank}. {percent(candidate.win_chance or 0):>4} to win  {' '.join(candidate.moves)}")
        print(f"   {in_words(view, candidate.moves)}")
    if not candidates:
        won = blind(view, arguments.foundation_return).won
        print("The game is won." if won else "The game is lost: no move can make progress.")
