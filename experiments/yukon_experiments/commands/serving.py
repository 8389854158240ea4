"""Serving the page, for `yukon play` and `yukon watch --browser`."""

import socket
import sys
import threading
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing

from waitress.server import TcpWSGIServer

from yukon_env import Rules, YukonError
from yukon_env.errors import whole_number
from yukon_env.text.deals import checked_deal
from yukon_experiments.commands import rules_from
from yukon_experiments.commands.stored import given_start, stored_games
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.web.players import Players
from yukon_experiments.web.playlist import Playlist, Side, listed
from yukon_experiments.web.server import Home, make_app, make_server
from yukon_experiments.web.stored_agents import StoredAgents
from yukon_experiments.web.table import Json


def _stored_list(arguments: Namespace, against: str | None, players: Players) -> Iterator[Json]:
    """Yield the stored games that were asked for. With a second agent, they are those that it has played too."""
    agents = StoredAgents(players, [name for name in (arguments.agent, against) if name], arguments.trust)
    source, records = stored_games(arguments.replay, arguments.agent, arguments)
    opposing: dict[str, Record] = {}
    if against is not None:
        other_source, others = stored_games(arguments.replay, against, arguments)
        opposing = {str(record.get("deal")): record for record in others}
    found = False
    for record in records:
        games = [(source, record)]
        if against is not None:
            other = opposing.get(str(record.get("deal")))
            if other is None or record["agent"] == against:
                continue
            if len({(start.text(), start.rules) for start in map(start_of, (record, other))}) > 1:
                raise YukonError(f"the two played {record.get('deal')} with other cards face down, or by other rules")
            games.append((other_source, other))
        found = True
        yield listed(record, [Side.stored(game, agents.find(where, game["agent"])) for where, game in games])
    if not found:
        raise YukonError(f"{against} has no stored game on the same deal as the other agent")


def _rules_view(rules: Rules) -> dict[str, object]:
    return {"ranks": rules.ranks if rules.is_mini else None, "return": None if rules.foundation_return else "no"}


def serve(arguments: Namespace, command: str, agents: list[str], against: str | None = None, seed: int = 0) -> None:
    """Serve the page until Ctrl-C.

    Args:
        arguments: The command line, with the options of `play.add_arguments`.
        command: "play" or "watch".
        agents: The agents that play while they are watched. The first also gives the hints.
        against: With `--replay`, the label of a second agent whose games are shown too.
        seed: The seed for the agents.

    Raises:
        YukonError: If an option is not valid, or the port cannot be used.
    """
    port = whole_number("the port", arguments.port, 0, 65_535)
    if not arguments.timeout > 0:
        raise YukonError(f"the timeout must be a positive number of seconds, not {arguments.timeout:g}")
    view, playlist = _rules_view(rules_from(arguments)), None
    with closing(Players(next(iter(agents), None), arguments.timeout)) as players:
        if arguments.replay:
            playlist = Playlist(_stored_list(arguments, against, players))
        elif arguments.board is not None:
            playlist = Playlist(iter([listed(given_start(arguments), [Side.live(name, seed) for name in agents])]))
        elif arguments.deal is not None:
            view["deal"] = checked_deal(arguments.deal)
        if playlist:
            view["list"] = 1
        elif command == "watch":
            view |= {"deal": view.get("deal", 1), "seed": seed, **dict(zip(["agent", "against"], agents, strict=False))}
        if command == "watch":
            view["mode"] = "watch"
        for name in agents:
            players.add(name).load()
        app = make_app(arguments.host, players, playlist, Home(command, view))
        _run(make_server(app, arguments.host, port), arguments)


def _run(server: TcpWSGIServer, arguments: Namespace) -> None:
    """Print the address, open it in a browser, and answer requests."""
    everywhere = arguments.host in ("", "0.0.0.0", "::")
    host = "localhost" if everywhere else f"[{arguments.host}]" if ":" in arguments.host else arguments.host
    address = f"http://{host}:{server.getsockname()[1]}/"
    print(address, flush=True)
    if everywhere:
        name = f"{socket.gethostname()}.local"
        print(f"On a phone, replace localhost with this machine's address, or with {name}.", file=sys.stderr)
    print("Ctrl-C stops the server; a game in progress stays in the browser.", file=sys.stderr)
    if not arguments.no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()
