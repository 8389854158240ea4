"""The web server: the page's files, and three questions about a game."""

import ipaddress
import mimetypes
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, jsonify, request
from pydantic import BaseModel, Field, StrictInt, ValidationError
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from yukon_env import YukonError
from yukon_env.text.deals import checked_deal
from yukon_experiments.web import table

MOST_MOVES = 5000
REQUEST_LIMIT = 65_536  # bytes
_THREADS, _SLOW_THREADS = 8, 3  # slow questions never take all the threads, so moves stay quick
# Idle connections are dropped within seconds, so that they cannot use up the places.
_CONNECTIONS: dict[str, Any] = {"connection_limit": 200, "channel_timeout": 3, "cleanup_interval": 1}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class _Question(BaseModel, extra="forbid"):
    deal: str | StrictInt  # as text, since deal numbers outgrow JavaScript's
    moves: Annotated[list[str], Field(max_length=MOST_MOVES)] = []


def _question() -> tuple[int, list[str]]:
    if not request.is_json:
        abort(415, "send JSON, with the Content-Type application/json")
    try:
        question = _Question.model_validate_json(request.get_data())
    except ValidationError as error:
        fault = error.errors()[0]
        abort(400, f"{next(iter(fault['loc']), 'the request')}: {fault['msg']}")
    return checked_deal(question.deal), question.moves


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


def make_app(host: str = "127.0.0.1") -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules would not load
    app = Flask(__name__, static_folder="page", static_url_path="")
    app.config["MAX_CONTENT_LENGTH"] = REQUEST_LIMIT
    slow_threads = threading.Semaphore(_SLOW_THREADS)

    @contextmanager
    def slow() -> Iterator[None]:
        if not slow_threads.acquire(blocking=False):
            abort(429, "still thinking about earlier questions; try again in a moment")
        try:
            yield
        finally:
            slow_threads.release()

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
        return jsonify(error=str(error)), 400

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.post("/api/position")
    def position() -> dict[str, Any]:
        return table.describe(table.replay(*_question()))

    @app.post("/api/hint")
    def hint() -> dict[str, Any]:
        with slow():
            return {"plan": table.hint(table.replay(*_question()))}

    @app.post("/api/winnable")
    def winnable() -> dict[str, Any]:
        with slow():
            return table.winnable_until(*_question())

    return app


def make_server(host: str, port: int) -> Any:
    """A server that is listening, with every kernel loaded; `run()` starts it answering."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (while")[0].lower()
        raise YukonError(f"cannot listen on {host} port {port}: {cause}; choose another --port or --host") from None
    table.describe(table.replay(1, []))
    table.hint(table.replay(1, []))
    table.winnable_until(1, [])
    return create_server(
        make_app(host), sockets=[listener], threads=_THREADS, max_request_body_size=16 * REQUEST_LIMIT, **_CONNECTIONS
    )
