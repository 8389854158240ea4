"""Yukon solitaire: the rules, and the Gymnasium environment `Yukon-v0`, which importing this registers."""

import os

import gymnasium

from yukon_env import moved
from yukon_env.errors import IllegalMoveError, NotationError, YukonError
from yukon_env.game import Game
from yukon_env.observations.cards import CARD_FEATURES
from yukon_env.observations.moves import MOVE_FEATURES, PLANS_V2_FEATURES, row_actions
from yukon_env.observations.registry import OBSERVATIONS, Observation, register_observation
from yukon_env.text.board_text import read_board
from yukon_env.text.notation import action_name, parse_action
from yukon_env.text.view import View

__all__ = [
    "CARD_FEATURES",
    "MAX_STEPS",
    "MOVE_FEATURES",
    "OBSERVATIONS",
    "PLANS_V2_FEATURES",
    "Game",
    "IllegalMoveError",
    "NotationError",
    "Observation",
    "View",
    "YukonError",
    "action_name",
    "parse_action",
    "read_board",
    "register_observation",
    "row_actions",
]

MAX_STEPS = 1000

moved.install()

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # pygame greets on standard output, where results go

gymnasium.register(
    "Yukon-v0",
    entry_point="yukon_env.envs.single:YukonEnv",
    vector_entry_point="yukon_env.envs.vector:YukonVectorEnv",
    max_episode_steps=MAX_STEPS,
    # The environment makes these checks itself, and the wrappers would slow every step.
    order_enforce=False,
    disable_env_checker=True,
)
