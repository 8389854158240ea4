"""`yukon play`: play in the browser."""

from argparse import ArgumentParser, Namespace

from yukon_experiments.commands import add_rule_arguments, number
from yukon_experiments.commands.stored import SOURCES, add_start_arguments
from yukon_experiments.support.typed import user_path


def add_page_arguments(parser: ArgumentParser) -> None:
    """Add the options that `play` and `watch` share: those for the game, and those for the server."""
    add_start_arguments(parser)
    text = f"open a stored game from {SOURCES}; --agent and --deal pick the game"
    parser.add_argument("--replay", type=user_path, nargs="+", metavar="DIR_OR_FILE", help=text)
    add_rule_arguments(parser)
    server = parser.add_argument_group("the server")
    server.add_argument("--port", type=int, default=8052, metavar="P", help="0 takes a free one (default: %(default)s)")
    server.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets a phone on your network connect too")
    server.add_argument("--no-browser", action="store_true", help="only print the address")
    text = "the limit for one move of a run, of your own agent or of the solver (default: %(default)g)"
    server.add_argument("--timeout", type=number, default=30, metavar="SECONDS", help=text)
    text = "modules or model files that the agents of stored games may run (default: none)"
    server.add_argument("--trust", nargs="+", default=[], metavar="CODE", help=text)


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    text = "the agent that gives the hints, named as for bench (default: ppo-search, or optimal in Mini Yukon)"
    parser.add_argument("--agent", metavar="A", help=text)
    add_page_arguments(parser)


def run(arguments: Namespace) -> None:
    """Run the command."""
    from yukon_experiments.commands.serving import serve  # Flask takes a while to import

    serve(arguments, "play", [] if arguments.agent is None or arguments.replay else [arguments.agent])
