"""`FairAgent`: the bookkeeping that our agents share, and that yours can inherit."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from yukon_agents.agent import Analysis, Decision
from yukon_agents.visits import Place, keep_legal, list_places, place_of
from yukon_env.arrays import Array, BoolArray
from yukon_env.constants import ACTIONS, CARDS
from yukon_env.errors import YukonError, whole_number
from yukon_env.game import Game
from yukon_env.observations.reading import read_observation
from yukon_env.observations.registry import Observations
from yukon_env.rules import Rules, combined_rules


class FairAgent:
    """A base class for agents, which leaves only `decide` to write.

    It rebuilds a `Game` from each observation, plays out the plans that `decide` returns, remembers the positions that
    it has been in, and sends the last cards to the foundations.

    Attributes:
        work: Running counts, such as "decisions" and "rollouts". A benchmark stores what each game adds to them.
        rng: A generator that `reset` seeds.
        rules: The rules of the current game.
    """

    def __init__(self) -> None:
        self.work = Counter[str]()
        self._places = np.empty((ACTIONS, 3), np.int64)
        self.reset()

    def reset(self, seed: int = 0, rules: Rules | None = None) -> None:
        """Start a game. The same seed and the same positions give the same moves.

        Args:
            seed: The source of the agent's randomness.
            rules: The rules of the game. The default is the full game with returns.
        """
        self.seed, self.rules = whole_number("seed", seed, 0), combined_rules(rules)
        self.rng = np.random.default_rng(self.seed)
        self.visits: Counter[Place] = Counter()
        self._plan: list[int] = []  # the rest of the plan that is being played
        self._expected: Place | None = None  # the position in which that plan goes on
        self._acts = 0
        self._question: object = None  # what `decide` was last asked, so that `analyse` and `act` share its answer
        self._decision: Decision
        self._analysis: Analysis | None = None

    def decide(self, game: Game, mask: BoolArray) -> Decision:
        """Return what to play. A subclass must define this.

        Args:
            game: The current position. Its face-down cards are made up.
            mask: `(152,)` booleans. The decision must start with one of these actions.
        """
        raise NotImplementedError

    def freshest_actions(self, game: Game, mask: Array) -> list[int]:
        """Return the actions that lead to new positions or, if there are none, to the least visited ones.

        Args:
            game: The current position.
            mask: `(152,)` flags that mark the legal actions to choose from.
        """
        flags = np.asarray(mask, np.bool_).tobytes()
        if len(flags) != ACTIONS:
            raise YukonError(f"the action mask must have {ACTIONS} entries")
        places = self._places[: list_places(game.state.positions, flags, self._places)].tolist()
        if new := [action for action, bad, layout in places if (bad, layout) not in self.visits]:
            return new
        fewest = min((self.visits[bad, layout] for _, bad, layout in places), default=0)
        return [action for action, bad, layout in places if self.visits[bad, layout] == fewest]

    def freshest(self, game: Game, mask: Array) -> BoolArray:
        """Return `freshest_actions` as a mask.

        Args:
            game: The current position.
            mask: `(152,)` flags that mark the legal actions to choose from.
        """
        fresh = np.zeros(ACTIONS, np.bool_)
        fresh[self.freshest_actions(game, mask)] = True
        return fresh

    def without_a_plan(self, game: Game, mask: Array) -> Decision:
        """Return a decision for a game in which no plan can be found: any move to a position not seen yet.

        Args:
            game: The current position.
            mask: `(152,)` flags that mark the legal actions to choose from.
        """
        return Decision.only(self.freshest_actions(game, mask)[:1], 0.0)

    def analyse(self, observation: Observations, action_mask: Array) -> Analysis:
        """Return what `act` would play here, and why. Asking changes no later move.

        Args:
            observation: The "board" observation.
            action_mask: `(152,)` flags that mark the actions to choose from.
        """
        return self._consider(observation, action_mask)[-1]()

    def act(self, observation: Observations, action_mask: Array) -> int:
        """Return the action to play.

        Args:
            observation: The "board" observation.
            action_mask: `(152,)` flags that mark the actions to choose from.
        """
        place, (action, *self._plan), _ = self._consider(observation, action_mask)
        self.visits[place] = self.visits.get(place, 0) + 1
        self._acts += 1
        if self._plan:
            game = Game(read_observation(observation, self.rules))  # `decide` may have played on in the other one
            game.play(action)
            self._expected = place_of(game.state.positions)
        return action

    def _explain(self) -> Analysis:
        self._analysis = self._analysis or self._decision[1]()
        return self._analysis

    def _consider(
        self, observation: Observations, action_mask: Array
    ) -> tuple[Place, list[int], Callable[[], Analysis]]:
        """Return the position's place, the plan to play from it, and the function that explains that plan."""
        state, mask = read_observation(observation, self.rules), np.asarray(action_mask).astype(np.bool_)
        first, place = keep_legal(state.positions, mask) if mask.shape == (ACTIONS,) else (ACTIONS, (0, 0))
        if first == ACTIONS:
            raise YukonError(f"the action mask must have {ACTIONS} entries, and offer a legal move")
        rest, bad_links = self._plan, place[0]
        if rest and self._expected == place and mask[rest[0]]:
            return place, rest, lambda: Decision.only(rest, self._explain().win_chance).explain()
        if not bad_links and first < CARDS:
            return place, *Decision.only([first], 1.0)
        question = state.start, mask.tobytes(), self._acts
        if question != self._question:
            self._decision = self.decide(Game(state), mask)
            self._question, self._analysis = question, None
        return place, self._decision[0], self._explain
