"""The web server: the page's files, and questions about a game."""

import functools
import ipaddress
import socket
import threading
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from flask import Flask, Response, abort, jsonify, render_template, request
from pydantic import BaseModel, Field, NonNegativeInt, StrictInt, ValidationError
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from yukon_agents.analysis.advice import ADVISER
from yukon_agents.analysis.fatal import winnable_until
from yukon_env import Game, YukonError
from yukon_env.errors import one_of
from yukon_env.text.deals import checked_deal
from yukon_experiments.games import grading
from yukon_experiments.viewer.show import AgentFault
from yukon_experiments.web import analysis, entered, scripts, table
from yukon_experiments.web.players import Players
from yukon_experiments.web.playlist import Playlist
from yukon_experiments.web.work import Places, Progress, WithProgress, holding, time_limit

LONGEST_GAME = 5000  # moves
REQUEST_LIMIT = 65_536  # bytes
_SECONDS = {"advice": 50, "deal": 60, "review": 120}  # after which the server gives up
_NO_LIMIT = float("inf")  # an agent has its own, for each move
_THREADS = 8
# Idle connections are dropped within seconds, so that they cannot use up the places.
_CONNECTIONS: dict[str, Any] = {"connection_limit": 200, "channel_timeout": 3, "cleanup_interval": 1}
_CONNECTIONS["channel_request_lookahead"] = 1  # without it, nobody notices that a page has stopped waiting
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class _Question(BaseModel, extra="forbid"):
    deal: str | StrictInt | None = None  # as text, since deal numbers outgrow JavaScript's
    board: str | None = None
    turned: list[str] = []
    moves: Annotated[list[str], Field(max_length=LONGEST_GAME)] = []
    foundation_return: bool = True

    def replayed(self, *more: str) -> Game | entered.Entered:
        moves = [*self.moves, *more]
        if (self.deal is None) == (self.board is None):
            abort(400, "give either a deal or a board")
        if self.board is None:
            return table.replay(checked_deal(self.deal), moves, self.foundation_return)
        return entered.replay(self.board, moves, self.turned, self.foundation_return)

    def game(self, real_cards: bool = False) -> tuple[Game, bool]:
        """The game that is asked about, and whether its face-down cards are the real ones."""
        if isinstance(found := self.replayed(), Game):
            return found, True
        if found.asks is not None:
            abort(400, "Name the turned card first.")
        if real_cards and found.made_up:
            abort(400, f"The solver needs every card, and {found.made_up} are still unknown.")
        return found.game, not found.made_up

    def described(self, *more: str) -> dict[str, Any]:
        return table.describe(found) if isinstance(found := self.replayed(*more), Game) else entered.describe(found)


class _QuestionToAgent(_Question):
    agent: str | None = None  # by default the page's own
    seed: NonNegativeInt = 0
    script: list[str] = []  # the next moves of a stored game


class _Choice(BaseModel, extra="forbid"):
    index: Annotated[int, Field(ge=0, le=100_000)]


class _Wish(BaseModel, extra="forbid"):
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
    """DNS rebinding needs a name, so a server that others may reach takes any address, but only names of its own."""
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


def make_app(host: str = "127.0.0.1", players: Players | None = None, playlist: Playlist | None = None) -> Flask:
    app = Flask(__name__, static_folder="page", static_url_path="")
    app.config["MAX_CONTENT_LENGTH"] = REQUEST_LIMIT
    players, places, advising = players or Players(), Places(), threading.Lock()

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
        too_large = f"the request is too large: the limit is {REQUEST_LIMIT:,} bytes"
        return jsonify(error=too_large if error.code == 413 else error.description), error.code or 500

    @app.errorhandler(YukonError)
    def explain_bad_input(error: YukonError) -> tuple[Response, int]:
        where = {"move": error.number} if isinstance(error, table.BadMove) else {}
        return jsonify(error=str(error), **where), 502 if isinstance(error, AgentFault) else 400

    @app.get("/")
    @app.get("/index.html")
    def page() -> str:
        content = {"player": players.own, "chosen": players.chosen, "adviser": ADVISER}
        return render_template("index.html", served=True, listed=playlist is not None, **content)

    @app.get("/page.js")
    def script() -> Response:
        response = Response(scripts.joined("main"), mimetype="text/javascript")
        response.add_etag()
        return response.make_conditional(request)  # type: ignore[return-value]

    @app.get("/api/alive")
    def alive() -> dict[str, Any]:
        return {}

    @app.post("/api/position")
    def position() -> dict[str, Any]:
        return _body(_Question).described()

    @app.post("/api/positions")
    def positions() -> dict[str, Any]:
        return {"positions": table.layouts_so_far(_body(_Question).game()[0])}

    @app.post("/api/hint")
    def hint() -> dict[str, Any]:
        with places.taken():
            return players.own.hint(_body(_Question).game(players.own.looks)[0], time_limit(_NO_LIMIT))

    @app.post("/api/thoughts")
    def thoughts() -> dict[str, Any]:
        player = players[(question := _body(_QuestionToAgent)).agent]
        game, real_cards = question.game(player.looks)
        with places.taken():
            answer = player.think(game, time_limit(_NO_LIMIT), question.seed, question.script)
        if not real_cards and answer["thoughts"]:  # the last move may have turned a card that only the player knows
            last = answer["positions"][-1] = question.described(*game.moves[len(question.moves) :])
            answer["ending"] = "A card must be named" if "asks" in last else answer["ending"]
        return answer

    @app.post("/api/watched")
    def watched() -> dict[str, Any]:
        if playlist is None:
            abort(404, "There are no games to watch here: start yukon watch --browser.")
        return playlist.describe(_body(_Choice).index)

    @app.post("/api/winnable")
    def winnable() -> dict[str, Any]:
        with places.taken():
            return winnable_until(_body(_Question).game(real_cards=True)[0])

    @app.post("/api/advice")
    def advice() -> dict[str, Any]:
        game = _body(_Question).game()[0]
        with places.taken(), holding(advising, time_limit(_SECONDS["advice"])):
            return analysis.advice(game)

    @app.post("/api/review")
    def review() -> Response:
        game, real_cards = _body(_Question).game()
        return WithProgress(functools.partial(analysis.reviewed, game, real_cards), places, _SECONDS["review"])

    @app.post("/api/deal")
    def deal() -> Response:
        grade = one_of("the grade", _body(_Wish).grade, grading.GRADES)

        def find(progress: Progress) -> dict[str, Any]:
            return {"deal": str(grading.find_deal(grade, lambda: progress(0, 1)))}

        return WithProgress(find, places, _SECONDS["deal"])

    return app


def _warm_up(players: Players) -> None:
    """Compiling takes minutes and holds up every thread, so no request may be the first to need a kernel."""
    game = table.replay(1, [])
    table.describe(game)
    players.own.load()
    winnable_until(game)
    analysis.warm_up()
    grading.panel()


def make_server(host: str, port: int, players: Players | None = None, playlist: Playlist | None = None) -> Any:
    """A server that is listening, with every kernel loaded; `run()` starts it answering."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (while")[0].lower()
        raise YukonError(f"cannot listen on {host} port {port}: {cause}; choose another --port or --host") from None
    _warm_up(players := players or Players())
    app = make_app(host, players, playlist)
    return create_server(
        app, sockets=[listener], threads=_THREADS, max_request_body_size=16 * REQUEST_LIMIT, **_CONNECTIONS
    )
