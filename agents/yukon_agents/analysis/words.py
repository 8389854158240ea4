"""Describing moves in words, as one would at a card table."""

from collections.abc import Iterable
from itertools import groupby

from yukon_env.constants import ACTION_CARD, ACTION_TARGET, BASE, HOME
from yukon_env.errors import YukonError
from yukon_env.game import Game
from yukon_env.text.notation import parse_move
from yukon_env.text.view import View

_RANKS = ("Ace", *map(str, range(2, 11)), "Jack", "Queen", "King")
_SUITS = ("clubs", "diamonds", "hearts", "spades")
_MAX_NAMED = 3  # of cards that go home one after another


def card_in_words(card: int) -> str:
    """Return the name of a card, such as "the Ace of spades"."""
    return f"the {_RANKS[card // 4]} of {_SUITS[card % 4]}"


def _column_of(view: View, card: int) -> int | None:
    return next((column for column, cards in enumerate(view.columns) if card in cards), None)


def _tableau_move(view: View, card: int, target: int) -> str:
    place = "to an empty column" if target == BASE else f"onto {card_in_words(target)}"
    if (column := _column_of(view, card)) is None:
        return f"bring {card_in_words(card)} back {place}"
    load = len(view.columns[column]) - view.columns[column].index(card) - 1
    carried = f", with the {'card' if load == 1 else f'{load} cards'} on it," if load else ""
    return f"move {card_in_words(card)}{carried} {place}"


def _sent_home(cards: list[int]) -> str:
    *others, last = map(card_in_words, cards)
    named = f"{', '.join(others)} and {last}" if others else last
    return f"send {named if len(cards) <= _MAX_NAMED else f'{len(cards)} cards'} home"


def in_words(view: View, moves: Iterable[str]) -> str:
    """Return a sentence that describes a plan.

    Args:
        view: The position in which the plan starts.
        moves: Its moves as text. Only the last may turn a card.
    """
    game, steps, effect, turned = Game(View.of(view).filled()), list[tuple[int, int, View]](), "", False
    for move in moves:
        if turned:
            raise YukonError(f"{move} comes after a card is turned, and that card is not known")
        action, before = parse_move(move)[0], game.view()
        game.play(move)
        card = int(ACTION_CARD[action])
        steps.append((card, int(ACTION_TARGET[action]), before))
        column, effect = _column_of(before, card), ""
        if column is not None and before.columns[column][0] == card:
            turned = before.down[column] > 0
            effect = f" That {'turns a card in' if turned else 'empties'} column {column + 1}."
    clauses = []
    for home, run in groupby(steps, lambda step: step[1] == HOME):
        if home:
            clauses.append(_sent_home([card for card, _, _ in run]))
        else:
            clauses += [_tableau_move(before, card, target) for card, target, before in run]
    sentence = "; then ".join(clauses)
    return sentence and f"{sentence[0].upper()}{sentence[1:]}.{' That wins.' if game.won else effect}"
