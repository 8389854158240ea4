"""The kernel of Yukon-v0: dealing, masks, rewards and endings. The single and the vector form both run it."""

from typing import Any

import numpy as np

from yukon_env.bits import copy_bytes, count, draw
from yukon_env.board import NO_CARD
from yukon_env.card_features import column_size, draw_foundations, draw_tableau
from yukon_env.cards import ACTIONS, CARDS, COLUMNS, DECK
from yukon_env.jit import inline, jit, jit_free
from yukon_env.plans import PLAN_ROOM, find_plans, find_plans_v2, prepare
from yukon_env.rules import (
    LEFTMOST,
    NO_COLUMN,
    POSITION,
    Array,
    Moves,
    Position,
    contains,
    deal_shuffled,
    fill_mask,
    including,
    layout_after,
    legal,
    move_unchecked,
    movers,
    pop,
    unseen,
)
from yukon_env.stuck import CIRCLE_BOUND, is_stuck

PLAYING, WON, STUCK, REPEATS, NO_PLAN = range(5)
OUTCOMES = (None, "won", "stuck", "repeats", "no-plan")
MOVED, REFUSED, IGNORED = range(3)  # what became of an action
TURN_REWARD, MEND_REWARD = 0.03, 0.005

# The options, and scratch space for one thread.
DESK = np.dtype(
    [
        *((name, np.bool_) for name in ("returns", "shaped", "mask_repeats", "auto_finish", "plans", "plans_v2")),
        ("face_down", np.int64),
        ("max_steps", np.int64),
        ("deck", np.uint8, CARDS),
        ("circle_room", POSITION, CIRCLE_BOUND),
        ("plan_room", PLAN_ROOM),
    ],
    align=True,
)

# What an environment knows about one game, besides the position.
SEAT = np.dtype(
    [
        ("offered", np.int64, 3),  # the actions of the mask, as sets of cards
        ("stream", np.uint64, 1),
        ("steps", np.int64),
        ("trail", np.int32),  # how many positions there have been since the last progress move
        ("outcome", np.uint8),
        ("ended", np.bool_),  # the vector form's next step resets it
        ("tableau", np.int8, (COLUMNS, CARDS)),
    ],
    align=True,
)


@inline
def _offered(seat: Any) -> Moves:
    return seat.offered[0], seat.offered[1], seat.offered[2]


@jit
def _without_repeats(position: Position, seat: Any, trail: Array, moves: Moves) -> Moves:
    """Note the position, and drop the moves to earlier ones. None from before a progress move can come again."""
    trail[seat.trail] = position.layout
    seat.trail += 1
    fresh = (0, 0, 0)
    while movers(moves):
        action, moves = pop(moves)
        layout, repeats = layout_after(position, action), False
        if not contains((position.bad, position.bad, position.bad), action):
            for earlier in range(seat.trail):
                repeats |= trail[earlier] == layout
        if not repeats:
            fresh = including(fresh, action)
    return fresh


@inline
def _judge(desk: Any, position: Position, seat: Any, trails: Array, plans: Array, game: int, moved: bool) -> None:
    """Set the mask and the outcome of a new position."""
    moves, outcome = legal(position), PLAYING
    if position.home == DECK or (moved and desk.auto_finish and position.bad == 0):
        outcome = WON
    elif is_stuck(position, moves, desk.circle_room):
        outcome = STUCK
    if desk.plans:
        if desk.plans_v2:
            moves = find_plans_v2(position, plans[game], desk.plan_room)
        else:
            moves = find_plans(position, plans[game], desk.plan_room)
        if outcome == PLAYING and not movers(moves):
            outcome = STUCK if plans[game].exhausted else NO_PLAN
    elif desk.mask_repeats:
        moves = _without_repeats(position, seat, trails[game], moves)
        if outcome == PLAYING and not movers(moves):
            outcome = REPEATS
    seat.offered[0], seat.offered[1], seat.offered[2] = moves
    seat.outcome = outcome


@jit
def redraw(desk: Any, position: Position, seat: Any, trails: Array, plans: Array, game: int, moved: bool) -> None:
    draw_tableau(position, seat.tableau)
    _judge(desk, position, seat, trails, plans, game, moved)


@inline
def _begin(desk: Any, position: Position, seat: Any, trails: Array, plans: Array, game: int) -> None:
    seat.steps, seat.trail, seat.ended = 0, 0, False
    redraw(desk, position, seat, trails, plans, game, False)


@jit
def _deal(desk: Any, positions: Array, seat: Any, starts: Array, game: int) -> None:
    if len(starts):
        positions[game] = starts[draw(seat.stream, len(starts))]
        return
    position = positions[game]
    deal_shuffled(position, desk.deck, seat.stream, desk.face_down, desk.returns)
    while is_stuck(position, legal(position), desk.circle_room):
        deal_shuffled(position, desk.deck, seat.stream, desk.face_down, desk.returns)


@inline
def _move_and_draw(position: Position, seat: Any, action: int) -> None:
    """Play a move, and redraw only the cards that it touched."""
    source, destination = move_unchecked(position, action, LEFTMOST)
    if source == NO_COLUMN:
        seat.tableau[destination, column_size(position, destination) - 1] = position.top[destination] + 1
        return
    left = column_size(position, source)
    if destination == NO_COLUMN:
        seat.tableau[source, left] = NO_CARD
    else:
        card, size, carried = position.top[destination], column_size(position, destination), 0
        while left + carried < CARDS and seat.tableau[source, left + carried]:
            seat.tableau[source, left + carried] = NO_CARD
            carried += 1
            seat.tableau[destination, size - carried] = card + 1
            card = position.below[card]
    if left:
        seat.tableau[source, left - 1] = position.top[source] + 1


@inline
def _advance(desk: Any, position: Position, seat: Any, trails: Array, plans: Array, game: int, action: int) -> float:
    """Take an action that the mask offers. Gives the reward."""
    bad, hidden = position.bad, unseen(position)
    if desk.plans:
        for index in range(plans[game].count):
            if plans[game].action[index] == action:
                prepare(position, plans[game], index)
        draw_tableau(position, seat.tableau)
    _move_and_draw(position, seat, action)
    if position.bad != bad:
        seat.trail = 0
    _judge(desk, position, seat, trails, plans, game, True)
    reward = 1.0 * (seat.outcome == WON)
    if desk.shaped:
        reward += TURN_REWARD * count(hidden ^ unseen(position)) + MEND_REWARD * count(bad ^ position.bad)
    return reward


@inline
def _refuses(seat: Any, action: int) -> bool:
    return seat.outcome == PLAYING and not contains(_offered(seat), action)


@inline
def _step(desk: Any, position: Position, seat: Any, trails: Array, plans: Array, game: int, action: int) -> Any:
    """Gives the reward, and MOVED, REFUSED or IGNORED. A stuck game's moves still work; they lead nowhere."""
    if seat.outcome != WON and contains(_offered(seat), action):
        return _advance(desk, position, seat, trails, plans, game, action), MOVED
    return 0.0, REFUSED if seat.outcome == PLAYING else IGNORED


@jit
def step_game(
    desks: Array, positions: Array, seats: Array, trails: Array, plans: Array, shown: Array, action: int
) -> tuple[float, int, int]:
    """Step the only game. `shown` gets its mask, then its foundations. Gives reward, outcome and effect."""
    reward, effect = _step(desks[0], positions[0], seats[0], trails, plans, 0, action)
    fill_mask(_offered(seats[0]), shown)
    draw_foundations(positions[0], shown[ACTIONS:])
    return reward, seats[0].outcome, effect


@jit_free
def step_games(
    desks: Array,
    starts: Array,
    positions: Array,
    seats: Array,
    trails: Array,
    plans: Array,
    actions: Array,
    tableaus: Array,
    foundations: Array,
    masks: Array,
    rewards: Array,
    terminated: Array,
    truncated: Array,
    illegal: Array,
) -> None:
    """Step every game, or deal again where the step before ended it."""
    desk = desks[0]
    for game in range(len(seats)):
        position, seat = positions[game], seats[game]
        if seat.ended:
            _deal(desk, positions, seat, starts, game)
            _begin(desk, position, seat, trails, plans, game)
            rewards[game], illegal[game], terminated[game], truncated[game] = 0.0, False, False, False
        else:
            rewards[game], effect = _step(desk, position, seat, trails, plans, game, actions[game])
            illegal[game] = effect == REFUSED
            seat.steps += 1
            terminated[game], truncated[game] = seat.outcome != PLAYING, seat.steps >= desk.max_steps
            seat.ended = terminated[game] | truncated[game]
        copy_bytes(seat.tableau, tableaus[game], COLUMNS * CARDS)
        draw_foundations(position, foundations[game])
        fill_mask(_offered(seat), masks[game])


@jit
def reset_games(
    desks: Array, positions: Array, seats: Array, trails: Array, plans: Array, starts: Array, games: Array, deal: bool
) -> None:
    """Start some games: newly dealt, or from the positions as they are."""
    for game in games:
        if deal:
            _deal(desks[0], positions, seats[game], starts, game)
        _begin(desks[0], positions[game], seats[game], trails, plans, game)


@jit
def fill_masks(seats: Array, masks: Array) -> None:
    for game in range(len(seats)):
        fill_mask(_offered(seats[game]), masks[game])


@jit
def first_fault(seats: Array, actions: Array, strict: bool) -> int:
    """The first game whose action must raise, or -1."""
    for game in range(len(seats)):
        outside = actions[game] < 0 or actions[game] >= ACTIONS
        if (outside or (strict and _refuses(seats[game], actions[game]))) and not seats[game].ended:
            return game
    return -1
