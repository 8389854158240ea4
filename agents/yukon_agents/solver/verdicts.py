"""The solver's verdicts on the first numbered deals, shipped so that nobody has to wait for them."""

import functools
import json
from pathlib import Path

from yukon_env.errors import flag
from yukon_env.text.deals import checked_deal

VERDICTS_FILE = Path(__file__).parent / "verdicts.json"
RULE_NAMES = {True: "with_returns", False: "without_returns"}


@functools.cache
def _verdicts(foundation_return: bool) -> tuple[int, frozenset[int], frozenset[int]]:
    stored = json.loads(VERDICTS_FILE.read_bytes())[RULE_NAMES[foundation_return]]
    return stored["deals"], frozenset(stored["lost"]), frozenset(stored["unknown"])


def winnable(deal: int, foundation_return: bool = True) -> bool | None:
    """Whether someone who sees every card can win the deal. None if it is undecided, or beyond the shipped deals."""
    deal = checked_deal(deal)
    last, lost, unknown = _verdicts(flag("foundation_return", foundation_return))
    return None if deal > last or deal in unknown else deal not in lost
