"""Removing unnecessary moves from a winning line."""

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, CARDS
from yukon_env.core.cards import DECK
from yukon_env.core.rules import POSITION, Position, contains, legal, play_unchecked
from yukon_env.native.bits import lowest
from yukon_env.native.jit import jit, jit_long


@jit
def _play_out(position: Position, line: Array, also_skip: int, played: Array) -> int:
    """Play the moves of a line that are still legal, then send cards home. Return the length of the win, or -1."""
    length = 0
    for index in range(len(line)):
        if index != also_skip and contains(legal(position), line[index]):
            played[length] = line[index]
            play_unchecked(position, line[index])
            length += 1
    while legal(position)[0]:
        played[length] = lowest(legal(position)[0])
        play_unchecked(position, played[length])
        length += 1
    return length if position.home == DECK else -1


@jit
def _adopt(played: Array, line: Array, before: Array) -> None:
    """Copy the moves into the line, and record the position before each."""
    for index in range(len(played)):
        line[index], before[index + 1] = played[index], before[index]
        play_unchecked(before[index + 1], played[index])


@jit_long
def shorten(start: Array, line: Array) -> int:
    """Complete and shorten a winning line in place, and return its new length.

    Working backwards from the end, it drops a move, alone or with the same card's next move, whenever the rest still
    wins. This is repeated until nothing more can be dropped.

    Args:
        start: An array of one POSITION record.
        line: Actions after which no bad link is left, followed by 52 spare entries.
    """
    trial, before, played = start.copy(), np.empty(len(line) + 1, POSITION), np.empty(len(line) + CARDS, np.int64)
    before[0], length = start[0], _play_out(trial[0], line[: len(line) - CARDS], -1, played)
    _adopt(played[:length], line, before)
    earlier = length + 1
    while length < earlier:
        earlier, index = length, length - 1
        while index >= 0:
            rest, again = line[index + 1 : length], 0
            while again < len(rest) and ACTION_CARD[rest[again]] != ACTION_CARD[line[index]]:
                again += 1
            for also_skip in (-1, again):
                trial[0] = before[index]
                shorter = _play_out(trial[0], rest, also_skip, played)
                if 0 <= shorter <= len(rest):
                    _adopt(played[:shorter], line[index:], before[index:])
                    length = index + shorter
                    break
            index -= 1
    return length
