"""Yukon as an OpenSpiel game. Importing this module registers it for `pyspiel.load_game("python_yukon")`.

It is the game as a fair player meets it: one player, perfect information, and a chance node for each card that is
dealt face up or turned over. The player's actions are those of the environment, and a chance action is the number of a
card. A win returns 1, and any other ending returns 0.
"""

import functools
from itertools import islice

import numpy as np
import pyspiel

from yukon_env import CARD_FEATURES, MAX_STEPS, Game, Rules, Simulator, View, YukonError, action_name
from yukon_env.constants import ACTIONS, CARDS, COLUMNS
from yukon_env.observations.registry import Observations, part
from yukon_env.rules import COLUMN_SIZES, FACE_DOWN_CARDS, FULL_RANKS
from yukon_env.simulator.states import States
from yukon_env.text.notation import CARD_NAMES

_PARAMETERS = {"actions": "plans-v2", "foundation_return": True, "ranks": FULL_RANKS}
_TYPE = pyspiel.GameType(
    short_name="python_yukon",
    long_name="Yukon solitaire",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.GENERAL_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=1,
    min_num_players=1,
    provides_information_state_string=False,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_PARAMETERS,
)
_INFO = pyspiel.GameInfo(
    num_distinct_actions=ACTIONS,
    max_chance_outcomes=CARDS,
    num_players=1,
    min_utility=0.0,
    max_utility=1.0,
    max_game_length=MAX_STEPS,
)
_simulator = functools.cache(Simulator)  # a state cannot hold one, because OpenSpiel copies all of a state's attributes


class YukonGame(pyspiel.Game):
    """The game that `pyspiel.load_game("python_yukon")` returns. It can be pickled and copied.

    Args:
        params: OpenSpiel's game parameters: `actions` (by default "plans-v2"), `foundation_return` and `ranks`.

    Attributes:
        rules: The rules of the game.
        simulator: A `Simulator` with the same rules and actions.
    """

    def __init__(self, params: dict[str, str | bool | int] | None = None) -> None:
        super().__init__(_TYPE, _INFO, _PARAMETERS | (params or {}))
        parameters = self.get_parameters()
        self.rules = Rules(parameters["foundation_return"], ranks=parameters["ranks"])
        self.simulator = _simulator(parameters["actions"], rules=self.rules)

    def __reduce__(self) -> tuple[type, tuple[dict[str, str | bool | int]]]:
        # OpenSpiel's own pickling skips the constructor, and so would lose the attributes.
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> "YukonState":
        """Return the state before the first card is dealt."""
        return YukonState(self)

    def state_of(self, position: object) -> "YukonState":
        """Return the state in which the player sees a position: a `Game`, a `View`, or anything `View.of` reads."""
        return YukonState(self, View.of(position.view() if isinstance(position, Game) else position, self.rules.ranks))

    def max_chance_nodes_in_history(self) -> int:
        """Return the most chance nodes in one game, which is one for each card."""
        return CARDS

    def make_py_observer(
        self, iig_obs_type: pyspiel.IIGObservationType | None = None, params: dict[str, object] | None = None
    ) -> "_Observer":
        """Return the object that makes observation tensors and strings. It has no parameters and no recall."""
        if params or (iig_obs_type and iig_obs_type.perfect_recall):
            raise YukonError("Yukon's observation takes no parameters, and does not support perfect recall")
        return _Observer()


class YukonState(pyspiel.State):
    """A position, or a chance node on the way to one. It does not know any face-down card.

    Args:
        game: The game.
        view: The position to start from. By default, the state is the one before the deal.
    """

    def __init__(self, game: YukonGame, view: View | None = None) -> None:
        super().__init__(game)
        self._actions, self._rules, self._steps = game.simulator.actions, game.rules, 0
        self._dealt: tuple[int, ...] = ()
        # The cards that chance may bring next. There are none at a decision.
        self._cards = tuple(range(CARDS - 4 * game.rules.ranks, CARDS))
        # The simulator's state at a decision, one state for each of `_cards` at a chance node, and none in the deal.
        self._states: States = np.empty(0, np.void)
        self._offered: tuple[int, ...] = ()
        self._won = False
        if view:
            self._start(view)

    @property
    def _simulator(self) -> Simulator:
        return _simulator(self._actions, rules=self._rules)

    def _start(self, view: View) -> None:
        # Any determinization will do, because `outcomes` lists every unseen card, whichever one lies there.
        self._arrive(self._simulator.sample(view, 1, np.random.default_rng(0)))

    def _arrive(self, states: States) -> None:
        self._states, self._cards, self._won = states, (), bool(self._simulator.won(states)[0])
        is_over = self._won or self._steps >= MAX_STEPS
        self._offered = () if is_over else tuple(np.flatnonzero(self._simulator.mask(states)).tolist())

    def _deal(self, card: int) -> None:
        self._dealt, self._cards = (*self._dealt, card), tuple(other for other in self._cards if other != card)
        ranks, missing_columns = self._rules.ranks, (0,) * (COLUMNS - self._rules.columns)
        sizes, face_down = COLUMN_SIZES[ranks] + missing_columns, FACE_DOWN_CARDS[ranks] + missing_columns
        if len(self._cards) == sum(face_down):
            cards = iter(self._dealt)
            columns = tuple(tuple(islice(cards, size - down)) for size, down in zip(sizes, face_down, strict=True))
            self._start(View(columns, face_down, (FULL_RANKS - ranks,) * 4, ranks))

    def _play(self, action: int) -> None:
        children, _ = self._simulator.outcomes(self._states, [action])
        self._steps += 1
        if len(children) == 1:
            return self._arrive(children)
        tableaus = self._simulator.observe(children, "board")["tableau"].reshape(len(children), -1)
        turned = tableaus[:, (tableaus[0] != tableaus[1]).argmax()] - 1  # the children differ only in that card
        self._states, self._cards = children[turned.argsort()], tuple(sorted(turned.tolist()))

    def _apply_action(self, action: int) -> None:
        if action not in (self._cards or self._offered):
            raise YukonError(f"action {action} is not legal here: choose one of legal_actions()")
        if not self._cards:
            self._play(action)
        elif not len(self._states):
            self._deal(action)
        else:
            self._arrive(self._states[[self._cards.index(action)]])

    def _legal_actions(self, player: int) -> list[int]:
        return list(self._offered)

    def _action_to_string(self, player: int, action: int) -> str:
        return CARD_NAMES[action] if player == pyspiel.PlayerId.CHANCE else action_name(action)

    def current_player(self) -> int:
        """Return 0 at a decision, and otherwise OpenSpiel's id for chance or for the end of the game."""
        if self._cards:
            return pyspiel.PlayerId.CHANCE
        return 0 if self._offered else pyspiel.PlayerId.TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Return the cards that may come next, each with its probability."""
        return [(card, 1 / len(self._cards)) for card in self._cards]

    def is_terminal(self) -> bool:
        """Return whether the game is won, has no action left, or has reached the step limit."""
        return not (self._cards or self._offered)

    def returns(self) -> list[float]:
        """Return the player's result so far: 1 for a win, and otherwise 0."""
        return [float(self._won)]

    def observe(self, name: str = "board") -> Observations:
        """Return the observation with this name. At a chance node, raise `YukonError`."""
        if self._cards:
            raise YukonError("a chance node has no observation: apply one of chance_outcomes() first")
        return part(self._simulator.observe(self._states, name), 0)

    def view(self) -> View:
        """Return what the player sees. At a chance node, raise `YukonError`."""
        return View.of(self.observe(), self._rules.ranks)

    def __str__(self) -> str:
        if not len(self._states):
            return " ".join(["Dealt:", *(CARD_NAMES[card] for card in self._dealt)])
        if self._cards:
            return " ".join(["One of these turns:", *(CARD_NAMES[card] for card in self._cards)])
        return self.view().text()


class _Observer:
    """Provides the "cards" observation as the tensor, which is zero at a chance node, and board text as the string."""

    def __init__(self) -> None:
        self.tensor = np.zeros(CARDS * len(CARD_FEATURES), np.float32)
        self.dict = {"cards": self.tensor.reshape(CARDS, -1)}

    def set_from(self, state: YukonState, player: int) -> None:
        self.dict["cards"][:] = 0 if state.is_chance_node() else state.observe("cards")

    def string_from(self, state: YukonState, player: int) -> str:
        return str(state)


pyspiel.register_game(_TYPE, YukonGame)
