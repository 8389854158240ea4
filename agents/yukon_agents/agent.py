"""What an agent is, and what ours have in common."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, ACTIONS, CARDS
from yukon_env.core.rules import fill_mask, including, layout_after, legal, movers, pop
from yukon_env.core.state import GameState
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game
from yukon_env.native.jit import jit
from yukon_env.observations.reading import read_observation
from yukon_env.rules import Rules as Rules
from yukon_env.text.board import Board
from yukon_env.text.notation import ACTION_NAMES

Place = tuple[int, int]  # bad links and layout: they tell the positions of one game apart, by what is visible alone


@dataclass(frozen=True)
class Candidate:
    """One plan that an agent has weighed."""

    moves: tuple[str, ...]  # a whole plan
    preference: float
    win_chance: float | None = None
    error: float | None = None  # the standard error of that chance
    simulations: int | None = None  # that a search gave it


class Estimate(NamedTuple):
    """The last three fields of a `Candidate`."""

    win_chance: float | None = None
    error: float | None = None
    simulations: int | None = None


@dataclass(frozen=True)
class Analysis:
    """What an agent thinks of one position."""

    preferences: dict[int, float]  # by action, best first; they add up to 1
    win_chance: float | None = None
    candidates: tuple[Candidate, ...] = ()  # best first
    work: dict[str, int] = field(default_factory=dict)  # of a search: its rollouts, evaluations and nodes


class Agent(Protocol):
    """An agent may also offer `analyse(observation, action_mask) -> Analysis`."""

    def reset(self, seed: int, rules: Rules) -> None:
        """Start a game under these rules, with all chance taken from the seed."""

    def act(self, observation: Any, action_mask: Array) -> int:
        """One action of the mask, which has 152 entries, for a "board" observation."""


def softmax(scores: Array) -> Array:
    finite = scores.astype(np.float64).clip(-1e300, 1e300)
    weights = np.exp(finite - finite.max())
    return weights / weights.sum()


def ranked(
    plans: Sequence[Sequence[int] | int],
    preferences: Sequence[float] | Array,
    win_chance: float | None = None,
    estimates: Sequence[Estimate] = (),
) -> Analysis:
    """An analysis of plans or single actions in any order. Each has a preference, and may have an estimate."""
    candidates, totals = [], Counter[int]()
    for index in np.argsort(-np.asarray(preferences), kind="stable"):
        plan, preference = np.atleast_1d(plans[index]).tolist(), float(preferences[index])
        if preference:
            totals[plan[0]] += preference  # type: ignore[assignment]
            moves = tuple(ACTION_NAMES[action] for action in plan)
            candidates.append(Candidate(moves, preference, *(estimates[index] if estimates else ())))
    first = next(iter(totals))  # the best plan's first move, even if lesser plans share another
    return Analysis({first: totals[first]} | dict(totals.most_common()), win_chance, tuple(candidates))


class Decision(NamedTuple):
    """What `FairAgent.decide` gives."""

    plan: list[int]  # the next action, or several
    explain: Callable[[], Analysis]  # called only if someone asks

    @classmethod
    def only(cls, plan: list[int], win_chance: float | None = None) -> "Decision":
        """A decision that names no other plan."""
        return cls(plan, lambda: ranked([plan], [1.0], win_chance, [Estimate(win_chance)]))


@jit
def _narrow(positions: Array, mask: Array) -> tuple[int, int, int]:
    """Take the illegal moves out of the mask. Gives the first that is left, or ACTIONS; the bad links; the layout."""
    moves, kept = legal(positions[0]), (0, 0, 0)
    while movers(moves):
        action, moves = pop(moves)
        if mask[action]:
            kept = including(kept, action)
    fill_mask(kept, mask)
    return pop(kept)[0] if movers(kept) else ACTIONS, positions[0].bad, positions[0].layout


@jit
def _list_places(positions: Array, mask: bytes, places: Array) -> int:
    """For each action of the mask: the action, and the bad links and the layout after it. Gives their number."""
    position, listed = positions[0], 0
    for action in range(ACTIONS):
        if mask[action]:
            places[listed, 0], places[listed, 1] = action, position.bad & ~(1 << ACTION_CARD[action])
            places[listed, 2] = layout_after(position, action)
            listed += 1
    return listed


class FairAgent:
    """Rebuilds the game from each observation, remembers where it has been, and sends the last cards home.

    A subclass gives `decide`, and calls this constructor last, so that no game pays for compiling. It may add
    counts, such as its "decisions" and "rollouts", to `work`; a benchmark stores what each game adds.
    """

    def __init__(self) -> None:
        self.work = Counter[str]()
        self.reset()
        game = Game(Board(tuple(tuple(range(column, CARDS, 7)) for column in range(7)), (1,) * 7))
        self.freshest(game, game.action_mask())
        self.warm_up(game)
        self.work.clear()
        self.reset()

    def reset(self, seed: int = 0, rules: Rules | None = None) -> None:
        """Forget the last game. The same seed and the same positions give the same moves."""
        if not isinstance(rules, Rules | None):
            raise YukonError(f"rules must be like yukon_agents.Rules(foundation_return=True), not {excerpt(rules)}")
        self.seed, self._rules = whole_number("seed", seed, 0), rules or Rules()
        self.rng = np.random.default_rng(self.seed)
        self.visits: Counter[Place] = Counter()
        self._plan: list[int] = []  # what is left of a run of moves that was decided on
        self._expected: Place | None = None  # the position in which that goes on
        self._acts = 0
        self._question: Any = None  # what `decide` was last asked, with its answer and, once asked for, its reasons
        self._decision: Decision
        self._analysis: Analysis | None = None
        self._places = np.empty((ACTIONS, 3), np.int64)

    def decide(self, game: Game, mask: Array) -> Decision:
        """What to play, starting with an action of the boolean mask. The game's face-down cards are made up."""
        raise NotImplementedError

    def warm_up(self, game: Game) -> None:
        """Load or compile every kernel that `decide` needs."""
        self.act(game.observe(), game.action_mask())

    def freshest_actions(self, game: Game, mask: Array) -> list[int]:
        """The actions of the mask that lead to new positions; if there are none, to the least visited."""
        flags = np.asarray(mask, np.bool_).tobytes()
        if len(flags) != ACTIONS:
            raise YukonError(f"the action mask must have {ACTIONS} entries")
        places = self._places[: _list_places(game.state.positions, flags, self._places)].tolist()
        if new := [action for action, bad, layout in places if (bad, layout) not in self.visits]:
            return new
        fewest = min((self.visits[bad, layout] for _, bad, layout in places), default=0)
        return [action for action, bad, layout in places if self.visits[bad, layout] == fewest]

    def freshest(self, game: Game, mask: Array) -> Array:
        """Those actions as a mask."""
        fresh = np.zeros(ACTIONS, np.bool_)
        fresh[self.freshest_actions(game, mask)] = True
        return fresh

    def _explain(self) -> Analysis:
        self._analysis = self._analysis or self._decision[1]()
        return self._analysis

    def _consider(self, observation: Any, action_mask: Array) -> tuple[bytes, Place, list[int], Callable[[], Analysis]]:
        """Gives the position with made-up face-down cards, its place, and the plan with its explanation."""
        state, mask = read_observation(observation, self._rules), np.asarray(action_mask).astype(np.bool_)
        first, bad, layout = _narrow(state.positions, mask) if mask.shape == (ACTIONS,) else (ACTIONS, 0, 0)
        if first == ACTIONS:
            raise YukonError(f"the action mask must have {ACTIONS} entries, and offer a legal move")
        position = state.start
        place, rest = (bad, layout), self._plan
        if rest and self._expected == place and mask[rest[0]]:
            return position, place, rest, lambda: Decision.only(rest, self._explain().win_chance).explain()
        if not bad and first < CARDS:
            return position, place, *Decision.only([first], 1.0)
        if (question := (position, mask.tobytes(), self._acts)) != self._question:
            self._decision = self.decide(Game(state), mask)
            self._question, self._analysis = question, None
        return position, place, self._decision[0], self._explain

    def analyse(self, observation: Any, action_mask: Array) -> Analysis:
        """What `act` would do here, and why. Asking changes no later move."""
        return self._consider(observation, action_mask)[-1]()

    def act(self, observation: Any, action_mask: Array) -> int:
        """The action to play, from a "board" observation and the mask of the actions on offer."""
        position, place, (action, *self._plan), _ = self._consider(observation, action_mask)
        self.visits[place] = self.visits.get(place, 0) + 1
        self._acts += 1
        if self._plan:
            game = Game(GameState(position))
            game.play(action)
            self._expected = int(game.position["bad"]), int(game.position["layout"])
        return action
