"""Exactly optimal fair play of Mini Yukon: the values of positions, moves and plans."""

import math
from collections import deque
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from yukon_agents.cancelling import check_cancelled
from yukon_agents.solver.expectimax import (
    ENTRY,
    MAX_FACE_DOWN,
    MAX_NODES,
    NODE,
    OVERFLOW,
    SEARCH,
    UNFINISHED,
    advance,
    copy_entries,
)
from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.core.chance import play_every_way
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game
from yukon_env.text.notation import checked_action

MAX_CARDS = 24  # in the columns: as many as a deal of six ranks has
DEFAULT_MEGABYTES = 1000
_FIRST_SLOTS = 4 * MAX_NODES
_STEPS_PER_SLICE = 2**15  # a few milliseconds
_REMEDY = "Use Mini Yukon, such as Game(1, ranks=4), or `best_play` for bounds in the full game"


class ExactPlan(NamedTuple):
    """Quiet moves followed by one progress move, and the win probability if optimal play follows them."""

    actions: tuple[int, ...]
    value: float


class OptimalPlay:
    """Computes the win probability of the best play that cannot see the face-down cards.

    It remembers the positions that it has solved, so further questions about the same deal are quick. No answer
    depends on where the face-down cards really lie. Use one object in one thread at a time.

    Args:
        megabytes: The most memory that its table may take, at least 4.

    Example:
        >>> round(OptimalPlay().value(Game(4, ranks=4)), 3)
        0.844
    """

    def __init__(self, megabytes: int = DEFAULT_MEGABYTES) -> None:
        self.megabytes = whole_number("megabytes", megabytes, _FIRST_SLOTS * ENTRY.itemsize // 2**20)
        self._nodes = np.empty(MAX_NODES, NODE)
        self._forget()

    def value(self, game: Game) -> float:
        """Return the win probability of optimal play from a position.

        Args:
            game: The position, with its rules.

        Raises:
            YukonError: If the position is too large to solve.
        """
        return self._wins(_checked(game)) / math.factorial(game.face_down)

    def move_value(self, game: Game, action: int) -> float:
        """Return the win probability if a move is played and optimal play follows.

        Args:
            game: The position before the move.
            action: A legal action, as its number.

        Raises:
            YukonError: If the move is illegal, or the position is too large to solve.
        """
        _checked(game)
        _after(game, checked_action(action))  # raises if the move is illegal
        return self._move_value(game, action)

    def best_plan(self, game: Game, first: Collection[int] | None = None) -> ExactPlan | None:
        """Return the shortest optimal plan, or None if no progress move can be reached.

        Args:
            game: The position.
            first: The actions with which the plan may start. By default, all legal ones.
        """
        optimum, best = self.value(game), None
        for plan in self._all_plans(game, first):
            if plan.value == optimum:
                return plan
            if best is None or plan.value > best.value:
                best = plan
        return best

    def plans(self, game: Game, first: Collection[int] | None = None) -> list[ExactPlan]:
        """Return the best way to play each progress move that can be reached, starting with `best_plan`.

        Unlike `Game.plans`, this tries every sequence of quiet moves. Safe cards go home first.

        Args:
            game: The position.
            first: The actions with which a plan may start. By default, all legal ones.
        """
        by_last_move: dict[int, ExactPlan] = {}
        for plan in sorted(self._all_plans(game, first), key=lambda plan: -plan.value):
            by_last_move.setdefault(plan.actions[-1], plan)
        return list(by_last_move.values())

    def _all_plans(self, game: Game, first: Collection[int] | None) -> Iterator[ExactPlan]:
        """Yield each progress move from each position that quiet moves lead to, nearest first."""
        _checked(game)
        waiting, seen = deque[tuple[Game, tuple[int, ...]]]([(game, ())]), {game.key()}
        while waiting:
            here, path = waiting.popleft()
            moves = dict(zip(here.legal_moves(), here.legal_actions(), strict=True))
            if first is not None and not path:
                moves = {move: action for move, action in moves.items() if action in first}
            safe = [moves[move] for move in here.safe_moves() if move in moves]
            for action in safe[:1] or moves.values():
                there = _after(here, action)
                if there.bad_links < here.bad_links:
                    yield ExactPlan((*path, action), self._move_value(here, action))
                elif there.key() not in seen:
                    seen.add(there.key())
                    waiting.append((there, (*path, action)))
            check_cancelled()

    def _move_value(self, game: Game, action: int) -> float:
        outcomes = play_every_way(game.state.positions, np.array([action], np.int64))[0]
        wins = sum(self._wins(outcomes[index : index + 1]) for index in range(len(outcomes)))
        return wins / math.factorial(game.face_down)

    def _forget(self) -> None:
        self._search, self._table = np.zeros(1, SEARCH), np.zeros(_FIRST_SLOTS, ENTRY)

    def _wins(self, positions: Array) -> int:
        """Return how many orders of the face-down cards optimal play wins, for an array of one position."""
        has_older_entries = self._search["entries"][0] > 0
        self._search["depth"], self._nodes["position"][:1] = 0, positions
        while True:
            check_cancelled()
            max_entries = len(self._table) * 3 // 4 - MAX_NODES
            if self._search["entries"][0] > max_entries and not self._grow():
                self._forget()
                if not has_older_entries:
                    raise YukonError(f"solving this position needs more than megabytes={self.megabytes}; allow more")
                return self._wins(positions)
            result = advance(self._search, self._nodes, self._table, _STEPS_PER_SLICE, max_entries)
            if result == OVERFLOW:
                raise YukonError(f"too many positions can be reached by quiet moves to solve this one. {_REMEDY}")
            if result != UNFINISHED:
                return result

    def _grow(self) -> bool:
        """Double the table, if the old and the new one fit in the memory limit together."""
        if 3 * self._table.nbytes > self.megabytes * 2**20:
            return False
        larger = np.zeros(2 * len(self._table), ENTRY)
        copy_entries(self._table, larger)
        self._table = larger
        return True


def _after(game: Game, action: int) -> Game:
    later = game.copy()
    later.play(action)
    return later


def _checked(game: Game) -> Array:
    """Return the game's position, or refuse it at once if it is too large."""
    if not isinstance(game, Game):
        raise YukonError(f"expected a Game, such as Game(1, ranks=4), got {excerpt(game)}")
    cards = CARDS - int(game.position["home"]).bit_count()
    if cards > MAX_CARDS or game.face_down > MAX_FACE_DOWN:
        raise YukonError(
            f"optimal play can be computed for at most {MAX_CARDS} cards in the columns, {MAX_FACE_DOWN} of them face "
            f"down; this position has {cards} and {game.face_down}. {_REMEDY}"
        )
    return game.state.positions


def optimal_value(game: Game, megabytes: int = DEFAULT_MEGABYTES) -> float:
    """Return the win probability of optimal play that cannot see the face-down cards.

    The search is exact, over single moves and every card that can turn up. For many questions about one deal, use
    `OptimalPlay`, which keeps its table between them.

    Args:
        game: A position of Mini Yukon, or an ending of the full game with at most 24 cards in the columns.
        megabytes: The most memory that the search's table may take.

    Raises:
        YukonError: If the position is too large to solve.
    """
    return OptimalPlay(megabytes).value(game)
