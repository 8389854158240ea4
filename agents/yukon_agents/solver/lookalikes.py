"""How many of some counted games that look alike can one player win, who cannot tell them apart?

Branch and bound. Until a card is turned, all the games share each state; then they fall into groups that still look
alike. No player wins more of them than the solver can, which bounds each branch. What the counted game does without
asking is safe in every game at once, so it costs a fair player nothing, and overlooking cards can only help one.
"""

import heapq
import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from yukon_agents.cancelling import check_cancelled
from yukon_agents.solver.counted import STATE
from yukon_agents.solver.lines import NO_MOVE, CountedGames, Line, linked_and_covered
from yukon_agents.solver.probe import LOST, WON
from yukon_agents.solver.refinement import Prober
from yukon_env.arrays import Array
from yukon_env.constants import CARDS

_NODES = 50_000  # for each question to the solver
_NODES_AN_EFFORT = 100
Group = tuple[bytes, list[int]]  # a STATE, and the games that are in it and look alike


class Bounds(NamedTuple):
    least: int  # games that some fair play is proved to win
    most: int  # games that none can pass
    line: Line | None = None  # how that play goes until it turns a card; none if only one game can be won
    game: int = 0  # one in which it can be followed


class Lookalikes(CountedGames):
    """One search, with the cards outside `trap` overlooked.

    `effort` counts states, and questions to the solver. After `patience` setbacks, it settles for a game less.
    It follows the lines that have mended the most links first or, if `wary`, the fewest.
    """

    def __init__(
        self, setups: Array, trap: int, prober: Prober, effort: int, patience: int, wary: bool = False
    ) -> None:
        super().__init__(setups, trap)
        self.trap, self.prober, self.face_down = trap, prober, int(setups["face_down"][0])
        self.effort, self.patience, self.spent = effort, patience, 0
        self.winnable, self.link_cost = len(setups), -1 if wary else 1
        self.verdicts: dict[tuple[int, bytes], int | None] = {}
        self.exact: dict[tuple[bytes, tuple[int, ...]], Bounds] = {}
        self.blame = [0] * CARDS

    def _verdict(self, game: int, state: bytes) -> int | None:
        if (game, state) not in self.verdicts:
            self.setups["start"][game] = np.frombuffer(state, STATE)[0]
            self.verdicts[game, state] = self.prober.decide(self.setups[game], _NODES, self.trap)
            self.spent += 1 + int(self.prober.search["nodes"]) // _NODES_AN_EFFORT
        return self.verdicts[game, state]

    def _hidden(self, state: bytes) -> int:
        return linked_and_covered(state)[1] & self.face_down

    def _split(self, state: bytes, action: int, games: list[int]) -> list[Group]:
        """The games that may still be won after the move."""
        groups = defaultdict[tuple[bytes, bytes], list[int]](list)
        for game in games:
            if self._verdict(game, after := self.after(game, state, action)) != LOST:
                below = self.setups["below"][game].astype(np.int64)
                turned = np.where((self.face_down & ~self._hidden(after)) >> below & 1, below, CARDS)
                groups[after, turned.tobytes()].append(game)
        return [(after, group) for (after, _), group in groups.items()]

    def _total(self, groups: list[Group], needed: int) -> tuple[int, int]:
        least, most = 0, sum(len(games) for _, games in groups)
        for state, games in groups:
            if most >= needed:
                bounds = self._value(state, games, needed - most + len(games))
                least, most = least + bounds.least, most + bounds.most - len(games)
        return least, most

    def _value(self, state: bytes, games: list[int], needed: int) -> Bounds:
        if len(games) == 1:
            return Bounds(int(self._verdict(games[0], state) == WON), 1, game=games[0])
        bounds = self.exact.get(key := (state, tuple(games))) or self._search(state, games, needed)
        if bounds.least == bounds.most:
            self.exact[key] = bounds
        return bounds

    def _search(self, state: bytes, games: list[int], needed: int) -> Bounds:
        """Lines wait by the number of games that they may win. Of equals, one that turns a card comes first."""
        best, most, hidden = Bounds(0, 0), 0, self._hidden(state)
        queues, order = defaultdict[int, list[tuple[bool, int, int, Line, list[int]]]](list), itertools.count()
        seen, fragile = {state}, set[int]()  # between turns, only games that some line has lost are put to the solver

        def put(line: Line, alive: list[int]) -> None:
            links = linked_and_covered(line.state)[0].bit_count() * self.link_cost
            heapq.heappush(queues[len(alive)], (self._hidden(line.state) == hidden, links, next(order), line, alive))

        put(Line(state), games)
        while queues and (hope := max(queues)) >= (needed := max(needed, best.least + 1)):
            queue, setbacks = queues[hope], 0
            while queue and best.least < hope and setbacks < self.patience and self.spent < self.effort:
                waits, *_, line, hoped = heapq.heappop(queue)
                self.spent += 1
                check_cancelled()
                if waits:
                    alive = [game for game in hoped if game not in fragile or self._verdict(game, line.state) != LOST]
                else:
                    groups = self._split(line.before.state if line.before else state, line.action, hoped)
                    alive = sorted(game for _, group in groups for game in group)
                if len(alive) < hope:
                    self.blame[line.action % CARDS] += 1
                    fragile, setbacks = fragile | set(hoped) - set(alive), setbacks + 1
                    put(line, alive)
                elif waits:
                    for child in self.longer(games[0], line):
                        if self._hidden(child.state) != hidden or child.state not in seen:
                            seen.add(child.state)
                            put(child, alive)
                else:
                    least, at_most = self._total(groups, max(needed, best.least + 1))
                    best = Bounds(least, 0, line, games[0]) if least > best.least else best
                    most, setbacks = max(most, at_most), setbacks + 1
            most = max(most, hope * bool(queues.pop(hope)))
        return best._replace(most=max([most, *queues]))

    def bounds(self, needed: int) -> Bounds:
        """A play that wins fewer than `needed` games may be missed."""
        groups = self._split(self.start, NO_MOVE, list(range(len(self.setups))))
        self.winnable = sum(len(games) for _, games in groups)
        if len(groups) == 1 and self._hidden(groups[0][0]) == self.face_down:
            return self._value(*groups[0], needed)
        return Bounds(*self._total(groups, needed), Line(self.after(0, self.start)))
