"""How a position would play out, under each of the guesses at the face-down cards.

A guess is played in a simplified game, like that of `reach`, where a card once exposed stays a landing place.
The player mends one link at a time, and prefers a card that takes no place from a rival: its twin, or another King.
Failing that it *gambles*, and lets one rival go first. Failing that it *cheats*, and uses a place twice.

The *careful* game of "plans-v2" is closer to the real one. A card with a child on it is *jammed*, and goes home only
by force. Sending home a card that another needs to land on is *rash*, and landing on it afterwards uses a *ghost*.
"""

from typing import Any

import numpy as np

from yukon_env.bits import count
from yukon_env.cards import BASE, COLUMNS, KINGS
from yukon_env.guesses import MOST_GUESSES, find_ties, under, untied
from yukon_env.jit import inline, jit
from yukon_env.lane_sets import (
    KING,
    RANKS,
    SETS_SIZE,
    Sets,
    and_above,
    and_below,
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
from yukon_env.lanes import LANES, Lanes, align_stack, every, some, total
from yukon_env.rules import Array, Position, exposed, unseen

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
    "clean": 1,  # fair, and without a ghost
    "nearly": 1,  # cleared with one cheat at most, and no force
    "open_cheats": 1,  # cleared, and any cheats came once every card was turned
    "good": 8,  # how far the faults of a cleared game stay under this number; see `_tally`
    "passable": 16,
    "possible": 32,
    "narrow": 16,  # moves of a cleared game that were the only one
    "fair_gambles": 6,
    "idle_gambles": 8,  # those that turned no card
    "jams": 2,
    "rash": 3,
    "ghosts": 3,
    "borrowed": 10,  # landings on a place that only a quiet move exposed
    "first_stall": 32,  # links left at the first gamble or worse
}
_DIVISORS = np.array([*OUTLOOK.values(), *CAREFUL_OUTLOOK.values()], np.float64)
MEANS = len(_DIVISORS)
# Two random sets for each guess, by which the careful player picks among equals.
_COINS = np.random.RandomState(1).randint(RANKS + 1, size=(MOST_GUESSES // LANES, 2 * SETS_SIZE), dtype=np.int16)


@inline
def _jammed(cards: Sets, seated: Sets, places: Sets) -> Sets:
    """The cards that a child must be sitting on: both children are seated, or one is and the twin is no place."""
    one, other = first_way(seated) << 1, second_way(seated) << 1
    return cards & (one & other | (one | other) & ~twins(places))


@inline
def _play(
    position: Position, turner: int, keys: int, ties: tuple[int, int], room: Any, number: int, careful: bool
) -> Any:
    """Play a batch of guesses. Gives the counts that `_tally` takes."""
    batch, coins = room.batches[number], _COINS[number]
    up, bad, hidden = in_every_lane(position.up), in_every_lane(position.bad), in_every_lane(unseen(position))
    good, turning = in_every_lane(position.up & ~position.bad & ~KINGS), in_every_lane(keys) | hidden
    home, returnable = in_every_lane(position.home), in_every_lane(position.home * position.returns)
    on_second, todo = in_every_lane(position.layout), bad & ~load_sets(batch.base_kings, 0)
    bare = uncovered = in_every_lane(exposed(position))
    moved = gone = jam = ghost = rash = in_every_lane(0)
    links = count(position.bad) - kings(bad & ~todo)
    gambles = cheats = left = empties = force = every(0)
    blind_cheats = narrow = idle = jams = rashes = ghosts = borrowed = first_stall = every(0)
    for column in range(COLUMNS):
        empties += 1 * (position.top[column] == BASE)
    picked = in_every_lane(turner)
    while True:
        place = under(batch, picked)
        bare, uncovered, empties = bare | single(place), uncovered | single(place), empties - (place == BASE)
        was_bare, was_home = bare, home
        first, second = first_way(bare) >> 1, second_way(bare) >> 1
        going = bare & (home << 1 | 1) & ~home
        if careful:
            jam = _jammed(going, (good | moved) & ~home, bare & ~home) & ~force
        home |= going & ~jam
        lands = untied(first, room.ties[0], ties[0], moved) | untied(second, room.ties[1], ties[1], moved)
        hops = good & (lands | home)
        bare |= (first_way(hops & ~on_second) | second_way(hops & on_second)) << 1
        bare |= returnable & lands & ~((returnable & ~bare) >> 1)

        spare = empties - kings(moved & ~home)
        able = (lands | KING & (empties > 0)) & (up | bare) & todo
        unrivalled = (~twins(bad & ~home) | first & second) & ~KING | KING & (spare >= kings(todo))
        risky = able & (twins(todo) & ~KING | KING & (spare > 0))
        if careful:
            ghost = able & ~(both_ways(bare & ~gone) >> 1) & ~KING & ~home
            rash = todo & home & and_above(both_ways(todo) << 1 & ~gone & ~returnable)
        sure = able & unrivalled & ~ghost | todo & home & ~rash
        choice = either(either(either(risky & turning, risky), rash), able)
        if careful:
            choice = either(choice & load_sets(coins, 0), choice)
            choice = either(choice & load_sets(coins, SETS_SIZE), choice)
        changed = ranks((bare ^ was_bare) | (home ^ was_home) | (hops & ~moved))
        stalled = ranks(sure) | changed == 0
        picked = lowest_card(sure | choice & stalled)

        cornered, mended = stalled & (ranks(risky | rash) == 0), ranks(picked) != 0
        force = cornered & ~mended & (ranks(jam) != 0) & (links != 0)
        gambles, cheats, jams = gambles - (stalled & ~cornered), cheats - (cornered & mended), jams - force
        left, first_stall = left | links & cornered & (left == 0), first_stall | links & stalled & (first_stall == 0)
        blind_cheats |= cornered & mended & ranks(hidden & ~bare)
        narrow -= mended & (ranks((able | todo & home) & ~picked) | changed == 0)
        idle -= stalled & ~cornered & (ranks(picked & turning) == 0)
        rashes, ghosts = rashes - (ranks(picked & rash & ~able) != 0), ghosts - (ranks(picked & ghost) != 0)
        borrowed -= ranks(picked & ~home & ~KING & ~(both_ways(uncovered) >> 1)) != 0
        if not some((mended | changed | force) & (links != 0)):
            return left, gambles, cheats, links, blind_cheats, narrow, idle, jams, rashes, ghosts, borrowed, first_stall
        gone |= and_below(picked & home & ~able) & ~returnable
        moved, todo, links = moved | hops | picked, todo & ~picked, links + mended


@inline
def _add(sums: Array, start: int, counts: tuple[Lanes, ...]) -> None:
    for offset in range(len(counts)):
        sums[start + offset] += total(counts[offset])


@inline
def _margin(limit: int, faults: Lanes) -> Lanes:
    return limit - faults & (limit > faults)


@inline
def _tally(played: Any, sums: Array, careful: bool) -> None:
    left, gambles, cheats, links, blind_cheats, narrow, idle, jams, rashes, ghosts, borrowed, first_stall = played
    fair, cleared = left == 0, links == 0
    _add(sums, 0, (fair & (gambles == 0) & 1, fair & 1, left, gambles, cheats, cleared & 1, links))
    if careful:
        # A fault costs about a twentieth of the chance of winning.
        faults = gambles + (cheats + ghosts << 2) + (jams << 3) + (jams << 1) | ~cleared & 32
        counts = (
            fair & (ghosts == 0) & 1,
            cleared & (cheats >> 1 | jams == 0) & 1,
            cleared & (blind_cheats == 0) & 1,
            _margin(8, faults),
            _margin(16, faults),
            _margin(32, faults),
            cleared & narrow,
            fair & gambles,
            idle,
            jams,
            rashes,
            ghosts,
            borrowed,
            first_stall,
        )
        _add(sums, MEANS - len(counts), counts)


@jit
def outlook(position: Position, turner: int, keys: int, careful: bool, room: Any, means: Array) -> None:
    """Write the means of OUTLOOK, then of CAREFUL_OUTLOOK.

    Of the sets, `turner` has left a face-down card, and `keys` lie on face-down cards.
    """
    align_stack()
    ties = find_ties(position, 0, room), find_ties(position, 1, room)
    means[:] = 0
    for number in range(room.guesses // LANES):
        if careful:  # two copies of the loop, so that the plain game does not pay for the other's counts
            _tally(_play(position, turner, keys, ties, room, number, True), means, True)
        else:
            _tally(_play(position, turner, keys, ties, room, number, False), means, False)
    for index in range(MEANS):
        means[index] = means[index] / room.guesses / _DIVISORS[index]
