"""Long work for a request: only a few at once, for a limited time, and no longer than the page waits for it."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from flask import Response, abort, request
from werkzeug.exceptions import HTTPException

from yukon_agents.cancelling import cancellable
from yukon_env import YukonError

MAX_AT_ONCE = 3  # fewer than the server's threads, so that moves stay quick
Check = Callable[[], None]  # raises if the work should end
Progress = Callable[[int, int], None]
_POLL = 0.1  # seconds


def time_limit(seconds: float) -> Check:
    """For the current request. A page cancels by closing its connection, as it does when its tab is closed."""
    gone, deadline = request.environ.get("waitress.client_disconnected", lambda: False), time.monotonic() + seconds

    def check() -> None:
        if gone():
            abort(408, "the question was withdrawn")
        if time.monotonic() > deadline:
            abort(503, f"the server gave up after {seconds:g} s")

    return check


@contextmanager
def holding(lock: threading.Lock, check: Check) -> Iterator[None]:
    """Work that is cancelled while it waits for its turn never starts."""
    while not lock.acquire(timeout=_POLL):
        check()
    try:
        check()
        with cancellable(check):
            yield
    finally:
        lock.release()


class Places:
    def __init__(self) -> None:
        self._free = threading.Semaphore(MAX_AT_ONCE)

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self._free.acquire(blocking=False):
            abort(429, "still thinking about earlier questions; try again in a moment")
        try:
            yield
        finally:
            self._free.release()


class WithProgress(Response):
    """Lines of JSON: `{"done", "total"}` as the work goes on, and last its answer or `{"error"}`."""

    automatically_set_content_length = False

    def __init__(self, work: Callable[[Progress], dict[str, Any]], places: Places, seconds: float) -> None:
        super().__init__(mimetype="application/x-ndjson")
        self._work, self._places, self._check = work, places, time_limit(seconds)

    def __call__(self, environ: Any, start_response: Any) -> Iterable[bytes]:
        # WSGI's `write` lets a callback send, where a generator would need a second thread.
        write = start_response(self.status, self.get_wsgi_headers(environ).to_wsgi_list())

        def progress(done: int, total: int) -> None:
            self._check()
            write(_line({"done": done, "total": total}))

        try:
            with self._places.taken():
                write(_line(self._work(progress)))
        except (HTTPException, YukonError) as error:
            write(_line({"error": getattr(error, "description", str(error))}))
        return []


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields).encode() + b"\n"
