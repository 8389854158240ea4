"""What an agent is, and what ours have in common."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from yukon_env.core.cards import ACTION_CARD, ACTIONS, CARDS
from yukon_env.core.rules import Array, layout_after
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game
from yukon_env.text.board import Board
from yukon_env.text.notation import ACTION_NAMES
from yukon_env.text.view import View


@dataclass(frozen=True)
class Rules:
    foundation_return: bool = True


@dataclass(frozen=True)
class Candidate:
    moves: tuple[str, ...]  # a whole plan
    preference: float
    win_chance: float | None = None
    error: float | None = None  # the standard error of that chance


@dataclass(frozen=True)
class Analysis:
    preferences: dict[int, float]  # by action, best first; they add up to 1
    win_chance: float | None = None
    candidates: tuple[Candidate, ...] = ()  # best first


class Agent(Protocol):
    """An agent may also offer `analyse(observation, action_mask) -> Analysis`."""

    def reset(self, seed: int, rules: Rules) -> None: ...

    def act(self, observation: Any, action_mask: Array) -> int: ...


def softmax(scores: Array) -> Array:
    finite = scores.astype(np.float64).clip(-1e300, 1e300)
    weights = np.exp(finite - finite.max())
    return weights / weights.sum()


def ranked(plans: Sequence[Any], preferences: Any, win_chance: float | None = None, estimates: Any = ()) -> Analysis:
    """An analysis of unordered plans or actions. `estimates` are each plan's chance of winning, and its error."""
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
    plan: list[int]  # the next action, or several
    explain: Callable[[], Analysis]  # called only if someone asks

    @classmethod
    def only(cls, plan: list[int], win_chance: float | None = None) -> "Decision":
        return cls(plan, lambda: ranked([plan], [1.0], win_chance, [(win_chance, None)]))


class FairAgent:
    """Rebuilds the game from each observation, remembers where it has been, and sends the last cards home.

    A subclass gives `decide`, and calls this constructor last, so that no game pays for compiling.
    """

    def __init__(self) -> None:
        self.reset()
        game = Game(Board(tuple(tuple(range(column, CARDS, 7)) for column in range(7)), (1,) * 7))
        self.freshest(game, game.action_mask())
        self.rehearse(game)
        self.reset()

    def reset(self, seed: int = 0, rules: Rules | None = None) -> None:
        if not isinstance(rules, Rules | None):
            raise YukonError(f"rules must be like yukon_agents.Rules(foundation_return=True), not {excerpt(rules)}")
        self.seed, self._rules = whole_number("seed", seed, 0), rules or Rules()
        self.rng = np.random.default_rng(self.seed)
        self.visits: Counter[tuple[int, int]] = Counter()  # by bad links and layout
        self._plan: list[int] = []  # what is left of a run of moves that was decided on
        self._expected: tuple[int, int] | None = None  # the position in which that goes on
        self._decided: tuple[bytes, Decision] | None = None

    def decide(self, game: Game, mask: Array) -> Decision:
        """The game's face-down cards are a made-up filling."""
        raise NotImplementedError

    def rehearse(self, game: Game) -> None:
        self.act(game.observe(), game.action_mask())

    def freshest(self, game: Game, mask: Array) -> Array:
        """The part of the mask that leads to new positions; if there is none, to the least visited."""
        visits, position = np.full(ACTIONS, np.inf), game.position
        bad = int(position["bad"])
        for action in mask.nonzero()[0].tolist():
            visits[action] = self.visits[bad & ~(1 << int(ACTION_CARD[action])), layout_after(position, action)]
        return visits == visits.min()

    def _consider(self, observation: Any, action_mask: Array) -> tuple[Game, Decision]:
        mask = np.asarray(action_mask) != 0
        game = Game(View.of(observation).filled(), self._rules.foundation_return)
        if mask.shape != (ACTIONS,) or not (mask := mask & game.action_mask()).any():
            raise YukonError(f"the action mask must have {ACTIONS} entries, and offer a legal move")
        if self._decided and self._plan and self._expected == _place(game) and mask[self._plan[0]]:
            rest, whole = self._plan, self._decided[1]
            return game, Decision(rest, lambda: Decision.only(rest, whole.explain().win_chance).explain())
        if not game.bad_links and mask[:CARDS].any():
            return game, Decision.only([int(mask.argmax())], 1.0)
        question = game.position.tobytes() + mask.tobytes() + b"%d" % self.visits.total()
        if self._decided is None or self._decided[0] != question:
            plan, explain = self.decide(game.copy(), mask)
            self._decided = question, Decision(plan, functools.cache(explain))
        return game, self._decided[1]

    def analyse(self, observation: Any, action_mask: Array) -> Analysis:
        """What `act` would do here, and why. Asking changes no later move."""
        return self._consider(observation, action_mask)[1].explain()

    def act(self, observation: Any, action_mask: Array) -> int:
        game, ((action, *self._plan), _) = self._consider(observation, action_mask)
        self.visits[_place(game)] += 1
        if self._plan:
            game.play(action)
            self._expected = _place(game)
        return action


def _place(game: Game) -> tuple[int, int]:
    """Tells the positions of one game apart, by what is visible alone."""
    return int(game.position["bad"]), int(game.position["layout"])
