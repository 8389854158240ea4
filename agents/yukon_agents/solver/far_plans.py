"""Far plans: progress that lies beyond the environment's search for plans.

That search counts every move of a card between its two parents, so late in a game it misses progress that needs a long
run of moves to the foundations and back. The solver's abstraction has no such moves, and finds it quickly.
"""

import numpy as np
from numpy.typing import ArrayLike

from yukon_agents.solver.abstract_games import AbstractGames, Node, linked_and_covered, problems_of
from yukon_agents.solver.hops import with_hops
from yukon_env.arrays import Array, BoolArray
from yukon_env.constants import ACTION_CARD
from yukon_env.observations.hiding import hidden
from yukon_env.rules import Rules
from yukon_env.simulator.batches import NO_ACTION
from yukon_env.simulator.plans import Plans
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States, as_positions

_MAX_STATES = 200  # ten times as many won no more games


def _lines_to_progress(positions: Array) -> list[Node]:
    """Return the shortest line to each set of bad links that one step can mend, if any is out of ordinary reach."""
    games, bad = AbstractGames(problems_of(positions)), int(positions["bad"][0])
    quiet, seen, mending = list[Node](), set[bytes](), dict[int, Node]()

    def note(line: Node) -> None:
        if mended := bad & ~linked_and_covered(line.state)[0]:
            mending.setdefault(mended, line)
        elif line.state not in seen and len(quiet) < _MAX_STATES:
            seen.add(line.state)
            quiet.append(line)

    note(Node(games.after(0, games.start)))
    for line in quiet:  # the list grows during the loop
        for longer in games.children(0, line):
            note(longer)
    return [] if seen == {games.start} else list(mending.values())


def far_plans(state: States) -> list[list[int]]:
    """Return the plans that the solver's abstraction finds in a batch of one state."""
    positions, plans = hidden(as_positions(state)), []
    bad = int(positions["bad"][0])
    for line in _lines_to_progress(positions):
        actions = with_hops(positions[0], line.path())
        is_progress = bad >> ACTION_CARD[actions].astype(int) & 1
        plans.append(actions[: is_progress.argmax() + 1].tolist())
    return plans


class FarPlanSimulator(Simulator):
    """A simulator that also offers far plans. It is much slower, so it is used only at the root of a search."""

    def __init__(self, actions: str, rules: Rules) -> None:
        super().__init__(actions, rules=rules)
        self._last: tuple[bytes, Plans] | None = None  # an agent and its evaluator ask about the same state

    def plans(self, states: States) -> Plans:
        """Return the ordinary plans, followed by the far ones."""
        if self._last is None or self._last[0] != states.tobytes():
            plans = super().plans(states)
            for index in range(len(states)):
                for moves in far_plans(states[index : index + 1]):
                    plans.add(index, moves)
            self._last = states.tobytes(), plans
        return self._last[1]

    def mask(self, states: States) -> BoolArray:
        """Return the actions of the ordinary and the far plans."""
        return self.plans(states).mask()

    def prepare(self, states: States, actions: ArrayLike) -> States:
        """Play the quiet moves of ordinary or far plans."""
        plans, actions = self.plans(states), np.asarray(actions)
        if actions.shape != states.shape:
            return super().prepare(states, actions)  # which raises the error
        known = (plans.actions == actions[:, None]) & (plans.actions != NO_ACTION)
        prepared = super().prepare(states, np.where(known.any(1), NO_ACTION, actions))
        for index, row in np.argwhere(known):
            prepared[index] = self.play(states[[index]], plans.moves(index)[row][:-1])[0]
        return prepared
