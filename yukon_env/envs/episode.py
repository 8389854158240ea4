"""The kernels of the environment: dealing, masks, rewards and endings. The single and the vector form both run them."""

from typing import Any, TypeAlias

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_TARGET, ACTIONS, CARDS, COLUMNS
from yukon_env.core.cards import DECK
from yukon_env.core.plans import PLAN_SCRATCH, find_plans, find_plans_v2, prepare
from yukon_env.core.rules import (
    NO_COLUMN,
    POSITION,
    Moves,
    Position,
    Scratch,
    column_under,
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
from yukon_env.core.stuck import CIRCLE_BOUND, is_stuck
from yukon_env.envs.outcomes import Outcome
from yukon_env.native.bits import copy_bytes, count, draw, prefetch
from yukon_env.native.jit import inline, jit, jit_free
from yukon_env.observations.board import column_size, draw_foundations, draw_tableau
from yukon_env.text.view import NO_CARD

PLAYING, WON, STUCK, REPEATS, NO_PLAN = map(int, Outcome)
MOVED, REFUSED, IGNORED = range(3)  # what became of an action
TURN_REWARD, MEND_REWARD = 0.03, 0.005
_RUN = 16  # places that are redrawn in one copy; a loop over the cards would have an unpredictable branch
_NO_CARDS = np.full(_RUN, NO_CARD, np.int8)

# The options, and scratch space for one thread.
SETTINGS = np.dtype(
    [
        *((name, np.bool_) for name in ("shaped", "mask_repeats", "auto_finish", "plans", "plans_v2")),
        ("face_down", np.int64),
        ("max_steps", np.int64),
        ("deck", np.uint8, CARDS),
        ("circle_scratch", POSITION, CIRCLE_BOUND),
        ("plan_scratch", PLAN_SCRATCH),
    ],
    align=True,
)

# What an environment knows about one game, besides the position.
EPISODE = np.dtype(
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
Episode: TypeAlias = Any  # one element of an EPISODE array
_POSITION_SIZE, _EPISODE_SIZE, _TABLEAU_SIZE = POSITION.itemsize, EPISODE.itemsize, COLUMNS * CARDS
_AHEAD = 6  # games to prefetch, since a large batch does not fit into the processor's caches


@inline
def _offered(episode: Episode) -> Moves:
    return episode.offered[0], episode.offered[1], episode.offered[2]


@jit
def _without_repeats(position: Position, episode: Episode, trail: Array, moves: Moves) -> Moves:
    """Record the position, and return the moves that lead to no earlier one since the last progress move."""
    trail[episode.trail] = position.layout
    episode.trail += 1
    fresh = (0, 0, 0)
    while movers(moves):
        action, moves = pop(moves)
        layout, repeats = layout_after(position, action), False
        if not contains((position.bad, position.bad, position.bad), action):
            for earlier in range(episode.trail):
                repeats |= trail[earlier] == layout
        if not repeats:
            fresh = including(fresh, action)
    return fresh


@inline
def _update(
    settings: Scratch, position: Position, episode: Episode, trails: Array, plans: Array, game: int, moved: bool
) -> None:
    """Set the mask and the outcome of a new position."""
    moves, outcome = legal(position), PLAYING
    if position.home == DECK or (moved and settings.auto_finish and position.bad == 0):
        outcome = WON
    elif is_stuck(position, moves, settings.circle_scratch):
        outcome = STUCK
    if settings.plans:
        if settings.plans_v2:
            moves = find_plans_v2(position, plans[game], settings.plan_scratch)
        else:
            moves = find_plans(position, plans[game], settings.plan_scratch)
        if outcome == PLAYING and not movers(moves):
            outcome = STUCK if plans[game].exhausted else NO_PLAN
    elif settings.mask_repeats:
        moves = _without_repeats(position, episode, trails[game], moves)
        if outcome == PLAYING and not movers(moves):
            outcome = REPEATS
    episode.offered[0], episode.offered[1], episode.offered[2] = moves
    episode.outcome = outcome


@jit
def redraw(
    settings: Scratch, position: Position, episode: Episode, trails: Array, plans: Array, game: int, moved: bool
) -> None:
    """Draw a position's whole tableau, and set its mask and outcome."""
    draw_tableau(position, episode.tableau)
    _update(settings, position, episode, trails, plans, game, moved)


@inline
def _begin(settings: Scratch, position: Position, episode: Episode, trails: Array, plans: Array, game: int) -> None:
    episode.steps, episode.trail, episode.ended = 0, 0, False
    redraw(settings, position, episode, trails, plans, game, False)


@jit
def _deal(settings: Scratch, positions: Array, episode: Episode, starts: Array, game: int) -> None:
    if len(starts):
        positions[game] = starts[draw(episode.stream, len(starts))]
        return
    position = positions[game]
    position.face_down = settings.face_down
    deal_shuffled(position, settings.deck, episode.stream)
    while is_stuck(position, legal(position), settings.circle_scratch):
        deal_shuffled(position, settings.deck, episode.stream)


@inline
def _move_and_draw(position: Position, episode: Episode, action: int) -> None:
    """Play a move, and redraw only the cards that it touched."""
    column = min(column_under(position, ACTION_TARGET[action]), COLUMNS - 1)  # for a move home, any will do
    landing = column_size(position, column)
    source, destination = move_unchecked(position, action, column)
    if source == NO_COLUMN:
        episode.tableau[destination, landing] = position.top[destination] + 1
        return
    left = column_size(position, source)
    if destination == NO_COLUMN:
        episode.tableau[source, left] = NO_CARD
    elif max(left, landing) + _RUN < CARDS and not episode.tableau[source, left + _RUN]:
        copy_bytes(episode.tableau[source, left:], episode.tableau[destination, landing:], _RUN)
        copy_bytes(_NO_CARDS, episode.tableau[source, left:], _RUN)
    else:
        draw_tableau(position, episode.tableau)
    if left:
        episode.tableau[source, left - 1] = position.top[source] + 1


@inline
def _advance(
    settings: Scratch, position: Position, episode: Episode, trails: Array, plans: Array, game: int, action: int
) -> float:
    """Take an action that the mask offers, and return the reward."""
    bad, hidden = position.bad, unseen(position)
    if settings.plans:
        for index in range(plans[game].count):
            if plans[game].action[index] == action:
                prepare(position, plans[game], index)
        draw_tableau(position, episode.tableau)
    _move_and_draw(position, episode, action)
    episode.trail *= position.bad == bad
    _update(settings, position, episode, trails, plans, game, True)
    reward = 1.0 * (episode.outcome == WON)
    if settings.shaped:
        reward += TURN_REWARD * count(hidden ^ unseen(position)) + MEND_REWARD * count(bad ^ position.bad)
    return reward


@inline
def _refuses(episode: Episode, action: int) -> bool:
    return episode.outcome == PLAYING and not contains(_offered(episode), action)


@inline
def _step(
    settings: Scratch, position: Position, episode: Episode, trails: Array, plans: Array, game: int, action: int
) -> tuple[float, int]:
    """Return the reward, and MOVED, REFUSED or IGNORED. The moves of a stuck game still work, but lead nowhere."""
    if episode.outcome != WON and contains(_offered(episode), action):
        return _advance(settings, position, episode, trails, plans, game, action), MOVED
    return 0.0, REFUSED if episode.outcome == PLAYING else IGNORED


@jit
def step_game(
    settings: Array, positions: Array, episodes: Array, trails: Array, plans: Array, shown: Array, action: int
) -> tuple[float, int, int]:
    """Step the only game, and return its reward, outcome and effect. `shown` gets its mask and its foundations."""
    reward, effect = _step(settings[0], positions[0], episodes[0], trails, plans, 0, action)
    fill_mask(_offered(episodes[0]), shown)
    draw_foundations(positions[0], shown[ACTIONS:])
    return reward, episodes[0].outcome, effect


@jit_free
def step_games(
    all_settings: Array,
    starts: Array,
    positions: Array,
    episodes: Array,
    trails: Array,
    plans: Array,
    actions: Array,
    tableaus: Array,
    foundations: Array,
    masks: Array,
    rewards: Array,
    outcomes: Array,
    terminated: Array,
    truncated: Array,
    illegal: Array,
    won: Array,
) -> int:
    """Step every game, or deal again where the previous step ended it. Return the number of illegal actions.

    `tableaus` gets copies of the games' tableaus, unless it is empty.
    """
    settings, refused = all_settings[0], 0
    for game in range(len(episodes)):
        prefetch(positions, game + _AHEAD, _POSITION_SIZE)
        prefetch(episodes, game + _AHEAD, _EPISODE_SIZE)
        prefetch(masks, game + _AHEAD, ACTIONS)
        position, episode = positions[game], episodes[game]
        if episode.ended:
            _deal(settings, positions, episode, starts, game)
            _begin(settings, position, episode, trails, plans, game)
            rewards[game], illegal[game], terminated[game], truncated[game] = 0.0, False, False, False
        else:
            rewards[game], effect = _step(settings, position, episode, trails, plans, game, actions[game])
            illegal[game] = effect == REFUSED
            refused += effect == REFUSED
            episode.steps += 1
            is_over, is_too_long = episode.outcome != PLAYING, episode.steps >= settings.max_steps
            terminated[game], truncated[game], episode.ended = is_over, is_too_long, is_over | is_too_long
        outcomes[game], won[game] = episode.outcome, episode.outcome == WON
        if len(tableaus):
            prefetch(tableaus, game + _AHEAD, _TABLEAU_SIZE)
            copy_bytes(episode.tableau, tableaus[game], _TABLEAU_SIZE)
        draw_foundations(position, foundations[game])
        fill_mask(_offered(episode), masks[game])
    return refused


@jit
def reset_games(
    all_settings: Array,
    positions: Array,
    episodes: Array,
    trails: Array,
    plans: Array,
    starts: Array,
    games: Array,
    deal: bool,
) -> None:
    """Start some games, either from a new deal or from their positions as they are."""
    for game in games:
        if deal:
            _deal(all_settings[0], positions, episodes[game], starts, game)
        _begin(all_settings[0], positions[game], episodes[game], trails, plans, game)


@jit
def fill_masks(episodes: Array, masks: Array) -> None:
    """Write the action mask of each game."""
    for game in range(len(episodes)):
        fill_mask(_offered(episodes[game]), masks[game])


@jit
def first_fault(episodes: Array, actions: Array, strict: bool) -> int:
    """Return the first game whose action must raise an error, or -1."""
    for game in range(len(episodes)):
        outside = actions[game] < 0 or actions[game] >= ACTIONS
        if (outside or (strict and _refuses(episodes[game], actions[game]))) and not episodes[game].ended:
            return game
    return -1
