"""Yukon-v0, one game at a time."""

from typing import Any

import gymnasium as gym
import numpy as np

from yukon_env.bits import stream_start
from yukon_env.cards import ACTIONS
from yukon_env.encodings import BOARD, blank, encode, part
from yukon_env.episode import MOVED, OUTCOMES, PLAYING, REFUSED, WON, step_game
from yukon_env.errors import whole_number
from yukon_env.game import Game
from yukon_env.notation import checked_action
from yukon_env.plans import plan_actions
from yukon_env.rendering import RENDER_FPS, RENDER_MODES, Renderer
from yukon_env.rules import Array
from yukon_env.tables import Options, Tables, observation_space

_ONLY_GAME = np.zeros(1, np.int64)


class YukonEnv(gym.Env[Any, Any]):
    """Takes the fields of `Options` as keywords; docs/environment.md explains them."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, **options: Any) -> None:
        self.options = Options.checked(options)
        self.render_mode = self.options.render_mode
        self.action_space = gym.spaces.Discrete(ACTIONS)
        self.observation_space = observation_space(self.options.observation)
        self._tables = Tables(self.options, 1)
        self._renderer = Renderer(self.render_mode)
        self._game: Game | None = None
        self._seeded_by: np.random.Generator | None = None
        self._shown = np.zeros(ACTIONS + 4, np.int8)
        self._plain = not (self._tables.with_plans or self._tables.with_trails)
        self._link_views()

    def _link_views(self) -> None:
        self._mask, self._foundations = self._shown[:ACTIONS], self._shown[ACTIONS:]
        self._tableau = self._tables.seats["tableau"][0]
        if self._game is not None:
            self._tables.positions = self._game._positions

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._link_views()

    @property
    def game(self) -> Game:
        """The game being played. Moves played or undone on it count here too."""
        if self._game is None:
            raise gym.error.ResetNeeded("call reset() first: no game has been dealt")
        return self._game

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        tables = self._tables
        board = tables.chosen_board(options)
        if seed is not None:
            seed = whole_number("seed", seed, 0)
            super().reset(seed=seed)
        elif self.np_random is not self._seeded_by:
            seed = int(self.np_random.integers(2**63))
        if seed is not None:
            tables.seats["stream"], self._seeded_by = stream_start(seed), self.np_random
        tables.positions = np.zeros_like(tables.positions)  # whoever holds the last game keeps it as it ended
        tables.start(_ONLY_GAME, board)
        self._game = Game._of(tables.positions.tobytes())
        tables.positions = self._game._positions
        outcome = tables.seats["outcome"][0]
        info = {"action_mask": tables.masks()[0], "illegal": False, "is_success": bool(outcome == WON)}
        if self.render_mode == "human":
            self.render()
        return self._observe(), info | {"outcome": OUTCOMES[outcome]}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if type(action) is not int or not 0 <= action < ACTIONS:
            action = checked_action(action)
        game, tables = self._game or self.game, self._tables
        if game._touched:
            self._catch_up()
        moves = (action,) if self._plain else self._prepare(action)
        reward, outcome, effect = step_game(
            tables.desks, tables.positions, tables.seats, tables.trails, tables.plans, self._shown, action
        )
        if effect == MOVED:
            game._log.extend(moves)
        elif effect == REFUSED and self.options.strict:
            raise tables.refusal(0, action)
        if self.options.observation == BOARD:
            observation = {"tableau": self._tableau.copy(), "foundations": self._foundations.copy()}
        else:
            observation = self._observe()
        if self.render_mode == "human":
            self.render()
        info = {
            "action_mask": self._mask.copy(),
            "illegal": effect == REFUSED,
            "is_success": outcome == WON,
            "outcome": OUTCOMES[outcome],
        }
        return observation, reward, outcome != PLAYING, False, info

    def _prepare(self, action: int) -> list[int]:
        """Get ready for a step. Gives the moves that the action stands for."""
        if self._tables.with_trails:
            self._tables.lengthen_trails()
            return [action]
        plans = self._tables.plans[0]
        offered = plans["action"][: plans["count"]].tolist()
        return plan_actions(plans, offered.index(action)) if action in offered else []

    def _catch_up(self) -> None:
        """Follow moves that were played or undone on `game` itself."""
        tables, game = self._tables, self.game
        tables.rejudge(game._earlier_layouts() if tables.with_trails else [], moved=bool(game._log))
        game._touched = False

    def _observe(self) -> Any:
        tables, encoding = self._tables, self.options.observation
        return part(encode(encoding, tables.positions, blank(encoding, 1), tables.plans), 0)

    def action_masks(self) -> Array:
        """The mask as booleans, which is how sb3-contrib asks for it."""
        if self.game._touched:
            self._catch_up()
        return self._tables.masks(np.bool_)[0]

    def render(self) -> Any:
        return self._renderer.render(self.game.observe())

    def close(self) -> None:
        self._renderer.close()
