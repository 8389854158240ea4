"""Reading a training run's folder. It holds only JSON and safetensors, so nothing is ever unpickled."""

import functools
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, Field, JsonValue, model_validator
from safetensors import SafetensorError
from safetensors.numpy import load_file

from yukon_agents.networks.cards import CARD_NET, card_net
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.fingerprints import check_fingerprint
from yukon_agents.networks.mlp import mlp
from yukon_agents.networks.modules import (
    NetworkFunction,
    import_part,
    is_class_name,
    module_function,
    script_name,
)
from yukon_agents.networks.progress import Trained, unfinished
from yukon_agents.networks.progress import read_training as read_training
from yukon_agents.networks.scorer import Network, Scorer
from yukon_agents.stored import Versioned, damaged, read_versioned
from yukon_env.arrays import Array, BoolArray, FloatArray
from yukon_env.constants import ACTION_SETS
from yukon_env.errors import YukonError, excerpt, one_of
from yukon_env.game import Game
from yukon_env.observations.board import BOARD
from yukon_env.observations.outlook.guesses import GUESSES, checked_guesses
from yukon_env.observations.registry import OBSERVATIONS, Observations, registered, usual_actions, versioned
from yukon_env.rules import DEALT_FACE_DOWN, FULL_RANKS, Rules, checked_ranks

RUN_FORMAT = 4  # what an earlier format lacks has a default in `Settings` or `RunConfig`
CONFIG_FILE = "config.json"
SHIPPED = Path(__file__).parents[1] / "weights"
POLICIES = ("scorer", "mlp", CARD_NET)


def checked_policy(policy: str) -> str:
    """Return `policy` if it names one of our networks or a user's class, and otherwise raise `ValueError`."""
    if policy not in POLICIES and not is_class_name(policy):
        raise ValueError(f"should be {', '.join(POLICIES)} or module:Class")
    return policy


def _usual_actions(settings: dict[str, Any]) -> str:
    return usual_actions(settings.get("observation", BOARD))


class Settings(BaseModel, extra="allow"):
    """The stored settings of a run, which `TrainConfig` explains.

    Only those that playing depends on, or that an earlier format lacks, are declared. The others are kept unchecked.
    """

    observation: Annotated[str, AfterValidator(versioned)]
    policy: Annotated[str, AfterValidator(checked_policy)]
    actions: Literal[ACTION_SETS] = Field(default_factory=_usual_actions)  # type: ignore[valid-type]
    hidden: list[int]
    reward: Literal["win", "shaped"]
    mask_repeats: bool
    end_dead_ends: bool
    foundation_return: bool = True
    face_down: int = DEALT_FACE_DOWN
    ranks: Annotated[int, AfterValidator(checked_ranks)] = FULL_RANKS
    start_from: str | None = None
    imitate: str | None = None
    optimizer: str = "adam"
    overlap: bool = False
    guesses: int = GUESSES

    @property
    def rules(self) -> Rules:
        """The rules of the training games."""
        return Rules(self.foundation_return, self.face_down, self.ranks)


class RunConfig(Versioned):
    """The content of a run's `config.json`.

    Attributes:
        environment: The id of the environment.
        environment_options: The options of the training games that are not settings. None before format 3.
        observation_module: The module whose import registers a user's observation.
        settings: The run's settings.
        parent_training: For a run made with `start_from`, the whole cost of the weights that it started from.
        training: For shipped weights, which have no log, their whole cost.
        versions: The versions of the code that last trained the run.
        earlier_versions: Those of any other code that trained it before.
    """

    environment: str = "Yukon-v1"
    environment_options: dict[str, JsonValue] | None = None
    observation_module: str | None = None
    settings: Settings
    parent_training: Trained | None = None
    training: Trained | None = None
    versions: dict[str, str] = Field(default_factory=dict)
    earlier_versions: list[dict[str, str]] = Field(default_factory=list)

    @model_validator(mode="after")
    def _with_overlap_of_format_3(self) -> Self:
        if self.format == 3:  # it always overlapped playing and learning, and the formats before it never did
            self.settings.overlap = True
        return self


class _Observed(BaseModel):
    observation: str


class _ObservationOfRun(Versioned):
    observation_module: str | None = None
    settings: _Observed


def _register_observation(folder: Path) -> None:
    """Import the module of a user's observation, which must be registered before the settings can be checked."""
    stored = read_versioned(folder / CONFIG_FILE, _ObservationOfRun, RUN_FORMAT, "training run")
    name, module, cause = stored.settings.observation, stored.observation_module, ""
    if {name, f"{name}-v1"}.isdisjoint(OBSERVATIONS) and module and module != script_name():
        try:
            import_part(f"{module}:__name__", "module")
        except YukonError as error:
            cause = f" (importing {module} fails: {error.__cause__ or error})"
    if {name, f"{name}-v1"}.isdisjoint(OBSERVATIONS):
        raise YukonError(
            f"{folder} was trained on the observation {excerpt(name)}, which is not registered here{cause}: "
            "from Python, call register_observation for it first"
        )


def read_config(folder: Path) -> RunConfig:
    """Read the `config.json` of the run in a folder, in any format.

    Raises:
        YukonError: If the file is missing or damaged, or names an observation that cannot be registered.
    """
    _register_observation(folder)
    return read_versioned(folder / CONFIG_FILE, RunConfig, RUN_FORMAT, "training run")


def read_settings(folder: Path) -> Settings:
    """Read the settings of the run in a folder. It raises as `read_config` does."""
    return read_config(folder).settings


def read_tensors(file: Path) -> dict[str, Array]:
    """Read the arrays in a safetensors file, by name.

    Raises:
        YukonError: If the file is missing or damaged, or holds a number that is not finite.
    """
    if not file.is_file():
        raise YukonError(f"{file} is missing")
    try:
        tensors = load_file(file)
    except (SafetensorError, TypeError) as error:
        raise damaged(file, error) from None
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise damaged(file, ValueError("some of its numbers are not finite"))
    return tensors


def _squashed(function: NetworkFunction, observations: Observations, masks: BoolArray) -> tuple[FloatArray, FloatArray]:
    scores, values = function(observations, masks)
    return scores, (1 + np.tanh(values / 2)) / 2  # the logistic function, in a form that cannot overflow


def _clipped(function: NetworkFunction, observations: Observations, masks: BoolArray) -> tuple[FloatArray, FloatArray]:
    scores, values = function(observations, masks)
    return scores, values.clip(0, 1)


@dataclass(frozen=True)
class Run:
    """A training run, with one file of its weights.

    Attributes:
        config: The content of its `config.json`.
        file: The file of weights.
        tensors: The weights, by name.
    """

    config: RunConfig
    file: Path
    tensors: dict[str, Array]

    @classmethod
    def read(cls, folder: Path, weights: str = "best") -> "Run":
        """Read a run.

        Args:
            folder: The run's folder.
            weights: "best" for the weights of the best evaluation, or "latest" for those of the last checkpoint.

        Raises:
            YukonError: If a file is missing or damaged.
        """
        file = folder / f"{one_of('weights', weights, ('best', 'latest'))}.safetensors"
        return cls(read_config(folder), file, read_tensors(file))

    @property
    def settings(self) -> Settings:
        """The run's settings."""
        return self.config.settings

    @property
    def caveat(self) -> str | None:
        """If the run is unfinished, a sentence that says so, and from which step the weights are."""
        return unfinished(self.file)

    @property
    def training(self) -> Trained | None:
        """The cost of the run and of all runs that it started from, or None if any part of that is unknown.

        The cost of a teacher that the run imitated is not included.
        """
        try:
            own = read_training(self.file.parent)
        except YukonError:  # the weights can play without a readable log
            return None
        if own is None or not self.settings.start_from:
            return own or self.config.training
        parent = self.config.parent_training
        if parent is None:
            return None
        cpu_seconds = None
        if own.cpu_seconds is not None and parent.cpu_seconds is not None:
            cpu_seconds = own.cpu_seconds + parent.cpu_seconds
        steps, seconds = own.steps + parent.steps, own.seconds + parent.seconds
        return Trained(steps=steps, seconds=seconds, cpu_seconds=cpu_seconds, finished=own.finished)

    def _evaluator(self) -> Evaluator:
        settings, tensors, wins = self.settings, self.tensors, self.settings.reward == "win"
        options = settings.model_dump(include={"observation", "mask_repeats", "actions"})
        if settings.policy == "scorer":
            features = registered(settings.observation).space.shape[1]
            return Scorer(Network.from_tensors(tensors, settings.hidden, features), wins=wins, **options)
        function: NetworkFunction
        if settings.policy == "mlp":
            function, as_chance = functools.partial(mlp, tensors, len(settings.hidden)), _clipped
        elif settings.policy == CARD_NET:
            function, as_chance = functools.partial(card_net, tensors, settings.hidden), _squashed
        else:
            function, as_chance = module_function(settings.policy, settings.observation, tensors, self.file), _squashed
        return Evaluator(functools.partial(as_chance, function) if wins else function, wins=wins, **options)

    def evaluator(self, guesses: int = GUESSES) -> Evaluator:
        """Return the run's network, ready to play. It warns if the run is unfinished.

        Args:
            guesses: How many guesses at the face-down cards the observation's features average over.

        Raises:
            YukonError: If the weights do not fit the network, or the user's network or observation has changed.
        """
        check_fingerprint(self.settings, self.tensors, self.file)
        try:
            evaluator = self._evaluator()
            evaluator.evaluate(Game(1, ranks=self.settings.ranks))  # so that damage shows now, and not in a game
        except (KeyError, ValueError) as error:
            if is_class_name(self.settings.policy):
                raise  # the user's code is at fault, not the file
            raise damaged(self.file, error) from None
        if caveat := self.caveat:
            warnings.warn(caveat, stacklevel=1)
        evaluator.guesses = checked_guesses(guesses)
        # Recorded games continue through dead ends, so a critic that learned by imitation has seen them.
        evaluator.assumes_alive = self.settings.end_dead_ends and not self.settings.imitate
        training = self.training
        evaluator.training = training.model_dump(include={"steps", "seconds"}) if training else None
        return evaluator
