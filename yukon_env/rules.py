"""`Rules`: the variant of Yukon that is played, as one value."""

import functools
from dataclasses import dataclass, replace
from typing import Any

from yukon_env.errors import YukonError, excerpt, flag, whole_number

FULL_RANKS = 13
DEALT_FACE_DOWN = 6  # the most face-down cards that a deal puts in one column
# By the number of ranks in play: how many cards each column is dealt, and how many of those lie face down.
COLUMN_SIZES = {4: (4, 5, 7), 5: (5, 7, 8), 6: (7, 8, 9), FULL_RANKS: (1, 6, 7, 8, 9, 10, 11)}
FACE_DOWN_CARDS = {4: (1, 2, 3), 5: (1, 2, 3), 6: (1, 2, 3), FULL_RANKS: (0, 1, 2, 3, 4, 5, 6)}


def checked_ranks(ranks: object) -> int:
    """Return `ranks` as an int, or raise `YukonError` if no variant has that many."""
    if (number := whole_number("ranks", ranks, 1)) not in COLUMN_SIZES:
        raise YukonError(f"ranks must be 4, 5 or 6 for Mini Yukon, or 13 for the full game, got {excerpt(ranks)}")
    return number


@dataclass(frozen=True)
class Rules:
    """The variant of Yukon that is played. Results are comparable only under equal rules.

    Attributes:
        foundation_return: Whether the top card of a foundation may move back to the tableau.
        face_down: The most cards that lie face down in one column at the start, from 0 to 6. With 6, no board changes.
        ranks: The number of ranks in play: 13 for the full game, or 4, 5 or 6 for Mini Yukon. In Mini Yukon there are
            three columns, and the lower ranks start on the foundations and never leave them.

    Raises:
        YukonError: If a field has the wrong type or is out of range.
    """

    foundation_return: bool = True
    face_down: int = DEALT_FACE_DOWN
    ranks: int = FULL_RANKS

    def __post_init__(self) -> None:
        """Check the fields, and turn NumPy scalars into Python values so that they can be stored as JSON."""
        object.__setattr__(self, "foundation_return", flag("foundation_return", self.foundation_return))
        object.__setattr__(self, "face_down", whole_number("face_down", self.face_down, 0, DEALT_FACE_DOWN))
        object.__setattr__(self, "ranks", checked_ranks(self.ranks))

    @property
    def is_mini(self) -> bool:
        """Whether this is Mini Yukon, which has fewer ranks than the full game."""
        return self.ranks != FULL_RANKS

    @property
    def columns(self) -> int:
        """The number of columns: 7 in the full game and 3 in Mini Yukon."""
        return len(COLUMN_SIZES[self.ranks])


STANDARD_RULES = Rules()
interned_rules = functools.cache(Rules)  # skips the checks for fields that were seen before


def combined_rules(rules: Rules | None, **keywords: bool | int | None) -> Rules:
    """Return the rules for a call that accepts either `rules=` or their individual keywords.

    Args:
        rules: The argument `rules`, or None if it was not given.
        **keywords: The individual fields of `Rules`. None stands for one that was not given.

    Raises:
        YukonError: If `rules` is not a `Rules`, or a keyword contradicts it.
    """
    given: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    if rules is None:
        return replace(STANDARD_RULES, **given) if given else STANDARD_RULES
    if not isinstance(rules, Rules):
        raise YukonError(f"rules must be a Rules object, such as Rules(foundation_return=False), got {excerpt(rules)}")
    if given and replace(rules, **given) != rules:
        keyword_text = ", ".join(f"{name}={value}" for name, value in given.items())
        raise YukonError(f"{keyword_text} contradicts rules={rules}; pass only one of them")
    return rules
