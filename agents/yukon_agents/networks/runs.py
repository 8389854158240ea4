"""Reading a training run's folder: JSON and safetensors, so nothing is ever unpickled."""

import functools
import warnings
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
from yukon_agents.networks.modules import import_part, is_class_name, module_function, script_name
from yukon_agents.networks.progress import read_training as read_training
from yukon_agents.networks.progress import unfinished
from yukon_agents.networks.scorer import Network, Scorer
from yukon_agents.stored import Versioned, damaged, read_versioned
from yukon_env.arrays import Array
from yukon_env.constants import ACTION_SETS
from yukon_env.errors import YukonError, excerpt, one_of
from yukon_env.game import Game
from yukon_env.observations.board import BOARD
from yukon_env.observations.outlook.guesses import GUESSES, checked_guesses
from yukon_env.observations.registry import OBSERVATIONS, observation_space, usual_actions, versioned

RUN_FORMAT = 3  # what an earlier one lacks has a default in `Settings` or `RunConfig`
CONFIG_FILE = "config.json"
SHIPPED = Path(__file__).parents[1] / "weights"
POLICIES = ("scorer", "mlp", CARD_NET)


def checked_policy(policy: str) -> str:
    """The name of a network: one of ours, or a user's class."""
    if policy not in POLICIES and not is_class_name(policy):
        raise ValueError(f"should be {', '.join(POLICIES)} or module:Class")
    return policy


def _usual_actions(settings: dict[str, Any]) -> str:
    return usual_actions(settings.get("observation", BOARD))


class Settings(BaseModel, extra="allow"):
    """The settings that playing depends on, and those that earlier formats lack. Others are kept as they are."""

    observation: Annotated[str, AfterValidator(versioned)]
    policy: Annotated[str, AfterValidator(checked_policy)]
    actions: Literal[ACTION_SETS] = Field(default_factory=_usual_actions)  # type: ignore[valid-type]
    hidden: list[int]
    reward: Literal["win", "shaped"]
    mask_repeats: bool
    end_dead_ends: bool
    imitate: str | None = None
    optimizer: str = "adam"
    guesses: int = GUESSES


class RunConfig(Versioned):
    """What `config.json` holds. None stands for what a format before 3 did not store."""

    environment: str = "Yukon-v1"
    environment_options: dict[str, Any] | None = None  # of the training games, besides the settings
    observation_module: str | None = None  # whose import registers a user's observation
    settings: Settings
    code: dict[str, str] | None = None  # by file, digests of a user's network and observation
    versions: dict[str, str] = Field(default_factory=dict)
    earlier_versions: list[dict[str, str]] = Field(default_factory=list)  # if the run was resumed under other ones


class _Observed(BaseModel):
    observation: str


class _ObservationOfRun(Versioned):
    observation_module: str | None = None
    settings: _Observed


def _find_observation(folder: Path) -> None:
    """A user's observation must be registered before the run's settings can be checked."""
    stored = read_versioned(folder / CONFIG_FILE, _ObservationOfRun, RUN_FORMAT, "training run")
    name, module, cause = stored.settings.observation, stored.observation_module, ""
    if {name, f"{name}-v1"}.isdisjoint(OBSERVATIONS) and module and module != script_name():
        try:
            import_part(f"{module}:__name__", "module")
        except YukonError as error:
            cause = f" (importing {module} fails: {error.__cause__ or error})"
    if {name, f"{name}-v1"}.isdisjoint(OBSERVATIONS):
        raise YukonError(
            f"{folder} learned on the observation {excerpt(name)}, which is not registered here{cause}: "
            "from Python, call register_observation for it first"
        )


def read_config(folder: Path) -> RunConfig:
    """Of the run in this folder, in any format."""
    _find_observation(folder)
    return read_versioned(folder / CONFIG_FILE, RunConfig, RUN_FORMAT, "training run")


def read_settings(folder: Path) -> Settings:
    """Of the run in this folder, in any format."""
    return read_config(folder).settings


def read_tensors(file: Path) -> dict[str, Array]:
    """The arrays in a safetensors file, by name. They are all finite."""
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


def _clipped(function: Any, observations: Any, masks: Array) -> tuple[Array, Array]:
    scores, values = function(observations, masks)
    return scores, values.clip(0, 1)


@dataclass(frozen=True)
class Run:
    """A run's settings, and one file of its weights."""

    settings: Settings
    file: Path
    tensors: dict[str, Array]

    @classmethod
    def read(cls, folder: Path, weights: str = "best") -> "Run":
        """`weights` is "best" or "latest"."""
        file = folder / f"{one_of('weights', weights, ('best', 'latest'))}.safetensors"
        return cls(read_settings(folder), file, read_tensors(file))

    @property
    def caveat(self) -> str | None:
        """If the run is unfinished, a sentence that says so, and from which step the weights are."""
        return unfinished(self.file)

    def _evaluator(self) -> Evaluator:
        settings, tensors, wins = self.settings, self.tensors, self.settings.reward == "win"
        options: Any = {name: getattr(settings, name) for name in ("observation", "mask_repeats", "actions")}
        if settings.policy == "scorer":
            space: Any = observation_space(settings.observation)
            return Scorer(Network.from_tensors(tensors, settings.hidden, space.shape[1]), wins=wins, **options)
        if settings.policy == "mlp":
            function, as_chance = functools.partial(mlp, tensors, len(settings.hidden)), _clipped
        elif settings.policy == CARD_NET:
            function, as_chance = functools.partial(card_net, tensors, settings.hidden), _squashed
        else:
            function, as_chance = module_function(settings.policy, settings.observation, tensors, self.file), _squashed
        return Evaluator(functools.partial(as_chance, function) if wins else function, wins=wins, **options)

    def evaluator(self, guesses: int = GUESSES) -> Evaluator:
        """The network, ready to play. An unfinished run gives a warning."""
        try:
            evaluator = self._evaluator()
            evaluator.evaluate(Game(1))  # so that damage shows now, and not in a game
        except (KeyError, ValueError) as error:
            if is_class_name(self.settings.policy):
                raise  # the user's code is at fault, not the file
            raise damaged(self.file, error) from None
        if caveat := self.caveat:
            warnings.warn(caveat, stacklevel=1)
        evaluator.guesses = checked_guesses(guesses)
        # A recording goes on through dead ends.
        evaluator.assumes_alive = self.settings.end_dead_ends and not self.settings.imitate
        return evaluator
