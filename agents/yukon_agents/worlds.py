"""Worlds, or determinisations: orders, made up by a search, in which the unseen cards turn up.

The next card of the order turns up in whichever column is uncovered. To a fair player that is the same as a shuffle of
the face-down places, but plans that uncover different columns now meet the same cards, so luck cancels between them.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_env.core.cards import ACTION_CARD, CARDS
from yukon_env.core.reach import is_dead_end
from yukon_env.core.rules import Position, column_of, list_cards, play_unchecked, replace_unseen, unseen
from yukon_env.native.bits import count, has, scramble, shuffle
from yukon_env.native.jit import inline, jit

WORLD = np.dtype(
    [
        ("order", np.uint8, CARDS),  # the last to turn up comes first, so the cards still unseen are a prefix
        ("scratch", np.uint8, (2, CARDS)),
        ("stream", np.uint64, 1),
    ],
    align=True,
)
World: TypeAlias = Any  # one element of a WORLD array


@jit
def imagine(position: Position, seed: int, number: int, world: World) -> None:
    """A world depends only on its number and the unseen cards, so it lasts until a card is turned.

    With n cards unseen, each run of n worlds has every card once at every turn, which steadies their mean.
    """
    cards, turns = world.scratch[0], world.scratch[1]
    hidden = list_cards(unseen(position), cards)
    world.stream[0] = scramble(scramble(seed ^ unseen(position)) + number // max(hidden, 1))
    for turn in range(hidden):
        turns[turn] = turn
    shuffle(cards, hidden, world.stream)
    shuffle(turns, hidden, world.stream)
    for turn in range(hidden):
        world.order[turn] = cards[(turns[turn] + number) % hidden]


@inline
def _lay(position: Position, world: World, next_at: int) -> None:
    """Lay the unseen cards round the face-down places, so that the next to turn up lies in this one."""
    hidden, laid = count(unseen(position)), world.scratch[0]
    for index in range(hidden):
        place = next_at + 1 + index
        laid[place - hidden * (place >= hidden)] = world.order[index]
    replace_unseen(position, laid)


@jit
def lay_next(world: World, position: Position, action: int) -> None:
    """If the action will turn a card, see to it that this is the world's next."""
    card = ACTION_CARD[action]
    if has(unseen(position), position.below[card]):
        place = 0
        for column in range(column_of(position, card)):
            place += position.down[column]
        _lay(position, world, place)


@jit
def play_in(world: World, position: Position, action: int) -> None:
    lay_next(world, position, action)
    play_unchecked(position, action)


@jit
def live_share(world: World, position: Position) -> float:
    """An estimate of the chance that the position is no dead end. Leaves its face-down cards in another order."""
    layings, live = max(count(unseen(position)), 1), 0
    for place in range(layings):
        _lay(position, world, place)
        live += not is_dead_end(position)
    return live / layings


@jit
def live_chance(position: Position, worlds: int, world: World) -> float:
    """The chance that the position is no dead end, from this many worlds. Leaves its face-down cards reordered."""
    chance = 0.0
    for number in range(worlds):
        imagine(position, number, 0, world)
        chance += live_share(world, position) / worlds
    return chance
