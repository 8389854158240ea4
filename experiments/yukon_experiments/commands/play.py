import socket
import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import Any

from yukon_env.errors import whole_number


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="A", help="gives the hints and plays; as for bench (default: ppo-search)")
    parser.add_argument("--port", type=int, default=8052, metavar="P", help="0 takes a free one (default: %(default)s)")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets a phone on your network play too")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: Namespace) -> None:
    from yukon_experiments.web.players import ChosenPlayer, Player
    from yukon_experiments.web.server import make_server

    port = whole_number("the port", arguments.port, 0, 65_535)
    with closing(Player() if arguments.agent is None else ChosenPlayer(arguments.agent)) as player:
        _serve(make_server(arguments.host, port, player), arguments)


def _serve(server: Any, arguments: Namespace) -> None:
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
