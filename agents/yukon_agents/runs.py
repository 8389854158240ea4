"""Reading a training run's folder: JSON and safetensors, so nothing is ever unpickled."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel
from safetensors import SafetensorError
from safetensors.numpy import load_file

from yukon_agents.network import Network
from yukon_agents.stored import Versioned, damaged, read_versioned
from yukon_env.encodings import FEATURE_SHAPES, versioned
from yukon_env.errors import YukonError, one_of
from yukon_env.rules import Array

RUN_FORMAT = 1
CONFIG_FILE = "config.json"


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

    def network(self) -> Network:
        try:
            return Network.from_tensors(
                self.tensors, self.settings.hidden, FEATURE_SHAPES[self.settings.observation][1]
            )
        except (KeyError, ValueError) as error:
            raise damaged(self.file, error) from None

    def mlp_scores(self, observation: Any, action_mask: Array) -> Array:
        """The actor of Stable-Baselines3's stock policy."""
        parts = [observation[key] for key in sorted(observation)] if isinstance(observation, dict) else [observation]
        activity = np.concatenate([part.ravel() for part in parts], dtype=np.float32)
        try:
            for layer in (f"mlp_extractor.policy_net.{2 * n}" for n in range(len(self.settings.hidden))):
                activity = np.tanh(self.tensors[f"{layer}.weight"] @ activity + self.tensors[f"{layer}.bias"])
            return (self.tensors["action_net.weight"] @ activity + self.tensors["action_net.bias"]).reshape(
                action_mask.shape
            )
        except (KeyError, ValueError) as error:
            raise damaged(self.file, error) from None
