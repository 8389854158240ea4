"""The outlook's lanes against a plain version, which plays one guess at a time with Python's sets."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plain import Plain
from yukon_env import Game, YukonError
from yukon_env.observations.outlook.guesses import _ORDERS, make_guesses
from yukon_env.observations.outlook.playout import CAREFUL_OUTLOOK, MEANS, OUTLOOK, OUTLOOK_SCRATCH, outlook
from yukon_env.text.board import Board

KINGS = {48, 49, 50, 51}


def parents(card):
    return set() if card in KINGS else {(card + 4) ^ 1, (card + 4) ^ 2}


# Part of "plans-v2", whatever the number of lanes: by run of 32 guesses, coin, suit and guess.
COINS = np.random.RandomState(1).randint(2**13, size=(8, 2, 4, 32), dtype=np.int16)


def cards_in(bits):
    return {card for card in range(52) if int(bits) >> card & 1}


def play(columns, hidden, position, coins):
    """The simplified game, which is careful if it has `coins`. Gives the outlook of one guess."""
    below = {card: under for column in columns for under, card in zip([None, *column], column, strict=False)}
    up, bad, home = cards_in(position["up"]), cards_in(position["bad"]), cards_in(position["home"])
    good, returnable = up - bad - KINGS, home if position["returns"] else set()
    turning = hidden | {card for card in up if below[card] in hidden}
    todo = {card for card in bad if not (card in KINGS and below[card] is None)}
    bare = uncovered = {column[-1] for column in columns if column}
    empties, moved, force = sum(not column for column in columns), set(), False
    counts = dict.fromkeys(["left", "gambles", "cheats", "narrow", "idle_gambles", "jams", "borrowed"], 0)

    def carries(card, parent):
        while parent in up - moved and parent != card:
            parent = below[parent]
        return parent == card

    def is_jammed(card):
        seated = sum(card in parents(child) for child in (good | moved) - home)
        return coins and not force and (seated == 2 or (seated == 1 and card ^ 3 not in bare - home))

    while todo:
        going = {card for card in bare - home if card < 4 or card - 4 in home}
        jammed, places = set(filter(is_jammed, going)), bare
        home = home | going - jammed
        lands = {card for card in range(52) if any(not carries(card, parent) for parent in parents(card) & places)}
        hops = good & (lands | home)
        bare = bare | {below[card] for card in hops}
        bare = bare | {card for card in returnable & lands if card + 4 not in returnable - bare}
        changed, moved = going - jammed or hops - moved or bare != places, moved | hops

        spare = empties - len(KINGS & moved - home)
        able = (lands | (KINGS if empties else set())) & (up | bare) & todo
        unrivalled = {card for card in able - KINGS if card ^ 3 not in bad - home or parents(card) <= places}
        sure = unrivalled | todo & home | (able & KINGS if spare >= len(todo & KINGS) else set())
        risky = {card for card in able if (spare > 0 if card in KINGS else card ^ 3 in todo)}
        stalled, choice = not sure and not changed, risky & turning or risky or able
        for coin in coins:
            choice = choice & coin or choice
        picked = min(choice if stalled else sure, default=None)
        force = stalled and not able and bool(jammed)
        counts["left"] = counts["left"] or len(todo) * (stalled and not risky)
        counts["jams"] += force
        if picked is None:
            if not (changed or force):
                break
            continue
        counts["gambles" if risky else "cheats"] += stalled
        counts["idle_gambles"] += stalled and bool(risky) and picked not in turning
        counts["narrow"] += not changed and able | todo & home == {picked}
        counts["borrowed"] += picked not in home | KINGS and not parents(picked) & uncovered
        moved, todo, empties = moved | {picked}, todo - {picked}, empties + (below[picked] is None)
        bare, uncovered = (cards | {below[picked]} - {None} for cards in (bare, uncovered))

    cleared, faults = not todo, counts["gambles"] + 4 * counts["cheats"] + 10 * counts["jams"]
    return counts | {
        "easy": counts["left"] == counts["gambles"] == 0,
        "fair": counts["left"] == 0,
        "cleared": cleared,
        "fast": len(todo),
        "nearly": cleared and counts["cheats"] <= 1 and not counts["jams"],
        "narrow": cleared * counts["narrow"],
        **{name: cleared * max(0, CAREFUL_OUTLOOK[name] - faults) for name in ("good", "passable", "possible")},
    }


def plain_outlook(game, guesses, careful):
    board = Board.of(game.position)
    piles = list(zip(board.columns, board.down, strict=True))
    hidden, played = sorted(card for column, down in piles for card in column[:down]), []
    for guess in range(guesses):
        laid = (hidden[index] for index in _ORDERS[len(hidden), :, guess])
        columns = [[*[next(laid) for _ in range(down)][::-1], *column[down:]] for column, down in piles]
        tosses = COINS[guess // 32, :, :, guess % 32] if careful else []
        coins = [{card for card in range(52) if toss[card % 4] >> card // 4 & 1} for toss in tosses]
        played.append(play(columns, set(hidden), game.position, coins))
    divisors = OUTLOOK | CAREFUL_OUTLOOK if careful else OUTLOOK
    return {name: np.mean([counts[name] for counts in played]) / divisor for name, divisor in divisors.items()}


@pytest.mark.parametrize(("careful", "guesses"), [(False, 32), (True, 96)])
@settings(max_examples=6)
@given(deal=st.integers(10**6, 10**9))
def test_the_lanes_play_as_the_plain_version_does(careful, guesses, deal):
    text = Plain.parse(Game(deal).text()).wander(deal % 80, random.Random(deal)).text()
    game, scratch, means = Game(text, deal % 3 > 0), np.zeros(1, OUTLOOK_SCRATCH)[0], np.zeros(MEANS)
    position = game.position
    hidden = set(range(52)) - cards_in(position["up"] | position["home"])
    keys = sum(1 << card for card in cards_in(position["up"]) if position["below"][card] in hidden)
    make_guesses(position, guesses, scratch["guesses"])
    outlook(position, 0, keys, careful, scratch, means)
    expected = plain_outlook(game, guesses, careful)
    assert dict(zip(expected, means, strict=False)) == pytest.approx(expected)


def test_more_guesses_are_steadier_and_odd_numbers_are_refused():
    def error(guesses):
        return sum(np.square(g.observe("plans-v2", guesses) - g.observe("plans-v2", 256)).sum() for g in games)

    games = [Game(deal) for deal in range(1, 30)]
    assert error(32) > error(64) > error(128) > 0
    for guesses in (0, 48, 288, 64.5, "many"):
        with pytest.raises(YukonError, match="guesses"):
            games[0].observe("plans-v2", guesses)
