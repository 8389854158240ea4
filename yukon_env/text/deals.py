"""PySolFC's numbered deals."""

import re
from itertools import islice

from pysol_cards.cards import CardRenderer
from pysol_cards.deal_game import Game as Dealer
from pysol_cards.random_base import RandomBase

from yukon_env.constants import COLUMNS
from yukon_env.errors import YukonError, whole_number
from yukon_env.rules import COLUMN_SIZES, FACE_DOWN_CARDS, FULL_RANKS
from yukon_env.text.board import Board
from yukon_env.text.board_text import parse_board, parse_columns

LAST_DEAL = 10**20
_LAST_MS_DEAL = 32_000
# Digits may be grouped in threes by commas, spaces or apostrophes, or in fives by hyphens as PySolFC writes them.
_DIGITS = r"-?\d{1,40}|\d{1,3}(?:[,' \u00a0\u202f_]\d{3}){1,12}|\d{1,3}(?:\.\d{3}){2,12}|\d{1,5}(?:-\d{5}){1,7}"
_AS_SHOWN = re.compile(rf"\s*#?\s*(ms)?({_DIGITS})\s*", re.IGNORECASE)


def checked_deal(number: int | str) -> int:
    """Return a valid deal number, given a number or text such as `580`, `#ms580`, `1,234,567` or `12345-67890`."""
    if isinstance(number, str) and (shown := _AS_SHOWN.fullmatch(number)):
        number = int(re.sub(r"(?<=\d)\D", "", shown[2]))
        if shown[1] and number > _LAST_MS_DEAL:
            raise YukonError(f"ms{number} is a different deal from {number}; only ms1 to ms32000 are supported")
    return whole_number("a deal number", number, 1, LAST_DEAL)


def deal(number: int | str, ranks: int = FULL_RANKS) -> Board:
    """Return the board of a numbered deal.

    A Mini Yukon deal takes the cards in play in the order in which they appear in the full deal. On deal 32000 alone,
    `pysol_cards` and PySolFC use different generators, and this follows the package.
    """
    dealer = Dealer("yukon", checked_deal(number), RandomBase.DEALS_PYSOLFC)
    full = Board(*parse_columns(dealer.calc_layout_string(CardRenderer(True))))
    if ranks == FULL_RANKS:
        return full
    cards = (card for column in full.columns for card in column if card // 4 >= FULL_RANKS - ranks)
    missing = COLUMNS - len(COLUMN_SIZES[ranks])
    columns = tuple(tuple(islice(cards, size)) for size in COLUMN_SIZES[ranks]) + ((),) * missing
    return Board(columns, FACE_DOWN_CARDS[ranks] + (0,) * missing, (FULL_RANKS - ranks,) * 4, ranks)


def board_from(source: int | str, ranks: int | None = None) -> Board:
    """Return the board of a deal number or of board text. Without `ranks`, text may state its own."""
    if isinstance(source, str) and not _AS_SHOWN.fullmatch(source):
        return parse_board(source, ranks)
    return deal(source, ranks or FULL_RANKS)
