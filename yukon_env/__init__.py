"""Yukon solitaire: the rules, the simulator and the Gymnasium environments, which importing this registers."""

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
from yukon_env.observations.slots import SLOT_FEATURES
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
    "SLOT_FEATURES",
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

_BOARD_CLASSES = "yukon_env.envs.single:YukonEnv", "yukon_env.envs.vector:YukonVectorEnv"
_SLOT_CLASSES = "yukon_env.envs.slots:YukonPlansEnv", "yukon_env.envs.slots:YukonPlansVectorEnv"
_ENVIRONMENTS: dict[str, tuple[tuple[str, str], dict[str, int]]] = {
    "Yukon-v0": (_BOARD_CLASSES, {}),
    "Yukon-v1": (_BOARD_CLASSES, {"numeric_info": True}),
    "YukonMini-v0": (_BOARD_CLASSES, {"numeric_info": True, "ranks": MINI_RANKS}),
    "YukonPlans-v0": (_SLOT_CLASSES, {}),
}
for _name, ((_single, _vector), _options) in _ENVIRONMENTS.items():
    gymnasium.register(
        _name,
        entry_point=_single,
        vector_entry_point=_vector,
        max_episode_steps=MAX_STEPS,
        kwargs=_options,
        # The environments make these checks themselves, and the wrappers would slow down every step.
        order_enforce=False,
        disable_env_checker=True,
    )
