import socket
import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from yukon_env import YukonError
from yukon_env.errors import whole_number
from yukon_experiments.commands import number


def add_server_arguments(parser: Any) -> None:
    parser.add_argument("--port", type=int, default=8052, metavar="P", help="0 takes a free one (default: %(default)s)")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets a phone on your network connect too")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    text = "for one move of a run, of your own agent or of the solver (default: %(default)g)"
    parser.add_argument("--timeout", type=number, default=30, metavar="SECONDS", help=text)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="A", help="gives the hints and plays; as for bench (default: ppo-search)")
    add_server_arguments(parser)


def run(arguments: Namespace) -> None:
    serve(arguments, [] if arguments.agent is None else [arguments.agent])


def serve(arguments: Namespace, agents: Sequence[str], games: Iterator[Any] | None = None) -> None:
    """Serves the page until Ctrl-C. The first agent gives its hints, and `games` are those of a `Playlist`."""
    from yukon_experiments.web.players import Players
    from yukon_experiments.web.playlist import Playlist
    from yukon_experiments.web.server import make_server

    port = whole_number("the port", arguments.port, 0, 65_535)
    if not arguments.timeout > 0:
        raise YukonError(f"the timeout must be a positive number of seconds, not {arguments.timeout:g}")
    with closing(Players(next(iter(agents), None), arguments.timeout)) as players:
        playlist = None if games is None else Playlist(games, players)
        for name in agents:
            players.add(name).load()
        _run(make_server(arguments.host, port, players, playlist), arguments)


def _run(server: Any, arguments: Namespace) -> None:
    everywhere = arguments.host in ("", "0.0.0.0", "::")
    host = "localhost" if everywhere else f"[{arguments.host}]" if ":" in arguments.host else arguments.host
    address = f"http://{host}:{server.effective_port}/"
    print(address, flush=True)
    if everywhere:
        print(
            f"On a phone, put this machine's address, or {socket.gethostname()}.local, for localhost.", file=sys.stderr
        )
    print("Ctrl-C stops the server; a game in progress stays in the browser.", file=sys.stderr)
    if not arguments.no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()
