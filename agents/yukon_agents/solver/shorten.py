"""Taking the needless moves out of a winning line."""

import numpy as np

from yukon_env.core.cards import ACTION_CARD, CARDS, DECK
from yukon_env.core.rules import Array, Position, contains, legal, play_unchecked
from yukon_env.native.bits import lowest
from yukon_env.native.jit import jit, jit_long


@jit
def _play_out(position: Position, line: Array, skip: int, also_skip: int, played: Array) -> int:
    """Play what is still legal of a line, then send cards home. Gives the length of the win, or -1."""
    length = 0
    for index in range(len(line)):
        if index != skip and index != also_skip and contains(legal(position), line[index]):
            played[length] = line[index]
            play_unchecked(position, line[index])
            length += 1
    while legal(position)[0]:
        played[length] = lowest(legal(position)[0])
        play_unchecked(position, played[length])
        length += 1
    return length if position.home == DECK else -1


@jit_long
def shorten(start: Array, line: Array) -> int:
    """Complete and shorten a line that leaves no bad link, in place. Its last 52 places are spare. Gives its length.

    A move is dropped, alone or with the same card's next move, wherever the rest still wins.
    """
    length = len(line) - CARDS
    trial, played = start.copy(), np.empty(len(line) + CARDS, np.int64)
    length = _play_out(trial[0], line[:length].copy(), -1, -1, line)
    index = length - 1
    while index >= 0:
        again = index + 1
        while again < length and ACTION_CARD[line[again]] != ACTION_CARD[line[index]]:
            again += 1
        for also_skip in (-1, again):
            trial[0] = start[0]
            shorter = _play_out(trial[0], line[:length], index, also_skip, played)
            if 0 <= shorter < length:
                for move in range(shorter):
                    line[move] = played[move]
                index = length = shorter
                break
        index -= 1
    return length
