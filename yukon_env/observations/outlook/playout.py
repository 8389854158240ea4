"""How a position would play out, under each of the guesses at the face-down cards.

A guess is played in a simplified game, like that of `reach`, where a card once exposed stays a landing place.
The player mends one link at a time, and prefers a card that takes no place from a rival: its twin, or another King.
Failing that it *gambles*, and lets one rival go first. Failing that it *cheats*, and uses a place twice.

The *careful* game of "plans-v2" is closer to the real one: a card with a child on it is *jammed*, and goes home only
by force, when nothing else is left. Its player picks among equals at random, and it counts more kinds of trouble.
"""

from typing import Any

import numpy as np

from yukon_env.core.cards import BASE, COLUMNS, KINGS
from yukon_env.core.rules import Array, Position, exposed, unseen
from yukon_env.native.bits import count
from yukon_env.native.jit import inline, jit
from yukon_env.native.lanes import LANES, MOST_LANES, Lanes, align_stack, every, some, total
from yukon_env.observations.outlook.guesses import MOST_GUESSES, find_ties, under, untied
from yukon_env.observations.outlook.lane_sets import (
    KING,
    RANKS,
    SETS_SIZE,
    Sets,
    both_ways,
    either,
    first_way,
    in_every_lane,
    kings,
    load_sets,
    lowest_card,
    ranks,
    second_way,
    single,
    twins,
)

# Means over the guesses, each with the number that it is divided by.
OUTLOOK = {
    "easy": 1,  # cleared without a gamble
    "fair": 1,  # cleared without a cheat or force
    "left": 32,  # links left at the first of those
    "gambles": 10,
    "cheats": 4,
    "cleared": 1,
    "fast": 16,  # links left at the end
}
CAREFUL_OUTLOOK = {
    "nearly": 1,  # cleared with one cheat at most, and no force
    "good": 8,  # how far the faults of a cleared game stay under this number; see `_tally`
    "passable": 16,
    "possible": 32,
    "narrow": 6,  # moves of a cleared game that were the only one
    "idle_gambles": 8,  # those that turned no card
    "jams": 2,
    "borrowed": 5,  # landings on a place that only a quiet move exposed
}
_DIVISORS = np.array([*OUTLOOK.values(), *CAREFUL_OUTLOOK.values()], np.float64)
MEANS = len(_DIVISORS)
# Two random sets for each guess, by which the careful player picks among equals.
_COINS = np.random.RandomState(1).randint(RANKS + 1, size=MOST_GUESSES * 2 * 4, dtype=np.int16)
# By batch, with the same sets for a guess however many lanes there are.
_COINS = _COINS.reshape(-1, 2 * 4, MOST_LANES // LANES, LANES).swapaxes(1, 2).reshape(-1, 2 * SETS_SIZE)


@inline
def _jammed(cards: Sets, seated: Sets, places: Sets) -> Sets:
    """The cards that a child must be sitting on: both children are seated, or one is and the twin is no place."""
    one, other = first_way(seated) << 1, second_way(seated) << 1
    return cards & (one & other | (one | other) & ~twins(places))


@inline
def _play(
    position: Position, turner: int, keys: int, ties: tuple[int, int], scratch: Any, number: int, careful: bool
) -> Any:
    """Play a batch of guesses. Gives the counts that `_tally` takes. A true comparison is -1, so `-=` counts it."""
    batch, coins = scratch.batches[number], _COINS[number]
    up, bad = in_every_lane(position.up), in_every_lane(position.bad)
    good, turning = in_every_lane(position.up & ~position.bad & ~KINGS), in_every_lane(keys | unseen(position))
    home, returnable = in_every_lane(position.home), in_every_lane(position.home * position.returns)
    on_second, todo = in_every_lane(position.layout), bad & ~load_sets(batch.base_kings, 0)
    bare = uncovered = in_every_lane(exposed(position))
    moved = in_every_lane(0)
    links = count(position.bad) - kings(bad & ~todo)
    gambles = cheats = left = empties = jammed = force = narrow = idle = jams = borrowed = every(0)
    for column in range(COLUMNS):
        empties += 1 * (position.top[column] == BASE)
    picked = in_every_lane(turner)
    while True:
        # Expose what the last card moved has uncovered, and send home what can go.
        place = under(batch, picked)
        bare, uncovered, empties = bare | single(place), uncovered | single(place), empties - (place == BASE)
        going = bare & (home << 1 | 1) & ~home
        if careful:
            jam = _jammed(going, (good | moved) & ~home, bare & ~home) & ~force
            going, jammed = going & ~jam, ranks(jam)
        home, changed = home | going, ranks(going)
        # Quiet moves: a well-placed card that can hop exposes its parent, and foundation cards come back as places.
        first, second = first_way(bare) >> 1, second_way(bare) >> 1
        lands = untied(first, scratch.ties[0], ties[0], moved) | untied(second, scratch.ties[1], ties[1], moved)
        hops = good & (lands | home)
        changed, moved = changed | ranks(hops & ~moved), moved | hops
        freed = bare | (first_way(hops & ~on_second) | second_way(hops & on_second)) << 1
        freed |= returnable & lands & ~((returnable & ~freed) >> 1)
        changed, bare = changed | ranks(freed ^ bare), freed

        # Pick a link to mend: a sure one; if nothing else happens, a gamble; if cornered, a cheat.
        spare = empties - kings(moved & ~home)
        able = (lands | KING & (empties > 0)) & (up | bare) & todo
        unrivalled = (~twins(bad & ~home) | first & second) & ~KING | KING & (spare >= kings(todo))
        sure = able & unrivalled | todo & home
        stalled = ranks(sure) | changed == 0
        risky = able & (twins(todo) & ~KING | KING & (spare > 0))
        cornered = stalled & (ranks(risky) == 0)
        choice = either(either(risky & turning, risky), able)
        if careful:
            choice = either(choice & load_sets(coins, 0), choice)
            choice = either(choice & load_sets(coins, SETS_SIZE), choice)
        picked = lowest_card(sure | choice & stalled)

        # Count the trouble, and stop once no lane can go on.
        mended = ranks(picked) != 0
        force = cornered & ~mended & (jammed != 0) & (links != 0)
        gambles, cheats, jams = gambles - (stalled & ~cornered), cheats - (cornered & mended), jams - force
        left |= links & cornered & (left == 0)
        narrow -= mended & (ranks((able | todo & home) & ~picked) | changed == 0)
        idle -= stalled & ~cornered & (ranks(picked & turning) == 0)
        borrowed -= ranks(picked & ~home & ~KING & ~(both_ways(uncovered) >> 1)) != 0
        if not some((mended | changed | force) & (links != 0)):
            return left, gambles, cheats, links, narrow, idle, jams, borrowed
        moved, todo, links = moved | picked, todo & ~picked, links + mended


@inline
def _add(sums: Array, start: int, counts: tuple[Lanes, ...]) -> None:
    for offset in range(len(counts)):
        sums[start + offset] += total(counts[offset])


@inline
def _margin(limit: int, faults: Lanes) -> Lanes:
    return limit - faults & (limit > faults)


@inline
def _tally(played: Any, sums: Array, careful: bool) -> None:
    left, gambles, cheats, links, narrow, idle, jams, borrowed = played
    fair, cleared = left == 0, links == 0
    _add(sums, 0, (fair & (gambles == 0) & 1, fair & 1, left, gambles, cheats, cleared & 1, links))
    if careful:
        # A fault costs about a twentieth of the chance of winning.
        faults = gambles + 4 * cheats + 10 * jams | ~cleared & 32
        nearly, margins = (cheats >> 1 | jams) == 0, (_margin(8, faults), _margin(16, faults), _margin(32, faults))
        counts = (cleared & nearly & 1, *margins, cleared & narrow, idle, jams, borrowed)
        _add(sums, MEANS - len(counts), counts)


@jit
def outlook(position: Position, turner: int, keys: int, careful: bool, scratch: Any, means: Array) -> None:
    """Write the means of OUTLOOK, then of CAREFUL_OUTLOOK.

    Of the sets, `turner` has left a face-down card, and `keys` lie on face-down cards.
    """
    align_stack()
    ties = find_ties(position, 0, scratch), find_ties(position, 1, scratch)
    means[:] = 0
    for number in range(scratch.guesses // LANES):
        if careful:  # two copies of the loop, so that the plain game does not pay for the other's counts
            _tally(_play(position, turner, keys, ties, scratch, number, True), means, True)
        else:
            _tally(_play(position, turner, keys, ties, scratch, number, False), means, False)
    for index in range(MEANS):
        means[index] = means[index] / scratch.guesses / _DIVISORS[index]
