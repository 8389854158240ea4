"""The Gymnasium environment for one game at a time."""

from typing import Any

import gymnasium as gym
import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS
from yukon_env.core.plans import plan_actions
from yukon_env.core.rules import blank_positions
from yukon_env.core.state import GameState
from yukon_env.envs.base import Configured
from yukon_env.envs.batch import Batch
from yukon_env.envs.episode import MOVED, PLAYING, REFUSED, WON, step_game
from yukon_env.envs.options import Options
from yukon_env.envs.outcomes import OUTCOME_WORDS, Outcome
from yukon_env.errors import whole_number
from yukon_env.game import Game
from yukon_env.native.bits import stream_start
from yukon_env.observations.board import BOARD
from yukon_env.observations.registry import observation_space, part
from yukon_env.render.modes import RENDER_FPS, RENDER_MODES, Renderer
from yukon_env.text.notation import checked_action

_ONLY_GAME = np.zeros(1, np.int64)
# With `numeric_info`, every entry has a dtype, as TorchRL needs. Flags are arrays: `NumpyToTorch` takes no `np.bool_`.
_NUMERIC: tuple[Any, Any] = np.array, tuple(map(np.int64, Outcome))
_IN_WORDS: tuple[Any, Any] = bool, OUTCOME_WORDS


class YukonEnv(Configured, gym.Env[Any, Any]):
    """Yukon solitaire as a Gymnasium environment. Make it with `gym.make("Yukon-v1")`.

    Args:
        **options: The options that docs/environment.md describes, and `rules`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, **options: Any) -> None:
        self.options = Options.checked(options)
        self.action_space = gym.spaces.Discrete(ACTIONS)
        self.observation_space = observation_space(self.options.observation)
        self._batch = Batch(self.options, 1)
        self._renderer = Renderer(self.render_mode)
        self._game: Game | None = None
        self._seeded_by: np.random.Generator | None = None
        self._shown = np.zeros(ACTIONS + 4, np.int8)
        self._plain = not (self._batch.with_plans or self._batch.with_trails)
        self._flag, self._outcomes = _NUMERIC if self.options.numeric_info else _IN_WORDS
        self._legal_run = 0  # actions since the last illegal one
        self._link_views()

    def _link_views(self) -> None:
        self._mask, self._foundations = self._shown[:ACTIONS], self._shown[ACTIONS:]
        self._tableau = self._batch.episodes["tableau"][0]
        if self._game is not None:
            self._batch.positions = self._game.state.positions

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore a copy. Copying gives each view an array of its own, so the views are made again."""
        self.__dict__.update(state)
        self._link_views()

    @property
    def game(self) -> Game:
        """The game being played. Moves that are played or undone on it also count for the environment."""
        if self._game is None:
            raise gym.error.ResetNeeded("call reset() first: no game has been dealt")
        return self._game

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start a game, and return its observation and info.

        Args:
            seed: Seeds the shuffles.
            options: `{"deal": n}` or `{"board": text}`. The default is a fresh shuffle.
        """
        batch = self._batch
        board = batch.chosen_board(options)
        if seed is not None:
            seed = whole_number("seed", seed, 0)
            super().reset(seed=seed)
        elif self.np_random is not self._seeded_by:
            seed = int(self.np_random.integers(2**63))
        if seed is not None:
            batch.episodes["stream"], self._seeded_by = stream_start(seed), self.np_random
        batch.positions = blank_positions(1, self.rules)  # whoever holds the last game keeps it as it ended
        batch.start(_ONLY_GAME, board)
        self._game = Game(GameState(batch.positions.tobytes()))
        batch.positions = self._game.state.positions
        outcome = int(batch.episodes["outcome"][0])
        info = {
            "action_mask": batch.masks()[0],
            "illegal": self._flag(False),
            "is_success": self._flag(outcome == WON),
            "outcome": self._outcomes[outcome],
        }
        if self.options.render_mode == "human":
            self.render()
        return self._observe(info), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take an action, and return the observation, reward, terminated, truncated and info.

        Args:
            action: A number from 0 to 151. One that the mask forbids changes nothing or, with `strict`, raises an
                error.
        """
        if type(action) is not int or not 0 <= action < ACTIONS:
            action = checked_action(action)
        state, batch = (self._game or self.game).state, self._batch
        if state.touched:
            self._catch_up()
        moves = (action,) if self._plain else self._prepare(action)
        reward, outcome, effect = step_game(
            batch.settings, batch.positions, batch.episodes, batch.trails, batch.plans, self._shown, action
        )
        if effect == MOVED:
            state.log.extend(moves)
            self._legal_run += 1
        elif effect == REFUSED:
            if self.options.strict:
                raise batch.refusal(0, action)
            self._watch_for_no_mask(1, self._legal_run)
            self._legal_run = 0
        if self.options.render_mode == "human":
            self.render()
        info = {
            "action_mask": self._mask.copy(),
            "illegal": self._flag(effect == REFUSED),
            "is_success": self._flag(outcome == WON),
            "outcome": self._outcomes[outcome],
        }
        if self.options.observation == BOARD:
            observation = {"tableau": self._tableau.copy(), "foundations": self._foundations.copy()}
        else:
            observation = self._observe(info)
        return observation, reward, outcome != PLAYING, False, info

    def _prepare(self, action: int) -> list[int]:
        """Get ready for a step, and return the moves that the action stands for."""
        if self._batch.with_trails:
            self._batch.lengthen_trails()
            return [action]
        plans = self._batch.plans[0]
        offered = plans["action"][: plans["count"]].tolist()
        return plan_actions(plans, offered.index(action)) if action in offered else []

    def _catch_up(self) -> None:
        """Follow moves that were played or undone on `game` itself."""
        state = self.game.state
        self._batch.rejudge(state.earlier_layouts() if self._batch.with_trails else [], moved=bool(state.log))
        state.touched = False

    def _observe(self, info: dict[str, Any]) -> Any:
        if self._batch.has_rows:
            info["row_actions"] = self._batch.row_actions()[0]
        return part(self._batch.observe(), 0)

    def action_masks(self) -> Array:
        """Return the mask as `(152,)` booleans, which is how sb3-contrib asks for it."""
        if self.game.state.touched:
            self._catch_up()
        return self._batch.masks(np.bool_)[0]

    def render(self) -> Any:
        """Return what a player sees, as text or as a (height, width, 3) picture, or draw it in the window."""
        return self._renderer.render(self.game.view())

    def close(self) -> None:
        """Close the window, if one is open."""
        self._renderer.close()
