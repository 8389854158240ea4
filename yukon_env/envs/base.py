"""What the single and the vector form do alike with their options, copies and pickles."""

import copy
from dataclasses import fields
from typing import Any, Self

from yukon_env.envs.batch import Batch
from yukon_env.envs.options import Options
from yukon_env.errors import YukonError

CURRICULUM = ("face_down", "starts")  # the options that may change


class Configured:
    """Every option reads as an attribute."""

    options: Options
    _batch: Batch

    def __copy__(self) -> Self:
        return copy.deepcopy(self)  # a shallow copy would share the games

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _batch=state.pop("_tables", None) or state["_batch"])  # its name in release 1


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
