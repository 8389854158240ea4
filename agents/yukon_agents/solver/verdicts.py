"""The solver's verdicts on the first 10,000 numbered deals of the full game, which ship with the package."""

import functools
import json
from pathlib import Path

from yukon_env.errors import flag
from yukon_env.text.deals import checked_deal

VERDICTS_FILE = Path(__file__).parent / "verdicts.json"
RULE_NAMES = {True: "with_returns", False: "without_returns"}


@functools.cache
def _verdicts(foundation_return: bool) -> tuple[int, frozenset[int], frozenset[int]]:
    """Return the last deal that is covered, the lost deals and the undecided deals."""
    stored = json.loads(VERDICTS_FILE.read_bytes())[RULE_NAMES[foundation_return]]
    return stored["deals"], frozenset(stored["lost"]), frozenset(stored["unknown"])


def winnable(deal: int, foundation_return: bool = True) -> bool | None:
    """Look up whether a player who sees every card can win a numbered deal of the full game.

    The verdicts cover deals 1 to 10,000 with all 13 ranks. They say nothing about the Mini Yukon deal with the same
    number: for that, call `solve(Game(deal, ranks=4))`.

    Args:
        deal: The deal's number.
        foundation_return: Whether cards may come back from the foundations.

    Returns:
        True or False, or None if the solver left the deal undecided or its number is above 10,000.

    Raises:
        YukonError: If `deal` is not a deal number.
    """
    deal = checked_deal(deal)
    last, lost, unknown = _verdicts(flag("foundation_return", foundation_return))
    return None if deal > last or deal in unknown else deal not in lost
