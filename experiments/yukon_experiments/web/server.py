"""The web server: the page's files, and questions about a game."""

import functools
import ipaddress
import socket
import threading
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, TypeVar, cast
from urllib.parse import urlencode, urlsplit

from flask import Flask, Response, abort, jsonify, render_template, request
from pydantic import BaseModel, Field, NonNegativeInt, StrictInt, ValidationError
from waitress.server import TcpWSGIServer, create_server
from werkzeug.exceptions import HTTPException

from yukon_agents.analysis.fatal import winnable_until
from yukon_agents.cancelling import Cancelled
from yukon_env import Game, Rules, YukonError
from yukon_env.errors import one_of
from yukon_env.rules import combined_rules
from yukon_env.text.deals import checked_deal
from yukon_experiments.games import grading
from yukon_experiments.viewer.playback import AgentFault
from yukon_experiments.web import analysis, entered, scripts, table
from yukon_experiments.web.players import MINI_RULES, Player, Players
from yukon_experiments.web.playlist import Playlist
from yukon_experiments.web.table import Json
from yukon_experiments.web.work import SlowWork, WithProgress, holding

MAX_GAME_MOVES = 5000
MAX_REQUEST_BYTES = 65_536
_SECONDS = {"advice": 50, "deal": 60, "review": 120}  # after which the server gives up
_SERVER_OPTIONS: dict[str, Any] = {
    "threads": 8,
    "max_request_body_size": 16 * MAX_REQUEST_BYTES,
    # Idle connections are dropped within seconds, so that they cannot use up the limit.
    "connection_limit": 200,
    "channel_timeout": 3,
    "cleanup_interval": 1,
    "channel_request_lookahead": 1,  # without it, the server does not notice that a page has stopped waiting
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Home(NamedTuple):
    """The command that started the server, and the view that the page shows when its address names none."""

    command: str = "play"
    view: Mapping[str, object] = {}


class _Question(BaseModel, extra="forbid"):
    """A game that the page asks about."""

    deal: str | StrictInt | None = None  # as text, since deal numbers outgrow JavaScript's
    board: str | None = None
    named: list[list[str]] = []
    turned: list[str] = []
    moves: Annotated[list[str], Field(max_length=MAX_GAME_MOVES)] = []
    foundation_return: bool = True
    ranks: StrictInt | None = None

    def replayed(self, moves: list[str]) -> Game | entered.Entered:
        if self.board is not None and self.deal is None:
            return entered.replay(self.board, moves, self.named, self.turned, self.foundation_return, self.ranks)
        if self.board is not None or self.deal is None:
            abort(400, "give either a deal or a board")
        rules = combined_rules(None, foundation_return=self.foundation_return, ranks=self.ranks)
        return table.replay(checked_deal(self.deal), moves, rules)

    def game(self, needs_real_cards: bool = False) -> tuple[Game, bool]:
        """Return the game, and whether its face-down cards are the real ones."""
        found = self.replayed(self.moves)
        if isinstance(found, Game):
            return found, True
        if found.asks is not None:
            abort(400, "Name the turned card first.")
        if needs_real_cards and found.unknown:
            abort(400, f"The solver needs every card, and {found.unknown} are still unknown.")
        return found.game, not found.unknown

    def positions(self, moves: list[str], first: int = 0) -> list[Json]:
        """Describe the positions of these moves, from that after `first` of them. The last may ask for a card."""
        found = self.replayed(moves)
        if isinstance(found, Game):
            return table.positions(found, first)
        positions = table.positions(found.game, first)
        return positions if found.asks is None else [*positions[:-1], entered.describe(found)]


class _QuestionToAgent(_Question):
    agent: str | None = None  # by default the one that gives the hints
    seed: NonNegativeInt = 0
    script: list[str] = []  # the next moves, if they are known already

    def player_and_game(self, players: Players) -> tuple[Player, Game]:
        player = players.own(self.game()[0].rules) if self.agent is None else players[self.agent]
        return player, self.game(player.sees_all)[0]


class _ListIndex(BaseModel, extra="forbid"):
    index: Annotated[int, Field(ge=0, le=100_000)]


class _Grade(BaseModel, extra="forbid"):
    grade: str


_Body = TypeVar("_Body", bound=BaseModel)


def _body(model: type[_Body]) -> _Body:
    if not request.is_json:
        abort(415, "send JSON, with the Content-Type application/json")
    try:
        return model.model_validate_json(request.get_data())
    except ValidationError as error:
        fault = error.errors()[0]
        abort(400, f"{next(iter(fault['loc']), 'the request')}: {fault['msg']}")


def _is_ours(name: str | None, host: str) -> bool:
    """Return whether a request may name this host. DNS rebinding needs a name, so only our own names are accepted."""
    try:
        return ipaddress.ip_address(name or "").is_loopback or not _is_loopback(host)
    except ValueError:
        own = [] if _is_loopback(host) else [socket.gethostname().lower(), f"{socket.gethostname().lower()}.local"]
        return name in ("localhost", host.lower(), *own)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _add_guards(app: Flask, host: str) -> None:
    """Refuse requests from other sites, and answer every error with its cause as JSON."""

    @app.before_request
    def refuse_strangers() -> None:
        try:
            name = urlsplit(f"//{request.headers.get('Host', '')}").hostname
        except ValueError:
            name = None
        if not _is_ours(name, host):
            abort(403, "this server does not answer to that Host header")
        if request.origin not in (None, f"http://{request.headers['Host']}"):
            abort(403, "requests from another Origin are refused")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[Response, int]:
        too_large = f"the request is too large: the limit is {MAX_REQUEST_BYTES:,} bytes"
        return jsonify(error=too_large if error.code == 413 else error.description), error.code or 500

    @app.errorhandler(YukonError)
    def explain_bad_input(error: YukonError) -> tuple[Response, int]:
        where = {"move": error.number} if isinstance(error, table.BadMove) else {}
        return jsonify(error=str(error), **where), 502 if isinstance(error, AgentFault) else 400

    @app.errorhandler(Cancelled)
    def explain_cancelled(error: Cancelled) -> tuple[Response, int]:
        return jsonify(error=str(error)), 503


def make_app(
    host: str = "127.0.0.1", players: Players | None = None, playlist: Playlist | None = None, home: Home | None = None
) -> Flask:
    """Return the application that serves the page and answers its questions.

    Args:
        host: The address on which the server listens. It decides which Host headers are accepted.
        players: The agents that the page may ask.
        playlist: The stored games or boards that the page may show.
        home: What the page shows first.
    """
    app = Flask(__name__, static_folder="page", static_url_path="")
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    _add_guards(app, host)
    players, home = players or Players(), home or Home()
    slow, advising = SlowWork(), threading.Lock()

    @app.get("/")
    @app.get("/index.html")
    def page() -> str:
        query = urlencode({name: value for name, value in home.view.items() if value})
        agents = {"player": players.own(Rules()), "mini_player": players.own(MINI_RULES), "chosen": players.chosen}
        return render_template("index.html", served=True, command=home.command, home=query, **agents)

    @app.get("/page.js")
    def script() -> Response:
        response = Response(scripts.joined("main"), mimetype="text/javascript")
        response.add_etag()
        return response.make_conditional(request)  # type: ignore[return-value]

    @app.get("/api/alive")
    def alive() -> Json:
        return {}

    @app.post("/api/position")
    def position() -> Json:
        question = _body(_Question)
        found = question.replayed(question.moves)
        return table.describe(found) if isinstance(found, Game) else entered.describe(found)

    @app.post("/api/positions")
    def positions() -> Json:
        question = _body(_Question)
        return {"positions": question.positions(question.moves)}

    @app.post("/api/hint")
    def hint() -> Json:
        player, game = _body(_QuestionToAgent).player_and_game(players)
        with slow.admitted():  # an agent has a time limit of its own, for each move
            return player.hint(game)

    @app.post("/api/thoughts")
    def thoughts() -> Json:
        question = _body(_QuestionToAgent)
        player, game = question.player_and_game(players)
        with slow.admitted():
            found, ending, fault = player.think(game, question.seed, question.script)
        later = question.positions(game.moves, len(question.moves))[1:]
        if later and "asks" in later[-1]:  # the last move turned a card that only the player knows
            ending = "A card must be named"
        return {"thoughts": found, "positions": later, "ending": ending, "fault": fault}

    @app.post("/api/watched")
    def watched() -> Json:
        if playlist is None:
            abort(404, "This server has no stored games. Start it with --replay.")
        return playlist[_body(_ListIndex).index]

    @app.post("/api/winnable")
    def winnable() -> Json:
        with slow.admitted():
            return winnable_until(_body(_Question).game(needs_real_cards=True)[0])

    @app.post("/api/advice")
    def advice() -> Json:
        game = _body(_Question).game()[0]
        with slow.admitted(_SECONDS["advice"]), holding(advising):
            return analysis.advice(game)

    @app.post("/api/review")
    def review() -> Response:
        work = functools.partial(analysis.reviewed, *_body(_Question).game())
        return WithProgress(work, slow.admitted(_SECONDS["review"]))

    @app.post("/api/deal")
    def deal() -> Response:
        grade = one_of("the grade", _body(_Grade).grade, grading.GRADES)
        return WithProgress(lambda _: {"deal": str(grading.find_deal(grade))}, slow.admitted(_SECONDS["deal"]))

    return app


def make_server(app: Flask, host: str, port: int) -> TcpWSGIServer:
    """Return a server that is listening. It starts to answer when its method `run` is called.

    Raises:
        YukonError: If the address cannot be used.
    """
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (while")[0].lower()
        raise YukonError(f"cannot listen on {host} port {port}: {cause}; choose another --port or --host") from None
    return cast(TcpWSGIServer, create_server(app, sockets=[listener], **_SERVER_OPTIONS))
