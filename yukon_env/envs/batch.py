"""`Batch`: the arrays that hold an environment's games, and the calls of the kernels that step and observe them."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS, CARDS, COLUMNS
from yukon_env.core.plans import PLANS, find_choices, last_actions
from yukon_env.core.rules import POSITION, blank_positions, contains, legal
from yukon_env.envs.episode import EPISODE, SETTINGS, fill_masks, redraw, reset_games, step_games
from yukon_env.envs.options import Options
from yukon_env.errors import IllegalMoveError, YukonError, excerpt
from yukon_env.game import why_illegal
from yukon_env.observations.board import BOARD
from yukon_env.observations.outlook.guesses import GUESSES
from yukon_env.observations.registry import blank, encode, part, registered
from yukon_env.text.board import Board
from yukon_env.text.board_text import parse_board
from yukon_env.text.deals import board_from
from yukon_env.text.deals import deal as dealt
from yukon_env.text.notation import ACTION_NAMES

MAX_THREADS = 256
# Rough times in nanoseconds. A thread gets at least MIN_SHARE of work, three times the cost of waking it and waiting.
MIN_SHARE = 250_000
_STEP_COST, _PLAN_COST = 60, 2000  # for a game
_BOARD_COST, _CARDS_COST, _ROWS_COST = 60, 500, 15_000
Result = TypeVar("Result")


@functools.cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """Return this process's thread pool. Threads do not survive a fork, so each process needs its own."""
    return ThreadPoolExecutor(MAX_THREADS, "yukon")


class Batch:
    """The games of a single or a vector environment."""

    def __init__(
        self, options: Options, games: int, threads: int = 1, max_steps: int | None = None, copy: bool = True
    ) -> None:
        self.copy = copy
        self._masks: Array | None = None  # these two are kept only without `copy`
        self._seen: Any = None
        self.with_plans = options.actions != "moves"
        self.with_trails = options.mask_repeats and not self.with_plans  # plans always make progress
        self.settings = np.zeros(threads, SETTINGS)
        for name, value in {
            "shaped": options.reward == "shaped",
            "mask_repeats": options.mask_repeats,
            "auto_finish": options.auto_finish,
            "plans": self.with_plans,
            "plans_v2": options.actions == "plans-v2",
            "max_steps": min(max_steps or 2**62, 2**62),
        }.items():
            self.settings[name] = value
        self.positions, self.episodes = blank_positions(games, options.rules), np.zeros(games, EPISODE)
        self.trails = np.zeros((games, 16 * self.with_trails), np.int64)
        self.plans = np.zeros(games * self.with_plans, PLANS)
        self.guesses, self.has_rows = GUESSES, bool(registered(options.observation).rows)
        self._step_threads = self._threads_for(_PLAN_COST if self.with_plans else _STEP_COST)
        self.deal_by(options)

    def deal_by(self, options: Options) -> None:
        """Use the `starts` and `face_down` of these options from the next deal on."""
        rules = options.rules
        boards = (board_from(start, rules.ranks).with_face_down(rules.face_down) for start in options.starts or ())
        starts = np.frombuffer(bytearray().join(board.positions(rules).tobytes() for board in boards), POSITION)
        self.options, self.starts, self.settings["face_down"] = options, starts, options.face_down

    def chosen_board(self, reset_options: Any) -> Board | None:
        """Return the board that the options of `reset` ask for, if any."""
        if reset_options is None:
            return None
        if not isinstance(reset_options, dict) or list(reset_options) not in ([], ["deal"], ["board"]):
            raise YukonError(
                f'the options of reset are {{"deal": n}} or {{"board": text}}, not {excerpt(reset_options)}'
            )
        if not reset_options:
            return None
        if "deal" in reset_options:
            board = dealt(reset_options["deal"], self.options.ranks)
        else:
            board = parse_board(reset_options["board"], self.options.ranks)
        return board.with_face_down(self.options.face_down)

    def start(self, games: Array, board: Board | None = None, deal: bool = True) -> None:
        """Start some games: from a board, from a new deal, or else from their positions as they are."""
        if board is not None:
            self.positions[games] = board.positions(self.options.rules)
        reset_games(
            self.settings,
            self.positions,
            self.episodes,
            self.trails,
            self.plans,
            self.starts,
            games,
            deal and not board,
        )

    def _room_for_masks(self) -> Array:
        masks = np.empty((len(self.episodes), ACTIONS), np.int8) if self._masks is None else self._masks
        self._masks = None if self.copy else masks
        return masks

    def _threads_for(self, cost: int) -> int:
        """Return how many threads pay off, for work that takes this many nanoseconds per game."""
        return max(1, min(len(self.settings), len(self.episodes) * cost // MIN_SHARE))

    def _share_out(self, work: Callable[[int, slice], Result], threads: int) -> list[Result]:
        games = len(self.episodes)
        first, *shares = (slice(*ends) for ends in pairwise(games * n // threads for n in range(threads + 1)))
        others = [_helpers(os.getpid()).submit(work, thread, share) for thread, share in enumerate(shares, 1)]
        try:
            own = work(0, first)
        finally:
            results = [other.result() for other in others]
        return [own, *results]

    def step(self, actions: Array) -> tuple[Any, ...]:
        """Step every game, and return the number of illegal actions, followed by the arrays that `step_games` fills.

        The kernel writes all that it can, because each NumPy call after it finds the processor's caches cold.
        """
        games, copying = len(actions), self.copy and self.options.observation == BOARD
        if self.with_trails:
            self.lengthen_trails()
        tableaus: Array = np.empty((games * copying, COLUMNS, CARDS), np.int8)
        foundations = np.empty((games, 4), np.int8)
        masks, rewards, outcomes = self._room_for_masks(), np.empty(games), np.empty(games, np.uint8)
        flags = np.empty((4, games), np.bool_)
        results = masks, rewards, outcomes, flags[0], flags[1], flags[2], flags[3]
        arrays = self.positions, self.episodes, self.trails, self.plans, actions, tableaus, foundations, *results
        if self._step_threads == 1:
            refused = step_games(self.settings, self.starts, *arrays)
        else:

            def step_share(thread: int, share: slice) -> int:
                return step_games(self.settings[thread:], self.starts, *(array[share] for array in arrays))

            refused = sum(self._share_out(step_share, self._step_threads))
        if not copying:
            tableaus = self.episodes["tableau"]
            tableaus.flags.writeable = False  # the next step redraws only the cards that move
        return refused, {"tableau": tableaus, "foundations": foundations}, *results

    @property
    def _rows_known(self) -> bool:
        return self.with_plans and registered(self.options.observation).rows == self.options.actions

    def observe(self) -> Any:
        """Return the observations of all games."""
        name, known = self.options.observation, self._rows_known
        seen = blank(name, len(self.episodes)) if self._seen is None else self._seen
        self._seen = None if self.copy else seen
        cost = _ROWS_COST if self.has_rows else _BOARD_COST if name == BOARD else _CARDS_COST
        if (threads := self._threads_for(cost)) == 1:
            return encode(name, self.positions, seen, self.plans if known else None, self.guesses)
        self._share_out(
            lambda _, s: encode(name, self.positions[s], part(seen, s), self.plans[s] if known else None, self.guesses),
            threads,
        )
        return seen

    def row_actions(self) -> Array:
        """Return `(n, 20)` integers: the action that each row of the observation describes, or -1 for an unused row."""
        return last_actions(self.plans if self._rows_known else find_choices(self.positions, "moves"))

    def rejudge(self, trail: list[int], moved: bool) -> None:
        """Update the first game's mask and outcome after its position changed. `trail` holds earlier layouts."""
        self.trails = np.array([[*trail, 0]], np.int64)
        self.episodes["trail"] = len(trail)
        redraw(self.settings[0], self.positions[0], self.episodes[0], self.trails, self.plans, 0, moved)

    def lengthen_trails(self) -> None:
        """Make sure that every game has room to record one more position."""
        if self.episodes["trail"].max() == self.trails.shape[1]:
            self.trails = np.hstack([self.trails, np.zeros_like(self.trails)])

    def masks(self, dtype: type = np.int8) -> Array:
        """Return the `(n, 152)` action masks."""
        masks = np.empty((len(self.episodes), ACTIONS), np.int8)
        fill_masks(self.episodes, masks)
        return masks.view(dtype)

    def refusal(self, game: int, action: int, where: str = "") -> IllegalMoveError:
        """Return the error for an illegal action in one game."""
        position = self.positions[game]
        if self.with_plans:
            reason = "no plan leads to it"
        elif contains(legal(position), action):
            reason = "it leads to an earlier position"
        else:
            reason = why_illegal(position, action)
        return IllegalMoveError(f"{ACTION_NAMES[action]} is illegal{where}: {reason}")
