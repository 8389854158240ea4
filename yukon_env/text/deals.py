"""PySolFC's numbered deals."""

import re
from typing import Any

from pysol_cards.cards import CardRenderer
from pysol_cards.deal_game import Game as Dealer
from pysol_cards.random_base import RandomBase

from yukon_env.errors import YukonError, whole_number
from yukon_env.text.board import Board
from yukon_env.text.board_text import parse_board, parse_columns

LAST_DEAL = 10**20
_LAST_MS_DEAL = 32_000
_AS_SHOWN = re.compile(r"\s*#?\s*(ms)?(-?\d{1,40})\s*", re.IGNORECASE)


def checked_deal(number: Any) -> int:
    """From a number, or from text as PySolFC shows it: `580`, `#987654`, `#ms580`."""
    if isinstance(number, str) and (shown := _AS_SHOWN.fullmatch(number)):
        number = int(shown[2])
        if shown[1] and number > _LAST_MS_DEAL:
            raise YukonError(f"ms{number} is another deal than {number}; of the ms deals, there are the first 32,000")
    return whole_number("a deal number", number, 1, LAST_DEAL)


def deal(number: Any) -> Board:
    """On deal 32000 alone, `pysol_cards` and PySolFC use different generators; this follows the package."""
    dealer = Dealer("yukon", checked_deal(number), RandomBase.DEALS_PYSOLFC)
    return Board(*parse_columns(dealer.calc_layout_string(CardRenderer(True))))


def board_from(source: Any) -> Board:
    """The board of a deal number or of board text."""
    return parse_board(source) if isinstance(source, str) and not _AS_SHOWN.fullmatch(source) else deal(source)
