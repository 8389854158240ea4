"""How a game stands, as `info["outcome"]` gives it."""

from enum import IntEnum


class Outcome(IntEnum):
    """The numbers in `info["outcome"]` of `Yukon-v1`. They compare equal to these members."""

    PLAYING = 0
    WON = 1  # all cards are home, or `auto_finish` applies
    STUCK = 2  # proved: no link can ever be mended
    REPEATS = 3  # `mask_repeats` has left no move
    NO_PLAN = 4  # the search for plans reached its bound without finding one


OUTCOME_WORDS = (None, "won", "stuck", "repeats", "no-plan")  # what `Yukon-v0` gives in their place
