"""A bounded depth-first search of the abstraction. It first follows the *guide*, which is the last win that it found.

Two rules prune the search, and neither can lose a win:

- A state is a dead end if it cannot be won even with every card relaxed from there on.
- If a reversible move lets `auto_play` make a move, the result is at least as good as every state that reversible moves
  connect it with. The other moves of those states are therefore dropped.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_agents.solver.abstraction import (
    ABSTRACT_STATE,
    PROBLEM,
    AbstractState,
    auto_play,
    bad_links,
    moves_in,
    places_in,
    play,
)
from yukon_env.arrays import Array
from yukon_env.constants import CARDS, FIRST_KING
from yukon_env.core.cards import KINGS, children_of, twins_of
from yukon_env.core.rules import movers, pop
from yukon_env.native.bits import count, draw, has, lowest, scramble
from yukon_env.native.jit import inline, jit, jit_free

WON, LOST, UNFINISHED, GAVE_UP = range(4)
MAX_DEPTH = 2**13  # moves
KEY_WORDS = 4  # three for an exact key, and the number of the search that wrote it
# The base scores of the kinds of move. The highest score is tried first.
_HOME_FOR_GOOD, _TOO_EARLY, _RETURN, _HOMEWARD, _PROGRESS = (kind << 16 for kind in range(1, 6))
_PLACE, _UNCONTESTED = 32, 20  # the scores for coming one place earlier in the guide, and for an uncontested landing

STEP = np.dtype(
    [
        ("state", ABSTRACT_STATE),
        ("untried", np.int64, 3),  # the three sets of a `Moves`
        ("action", np.int64),  # the one being tried
        ("guide_at", np.int64),  # the index of the guide's next move
        ("undoable", np.bool_),  # whether the move that led here can be taken back
    ],
    align=True,
)
SEARCH = np.dtype(
    [
        ("problem", PROBLEM),
        ("scratch", ABSTRACT_STATE),
        *((name, np.int64) for name in ("number", "nodes", "depth", "dead_ends_left", "noise", "guide_length")),
        ("stream", np.uint64, 1),
        ("failures", np.int64, CARDS),  # how often each card's move has led to a dead end
        ("links_left", np.int64, CARDS),  # how many linked cards were left when the guide moved each card
        ("priority", np.int64, CARDS),
        ("guide", np.int64, (MAX_DEPTH, 2)),  # the last win: each action, and the cards still linked before it
    ],
    align=True,
)
Search: TypeAlias = Any  # one element of a SEARCH array


@inline
def _is_new(search: Search, table: Array, state: AbstractState) -> bool:
    """Add a state to the table, and return whether it was new. The key determines the rest of the state."""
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
def _is_dead_end(search: Search, state: AbstractState) -> bool:
    """Return whether a state is lost even with every card relaxed."""
    search.scratch = state
    auto_play(search.problem, search.scratch, np.int64(0))  # type: ignore[arg-type]  # a literal compiles twice
    return bad_links(search.problem, search.scratch) != 0


@inline
def _open(search: Search, step: Any, guide_at: int) -> None:
    """List a step's moves, and skip the guide's moves that were made already or that `auto_play` will make."""
    state, tracked = step.state, search.problem.tracked
    step.untried[0], step.untried[1], step.untried[2] = moves_in(search.problem, state)
    while guide_at < search.guide_length:
        action = search.guide[guide_at, 0]
        if has(tracked & (~state.home if action < CARDS else state.linked | state.away), action % CARDS):
            break
        guide_at += 1
    step.guide_at = guide_at


@inline
def _is_uncontested(search: Search, state: AbstractState, card: int) -> bool:
    """Return whether a card can land without taking a place that its twin, or another King, is waiting for."""
    waiting, places = bad_links(search.problem, state) & search.problem.tracked, places_in(state)
    if card >= FIRST_KING:
        return count(waiting & KINGS) <= state.gaps
    return has(~twins_of(waiting) | children_of(places & twins_of(places)), card) != 0


@jit
def _take_move(search: Search, step: Any) -> int:
    """Remove and return the most promising untried move. Without noise, that is the guide's next move."""
    moves, state, best, top = (step.untried[0], step.untried[1], step.untried[2]), step.state, 0, 0
    guided = not search.noise and step.guide_at < search.guide_length
    due, later = (search.guide[step.guide_at, 0], search.guide[step.guide_at, 1]) if guided else (-1, 0)
    if due >= 2 * CARDS and not has(search.problem.paired & twins_of(state.seated), due % CARDS):
        due -= CARDS
    while movers(moves):
        action, moves = pop(moves)
        card = action % CARDS
        if action == due:
            score = 2 * _PROGRESS
        elif has(state.linked, card):
            score = (_TOO_EARLY if has(later, card) else _PROGRESS) + search.priority[card] + draw(search.stream, 2)
            score += _UNCONTESTED * (action < CARDS or _is_uncontested(search, state, card))
        else:
            kind = _RETURN if action >= CARDS else _HOMEWARD if search.problem.returns else _HOME_FOR_GOOD
            score = kind + draw(search.stream, 64)
        if score > top:
            best, top = action, score
    step.untried[best // CARDS] ^= 1 << best % CARDS
    return best


@inline
def _remember_win(search: Search, path: Array) -> None:
    """Make the current path the guide."""
    linked = search.problem.start.linked
    for depth in range(search.depth + 1):
        moved, linked = linked & ~path[depth].state.linked, path[depth].state.linked
        search.guide[depth, 0], search.guide[depth, 1] = path[depth].action, linked
        while moved:
            search.links_left[lowest(moved)] = count(linked) + count(moved)
            moved &= moved - 1
    search.guide_length = search.depth


@jit
def begin(search: Search, path: Array, table: Array, tracked: int, paired: int, noise: int, dead_ends: int) -> None:
    """Start a search of `search.problem`.

    Args:
        search: The SEARCH record.
        path: Room for MAX_DEPTH records of the type STEP.
        table: `(slots, KEY_WORDS)` integers, where `slots` is a power of two. It need not be cleared between searches.
        tracked: The set of cards that are not relaxed.
        paired: The set of tracked twins that may not swap their parents.
        noise: By how many places a card's move may stray at random from the order of the guide.
        dead_ends: Give up after this many dead ends.
    """
    problem, root = search.problem, path[0]
    problem.tracked, problem.paired, search.noise, search.dead_ends_left = tracked, paired, noise, dead_ends
    search.number, search.depth, root.state, root.undoable = search.number + 1, 0, problem.start, False
    for card in range(CARDS):
        search.priority[card] = _PLACE * search.links_left[card] + draw(search.stream, _PLACE * noise + 1)
    root.state.second &= paired
    auto_play(problem, root.state, tracked)
    _is_new(search, table, root.state)
    _open(search, root, 0)
    if _is_dead_end(search, root.state):
        search.depth = -1


@jit_free
def advance(search: Search, path: Array, table: Array, limit: int) -> int:
    """Continue the search until it ends or `search.nodes` reaches the limit.

    Returns:
        WON, LOST, UNFINISHED or GAVE_UP. After a win, `path` holds the winning path up to `search.depth`.
    """
    problem = search.problem
    while search.depth >= 0:
        step = path[search.depth]
        if not bad_links(problem, step.state):
            _remember_win(search, path)
            return WON
        if not step.untried[0] | step.untried[1] | step.untried[2]:
            search.depth -= 1
            continue
        if search.dead_ends_left < 0 or search.depth + 1 == MAX_DEPTH:
            return GAVE_UP
        if search.nodes >= limit:
            return UNFINISHED
        step.action, child = _take_move(search, step), path[search.depth + 1]
        child.state, card = step.state, step.action % CARDS
        if not play(problem, child.state, step.action):
            continue
        undoable = problem.returns and not has(step.state.linked, card)
        gained = auto_play(problem, child.state, problem.tracked)
        for depth in range(search.depth if undoable and gained else -1, -1, -1):
            path[depth].untried[:] = 0
            if not path[depth].undoable:
                break
        if not _is_new(search, table, child.state):
            continue
        if not undoable and _is_dead_end(search, child.state):
            search.dead_ends_left -= 1
            search.failures[card] += 1
            continue
        child.undoable, search.depth = undoable and not gained, search.depth + 1
        followed = step.guide_at < search.guide_length and search.guide[step.guide_at, 0] % CARDS == card
        _open(search, child, step.guide_at + followed)
    return LOST
