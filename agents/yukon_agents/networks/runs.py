"""Reading a training run's folder: JSON and safetensors, so nothing is ever unpickled."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, Field
from safetensors import SafetensorError
from safetensors.numpy import load_file

from yukon_agents.networks.cards import CARD_NET, card_net
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.mlp import mlp
from yukon_agents.networks.modules import is_class_name, module_function
from yukon_agents.networks.scorer import Network, Scorer
from yukon_agents.stored import Versioned, damaged, read_versioned
from yukon_env.core.plans import ACTION_SETS
from yukon_env.core.rules import Array
from yukon_env.errors import YukonError, one_of
from yukon_env.game import Game
from yukon_env.observations.board import BOARD
from yukon_env.observations.outlook.guesses import GUESSES, checked_guesses
from yukon_env.observations.registry import observation_space, usual_actions, versioned

RUN_FORMAT = 2  # 1 has no `actions`, and only the stock policies
CONFIG_FILE = "config.json"
SHIPPED = Path(__file__).parents[1] / "weights"
STOCK_POLICIES = ("scorer", "mlp")  # those that Stable-Baselines3 trains


def checked_policy(policy: str) -> str:
    if policy not in (*STOCK_POLICIES, CARD_NET) and not is_class_name(policy):
        raise ValueError(f"should be {', '.join(STOCK_POLICIES)}, {CARD_NET} or module:Class")
    return policy


def _usual_actions(settings: dict[str, Any]) -> str:
    return usual_actions(settings.get("observation", BOARD))


class Settings(BaseModel, extra="allow"):
    """The settings that playing depends on; the others are kept as they are."""

    observation: Annotated[str, AfterValidator(versioned)]
    policy: Annotated[str, AfterValidator(checked_policy)]
    actions: Literal[ACTION_SETS] = Field(default_factory=_usual_actions)  # type: ignore[valid-type]
    hidden: list[int]
    reward: Literal["win", "shaped"]
    mask_repeats: bool
    end_dead_ends: bool


class _Config(Versioned):
    settings: Settings


def read_settings(folder: Path) -> Settings:
    return read_versioned(folder / CONFIG_FILE, _Config, RUN_FORMAT, "training run").settings


def read_tensors(file: Path) -> dict[str, Array]:
    if not file.is_file():
        raise YukonError(f"{file} is missing")
    try:
        tensors = load_file(file)
    except (SafetensorError, TypeError) as error:
        raise damaged(file, error) from None
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise damaged(file, ValueError("some of its numbers are not finite"))
    return tensors


def _squashed(function: Any, observations: Any, masks: Array) -> tuple[Array, Array]:
    scores, values = function(observations, masks)
    return scores, (1 + np.tanh(values / 2)) / 2  # the logistic function, in a form that cannot overflow


@dataclass(frozen=True)
class Run:
    settings: Settings
    file: Path
    tensors: dict[str, Array]

    @classmethod
    def read(cls, folder: Path, weights: str = "best") -> "Run":
        file = folder / f"{one_of('weights', weights, ('best', 'latest'))}.safetensors"
        return cls(read_settings(folder), file, read_tensors(file))

    def evaluator(self, guesses: int = GUESSES) -> Evaluator:
        settings, tensors = self.settings, self.tensors
        options: Any = {name: getattr(settings, name) for name in ("observation", "mask_repeats", "actions")}
        wins, function = settings.reward == "win", functools.partial(card_net, tensors, settings.hidden)
        if is_class_name(settings.policy):
            function = module_function(settings.policy, settings.observation, tensors, self.file)
        try:
            if settings.policy == "scorer":
                space: Any = observation_space(settings.observation)
                network = Network.from_tensors(tensors, settings.hidden, space.shape[1])
                evaluator: Evaluator = Scorer(network, wins=wins, **options)
            elif settings.policy == "mlp":
                evaluator = Evaluator(functools.partial(mlp, tensors, len(settings.hidden)), **options)
            else:
                evaluator = Evaluator(
                    functools.partial(_squashed, function) if wins else function, wins=wins, **options
                )
            evaluator.evaluate(Game(1))  # so that damage shows now, and not in a game
        except (KeyError, ValueError) as error:
            if is_class_name(settings.policy):
                raise  # the user's code is at fault, not the file
            raise damaged(self.file, error) from None
        by_ppo = not getattr(settings, "imitate", None)  # a recording goes on through dead ends
        evaluator.guesses, evaluator.assumes_alive = checked_guesses(guesses), settings.end_dead_ends and by_ppo
        return evaluator
