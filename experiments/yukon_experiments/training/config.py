"""The settings of a training run. Each field is also a flag of `yukon train`, and a key of a TOML recipe."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, Self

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
from yukon_env.observations.registry import registered, usual_actions, versioned
from yukon_env.rules import DEALT_FACE_DOWN, FULL_RANKS, Rules, checked_ranks, combined_rules
from yukon_env.text.files import read_text
from yukon_env.text.numbers import read_number
from yukon_experiments.support.typed import user_path
from yukon_experiments.training.defaults import network_defaults

DEFAULT_MINUTES = 5.0
RECIPE_LIMIT = 65_536  # bytes
MAX_ROLLOUT_STEPS = 2**20
Settings = dict[str, Any]  # values for the fields of `TrainConfig`, by name, which may not be checked yet


def _number(value: object, whole: bool) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return read_number(value, whole) if isinstance(value, str) else value


def _listed(value: object) -> object:
    if isinstance(value, str):
        if re.search(r"(^|[, ])[1-4],\d{3}\b|[, ]0\d", value):
            raise ValueError("write widths without thousands separators; between narrow and wide layers, put a space")
        return [] if value == "none" else re.findall(r"[^,x\s]+", value)
    return [value] if isinstance(value, int) else value


def _policy(value: object) -> str:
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
    """The settings of a training run.

    Each setting is also a flag of `yukon train`. The defaults shown here suit the scorer; other networks have their
    own. In place of `foundation_return`, `face_down` and `ranks`, you may pass `rules=Rules(...)`. A PPO setting's name
    in Stable-Baselines3 follows "SB3".

    Attributes:
        out: The folder to write the run to.
        minutes: Train for this many minutes. With neither minutes nor steps, a run takes 5 minutes.
        steps: Train for this many steps, rounded up to whole rollouts (SB3: total_timesteps).
        seed: The seed for the initial weights and the shuffles.
        start_from: The folder of a run whose best weights to start from.
        imitate: A folder from `yukon record` to learn from, instead of learning by PPO.
        observation: What the network sees: board, cards, moves, plans, plans-v2 or one that you registered.
        actions: What the network chooses: moves, plans or plans-v2. With auto, it is what the observation has rows
            for, and otherwise moves.
        policy: The network. scorer scores each row of the observation, mlp is SB3's standard network, card-net passes
            messages between the cards, and module:Class@option=value is your own. With auto, it is the scorer if the
            observation has rows, and otherwise mlp. Networks other than the scorer have other defaults.
        hidden: The widths of the hidden layers, such as 96,48 or 96x48, or none for a linear model (SB3: net_arch).
        reward: win or shaped. With auto, it is shaped for PPO on single moves, and otherwise win.
        foundation_return: Whether cards may come back from the foundations.
        ranks: 4, 5 or 6 for Mini Yukon, or 13 for the full game. It follows start_from or imitate unless it is given.
        face_down: The most face-down cards in a column of a training game. Evaluation always has them all.
        mask_repeats: Whether to mask moves that lead to an earlier position.
        end_dead_ends: Whether to end a training game as soon as its face-down cards prove it lost.
        guesses: The number of guesses at the face-down cards that the features average over in training. Evaluation
            and play use 64.
        games: The number of games that are played at once (SB3: n_envs).
        rollout: The number of steps of each game between two updates (SB3: n_steps).
        batch_size: The number of steps in a minibatch, at most games times rollout (SB3: batch_size).
        epochs: The number of passes over each rollout (SB3: n_epochs).
        overlap: Whether to play the next rollout while learning from the last, so that the data is one update old.
            Without it, training is ordinary on-policy PPO, as in SB3. It is on by default only for card-net.
        optimizer: adam, or soap, which is Adam in a rotated basis (SB3: optimizer_class).
        learning_rate: The initial learning rate, which falls linearly to 0 (SB3: learning_rate).
        gamma: The discount factor (SB3: gamma).
        gae_lambda: The lambda of generalized advantage estimation (SB3: gae_lambda).
        clip_range: How far PPO lets a probability ratio move from 1 (SB3: clip_range).
        entropy: The initial weight of the entropy bonus, which falls linearly to 0 (SB3: ent_coef).
        value_weight: The weight of the critic's loss (SB3: vf_coef).
        evaluations: The number of evaluations, spread evenly over the run. By default there is at most one a minute.
        evaluation_games: The number of games in each evaluation (SB3: n_eval_episodes).
        device: cpu, cuda, cuda:1, mps, or auto for a GPU if there is one (SB3: device).
        threads: The number of processor cores to use.
    """

    out: Folder
    minutes: Real | None = Field(default=None, gt=0)
    steps: Whole | None = Field(default=None, gt=0)
    seed: Whole = Field(default=0, ge=0, lt=2**32)
    start_from: Folder | None = None
    imitate: Folder | None = None

    observation: Annotated[str, BeforeValidator(versioned)] = PLANS_V2
    actions: Literal[("auto", *ACTION_SETS)] = "auto"  # type: ignore[valid-type]
    policy: Annotated[str, BeforeValidator(_policy)] = "auto"
    hidden: Widths = Field(default=(96, 48), max_length=8)
    reward: Literal["auto", "win", "shaped"] = "auto"
    foundation_return: bool = True
    ranks: Annotated[Whole, AfterValidator(checked_ranks)] = FULL_RANKS
    face_down: Whole = Field(default=DEALT_FACE_DOWN, ge=0, le=DEALT_FACE_DOWN)
    mask_repeats: bool = True
    end_dead_ends: bool = True
    guesses: Annotated[Whole, AfterValidator(checked_guesses)] = 32

    games: Whole = Field(default=256, ge=1, le=65_536)
    rollout: Whole = Field(default=16, ge=1)
    batch_size: Whole = Field(default=512, ge=2)
    epochs: Whole = Field(default=1, ge=1)
    overlap: bool = False
    optimizer: Literal["soap", "adam"] = "soap"
    learning_rate: Real = Field(default=7e-3, gt=0)
    gamma: Real = Field(default=1.0, gt=0, le=1)
    gae_lambda: Real = Field(default=0.8, ge=0, le=1)
    clip_range: Real = Field(default=0.2, gt=0)
    entropy: Real = Field(default=0.05, ge=0)
    value_weight: Real = Field(default=8.0, ge=0)

    evaluations: Whole = Field(default=8, ge=1, le=500)
    evaluation_games: Whole = Field(default=1000, ge=1, le=100_000)
    device: str = "cpu"
    threads: Whole = Field(default=2, ge=1, le=256)

    @model_validator(mode="wrap")
    @classmethod
    def _with_network_defaults(cls, arguments: ArgsKwargs, make: Callable[[ArgsKwargs], Self]) -> Self:
        given = with_rules_expanded(arguments.kwargs or {})
        config = make(ArgsKwargs(arguments.args, network_defaults(given) | given))
        object.__setattr__(config, "_given", tuple(given))
        return config

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.minutes is not None and self.steps is not None:
            raise ValueError("give minutes or steps, not both")
        if self.games * self.rollout > MAX_ROLLOUT_STEPS:
            raise ValueError(f"games times rollout is over the limit of {MAX_ROLLOUT_STEPS:,}")
        rows = registered(self.observation).rows
        if self.policy == "scorer" and not rows:
            raise ValueError("policy scorer needs an observation of rows, such as plans or moves")
        if rows and self.actions not in ("auto", rows):
            raise ValueError(f"the observation {self.observation} needs actions {rows}, not {self.actions}")
        if self.policy == CARD_NET:
            checked_width(self.hidden)
            if self.observation != BOARD:
                raise ValueError(f"policy {CARD_NET} needs the observation board, not {self.observation}")
        if self.imitate and self.reward == "shaped":
            raise ValueError("imitation teaches the probability of winning, so reward must be win, not shaped")
        return self

    @property
    def rules(self) -> Rules:
        """The rules of the training games."""
        return Rules(self.foundation_return, self.face_down, self.ranks)

    def given(self) -> Settings:
        """Return the settings that were passed to the constructor, and so were not left to their defaults."""
        return {name: getattr(self, name) for name in vars(self)["_given"]}

    def settled(self) -> Settings:
        """Return the settings as a run stores them: JSON values, with "auto" resolved and without `out`."""
        settings = asdict(self)
        del settings["out"]
        if self.actions == "auto":
            settings["actions"] = usual_actions(self.observation)
        if self.steps is None:
            settings["minutes"] = self.minutes or DEFAULT_MINUTES
            if "evaluations" not in self.given():  # evaluations use up part of the minutes
                settings["evaluations"] = min(self.evaluations, max(1, int(settings["minutes"])))
        if "batch_size" not in self.given():
            settings["batch_size"] = max(2, min(self.batch_size, self.games * self.rollout))
        if self.policy == "auto":
            settings["policy"] = "scorer" if registered(self.observation).rows else "mlp"
        if self.reward == "auto":
            settings["reward"] = "shaped" if settings["actions"] == "moves" and not self.imitate else "win"
        folders = {name: settings[name] and str(settings[name]) for name in ("start_from", "imitate")}
        return settings | folders | {"hidden": list(self.hidden)}


def make_config(settings: Settings) -> TrainConfig:
    """Return the config for unchecked settings, or raise a `YukonError` whose message is one line."""
    return validated(TrainConfig, settings, "setting")


def with_rules_expanded(settings: Settings) -> Settings:
    """Return the settings with the individual fields of `Rules` in place of an entry "rules", if they have one."""
    if "rules" not in settings:
        return settings
    others = {name: value for name, value in settings.items() if name != "rules"}
    if settings["rules"] is None:
        return others
    keywords = {name: others.get(name) for name in asdict(Rules())}
    return others | asdict(combined_rules(settings["rules"], **keywords))


def overridden(settings: Settings, changes: Settings) -> Settings:
    """Return the settings with the changes applied. A budget in minutes replaces one in steps, and vice versa."""
    return settings | ({"minutes": None, "steps": None} if changes.keys() & {"minutes", "steps"} else {}) | changes


def read_recipe(file: Path) -> Settings:
    """Read the settings in a TOML file, whose keys may be spelled with hyphens, like the flags.

    Raises:
        YukonError: If the file is missing, empty or not valid TOML, or if it has a table or a repeated key.
    """
    text = read_text(file, RECIPE_LIMIT, "recipe")
    try:
        # 100.000 stays text, so that it cannot pass for the whole number 100.
        written = tomllib.loads(text, parse_float=lambda real: real if re.fullmatch(r"\d+\.000", real) else float(real))
    except (ValueError, RecursionError) as error:
        hint = "; in a path, write / in place of a backslash" if "\\" in text else ""
        raise YukonError(f"{file}: not valid TOML: {error}{hint}") from None
    if not written:
        raise YukonError(f"{file}: the recipe is empty")
    settings: Settings = {}
    for key, value in written.items():
        if isinstance(value, dict):
            raise YukonError(f"{file}: settings go at the top level, not under [{key}]")
        name = key.lower().replace("-", "_")
        if name in settings:
            raise YukonError(f"{file}: {key} is given twice")
        settings[name] = value
    return settings
