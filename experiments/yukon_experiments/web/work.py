"""Slow work for a request: only a few at once, for a limited time, and no longer than the page waits for it."""

import json
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Response, abort, request
from werkzeug.exceptions import HTTPException

from yukon_agents.cancelling import Cancelled, cancellable, check_cancelled
from yukon_env import YukonError
from yukon_experiments.web.table import Json

MAX_AT_ONCE = 3  # fewer than the server's threads, so that moves stay quick
Progress = Callable[[int, int], None]
_POLL_SECONDS = 0.1


class SlowWork:
    """Admits a few slow requests at a time."""

    def __init__(self) -> None:
        self._places = threading.Semaphore(MAX_AT_ONCE)

    def admitted(self, seconds: float = math.inf) -> AbstractContextManager[None]:
        """Return a context for the current request's work, which may be entered after the view has returned.

        The work is cancelled after so many seconds, or when the page closes its connection. Entering the context
        aborts the request with status 429 if too many others are at work.
        """
        is_gone = request.environ.get("waitress.client_disconnected", lambda: False)
        deadline = time.monotonic() + seconds

        def check() -> None:
            if is_gone():
                raise Cancelled("the question was withdrawn")
            if time.monotonic() > deadline:
                raise Cancelled(f"the server gave up after {seconds:g} s")

        return self._place(check)

    @contextmanager
    def _place(self, check: Callable[[], None]) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            abort(429, "still thinking about earlier questions; try again in a moment")
        try:
            with cancellable(check):
                yield
        finally:
            self._places.release()


@contextmanager
def holding(lock: threading.Lock) -> Iterator[None]:
    """Hold a lock. Work that is cancelled while it waits for the lock never starts."""
    while not lock.acquire(timeout=_POLL_SECONDS):
        check_cancelled()
    try:
        check_cancelled()
        yield
    finally:
        lock.release()


class WithProgress(Response):
    """A response in lines of JSON: `{"done", "total"}` as the work goes on, and last its answer or `{"error"}`.

    Args:
        work: Computes the answer. It is given a function to which it reports its progress.
        context: The context in which it runs, from `SlowWork.admitted`.
    """

    automatically_set_content_length = False

    def __init__(self, work: Callable[[Progress], Json], context: AbstractContextManager[None]) -> None:
        super().__init__(mimetype="application/x-ndjson")
        self._work, self._context = work, context

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Do the work and send its lines. WSGI's `write` lets a callback send, where a generator needs a thread."""
        write = start_response(self.status, self.get_wsgi_headers(environ).to_wsgi_list())

        def send(fields: Json) -> None:
            write(json.dumps(fields).encode() + b"\n")

        try:
            with self._context:
                send(self._work(lambda done, total: send({"done": done, "total": total})))
        except (HTTPException, YukonError, Cancelled) as error:
            send({"error": getattr(error, "description", str(error))})
        return []
