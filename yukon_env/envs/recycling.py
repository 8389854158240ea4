"""Large arrays whose memory is used again, once nobody can see it any more.

A new array of some megabytes comes from the operating system, page by page, which takes as long as filling it.
"""

import sys
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from yukon_env.core.rules import Array

_KEPT = 4  # of each shape; a learner holds a step's results during the next one or two


def _references(owners: Iterable[Array]) -> list[int]:
    return [sys.getrefcount(owner) for owner in owners]


[_UNUSED] = _references([np.empty(0)])


class Recycler:
    """Every view, slice, buffer and tensor of an array keeps a reference to the owner of its memory."""

    def __init__(self) -> None:
        self._owners: dict[Any, deque[Array]] = defaultdict(lambda: deque(maxlen=_KEPT))

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, ()

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        """As `np.empty`."""
        owners = self._owners[shape, dtype]
        if _UNUSED in (references := _references(owners)):
            return owners[references.index(_UNUSED)].view()
        owners.append(np.empty(shape, dtype))
        return owners[-1].view()
