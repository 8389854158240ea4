"""Yukon solitaire: the rules, and the Gymnasium environment `Yukon-v1`, which importing this registers."""

import os

import gymnasium

from yukon_env.envs.options import MINI_RANKS
from yukon_env.envs.outcomes import Outcome
from yukon_env.envs.wrappers import MaskInObservation, VectorMaskInObservation
from yukon_env.errors import IllegalMoveError, NotationError, YukonError
from yukon_env.game import Game
from yukon_env.observations.cards import CARD_FEATURES
from yukon_env.observations.moves import MOVE_FEATURES, PLANS_V2_FEATURES, row_actions
from yukon_env.observations.registry import OBSERVATIONS, Observation, register_observation
from yukon_env.observations.rollout import ROLLOUT_FEATURES
from yukon_env.rules import Rules
from yukon_env.simulator.plans import Plans
from yukon_env.simulator.simulator import Simulator
from yukon_env.text.board_text import read_board
from yukon_env.text.notation import action_name, parse_action
from yukon_env.text.view import View

__all__ = [
    "CARD_FEATURES",
    "MAX_STEPS",
    "MOVE_FEATURES",
    "OBSERVATIONS",
    "PLANS_V2_FEATURES",
    "ROLLOUT_FEATURES",
    "Game",
    "IllegalMoveError",
    "MaskInObservation",
    "NotationError",
    "Observation",
    "Outcome",
    "Plans",
    "Rules",
    "Simulator",
    "VectorMaskInObservation",
    "View",
    "YukonError",
    "action_name",
    "parse_action",
    "read_board",
    "register_observation",
    "row_actions",
]

MAX_STEPS = 1000

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # pygame greets on standard output, where results go

_OPTIONS_BY_ID: dict[str, dict[str, int]] = {
    "Yukon-v0": {},
    "Yukon-v1": {"numeric_info": True},
    "YukonMini-v0": {"numeric_info": True, "ranks": MINI_RANKS},
}
for _name, _options in _OPTIONS_BY_ID.items():
    gymnasium.register(
        _name,
        entry_point="yukon_env.envs.single:YukonEnv",
        vector_entry_point="yukon_env.envs.vector:YukonVectorEnv",
        max_episode_steps=MAX_STEPS,
        kwargs=_options,
        # The environment makes these checks itself, and the wrappers would slow every step.
        order_enforce=False,
        disable_env_checker=True,
    )
