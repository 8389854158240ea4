"""Yukon as a game of OpenSpiel. Importing this module registers it, for `pyspiel.load_game("python_yukon")`.

It is the game as a fair player meets it: one player, perfect information, and a chance node for each card that is
dealt face up or turns. The player's actions are the environment's, and a chance action is a card's number.
The parameters are `actions` (by default "plans-v2") and `foundation_return`. A win returns 1, and any other end 0.
"""

import functools
from itertools import islice
from typing import Any

import numpy as np
import pyspiel

from yukon_env import CARD_FEATURES, MAX_STEPS, Simulator, View, YukonError, action_name
from yukon_env.constants import ACTIONS, CARDS
from yukon_env.text.notation import CARD_NAMES

_FACE_UP, _FACE_DOWN = (1, 5, 5, 5, 5, 5, 5), (0, 1, 2, 3, 4, 5, 6)  # of each column, as it is dealt
_PARAMETERS = {"actions": "plans-v2", "foundation_return": True}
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
_simulator = functools.cache(Simulator)  # a state cannot hold it, as OpenSpiel copies and pickles all that it holds


class YukonGame(pyspiel.Game):
    """What `pyspiel.load_game("python_yukon")` gives."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        parameters = _PARAMETERS | (params or {})
        super().__init__(_TYPE, _INFO, parameters)
        self.rules = parameters["actions"], parameters["foundation_return"]
        self.simulator = _simulator(*self.rules)

    def new_initial_state(self) -> "YukonState":
        """The state before the first card is dealt."""
        return YukonState(self)

    def state_of(self, position: Any) -> "YukonState":
        """The state in which the player sees this: a `View`, or anything that `View.of` takes."""
        return YukonState(self, View.of(position))

    def max_chance_nodes_in_history(self) -> int:
        return CARDS

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        if params or (iig_obs_type and iig_obs_type.perfect_recall):
            raise YukonError("Yukon's observation takes no parameters, and recalls no earlier position")
        return _Observer()


class YukonState(pyspiel.State):
    """A position, or a chance node on the way to one. It knows no face-down card."""

    def __init__(self, game: YukonGame, view: View | None = None) -> None:
        super().__init__(game)
        self._rules, self._steps = game.rules, 0
        self._dealt: tuple[int, ...] = ()
        self._states: Any = None  # the simulator's: none while dealing; the position; or one for each of `_cards`
        self._cards: tuple[int, ...] = tuple(range(CARDS))  # what chance may bring next
        self._offered: tuple[int, ...] = ()
        self._won = False
        if view:
            self._start(view)

    def _start(self, view: View) -> None:
        # Any determinization will do: `outcomes` lists every unseen card, whichever lies there.
        self._arrive(_simulator(*self._rules).sample(view, 1, np.random.default_rng(0)))

    def _arrive(self, states: np.ndarray) -> None:
        simulator = _simulator(*self._rules)
        self._states, self._cards, self._won = states, (), bool(simulator.won(states)[0])
        over = self._won or self._steps >= MAX_STEPS
        self._offered = () if over else tuple(np.flatnonzero(simulator.mask(states)).tolist())

    def _deal(self, card: int) -> None:
        self._dealt, self._cards = (*self._dealt, card), tuple(other for other in self._cards if other != card)
        if len(self._dealt) == sum(_FACE_UP):
            cards = iter(self._dealt)
            self._start(View(tuple(tuple(islice(cards, count)) for count in _FACE_UP), _FACE_DOWN, (0, 0, 0, 0)))

    def _play(self, action: int) -> None:
        simulator = _simulator(*self._rules)
        children, _ = simulator.outcomes(self._states, [action])
        self._steps += 1
        if len(children) == 1:
            return self._arrive(children)
        tableaus = simulator.observe(children, "board")["tableau"].reshape(len(children), -1)
        turned = tableaus[:, (tableaus[0] != tableaus[1]).argmax()] - 1  # the children differ in that card alone
        self._states, self._cards = children[turned.argsort()], tuple(sorted(turned.tolist()))

    def _apply_action(self, action: int) -> None:
        if action not in (self._cards or self._offered):
            raise YukonError(f"action {action} is not legal here: choose one of legal_actions()")
        if not self._cards:
            self._play(action)
        elif self._states is None:
            self._deal(action)
        else:
            self._arrive(self._states[[self._cards.index(action)]])

    def _legal_actions(self, player: int) -> list[int]:
        return list(self._offered)

    def _action_to_string(self, player: int, action: int) -> str:
        return CARD_NAMES[action] if player == pyspiel.PlayerId.CHANCE else action_name(action)

    def current_player(self) -> int:
        if self._cards:
            return pyspiel.PlayerId.CHANCE
        return 0 if self._offered else pyspiel.PlayerId.TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(card, 1 / len(self._cards)) for card in self._cards]

    def is_terminal(self) -> bool:
        return not (self._cards or self._offered)

    def returns(self) -> list[float]:
        return [float(self._won)]

    def observe(self, name: str = "board") -> Any:
        """Any of the environment's observations. A chance node has none."""
        if self._cards:
            raise YukonError("a chance node has no observation: apply one of chance_outcomes() first")
        batch = _simulator(*self._rules).observe(self._states, name)
        return {key: rows[0] for key, rows in batch.items()} if isinstance(batch, dict) else batch[0]

    def view(self) -> View:
        """What the player sees."""
        return View.of(self.observe())

    def __str__(self) -> str:
        if self._states is None:
            return " ".join(["Dealt:", *(CARD_NAMES[card] for card in self._dealt)])
        if self._cards:
            return " ".join(["One of these turns:", *(CARD_NAMES[card] for card in self._cards)])
        return self.view().text()


class _Observer:
    """The "cards" observation as the tensor, which is zero at a chance node, and the board text as the string."""

    def __init__(self) -> None:
        self.tensor = np.zeros(CARDS * len(CARD_FEATURES), np.float32)
        self.dict = {"cards": self.tensor.reshape(CARDS, -1)}

    def set_from(self, state: YukonState, player: int) -> None:
        self.dict["cards"][:] = 0 if state.is_chance_node() else state.observe("cards")

    def string_from(self, state: YukonState, player: int) -> str:
        return str(state)


pyspiel.register_game(_TYPE, YukonGame)
