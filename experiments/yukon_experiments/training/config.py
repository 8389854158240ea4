"""The settings of a training run. Each field is also a flag of `yukon train`, and a key of a TOML recipe."""

import re
import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass
from pydantic_core import ArgsKwargs

from yukon_agents.networks.cards import CARD_NET, checked_width
from yukon_agents.networks.modules import class_name
from yukon_agents.networks.runs import checked_policy
from yukon_env.checks import validated
from yukon_env.constants import ACTION_SETS
from yukon_env.errors import YukonError
from yukon_env.observations.board import BOARD
from yukon_env.observations.moves import PLANS_V2
from yukon_env.observations.outlook.guesses import checked_guesses
from yukon_env.observations.registry import OBSERVATIONS, registered, usual_actions, versioned
from yukon_env.text.files import read_text
from yukon_experiments.support.typed import read_number, user_path
from yukon_experiments.training.defaults import suited

DEFAULT_MINUTES = 5.0
RECIPE_LIMIT = 65_536  # bytes
MAX_ROLLOUT_STEPS = 2**20


def _number(value: Any, whole: bool) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return read_number(value, whole) if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        if re.search(r"(^|[, ])[1-4],\d{3}\b|[, ]0\d", value):
            raise ValueError("write widths without thousands separators; between narrow and wide layers, put a space")
        return [] if value == "none" else re.findall(r"[^,x\s]+", value)
    return [value] if isinstance(value, int) else value


def _policy(value: Any) -> Any:
    name = class_name(value) if isinstance(value, type) else value
    if not isinstance(name, str):
        raise ValueError("should be a name or a class")
    return name if name == "auto" else checked_policy(name)


Whole = Annotated[int, BeforeValidator(lambda value: _number(value, whole=True))]
Folder = Annotated[Path, AfterValidator(user_path)]
Real = Annotated[float, BeforeValidator(lambda value: _number(value, whole=False))]
Widths = Annotated[tuple[Annotated[Whole, Field(ge=1, le=4096)], ...], BeforeValidator(_listed)]


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class TrainConfig:
    """The settings of a run, for `train`. `yukon train --help` explains each, and gives the scorer's defaults."""

    out: Folder = Field(description="the folder to write")
    minutes: Real | None = Field(None, gt=0, description=f"train this long; without --steps, {DEFAULT_MINUTES:g}")
    steps: Whole | None = Field(None, gt=0, description="train this many steps, rounded up to whole rollouts")
    seed: Whole = Field(0, ge=0, lt=2**32, description="for the weights and the shuffles")
    start_from: Folder | None = Field(None, description="a run whose weights to start from")
    imitate: Folder | None = Field(None, description="learn from this folder of `yukon record`, in place of PPO")

    observation: Annotated[str, BeforeValidator(versioned)] = Field(
        PLANS_V2, description=f"{', '.join(OBSERVATIONS)}; a run to go on from keeps its own"
    )
    actions: Literal[("auto", *ACTION_SETS)] = Field(  # type: ignore[valid-type]
        "auto", description=f"{', '.join(ACTION_SETS)}; auto: those of the observation's rows, else moves"
    )
    policy: Annotated[str, BeforeValidator(_policy)] = Field(
        "auto",
        description="scorer: one network for all rows of plans or moves; mlp: the stock one; auto: whichever of them "
        "fits; card-net: a network over the cards; module:Class[@option=value]: your own. Any but the "
        "scorer has other defaults",
    )
    hidden: Widths = Field(
        (96, 48), max_length=8, description="widths of the hidden layers, as 96,48 or 96x48; none for a linear score"
    )
    reward: Literal["auto", "win", "shaped"] = Field("auto", description="auto: win for plans, else shaped")
    foundation_return: bool = Field(True, description="whether cards may come back from the foundations")
    mask_repeats: bool = Field(True, description="mask moves to earlier positions")
    face_down: Whole = Field(6, ge=0, le=6, description="at most this many face-down cards a column, in training")
    end_dead_ends: bool = Field(True, description="end a training game once its face-down cards prove it lost")
    guesses: Annotated[Whole, AfterValidator(checked_guesses)] = Field(
        32, description="at the face-down cards, for the features in training; evaluation and play use 64"
    )

    games: Whole = Field(256, ge=1, le=65_536, description="games played at once")
    rollout: Whole = Field(16, ge=1, description="steps of each game between updates")
    batch_size: Whole = Field(512, ge=2, description="steps in a minibatch; at most games times rollout")
    epochs: Whole = Field(1, ge=1, description="passes over each rollout")
    optimizer: Literal["soap", "adam"] = Field("soap", description="soap: Adam in a rotated basis; or adam")
    learning_rate: Real = Field(7e-3, gt=0, description="at the start; it falls in a line to 0")
    gamma: Real = Field(1.0, gt=0, le=1, description="discount")
    gae_lambda: Real = Field(0.9, ge=0, le=1, description="of generalised advantage estimation")
    clip_range: Real = Field(0.2, gt=0, description="of PPO")
    entropy: Real = Field(0.03, ge=0, description="weight of the entropy bonus; it falls with the learning rate")
    value_weight: Real = Field(2.0, ge=0, description="weight of the critic's loss")

    evaluations: Whole = Field(
        8, ge=1, le=500, description="spread evenly over the run; by default at most one a minute"
    )
    evaluation_games: Whole = Field(1000, ge=1, le=100_000, description="games in each")
    device: str = Field("cpu", description="cpu, cuda, cuda:1, mps, or auto for a GPU where there is one")
    threads: Whole = Field(2, ge=1, le=256, description="cores to use")

    @model_validator(mode="wrap")
    @classmethod
    def _with_suited_defaults(cls, arguments: Any, make: Any) -> "TrainConfig":
        given = arguments.kwargs or {}
        config = make(ArgsKwargs(arguments.args, suited(given) | given))
        object.__setattr__(config, "_given", tuple(given))
        return config

    @model_validator(mode="after")
    def _fits_together(self) -> "TrainConfig":
        if self.minutes is not None and self.steps is not None:
            raise ValueError("give minutes or steps, not both")
        if self.games * self.rollout > MAX_ROLLOUT_STEPS:
            raise ValueError(f"games times rollout is over the limit of {MAX_ROLLOUT_STEPS:,}")
        if self.policy == "scorer" and not registered(self.observation).rows:
            raise ValueError("policy scorer needs an observation of rows, such as plans or moves")
        if (rows := registered(self.observation).rows) and self.actions not in ("auto", rows):
            raise ValueError(f"the observation {self.observation} needs actions {rows}, not {self.actions}")
        if self.policy == CARD_NET:
            checked_width(self.hidden)
            if self.observation != BOARD:
                raise ValueError(f"policy {CARD_NET} needs the observation board, not {self.observation}")
        if self.imitate and self.reward == "shaped":
            raise ValueError("imitation teaches the chance of winning, so its reward cannot be shaped")
        return self

    def given(self) -> dict[str, Any]:
        """The settings that were not left to their defaults."""
        return {name: getattr(self, name) for name in vars(self)["_given"]}

    def settled(self) -> dict[str, Any]:
        """The settings as a run stores them: plain JSON values, with nothing left to a default."""
        settings = asdict(self)
        del settings["out"]
        if self.actions == "auto":
            settings["actions"] = usual_actions(self.observation)
        if self.steps is None:
            settings["minutes"] = self.minutes or DEFAULT_MINUTES
            if "evaluations" not in self.given():  # they take their time from training
                settings["evaluations"] = min(self.evaluations, max(1, int(settings["minutes"])))
        if "batch_size" not in self.given():
            settings["batch_size"] = max(2, min(self.batch_size, self.games * self.rollout))
        if self.policy == "auto":
            settings["policy"] = "scorer" if registered(self.observation).rows else "mlp"
        if self.reward == "auto":
            settings["reward"] = "shaped" if settings["actions"] == "moves" and not self.imitate else "win"
        folders = {name: settings[name] and str(settings[name]) for name in ("start_from", "imitate")}
        return settings | folders | {"hidden": list(self.hidden)}


def make_config(settings: dict[str, Any]) -> TrainConfig:
    """A config from untrusted settings; the error is one line."""
    return validated(TrainConfig, settings, "setting")


def overridden(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A length in minutes replaces one in steps, and the other way round."""
    return settings | ({"minutes": None, "steps": None} if changes.keys() & {"minutes", "steps"} else {}) | changes


def read_recipe(file: Path) -> dict[str, Any]:
    """The settings in a TOML file. Keys may be spelled as the flags are, with hyphens."""
    text = read_text(file, RECIPE_LIMIT, "recipe")
    try:
        # 100.000 stays text, so that it cannot pass for the whole number 100.
        written = tomllib.loads(text, parse_float=lambda real: real if re.fullmatch(r"\d+\.000", real) else float(real))
    except (ValueError, RecursionError) as error:
        hint = "; in a path, write / in place of a backslash" * ("\\" in text)
        raise YukonError(f"{file}: not valid TOML: {error}{hint}") from None
    if not written:
        raise YukonError(f"{file}: the recipe is empty")
    settings: dict[str, Any] = {}
    for key, value in written.items():
        if isinstance(value, dict):
            raise YukonError(f"{file}: settings go at the top level, not under [{key}]")
        if (name := key.lower().replace("-", "_")) in settings:
            raise YukonError(f"{file}: {key} is given twice")
        settings[name] = value
    return settings
