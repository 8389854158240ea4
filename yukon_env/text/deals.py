"""PySolFC's numbered deals."""

from typing import Any

from pysol_cards.cards import CardRenderer
from pysol_cards.deal_game import Game as Dealer
from pysol_cards.random_base import RandomBase

from yukon_env.errors import whole_number
from yukon_env.text.board import Board
from yukon_env.text.board_text import parse_board

LAST_DEAL = 10**20


def checked_deal(number: Any) -> int:
    return whole_number("a deal number", number, 1, LAST_DEAL)


def deal(number: Any) -> Board:
    """On deal 32000 alone, `pysol_cards` and PySolFC use different generators; this follows the package."""
    dealer = Dealer("yukon", checked_deal(number), RandomBase.DEALS_PYSOLFC)
    return parse_board(dealer.calc_layout_string(CardRenderer(True)))


def board_from(source: Any) -> Board:
    """The board of a deal number or of board text."""
    return parse_board(source) if isinstance(source, str) else deal(source)
