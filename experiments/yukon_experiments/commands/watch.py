import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count

from yukon_agents import solve
from yukon_agents.loading import split_options
from yukon_env import Game, YukonError
from yukon_env.errors import NoDisplayError, whole_number
from yukon_env.text.deals import LAST_DEAL
from yukon_experiments.commands import add_rule_argument, check_writable
from yukon_experiments.commands.stored import stored_games
from yukon_experiments.games.agent_process import agent_named
from yukon_experiments.games.deal_lists import checked_boards, parse_deal
from yukon_experiments.games.records import moves_of, start_of
from yukon_experiments.games.solving import SOLVER, solver_options
from yukon_experiments.support.typed import user_path
from yukon_experiments.viewer.show import LiveShow, Replay, Show

DEFAULT_AGENT = "ppo-search"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="A", help=f"as for bench, solver included (default: {DEFAULT_AGENT})")
    games = parser.add_mutually_exclusive_group()
    games.add_argument("--deal", metavar="N", help="default: 1")
    games.add_argument("--board", metavar="FILE")
    parser.add_argument(
        "--replay", type=user_path, metavar="DIR_OR_FILE", help="stored games; --agent and --deal pick one"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="for the agent (default: 0)")
    parser.add_argument("--gif", type=user_path, metavar="FILE", help="write a GIF instead of opening a window")
    parser.add_argument("--text", action="store_true", help="play in the terminal instead")
    add_rule_argument(parser)


def _stored_games(arguments: Namespace) -> Iterator[Show]:
    for record in stored_games(arguments):
        name = record["deal"] if isinstance(record.get("deal"), int) else str(record.get("deal", "A board"))
        outcome = record.get("outcome", record.get("verdict"))
        yield Replay(record["agent"], name, start_of(record), moves_of(record), outcome)


def _new_games(arguments: Namespace, stack: ExitStack) -> Iterator[Show]:
    """The game that was asked for, and then the deals after it."""
    boards = {} if arguments.board is None else checked_boards(arguments.board)
    first, seed = parse_deal("1" if arguments.deal is None else arguments.deal), whole_number("seed", arguments.seed, 0)
    player = DEFAULT_AGENT if arguments.agent is None else arguments.agent
    name, options = split_options(player)
    agent = None if name == SOLVER else stack.enter_context(agent_named(player))
    for deal in boards or count(first):
        if deal == LAST_DEAL + 1:
            return
        game = Game(boards.get(str(deal), deal), arguments.foundation_return)
        if agent is None:
            solution = solve(game, **solver_options(options))
            yield Replay(player, deal, game, solution.moves, solution.verdict)
        else:
            yield LiveShow(player, deal, game, agent, seed)


def run(arguments: Namespace) -> None:
    with ExitStack() as stack:
        _watch(arguments, _stored_games(arguments) if arguments.replay else _new_games(arguments, stack))


def _watch(arguments: Namespace, shows: Iterator[Show]) -> None:
    from yukon_experiments.viewer.recording import print_game, write_gif
    from yukon_experiments.viewer.window import watch_in_window

    if arguments.gif:
        check_writable(arguments.gif)
    show = next(shows)
    if arguments.text:
        print_game(show)
    if arguments.gif:
        write_gif(show, arguments.gif)
        print(f"Wrote {arguments.gif}", file=sys.stderr)
    if not arguments.text and not arguments.gif:
        try:
            watch_in_window(show, shows)
        except NoDisplayError as error:
            raise YukonError(f"{error}: use --gif FILE or --text") from None
