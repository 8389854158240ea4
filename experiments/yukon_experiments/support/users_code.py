"""Sending a user's classes and observations to a process that could not import them by itself."""

import sys
from pathlib import Path
from typing import NamedTuple, Self

from yukon_agents.names import IMPORT_PATH, split_options
from yukon_env import OBSERVATIONS, Observation, register_observation


class UsersCode(NamedTuple):
    """The user's code behind one `module:attribute` name, and behind a run's observation.

    Attributes:
        module: The module's name, or "" if the name is not a user's.
        from_script: The class or function by name, if the running script defines it. It is sent by value, because
            importing the script would run it again.
        observation: The observation, which may be registered only in this process.
    """

    module: str = ""
    from_script: dict[str, object] | None = None
    observation: Observation | None = None

    @classmethod
    def of(cls, name: str, observation: str | None = None) -> Self:
        """Find the code behind a name.

        Args:
            name: The name of an agent, evaluator, rollout policy or network. It need not be `module:attribute`.
            observation: The name of a registered observation.
        """
        name, registered = split_options(name)[0], OBSERVATIONS.get(observation or "")
        if not IMPORT_PATH.fullmatch(name):
            return cls(observation=registered)
        module, _, attribute = name.partition(":")
        owner, script = attribute.partition(".")[0], sys.modules["__main__"]
        spec = getattr(script, "__spec__", None)
        script_names = "__main__", Path(getattr(script, "__file__", None) or "").stem, spec and spec.name
        from_script = {owner: vars(script)[owner]} if module in script_names and owner in vars(script) else None
        return cls(module, from_script, registered)

    def files(self) -> list[Path]:
        """Return the source files to send to a cluster: the module, if it is a single file in the current folder."""
        file = Path(f"{self.module}.py").absolute()
        return [file] if self.module and not self.from_script and file.is_file() else []

    def install(self) -> None:
        """In the receiving process, make the name importable and register the observation."""
        if self.from_script:
            vars(sys.modules.setdefault(self.module, sys.modules["__main__"])).update(self.from_script)
        if self.observation and self.observation.name not in OBSERVATIONS:
            register_observation(self.observation)
