"""The settings of a training run. Each field is also a flag of `yukon train`, and a key of a TOML recipe."""

import re
import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass

from yukon_env.checks import validated
from yukon_env.errors import YukonError
from yukon_env.observations.moves import PLANS_V2
from yukon_env.observations.registry import OBSERVATIONS, registered, usual_actions, versioned
from yukon_env.text.files import read_text
from yukon_experiments.support.typed import user_path

DEFAULT_MINUTES = 5.0
RECIPE_LIMIT = 65_536  # bytes
MOST_ROLLOUT_STEPS = 2**20
RESULT_FILE = "result.json"  # marks a finished run
MAY_CHANGE = ("device", "threads")  # on a resume


def _no_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _ungrouped(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"\s*\d{1,3}([.,' ]\d{3})+\s*", value):
        raise ValueError("write a whole number without thousands separators")
    return _no_flag(value)


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        if re.search(r"(^|[, ])[1-4],\d{3}\b|[, ]0\d", value):
            raise ValueError("write widths without thousands separators; between narrow and wide layers, put a space")
        return [] if value == "none" else re.findall(r"[^,x\s]+", value)
    return [value] if isinstance(value, int) else value


class Unchosen(str):
    """A default that gives way to the setting of a run that is resumed or started from."""


Whole = Annotated[int, BeforeValidator(_ungrouped)]
Folder = Annotated[Path, AfterValidator(user_path)]
Real = Annotated[float, BeforeValidator(_no_flag)]
Widths = Annotated[tuple[Annotated[Whole, Field(ge=1, le=4096)], ...], BeforeValidator(_listed)]


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class TrainConfig:
    out: Folder = Field(description="the folder to write")
    minutes: Real | None = Field(None, gt=0, description=f"train this long; without --steps, {DEFAULT_MINUTES:g}")
    steps: Whole | None = Field(None, gt=0, description="train this many steps, rounded up to whole rollouts")
    seed: Whole = Field(0, ge=0, lt=2**32, description="for the weights and the shuffles")
    start_from: Folder | None = Field(None, description="a run whose weights to start from")

    observation: Annotated[str, BeforeValidator(versioned)] = Field(
        Unchosen(PLANS_V2), description=f"{', '.join(OBSERVATIONS)}; a run to go on from keeps its own"
    )
    policy: Literal["auto", "scorer", "mlp"] = Field(
        "auto", description="scorer: one network for all rows of plans or moves; mlp: the stock one; auto: what fits"
    )
    hidden: Widths = Field(
        (96, 48), max_length=8, description="widths of the hidden layers, as 96,48 or 96x48; none for a linear score"
    )
    reward: Literal["auto", "win", "shaped"] = Field("auto", description="auto: win for plans, else shaped")
    foundation_return: bool = Field(True, description="whether cards may come back from the foundations")
    mask_repeats: bool = Field(True, description="mask moves to earlier positions")
    face_down: Whole = Field(6, ge=0, le=6, description="at most this many face-down cards a column, in training")
    end_dead_ends: bool = Field(True, description="end a training game once its face-down cards prove it lost")

    games: Whole = Field(512, ge=1, le=65_536, description="games played at once")
    rollout: Whole = Field(32, ge=1, description="steps of each game between updates")
    batch_size: Whole = Field(512, ge=2, description="steps in a minibatch; divides games times rollout")
    epochs: Whole = Field(1, ge=1, description="passes over each rollout")
    learning_rate: Real = Field(2e-3, gt=0, description="at the start; it falls in a line to 0")
    gamma: Real = Field(1.0, gt=0, le=1, description="discount")
    gae_lambda: Real = Field(0.9, ge=0, le=1, description="of generalised advantage estimation")
    clip_range: Real = Field(0.2, gt=0, description="of PPO")
    entropy: Real = Field(0.08, ge=0, description="weight of the entropy bonus; it falls with the learning rate")
    value_weight: Real = Field(2.0, ge=0, description="weight of the critic's loss")

    evaluations: Whole = Field(8, ge=1, le=500, description="evaluations, spread evenly over the run")
    evaluation_games: Whole = Field(1000, ge=1, le=100_000, description="games in each")
    device: str = Field("cpu", description="cpu, cuda, cuda:1, mps, or auto for a GPU where there is one")
    threads: Whole = Field(2, ge=1, le=256, description="for the games and for torch")

    @model_validator(mode="after")
    def _fits_together(self) -> "TrainConfig":
        if self.minutes is not None and self.steps is not None:
            raise ValueError("give minutes or steps, not both")
        if self.games * self.rollout > MOST_ROLLOUT_STEPS:
            raise ValueError(f"games times rollout is over the limit of {MOST_ROLLOUT_STEPS:,}")
        if self.games * self.rollout % self.batch_size:
            raise ValueError(
                f"batch_size {self.batch_size} must divide games times rollout, {self.games * self.rollout}"
            )
        if self.policy == "scorer" and not registered(self.observation).rows:
            raise ValueError("policy scorer needs an observation of rows, such as plans or moves")
        return self

    def settled(self) -> dict[str, Any]:
        """The settings as a run stores them: plain JSON values, with nothing left to a default."""
        settings = asdict(self)
        del settings["out"]
        settings["observation"] = str(self.observation)
        if self.steps is None:
            settings["minutes"] = self.minutes or DEFAULT_MINUTES
        if self.policy == "auto":
            settings["policy"] = "scorer" if registered(self.observation).rows else "mlp"
        if self.reward == "auto":
            settings["reward"] = "shaped" if usual_actions(self.observation) == "moves" else "win"
        return settings | {"hidden": list(self.hidden), "start_from": self.start_from and str(self.start_from)}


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
