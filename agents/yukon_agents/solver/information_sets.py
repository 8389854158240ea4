"""Branch and bound for the number of games in an information set that one fair player can win.

An *information set* is a set of games that look the same to a player. Until a card is turned, all its games share each
state, and then they split into smaller sets. No player wins more of them than the solver does, which bounds each
branch. The moves of `auto_play` are safe in all the games at once, so they cost a fair player nothing, and relaxing
cards can only help one.
"""

import heapq
import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from yukon_agents.cancelling import check_cancelled
from yukon_agents.solver.abstract_games import NO_MOVE, AbstractGames, Node, linked_and_covered
from yukon_agents.solver.abstraction import ABSTRACT_STATE
from yukon_agents.solver.depth_first import LOST, WON
from yukon_agents.solver.refinement import Solver
from yukon_env.arrays import Array
from yukon_env.constants import CARDS

_NODES = 50_000  # for each call of the solver
_NODES_PER_EFFORT = 100
Group = tuple[bytes, list[int]]  # a state, and the games in it that look the same


class Bounds(NamedTuple):
    """Bounds on how many games of an information set the best fair play wins."""

    lower: int  # some fair play is proved to win this many
    upper: int  # no fair play wins more
    node: Node | None = None  # where that play first turns a card; None if only one game can be won
    game: int = 0  # a game in which that play can be followed


class InformationSetSearch(AbstractGames):
    """One search for the best fair play in the abstraction.

    Args:
        problems: One PROBLEM record for each game of the information set.
        core: The cards that are not relaxed.
        solver: Decides single games.
        effort: The budget, which counts states and calls of the solver.
        patience: After this many setbacks, the search aims for one win less. A setback is a node that turns out to
            win fewer games than it might have.
        fewest_first: Follow the nodes that have removed the fewest bad links first, instead of the most.
    """

    def __init__(
        self, problems: Array, core: int, solver: Solver, effort: int, patience: int, fewest_first: bool = False
    ) -> None:
        super().__init__(problems, core)
        self.core, self.solver, self.face_down = core, solver, int(problems["face_down"][0])
        self.effort, self.patience, self.spent = effort, patience, 0
        self.winnable, self.link_cost = len(problems), -1 if fewest_first else 1
        self.verdicts: dict[tuple[int, bytes], int | None] = {}
        self.exact: dict[tuple[bytes, tuple[int, ...]], Bounds] = {}
        self.failures = [0] * CARDS

    def _verdict(self, game: int, state: bytes) -> int | None:
        """Return the solver's verdict on one game in a state."""
        if (game, state) not in self.verdicts:
            self.problems["start"][game] = np.frombuffer(state, ABSTRACT_STATE)[0]
            self.verdicts[game, state] = self.solver.decide(self.problems[game], _NODES, self.core)
            self.spent += 1 + int(self.solver.search["nodes"]) // _NODES_PER_EFFORT
        return self.verdicts[game, state]

    def _hidden(self, state: bytes) -> int:
        """Return the set of cards that are still face down."""
        return linked_and_covered(state)[1] & self.face_down

    def _split(self, state: bytes, action: int, games: list[int]) -> list[Group]:
        """Return the games that may still be won after a move, grouped by what a player then sees."""
        groups = defaultdict[tuple[bytes, bytes], list[int]](list)
        for game in games:
            after = self.after(game, state, action)
            if self._verdict(game, after) != LOST:
                below = self.problems["below"][game].astype(np.int64)
                turned = np.where((self.face_down & ~self._hidden(after)) >> below & 1, below, CARDS)
                groups[after, turned.tobytes()].append(game)
        return [(after, group) for (after, _), group in groups.items()]

    def _total(self, groups: list[Group], needed: int) -> tuple[int, int]:
        """Return the sums of the bounds of the groups. Stop searching once `needed` wins are out of reach."""
        lower, upper = 0, sum(len(games) for _, games in groups)
        for state, games in groups:
            if upper >= needed:
                bounds = self._value(state, games, needed - upper + len(games))
                lower, upper = lower + bounds.lower, upper + bounds.upper - len(games)
        return lower, upper

    def _value(self, state: bytes, games: list[int], needed: int) -> Bounds:
        """Return the bounds of one information set, from the cache if they are exact there."""
        if len(games) == 1:
            return Bounds(int(self._verdict(games[0], state) == WON), 1, game=games[0])
        key = state, tuple(games)
        bounds = self.exact.get(key) or self._search(state, games, needed)
        if bounds.lower == bounds.upper:
            self.exact[key] = bounds
        return bounds

    def _search(self, state: bytes, games: list[int], needed: int) -> Bounds:
        """Search best first, up to the next turned card.

        Nodes are queued by the number of games that they may win. Among equals, one that turns a card comes first.
        """
        best, upper, hidden = Bounds(0, 0), 0, self._hidden(state)
        queues, order = defaultdict[int, list[tuple[bool, int, int, Node, list[int]]]](list), itertools.count()
        # After a move that turns no card, the solver is asked only about games that some other node has lost.
        seen, fragile = {state}, set[int]()

        def put(node: Node, alive: list[int]) -> None:
            links = linked_and_covered(node.state)[0].bit_count() * self.link_cost
            heapq.heappush(queues[len(alive)], (self._hidden(node.state) == hidden, links, next(order), node, alive))

        put(Node(state), games)
        while queues and max(queues) >= max(needed, best.lower + 1):
            winnable = max(queues)
            queue, setbacks = queues[winnable], 0
            while queue and best.lower < winnable and setbacks < self.patience and self.spent < self.effort:
                turns_none, *_, node, candidates = heapq.heappop(queue)
                self.spent += 1
                check_cancelled()
                if turns_none:
                    alive = [
                        game for game in candidates if game not in fragile or self._verdict(game, node.state) != LOST
                    ]
                else:
                    groups = self._split(node.parent.state if node.parent else state, node.action, candidates)
                    alive = sorted(game for _, group in groups for game in group)
                if len(alive) < winnable:
                    self.failures[node.action % CARDS] += 1
                    fragile, setbacks = fragile | set(candidates) - set(alive), setbacks + 1
                    put(node, alive)
                elif turns_none:
                    for child in self.children(games[0], node):
                        if self._hidden(child.state) != hidden or child.state not in seen:
                            seen.add(child.state)
                            put(child, alive)
                else:
                    lower, node_upper = self._total(groups, max(needed, best.lower + 1))
                    best = Bounds(lower, 0, node, games[0]) if lower > best.lower else best
                    upper, setbacks = max(upper, node_upper), setbacks + 1
            if queues.pop(winnable):  # the nodes that are left there might win that many
                upper = max(upper, winnable)
        return best._replace(upper=max([upper, *queues]))

    def bounds(self, needed: int) -> Bounds:
        """Return the bounds for all the games. A play that wins fewer than `needed` of them may be missed."""
        groups = self._split(self.start, NO_MOVE, list(range(len(self.problems))))
        self.winnable = sum(len(games) for _, games in groups)
        if len(groups) == 1 and self._hidden(groups[0][0]) == self.face_down:
            return self._value(*groups[0], needed)
        return Bounds(*self._total(groups, needed), Node(self.after(0, self.start)))
