"""What the single and the vector environment share: their options, copying, and the warning about illegal actions."""

import copy
import warnings
from dataclasses import fields
from typing import Any, Self

from yukon_env.envs.batch import Batch
from yukon_env.envs.options import Options
from yukon_env.errors import YukonError
from yukon_env.rules import Rules

CURRICULUM = ("face_down", "starts")  # the options that may change
_MANY_ILLEGAL, _ILLEGAL_PER_LEGAL = 200, 4  # each legal action makes up for that many
_NO_MASK = (
    'nearly all recent actions were illegal, and so changed nothing: choose by the mask, info["action_mask"]. '
    "MaskablePPO's predict takes it as action_masks=, and yukon_env.MaskInObservation puts it in the observation"
)


class Configured:
    """A base class that makes every option readable as an attribute."""

    options: Options
    _batch: Batch
    _illegal_lead = 0

    @property
    def rules(self) -> Rules:
        """The rules by which games are dealt and played."""
        return self.options.rules

    def __copy__(self) -> Self:
        return copy.deepcopy(self)  # a shallow copy would share the games

    def _watch_for_no_mask(self, illegal: int, legal: int) -> None:
        """Count the actions since the last call, and warn once if nearly all recent ones were illegal."""
        if self._illegal_lead < _MANY_ILLEGAL:
            self._illegal_lead = max(0, self._illegal_lead + illegal - _ILLEGAL_PER_LEGAL * legal)
            if self._illegal_lead >= _MANY_ILLEGAL:
                warnings.warn(_NO_MASK, stacklevel=3)


def _option(name: str) -> property:
    def change(env: Any, value: Any) -> None:
        if name not in CURRICULUM:
            raise YukonError(
                f"{name} is fixed once the environment is made; only {' and '.join(CURRICULUM)} can be set"
            )
        options = Options.checked(vars(env.options) | {name: value})
        env._batch.deal_by(options)  # noqa: SLF001
        env.options = options

    return property(lambda env: getattr(env.options, name), change)


for _field in fields(Options):
    setattr(Configured, _field.name, _option(_field.name))
