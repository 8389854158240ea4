"""What an agent is, and what ours have in common."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from yukon_env.board import Board
from yukon_env.cards import ACTION_CARD, ACTIONS, CARDS
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game
from yukon_env.rules import Array, layout_after


@dataclass(frozen=True)
class Rules:
    foundation_return: bool = True


@dataclass(frozen=True)
class Analysis:
    preferences: dict[int, float]  # by action, best first; they add up to 1
    win_chance: float | None = None


class Agent(Protocol):
    """An agent may also offer `analyse(observation, action_mask) -> Analysis`."""

    def reset(self, seed: int, rules: Rules) -> None: ...

    def act(self, observation: Any, action_mask: Array) -> int: ...


def softmax(scores: Array) -> Array:
    weights = np.exp(scores.astype(np.float64) - scores.max())
    return weights / weights.sum()


def ranked(actions: Any, chances: Any, win_chance: float | None = None) -> Analysis:
    """An analysis from unordered preferences. Those of the same action add up."""
    totals: dict[int, float] = {}
    for action, chance in zip(actions, chances, strict=True):
        totals[int(action)] = totals.get(int(action), 0.0) + float(chance)
    return Analysis(dict(sorted(totals.items(), key=lambda item: -item[1])), win_chance)


class FairAgent:
    """Rebuilds the game from each observation, remembers where it has been, and sends the last cards home.

    A subclass gives `_decide`. Its constructor ends with `_warm_up`, so that no game pays for compiling.
    """

    def reset(self, seed: int = 0, rules: Rules | None = None) -> None:
        if not isinstance(rules, Rules | None):
            raise YukonError(f"rules must be like yukon_agents.Rules(foundation_return=True), not {excerpt(rules)}")
        self._seed, self._rules = whole_number("seed", seed, 0), rules or Rules()
        self._rng = np.random.default_rng(self._seed)
        self._visits: Counter[tuple[int, int]] = Counter()
        self._plan: list[int] = []  # what is left of a run of moves that was decided on
        self._expected: tuple[int, int] | None = None  # the position in which that goes on
        self._decided: tuple[bytes, list[int], Analysis] | None = None

    def _decide(self, game: Game, mask: Array) -> tuple[list[int], Analysis]:
        """The next move, or run of moves. The game's face-down cards are a made-up filling."""
        raise NotImplementedError

    def _warm_up(self) -> None:
        self.reset()
        game = Game(Board(tuple(tuple(range(column, CARDS, 7)) for column in range(7)), (1,) * 7))
        self._visits_after(game, game.action_mask())
        self._rehearse(game)
        self.reset()

    def _rehearse(self, game: Game) -> None:
        self.act(game.observe(), game.action_mask())

    def _visits_after(self, game: Game, mask: Array) -> Array:
        """By action: how often the position that it leads to has come up; infinite outside the mask."""
        visits, position = np.full(ACTIONS, np.inf), game.position
        bad = int(position["bad"])
        for action in mask.nonzero()[0].tolist():
            visits[action] = self._visits[bad & ~(1 << int(ACTION_CARD[action])), layout_after(position, action)]
        return visits

    def _freshest(self, game: Game, mask: Array) -> Array:
        """The part of the mask that leads to new positions; if there is none, to the least visited."""
        visits = self._visits_after(game, mask)
        return visits == visits.min()

    def _consider(self, observation: Any, action_mask: Array) -> tuple[Game, list[int], Analysis]:
        mask = np.asarray(action_mask) != 0
        game = Game(Board.guessed(observation), self._rules.foundation_return)
        if mask.shape != (ACTIONS,) or not (mask := mask & game.action_mask()).any():
            raise YukonError(f"the action mask must have {ACTIONS} entries, and offer a legal move")
        if self._plan and self._expected == _place(game) and mask[self._plan[0]]:
            return game, self._plan, Analysis({self._plan[0]: 1.0}, self._decided and self._decided[2].win_chance)
        if not game.bad_links and mask[:CARDS].any():
            return game, [action := int(mask.argmax())], Analysis({action: 1.0}, 1.0)
        question = game.position.tobytes() + mask.tobytes() + b"%d" % self._visits.total()
        if self._decided is None or self._decided[0] != question:
            self._decided = question, *self._decide(game, mask)
        return game, *self._decided[1:]

    def analyse(self, observation: Any, action_mask: Array) -> Analysis:
        """What `act` would do here, and why. Asking changes no later move."""
        return self._consider(observation, action_mask)[2]

    def act(self, observation: Any, action_mask: Array) -> int:
        game, (action, *self._plan), _ = self._consider(observation, action_mask)
        self._visits[_place(game)] += 1
        if self._plan:
            game.play(action)
            self._expected = _place(game)
        return action


def _place(game: Game) -> tuple[int, int]:
    """Tells the positions of one game apart, by what is visible alone."""
    return int(game.position["bad"]), int(game.position["layout"])
