"""The values of `info["outcome"]`."""

from enum import IntEnum


class Outcome(IntEnum):
    """How a game stands. The numbers in `info["outcome"]` compare equal to these members.

    Attributes:
        PLAYING: The game goes on.
        WON: All cards are on the foundations, or `auto_finish` applies.
        STUCK: It is proved that no more progress is possible.
        REPEATS: `mask_repeats` has left no move.
        NO_PLAN: The search for plans gave up without finding one.
    """

    PLAYING = 0
    WON = 1
    STUCK = 2
    REPEATS = 3
    NO_PLAN = 4


OUTCOME_WORDS = (None, "won", "stuck", "repeats", "no-plan")  # what `Yukon-v0` gives in their place
