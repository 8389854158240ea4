"""Reading a training run's folder: JSON and safetensors, so nothing is ever unpickled."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel
from safetensors import SafetensorError
from safetensors.numpy import load_file

from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.mlp import mlp
from yukon_agents.networks.scorer import Network, Scorer
from yukon_agents.stored import Versioned, damaged, read_versioned
from yukon_env.core.rules import Array
from yukon_env.errors import YukonError, one_of
from yukon_env.game import Game
from yukon_env.observations.outlook.guesses import GUESSES, checked_guesses
from yukon_env.observations.registry import observation_space, versioned

RUN_FORMAT = 1
CONFIG_FILE = "config.json"
SHIPPED = Path(__file__).parents[1] / "weights"


class Settings(BaseModel, extra="allow"):
    """The settings that playing depends on; the others are kept as they are."""

    observation: Annotated[str, AfterValidator(versioned)]
    policy: Literal["scorer", "mlp"]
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
        settings = self.settings
        options: Any = {"observation": settings.observation, "mask_repeats": settings.mask_repeats}
        try:
            if settings.policy == "scorer":
                space: Any = observation_space(settings.observation)
                network = Network.from_tensors(self.tensors, settings.hidden, space.shape[1])
                evaluator: Evaluator = Scorer(network, wins=settings.reward == "win", **options)
            else:
                evaluator = Evaluator(functools.partial(mlp, self.tensors, len(settings.hidden)), **options)
            evaluator.evaluate(Game(1))  # so that damage shows now, and not in a game
        except (KeyError, ValueError) as error:
            raise damaged(self.file, error) from None
        evaluator.guesses, evaluator.assumes_alive = checked_guesses(guesses), settings.end_dead_ends
        return evaluator
