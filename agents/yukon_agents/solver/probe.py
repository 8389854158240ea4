"""A probe: one depth-first search of a counted game, which starts along the last win that any probe found.

Beyond the rules of that game, two things prune, and neither can lose a win:
- A state is a dead end if it cannot be won even with every card overlooked from there on.
- If a move that can be taken back lets `settle` gain something, the result is at least as good as every state that
  such moves connect it with, so their other moves are dropped.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_agents.solver.counted import SETUP, STATE, State, bad_links, moves_in, places_in, play, settle
from yukon_env.arrays import Array
from yukon_env.constants import CARDS, FIRST_KING
from yukon_env.core.cards import KINGS, children_of, twins_of
from yukon_env.core.rules import movers, pop
from yukon_env.native.bits import count, draw, has, lowest, scramble
from yukon_env.native.jit import inline, jit, jit_free

WON, LOST, UNFINISHED, GAVE_UP = range(4)
DEEPEST = 2**13  # moves
KEY_WORDS = 4  # three for an exact key, and the number of the probe that wrote it
# The kinds of move, by how soon they are tried. Within a kind, one link's place in the last win is worth _PLACE.
_PARTING, _TOO_EARLY, _RETURN, _HOMEWARD, _MEND = (kind << 16 for kind in range(1, 6))
_PLACE, _NO_RIVAL = 32, 20

STEP = np.dtype(
    [
        ("state", STATE),
        ("untried", np.int64, 3),  # Moves
        ("action", np.int64),  # the one being tried
        ("guide_at", np.int64),  # how much of the guide lies behind
        ("undoable", np.bool_),  # whether the move that led here can be taken back
    ],
    align=True,
)
SEARCH = np.dtype(
    [
        ("setup", SETUP),
        ("scratch", STATE),
        *((name, np.int64) for name in ("number", "nodes", "depth", "dead_ends_left", "noise", "guide_length")),
        ("stream", np.uint64, 1),
        ("blame", np.int64, CARDS),  # how often each card's move has led to a dead end
        ("links_then", np.int64, CARDS),  # how many were left when the last win moved each card
        ("liking", np.int64, CARDS),
        ("guide", np.int64, (DEEPEST, 2)),  # the last win: each action, and the cards still linked before it
    ],
    align=True,
)
Search: TypeAlias = Any  # one element of a SEARCH array


@inline
def _is_new(search: Search, table: Array, state: State) -> bool:
    """Enters it in the table. The rest of a state follows from its key."""
    held, second, home = state.linked | state.away, state.second, state.home
    slot = scramble(scramble(held) ^ scramble(home) + second) & (len(table) - 1)
    while table[slot, 3] == search.number:
        if table[slot, 0] == held and table[slot, 1] == second and table[slot, 2] == home:
            return False
        slot = (slot + 1) & (len(table) - 1)
    table[slot, 0], table[slot, 1], table[slot, 2], table[slot, 3] = held, second, home, search.number
    search.nodes += 1
    return True


@inline
def _is_dead_end(search: Search, state: State) -> bool:
    search.scratch = state
    settle(search.setup, search.scratch, np.int64(0))  # type: ignore[arg-type]  # 0 would compile a copy
    return bad_links(search.setup, search.scratch) != 0


@inline
def _open(search: Search, step: Any, guide_at: int) -> None:
    """List a step's moves, and pass over those of the guide that are done or that `settle` sees to."""
    state, tracked = step.state, search.setup.tracked
    step.untried[0], step.untried[1], step.untried[2] = moves_in(search.setup, state)
    while guide_at < search.guide_length:
        action = search.guide[guide_at, 0]
        if has(tracked & (~state.home if action < CARDS else state.linked | state.away), action % CARDS):
            break
        guide_at += 1
    step.guide_at = guide_at


@inline
def _has_no_rival(search: Search, state: State, card: int) -> bool:
    waiting, places = bad_links(search.setup, state) & search.setup.tracked, places_in(state)
    if card >= FIRST_KING:
        return count(waiting & KINGS) <= state.gaps
    return has(~twins_of(waiting) | children_of(places & twins_of(places)), card) != 0


@jit
def _take_move(search: Search, step: Any) -> int:
    """The guide's next move if there is no noise, else the likeliest of those untried."""
    moves, state, best, top = (step.untried[0], step.untried[1], step.untried[2]), step.state, 0, 0
    guided = not search.noise and step.guide_at < search.guide_length
    due, later = (search.guide[step.guide_at, 0], search.guide[step.guide_at, 1]) if guided else (-1, 0)
    if due >= 2 * CARDS and not has(search.setup.paired & twins_of(state.seated), due % CARDS):
        due -= CARDS
    while movers(moves):
        action, moves = pop(moves)
        card = action % CARDS
        if action == due:
            score = 2 * _MEND
        elif has(state.linked, card):
            score = (_TOO_EARLY if has(later, card) else _MEND) + search.liking[card] + draw(search.stream, 2)
            score += _NO_RIVAL * (action < CARDS or _has_no_rival(search, state, card))
        else:
            kind = _RETURN if action >= CARDS else _HOMEWARD if search.setup.returns else _PARTING
            score = kind + draw(search.stream, 64)
        if score > top:
            best, top = action, score
    step.untried[best // CARDS] ^= 1 << best % CARDS
    return best


@inline
def _remember_win(search: Search, path: Array) -> None:
    linked = search.setup.start.linked
    for depth in range(search.depth + 1):
        moved, linked = linked & ~path[depth].state.linked, path[depth].state.linked
        search.guide[depth, 0], search.guide[depth, 1] = path[depth].action, linked
        while moved:
            search.links_then[lowest(moved)] = count(linked) + count(moved)
            moved &= moved - 1
    search.guide_length = search.depth


@jit
def begin(search: Search, path: Array, table: Array, tracked: int, paired: int, noise: int, dead_ends: int) -> None:
    """`noise` is by how many places a card may stray from the last win; the probe gives up after `dead_ends`."""
    setup, root = search.setup, path[0]
    setup.tracked, setup.paired, search.noise, search.dead_ends_left = tracked, paired, noise, dead_ends
    search.number, search.depth, root.state, root.undoable = search.number + 1, 0, setup.start, False
    for card in range(CARDS):
        search.liking[card] = _PLACE * search.links_then[card] + draw(search.stream, _PLACE * noise + 1)
    root.state.second &= paired
    settle(setup, root.state, tracked)
    _is_new(search, table, root.state)
    _open(search, root, 0)
    if _is_dead_end(search, root.state):
        search.depth = -1


@jit_free
def advance(search: Search, path: Array, table: Array, limit: int) -> int:
    """Go on until `search.nodes` reaches the limit. After a win, `path` holds it, up to `search.depth`."""
    setup = search.setup
    while search.depth >= 0:
        step = path[search.depth]
        if not bad_links(setup, step.state):
            _remember_win(search, path)
            return WON
        if not step.untried[0] | step.untried[1] | step.untried[2]:
            search.depth -= 1
            continue
        if search.dead_ends_left < 0 or search.depth + 1 == DEEPEST:
            return GAVE_UP
        if search.nodes >= limit:
            return UNFINISHED
        step.action, child = _take_move(search, step), path[search.depth + 1]
        child.state, card = step.state, step.action % CARDS
        if not play(setup, child.state, step.action):
            continue
        undoable = setup.returns and not has(step.state.linked, card)
        gained = settle(setup, child.state, setup.tracked)
        for depth in range(search.depth if undoable and gained else -1, -1, -1):
            path[depth].untried[:] = 0
            if not path[depth].undoable:
                break
        if not _is_new(search, table, child.state):
            continue
        if not undoable and _is_dead_end(search, child.state):
            search.dead_ends_left -= 1
            search.blame[card] += 1
            continue
        child.undoable, search.depth = undoable and not gained, search.depth + 1
        followed = step.guide_at < search.guide_length and search.guide[step.guide_at, 0] % CARDS == card
        _open(search, child, step.guide_at + followed)
    return LOST
