"""What a search gives back."""

from typing import NamedTuple

from yukon_env.core.rules import Array


class Outcome(NamedTuple):
    line: Array | None  # actions that leave no bad link
    lost: bool
    nodes: int
