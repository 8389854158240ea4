"""Playing a position out under each of the guesses at the face-down cards.

A guess is played in a simplified game, like that of `reach`, in which a card stays a landing place once it is exposed.
The player removes one bad link at a time, and prefers a card that takes no place from a competitor, which is its twin
or another King. If there is none, it *gambles* and lets one competitor go first. If that is impossible too, it *cheats*
and uses a place twice.

The *careful* game of "plans-v2" is closer to the real one. A card with a child on it is *jammed*, and goes to its
foundation only by force, when nothing else is left. The careful player picks among equal moves at random, and more
kinds of trouble are counted.
"""

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import BASE, CARDS, COLUMNS
from yukon_env.core.reach import carrying_links, may_carry_parent
from yukon_env.core.rules import Position, Scratch, exposed, unseen
from yukon_env.native.bits import count, lowest
from yukon_env.native.jit import inline, jit
from yukon_env.native.lanes import (
    LANES,
    MAX_LANES,
    Lanes,
    align_stack,
    every,
    is_zero,
    lane_record,
    load,
    local,
    record_at,
    room_for,
    some,
    total,
)
from yukon_env.observations.outlook.guesses import GUESS_SCRATCH, MAX_GUESSES, base_kings, under
from yukon_env.observations.outlook.lane_sets import (
    KING,
    KING_RANK,
    RANKS,
    Sets,
    first_way,
    in_every_lane,
    is_empty,
    kings,
    lowest_card,
    next_home,
    preferring,
    ranks,
    second_way,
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
_COINS = np.random.RandomState(1).randint(RANKS + 1, size=MAX_GUESSES * 2 * 4, dtype=np.int16)
# By batch, with the same sets for a guess however many lanes there are.
_COINS = _COINS.reshape(-1, 2 * 4, MAX_LANES // LANES, LANES).swapaxes(1, 2).reshape(-1, 2, 4 * LANES)

# The simplified game under one batch of guesses. The first line of sets stay as they start.
_GAME = lane_record(
    fours="up bad turning on_first on_second "  # the last two: the well-placed cards, in their parent's suit
    "bare home buried unhopped moved todo picked",  # `buried` cards are home and have not come back as places
    lanes="mending changed jammed force empties kings_todo "
    "black red "  # the ranks of each colour that no quiet move was needed to expose
    "left gambles cheats links narrow idle jams borrowed",  # the counts that `_tally` takes
)
_TIE = lane_record(fours="card links")  # a card that carries its own parent, and the links between the two
OUTLOOK_SCRATCH = np.dtype(
    [("guesses", GUESS_SCRATCH), ("tie_counts", np.int64, 2), ("ties", room_for(_TIE, 2 * CARDS))], align=True
)


@jit
def _find_ties(position: Position, way: int, scratch: Scratch) -> None:
    """List the cards that carry their own parent of this way."""
    candidates, scratch.tie_counts[way] = may_carry_parent(position, way), 0
    while candidates:
        card = lowest(candidates)
        candidates &= candidates - 1
        links = carrying_links(position, card, (card + 4) ^ (way + 1), 0)
        if links:
            tie = record_at(scratch.ties, _TIE, 2 * scratch.tie_counts[way] + way)
            tie.card, tie.links = in_every_lane(1 << card), in_every_lane(links)
            scratch.tie_counts[way] += 1


@inline
def _untied(cards: Sets, way: int, moved: Sets, scratch: Scratch) -> Sets:
    """Return the cards, except those that still carry their parent because no link between the two has moved."""
    for index in range(scratch.tie_counts[way]):
        tie = record_at(scratch.ties, _TIE, 2 * index + way)
        cards &= ~(tie.card & is_empty(moved & tie.links))
    return cards


@inline
def _coin(batch: int, index: int) -> Sets:
    coin = _COINS[batch, index]
    return load(coin, 0), load(coin, LANES), load(coin, 2 * LANES), load(coin, 3 * LANES)


@inline
def _start(game: Scratch, position: Position, turner: int, keys: int, base_kings: Sets) -> None:
    empties = 0
    for column in range(COLUMNS):
        empties += position.top[column] == BASE
    game.up, game.bad, game.home = in_every_lane(position.up), in_every_lane(position.bad), in_every_lane(position.home)
    game.unhopped, on_second = game.up & ~game.bad & ~KING, in_every_lane(position.layout)
    game.on_first, game.on_second = first_way(game.unhopped & ~on_second), second_way(game.unhopped & on_second)
    game.turning, game.buried = in_every_lane(keys | unseen(position)), game.home & -1 * position.returns
    game.bare, game.moved, game.picked = in_every_lane(exposed(position)), in_every_lane(0), in_every_lane(turner)
    game.black, game.red = game.bare[0] | game.bare[3], game.bare[1] | game.bare[2]
    game.todo, game.mending = game.bad & ~base_kings, every(-1 * (turner != 0))
    game.kings_todo = kings(game.todo)
    game.links, game.empties = count(position.bad) - kings(game.bad & base_kings), every(empties)
    game.left = game.gambles = game.cheats = game.narrow = game.idle = game.jams = game.borrowed = game.force = every(0)


@inline
def _uncover(game: Scratch, guesses: Scratch, batch: int) -> None:
    """Expose the card on which the last card that moved was lying."""
    card, emptied = under(guesses, batch, game.picked, game.mending)
    game.bare, game.empties = game.bare | card, game.empties + emptied
    game.black, game.red = game.black | card[0] | card[3], game.red | card[1] | card[2]


@inline
def _send_home(game: Scratch, careful: bool) -> None:
    """Send the next cards to the foundations, except for the jammed ones in the careful game.

    A child must be sitting on a card if both children are placed, or if one is and the card's twin is not a landing
    place.
    """
    going, game.jammed = game.bare & next_home(game.home), every(0)
    if careful:
        seated = ~(game.todo | game.home) << 1
        one, other, game.jammed = first_way(seated), second_way(seated), ranks(going)  # matters only if none goes
        going &= ~(one & other | (one | other) & ~twins(game.bare & ~game.home)) | game.force
    game.home, game.changed = game.home | going, ranks(going)


@inline
def _make_quiet_moves(game: Scratch, lands: Sets) -> None:
    """Let well-placed cards move to their other parent, and foundation cards come back as landing places."""
    hops, returning = game.unhopped & (lands | game.home), game.buried & lands & ~(game.buried >> 1)
    game.moved, game.unhopped, game.buried = game.moved | hops, game.unhopped ^ hops, game.buried ^ returning
    game.bare |= (first_way(hops) & game.on_first | second_way(hops) & game.on_second) << 1 | returning
    game.changed |= ranks(hops | returning)


@inline
def _pick(game: Scratch, able: Sets, two_places: Sets, batch: int, careful: bool) -> Lanes:
    """Pick a bad link to remove: a sure one, or a gamble if nothing else happens, or else a cheat.

    Return the lanes that have only a cheat left. A true comparison is -1, so `-=` counts it.
    """
    home, todo, spare = game.home, game.todo, game.empties - kings(game.moved & ~game.home)
    options, rivalled = able | todo & home, twins(game.bad & ~home) | KING
    sure = options & (~rivalled | two_places | KING & (spare >= game.kings_todo) | home)
    stalled = is_zero(ranks(sure) | game.changed)
    risky = able & (twins(todo) & ~KING | KING & (spare > 0))
    no_gamble, none_turns = is_empty(risky), is_empty(risky & game.turning)
    choice = (risky | able & no_gamble) & (game.turning | none_turns)
    if careful:
        choice = preferring(preferring(choice, _coin(batch, 0)), _coin(batch, 1))
    choice = sure | choice & stalled
    game.picked, game.mending = lowest_card(choice), ~is_empty(choice)
    game.gambles -= stalled & ~no_gamble
    game.idle -= stalled & ~no_gamble & none_turns
    game.narrow -= game.mending & is_zero(ranks(options & ~game.picked) | game.changed)
    return stalled & no_gamble


@inline
def _mend(game: Scratch, cornered: Lanes) -> None:
    """Move the card that was picked, and count the trouble."""
    landing = game.picked & ~game.home
    borrowing = (landing[0] | landing[3]) & ~(game.red >> 1) | (landing[1] | landing[2]) & ~(game.black >> 1)
    game.borrowed -= ~is_zero(borrowing & ~KING)
    game.force = cornered & ~game.mending & ~is_zero(game.jammed) & ~is_zero(game.links)
    game.cheats, game.jams = game.cheats - (cornered & game.mending), game.jams - game.force
    game.left |= game.links & cornered & is_zero(game.left)
    game.moved, game.todo = game.moved | game.picked, game.todo & ~game.picked
    game.links, game.kings_todo = game.links + game.mending, game.kings_todo - (ranks(game.picked) >> KING_RANK)


@inline
def _play(game: Scratch, scratch: Scratch, batch: int, careful: bool) -> None:
    """Play round after round, until no lane can go on."""
    while True:
        _uncover(game, scratch.guesses, batch)
        _send_home(game, careful)
        first, second = first_way(game.bare) >> 1, second_way(game.bare) >> 1
        lands = _untied(first, 0, game.moved, scratch) | _untied(second, 1, game.moved, scratch)
        able = (lands | KING & (game.empties > 0)) & (game.up | game.bare) & game.todo
        _make_quiet_moves(game, lands)
        _mend(game, _pick(game, able, first & second, batch, careful))
        if not some((game.mending | game.changed | game.force) & ~is_zero(game.links)):
            return


@inline
def _add(sums: Array, start: int, counts: tuple[Lanes, ...]) -> None:
    for offset in range(len(counts)):
        sums[start + offset] += total(counts[offset])


@inline
def _margin(limit: int, faults: Lanes) -> Lanes:
    return limit - faults & (limit > faults)


@inline
def _tally(game: Scratch, sums: Array) -> None:
    gambles, cheats, jams, fair, cleared = game.gambles, game.cheats, game.jams, game.left == 0, game.links == 0
    # A fault costs about a twentieth of the chance of winning.
    faults = gambles + 4 * cheats + 10 * jams | ~cleared & 32
    plain = fair & (gambles == 0) & 1, fair & 1, game.left, gambles, cheats, cleared & 1, game.links
    nearly, margins = (cheats >> 1 | jams) == 0, (_margin(8, faults), _margin(16, faults), _margin(32, faults))
    _add(sums, 0, plain)
    _add(sums, len(plain), (cleared & nearly & 1, *margins, cleared & game.narrow, game.idle, jams, game.borrowed))


@jit
def outlook(position: Position, turner: int, keys: int, careful: bool, scratch: Scratch, means: Array) -> None:
    """Write the means of OUTLOOK, followed by those of CAREFUL_OUTLOOK.

    `turner` is the set of the card that has just uncovered a face-down one, and `keys` are the cards that lie on
    face-down cards.
    """
    align_stack()
    _find_ties(position, 0, scratch)
    _find_ties(position, 1, scratch)
    game, guesses = local(_GAME), scratch.guesses.guesses
    for index in range(MEANS):
        means[index] = 0
    for batch in range(guesses // LANES):
        _start(game, position, turner, keys, base_kings(scratch.guesses, batch))
        _play(game, scratch, batch, careful)
        _tally(game, means)
    for index in range(MEANS):
        means[index] /= guesses * _DIVISORS[index]
