"""`yukon watch`: watch an agent play in the browser, in a window, as a GIF or in the terminal."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack

from yukon_agents.names import split_options
from yukon_env import Game, YukonError
from yukon_env.errors import NoDisplayError, whole_number
from yukon_env.text.deals import LAST_DEAL
from yukon_experiments.commands import whole
from yukon_experiments.commands.play import add_page_arguments
from yukon_experiments.commands.stored import given_start, stored_games
from yukon_experiments.games.agent_process import agent_named
from yukon_experiments.games.records import Record, rules_of, start_of
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.typed import user_path
from yukon_experiments.viewer.outputs import GIF, check_output
from yukon_experiments.viewer.playback import LivePlayback, Playback, Replay, default_agent, solved


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    text = "the agent, named as for bench, or solver (default: ppo-search, or optimal in Mini Yukon)"
    parser.add_argument("--agent", metavar="A", help=text)
    parser.add_argument("--seed", type=whole, default=0, metavar="S", help="the agent's seed (default: 0)")
    parser.add_argument("--gif", type=user_path, metavar="FILE", help="write a GIF instead of opening a window")
    parser.add_argument("--text", action="store_true", help="play in the terminal instead of opening a window")
    parser.add_argument("--browser", action="store_true", help="serve a page instead of opening a window")
    parser.add_argument("--against", metavar="B", help="a second agent on the same deals; implies --browser")
    add_page_arguments(parser)


def _starts(first: Record) -> Iterator[tuple[int | str, Game]]:
    """Yield the game that was asked for, and then the deals after it."""
    yield first["deal"], start_of(first)
    if "board" not in first:
        for deal in range(first["deal"] + 1, LAST_DEAL + 1):
            yield deal, start_of(first | {"deal": deal})


def _player(arguments: Namespace) -> str:
    return default_agent(rules_of(given_start(arguments))) if arguments.agent is None else arguments.agent


def _in_browser(arguments: Namespace, seed: int) -> None:
    from yukon_experiments.commands.serving import serve  # Flask takes a while to import

    if arguments.gif or arguments.text:
        raise YukonError("--browser and --against serve a page, so they do not go with --gif or --text")
    player, against = arguments.agent if arguments.replay else _player(arguments), arguments.against
    if against is not None and against == player:
        raise YukonError(f"--against needs another agent than {against}, which would play the same game")
    agents = [] if arguments.replay else [name for name in (player, against) if name is not None]
    serve(arguments, "watch", agents, against, seed)


def _playbacks(arguments: Namespace, seed: int, stack: ExitStack) -> Iterator[Playback]:
    if arguments.replay:
        return map(Replay.of, stored_games(arguments.replay, arguments.agent, arguments)[1])
    player, starts = _player(arguments), _starts(given_start(arguments))
    if split_options(player)[0] == SOLVER:
        return (solved(player, deal, start) for deal, start in starts)
    agent = stack.enter_context(agent_named(player))
    return (LivePlayback(player, deal, start, agent, seed) for deal, start in starts)


def _show(arguments: Namespace, playbacks: Iterator[Playback]) -> None:
    from yukon_experiments.viewer.recording import print_game, write_gif  # pygame takes a while to import
    from yukon_experiments.viewer.window import watch_in_window

    playback = next(playbacks)
    if arguments.text:
        print_game(playback)
    if arguments.gif:
        write_gif(playback, arguments.gif)
        print(f"Wrote {arguments.gif}", file=sys.stderr)
    if not arguments.text and not arguments.gif:
        try:
            watch_in_window(playback, playbacks)
        except NoDisplayError as error:
            raise YukonError(f"{error}: use --browser, --gif FILE or --text") from None


def run(arguments: Namespace) -> None:
    """Run the command."""
    seed = whole_number("seed", arguments.seed, 0)
    if arguments.browser or arguments.against is not None:
        return _in_browser(arguments, seed)
    if arguments.gif:
        check_output(arguments.gif, GIF)
    with ExitStack() as stack:
        _show(arguments, _playbacks(arguments, seed, stack))
