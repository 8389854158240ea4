"""The options of the environment. docs/environment.md explains them."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import islice
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, StrictBool, StrictInt, field_validator
from pydantic.dataclasses import dataclass

from yukon_env.checks import suggestion, validated
from yukon_env.constants import ACTION_SETS
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.registry import usual_actions, versioned
from yukon_env.render.modes import RENDER_MODES
from yukon_env.rules import DEALT_FACE_DOWN, FULL_RANKS, Rules, checked_ranks, combined_rules, interned_rules

MAX_STARTS = 100_000
MINI_RANKS = 4  # of YukonMini-v0, unless it is given another number


class UnknownOptionError(YukonError, TypeError):
    """Raised for an unknown option. It is worded like Python's own `TypeError`, which libraries look for."""


def _listed(starts: Any) -> Any:
    if isinstance(starts, str | bytes) or not isinstance(starts, Iterable):
        raise YukonError(f"starts must be a list of deal numbers or boards, not {excerpt(starts)}")
    if not 1 <= len(starts := list(islice(starts, MAX_STARTS + 1))) <= MAX_STARTS:
        raise YukonError(f"starts must hold from 1 to {MAX_STARTS:,} deal numbers or boards")
    return starts


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Options:
    """The checked options of an environment."""

    observation: Annotated[str, BeforeValidator(versioned)] = "board"
    actions: Literal[ACTION_SETS] = "moves"  # type: ignore[valid-type]
    reward: Literal["win", "shaped"] = "win"
    foundation_return: StrictBool = True
    mask_repeats: StrictBool = False
    auto_finish: StrictBool = False
    starts: Annotated[Any, BeforeValidator(lambda starts: starts if starts is None else _listed(starts))] = None
    face_down: Annotated[StrictInt, Field(ge=0, le=DEALT_FACE_DOWN)] = DEALT_FACE_DOWN
    ranks: Annotated[int, BeforeValidator(checked_ranks)] = FULL_RANKS
    strict: StrictBool = False
    render_mode: Literal[tuple(RENDER_MODES)] | None = None  # type: ignore[valid-type]
    numeric_info: StrictBool = False

    @field_validator("*", mode="before")
    @classmethod
    def _plain(cls, value: Any) -> Any:
        return value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value

    @property
    def rules(self) -> Rules:
        """The options that are rules of the game."""
        return interned_rules(self.foundation_return, self.face_down, self.ranks)

    @classmethod
    def checked(cls, given: dict[str, Any]) -> "Options":
        """Return the options that the keywords of `gym.make` stand for, including `rules=`."""
        given = dict(given)
        if (rules := given.pop("rules", None)) is not None:
            keywords = {name: given.get(name) for name in Rules.__annotations__}
            if getattr(rules, "is_mini", False) and keywords["ranks"] == MINI_RANKS:
                del keywords["ranks"]  # the default of YukonMini-v0
            given |= asdict(combined_rules(rules, **keywords))
        for name in given:
            if name not in cls.__annotations__:
                hint = suggestion(name, cls.__annotations__)
                raise UnknownOptionError(f"the environment got an unexpected keyword argument {name!r}; {hint}")
        options = validated(cls, {"observation": cls.observation} | given, "option")
        if (needed := usual_actions(options.observation)) not in ("moves", options.actions):
            raise YukonError(f'observation="{options.observation.removesuffix("-v1")}" needs actions="{needed}"')
        return options
