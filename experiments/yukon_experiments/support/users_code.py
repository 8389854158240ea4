"""A user's classes and observations, on their way to a process that could not import them."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

from yukon_agents.names import IMPORT_PATH, split_options
from yukon_env import OBSERVATIONS, Observation, register_observation
from yukon_experiments.support.sameness import source_digests


class UsersCode(NamedTuple):
    """The code behind one name, and behind a run's observation."""

    module: str = ""
    from_script: dict[str, Any] | None = None  # importing the running script would run it again, so this is sent
    observation: Observation | None = None  # which may be registered in this process alone
    owner: str = ""  # the class or function in the module

    @classmethod
    def of(cls, name: str, observation: str | None = None) -> "UsersCode":
        """`name` is an agent's or a policy's, which may or may not be `module:attribute`."""
        name, script, kind = split_options(name)[0], sys.modules["__main__"], OBSERVATIONS.get(observation or "")
        if not IMPORT_PATH.fullmatch(name):
            return cls(observation=kind)
        module, owner = name.partition(":")[0], name.partition(":")[2].partition(".")[0]
        spec = getattr(script, "__spec__", None)
        aliases = "__main__", Path(getattr(script, "__file__", None) or "").stem, spec and spec.name
        from_script = {owner: vars(script)[owner]} if module in aliases and owner in vars(script) else None
        return cls(module, from_script, kind, owner)

    def files(self) -> list[Path]:
        """The module, if it is a single file in the current folder, which a cluster must be sent."""
        file = Path(f"{self.module}.py").absolute()
        return [file] if self.module and not self.from_script and file.is_file() else []

    def digests(self) -> dict[str, str]:
        """By file, digests of the code of the agent or network, and of the observation if it is a user's."""
        kernel: Any = self.observation and getattr(self.observation.kernel, "py_func", self.observation.kernel)
        module = getattr(kernel, "__module__", None) or "yukon_env"
        own_kernel = not module.startswith("yukon_env") and hasattr(kernel, "__qualname__")
        agent = source_digests(f"{'__main__' if self.from_script else self.module}:{self.owner}") if self.module else {}
        observation = source_digests(f"{module}:{kernel.__qualname__}") if own_kernel else {}
        return agent | {f"{file} (the observation)": digest for file, digest in observation.items()}

    def install(self) -> None:
        if self.from_script:
            vars(sys.modules.setdefault(self.module, sys.modules["__main__"])).update(self.from_script)
        if self.observation and self.observation.name not in OBSERVATIONS:
            register_observation(self.observation)
