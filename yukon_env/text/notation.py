"""Cards and moves as text: `TD`, `6H>7S`, `AS>F`, `KD>E`."""

import re
from typing import Any

from yukon_env.constants import ACTION_CARD, ACTION_TARGET, ACTIONS, CARDS, RANKS, SUITS
from yukon_env.core.rules import LEFTMOST
from yukon_env.errors import NotationError, excerpt, whole_number

CARD_NAMES = tuple(RANKS[card // 4] + SUITS[card % 4] for card in range(CARDS))
_TARGET_NAMES = (*CARD_NAMES, "E", "F")
ACTION_NAMES = tuple(f"{CARD_NAMES[c]}>{_TARGET_NAMES[t]}" for c, t in zip(ACTION_CARD, ACTION_TARGET, strict=True))
CARD_NUMBERS = {name: card for card, name in enumerate(CARD_NAMES)}
_ACTION_NUMBERS = {name: action for action, name in enumerate(ACTION_NAMES)}
_SYMBOLS: dict[int, Any] = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")
_SYMBOLS |= {  # Unicode's playing cards, which have a Knight between the Jack and the Queen
    0x1F0A1 + 16 * "SHDC".index(name[1]) + card // 4 + (card // 4 > 10): name for name, card in CARD_NUMBERS.items()
}


def canonical(text: str) -> str:
    """Return text in our spelling, given cards as people type them, such as `10♥` or `th`."""
    return text.translate(_SYMBOLS).upper().replace("10", "T")


def checked_action(action: Any) -> int:
    """Return an action number as an int, or raise `YukonError`."""
    return whole_number("an action", action, 0, ACTIONS - 1)


def action_name(action: Any) -> str:
    """Return the text of a move, such as "6H>7S".

    Args:
        action: An action number, from 0 to 151.
    """
    return ACTION_NAMES[checked_action(action)]


def parse_move(text: str) -> tuple[int, int]:
    """Return the action of a move's text, and the column that a move such as `KD>E5` names, or else LEFTMOST."""
    if isinstance(text, str):
        if text in _ACTION_NUMBERS:
            return _ACTION_NUMBERS[text], LEFTMOST
        move, column = "".join(canonical(text).split()), LEFTMOST
        if re.fullmatch(r"..>E[1-7]", move):
            move, column = move[:-1], int(move[-1]) - 1
        if move in _ACTION_NUMBERS:
            return _ACTION_NUMBERS[move], column
        card, _, target = move.partition(">")
        if card in CARD_NUMBERS and target in _TARGET_NAMES:
            rule = "only a King goes to an empty column"
            if target != "E":
                rule = "a card goes onto one of the next rank and the other colour"
            raise NotationError(f"{move} is never a move: {rule}")
    raise NotationError(f"{excerpt(text)} is not a valid move: write one like 6H>7S, AS>F or KD>E")


def parse_action(text: str) -> int:
    """Return the action number of a move.

    Args:
        text: A move such as "6H>7S", "AS>F" or "KD>E".

    Raises:
        NotationError: If the text is not a move, or names a column.
    """
    action, column = parse_move(text)
    if column != LEFTMOST:
        raise NotationError(f"{text} names a column, which an action cannot: write {ACTION_NAMES[action]}")
    return action
