"""A user's agent in a process of its own, so that its crash or hang cannot take the viewer along."""

import functools
from typing import Any

from yukon_agents import Agent, Rules, load
from yukon_agents.loading import BUILT_IN, run_folder, split_options
from yukon_env import YukonError
from yukon_experiments.games.playing import error_text
from yukon_experiments.support.sandbox import Sandbox

_load = functools.cache(load)


def _ask(name: str, method: str, *arguments: Any) -> Any:
    agent = _load(name)
    try:
        return getattr(agent, method)(*arguments) if hasattr(agent, method) else None
    except BaseException as error:
        raise YukonError(error_text(error)) from None  # the parent may not know the error's class


class RemoteAgent:
    def __init__(self, name: str, sandbox: Sandbox) -> None:
        self._name, self._sandbox = name, sandbox
        self._call("")  # a bad name shows now

    def _call(self, method: str, *arguments: Any) -> Any:
        return self._sandbox.call(functools.partial(_ask, self._name, method, *arguments))

    def reset(self, seed: int, rules: Rules) -> None:
        self._call("reset", seed, rules)

    def act(self, observation: Any, action_mask: Any) -> int:
        return self._call("act", observation, action_mask)

    def analyse(self, observation: Any, action_mask: Any) -> Any:
        return self._call("analyse", observation, action_mask)


def agent_named(name: str, sandbox: Sandbox) -> Agent:
    """Ours and runs play in this process, and a user's code in the sandbox."""
    plain = split_options(name)[0]
    return load(name) if plain in BUILT_IN or run_folder(plain) else RemoteAgent(name, sandbox)
