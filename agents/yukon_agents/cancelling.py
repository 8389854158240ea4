"""The one way to stop long work early: a deadline, a closed browser tab, or a user's Cancel button.

The caller wraps the work in `cancellable(check)`. Long loops call `check_cancelled()`, which runs that check. No
function in between needs an argument for it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_checks: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("checks", default=())


class Cancelled(Exception):
    """Raised by a check to stop the work that it guards."""


@contextmanager
def cancellable(check: Callable[[], object]) -> Iterator[None]:
    """Have `check_cancelled` call a function while this block runs in the current thread.

    Args:
        check: Called often. It raises an exception, normally `Cancelled`, to stop the work.
    """
    token = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(token)


def check_cancelled() -> None:
    """Run the checks of all enclosing `cancellable` blocks. Call this regularly in any long loop."""
    for check in _checks.get():
        check()
