"""An agent in a process of its own, so that its crash or hang takes no benchmark, viewer or page along."""

import functools
import inspect
import os
import sys
import tempfile
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from yukon_agents import Agent, Analysis, Rules, load, solve
from yukon_agents.loading import BUILT_IN, find_maker, run_folder, split_options
from yukon_agents.names import is_folder
from yukon_agents.networks.runs import CONFIG_FILE, Run
from yukon_agents.players.registry import VERSIONS
from yukon_env import Game, YukonError
from yukon_env.errors import excerpt
from yukon_experiments.games.playing import ending, error_text, play_game, view
from yukon_experiments.games.solving import SOLVER, SOLVER_DEFAULTS, solver_options
from yukon_experiments.support.sandbox import Died, Sandbox, note, start_clock
from yukon_experiments.support.users_code import UsersCode

OWN_RUN = ""  # in place of an option's name, for the run that is the agent itself
_WARM_UP_DEAL, _WARM_UP_MOVES, _WARM_UP_TIMEOUTS = 123_456_789_012, 2, 5
_loaded: dict[str, Any] = {}  # in the process: its one agent, by the key of its `AgentSpec`, and whether it "is warm"
_first_folder = functools.cache(Path.cwd)  # an agent may move while it is made, and the next must not mind


class AgentFailed(Died):
    """The agent raised an error, crashed or hung. The text gives the cause, and the next call gets a new agent."""


class Traits(NamedTuple):
    """What is known of an agent only once it is made."""

    defaults: dict[str, Any]  # of its options
    repeatable: bool
    analyses: bool
    source_file: str | None  # of a user's class or function


@functools.cache
def warm_up_game() -> None:
    """Load the kernels that a user's agent may call through `Game`, before any clock runs."""
    game = Game(1)
    game.play(game.legal_actions()[0])
    game.undo()
    ending(game)
    view(game)


def _warm_up(agent: Agent) -> None:
    _loaded["is warm"] = True
    play_game(agent, Game(_WARM_UP_DEAL), on_move=note, most_moves=_WARM_UP_MOVES)


def _call_loaded(key: str, warm: bool, function: Callable[..., Any], *arguments: Any) -> tuple[str, Any]:
    """In the process. Gives "done" and the result; or that the agent is "absent" there, or still "cold"."""
    if key not in _loaded or (warm and "is warm" not in _loaded):
        return "cold" if key in _loaded else "absent", None
    start_clock()
    try:
        return "done", function(_loaded[key], *arguments)
    except BaseException as error:  # as text, since the parent may not know the error's class
        _loaded.clear()
        raise AgentFailed(str(error) if isinstance(error, YukonError) else error_text(error)) from None


@dataclass
class AgentSpec:
    """All that makes an agent in another process, even on a machine that shares no disk with this one."""

    name: str  # as `load` takes it, without options; or "solver"
    options: dict[str, Any]
    code: list[UsersCode]
    runs: dict[str, dict[str, bytes]] = field(default_factory=dict)  # by the option that names each: its files
    warms_up: bool = False  # by a few moves, so that what it compiles or loads at first is charged to no game
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, text: str, warms_up: bool = False) -> Self:
        """From a name with its options. A run's weights are read now, so they stay the same if it trains on."""
        name, options = split_options(text)
        spec = cls(name, options, [UsersCode.of(name)], warms_up=warms_up and name != SOLVER)
        if name in BUILT_IN and "evaluator" in options:
            spec.code.append(UsersCode.of(str(options["evaluator"])))
        for option, run in spec.read_runs().items():
            spec.runs[option] = {file.name: file.read_bytes() for file in (run.file, run.file.with_name(CONFIG_FILE))}
            spec.code.append(UsersCode.of(run.settings.policy, run.settings.observation))
            if caveat := run.caveat:
                warnings.warn(caveat, stacklevel=1)
        return spec

    def read_runs(self) -> dict[str, Run]:
        """The user's training run behind the agent, if any: itself, or the evaluator of a built-in search."""
        if self.name in BUILT_IN:
            is_run = (evaluator := str(self.options.get("evaluator"))) not in BUILT_IN and is_folder(evaluator)
            return {"evaluator": Run.read(Path(evaluator).expanduser())} if is_run else {}
        folder = None if self.name == SOLVER else run_folder(self.name)
        return {OWN_RUN: Run.read(folder, self.options.get("weights", "best"))} if folder else {}

    @property
    def is_users(self) -> bool:
        """Whether it is a user's class or function."""
        return self.name not in (SOLVER, *BUILT_IN) and not self.runs

    def files(self) -> set[Path]:
        """The source files that a cluster must be sent."""
        return {file for code in self.code for file in code.files()}

    @contextmanager
    def _unpacked(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """In the process. Gives the name and options for `load`, with folders of this machine for the runs."""
        os.chdir(_first_folder())
        for code in self.code:
            code.install()
        given = self.options | {OWN_RUN: self.name}
        with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
            warnings.filterwarnings("ignore", f".*{Path(scratch).name}")  # of the copy, which lacks the run's log
            folders = {option: Path(scratch, f"run-{option}") for option in self.runs}
            for option, files in self.runs.items():
                folders[option].mkdir()
                for name, content in files.items():
                    (folders[option] / name).write_bytes(content)
            local = given | {option: str(folder) for option, folder in folders.items()}
            try:
                yield local.pop(OWN_RUN), local
            except YukonError as error:
                text = str(error)
                for option, folder in folders.items():
                    text = text.replace(str(folder), given[option])
                raise YukonError(text) from None

    def _make(self) -> Traits:
        _loaded.clear()
        if self.name == SOLVER:
            _loaded[self.key] = functools.partial(solve, **solver_options(self.options))
            _loaded[self.key](Game(1))
            return Traits(SOLVER_DEFAULTS, True, False, None)
        with self._unpacked() as (name, options):
            agent = load(name, **options)
            parameters = inspect.signature(find_maker(name, options.get("version"))).parameters.values()
        warm_up_game()
        _loaded[self.key] = agent
        defaults = {p.name: p.default for p in parameters if isinstance(p.default, str | int | float | None)}
        if self.name in BUILT_IN:
            defaults["version"] = max(VERSIONS[self.name])
        source_file = getattr(sys.modules.get(self.name.partition(":")[0]), "__file__", None)
        return Traits(defaults, bool(getattr(agent, "repeatable", True)), hasattr(agent, "analyse"), source_file)

    def _option_kinds(self) -> dict[str, bool]:
        if self.name == SOLVER:
            return dict.fromkeys(SOLVER_DEFAULTS, False)
        with self._unpacked() as (name, options):
            parameters = inspect.signature(find_maker(name, options.get("version"))).parameters.values()
        kinds = {
            "**" if p.kind is p.VAR_KEYWORD else p.name: isinstance(p.default, float) or "float" in str(p.annotation)
            for p in parameters
        }
        return kinds | ({"version": False} if self.name in BUILT_IN else {})

    def _prepare(self, sandbox: Sandbox, step: Callable[[], Any]) -> Any:
        try:
            return sandbox.call(step)
        except Died as death:
            raise YukonError(f"cannot make the agent {self.name}: {death}") from None

    def option_kinds(self, sandbox: Sandbox) -> dict[str, bool]:
        """For each option that the agent takes, whether it may be a fraction. `**` stands for any other option."""
        return self._prepare(sandbox, self._option_kinds)

    def make(self, sandbox: Sandbox) -> Traits:
        """Make the agent in the sandbox, in place of any other. A bad name or option raises `YukonError`."""
        return self._prepare(sandbox, self._make)

    def call(
        self,
        sandbox: Sandbox,
        function: Callable[..., Any],
        *arguments: Any,
        timeout: float | None = None,
    ) -> Any:
        """Gives `function(agent, *arguments)`, run in the sandbox, or raises `AgentFailed`.

        The agent is made there if need be, which does not count for the `timeout`. The solver is a function of a game.
        """
        try:
            with sandbox.turn():
                while True:
                    request = functools.partial(_call_loaded, self.key, self.warms_up, function, *arguments)
                    state, result = sandbox.call(request, timeout)
                    if state == "done":
                        return result
                    if state == "absent":
                        self.make(sandbox)
                    else:
                        self._warm_up(sandbox, timeout)
        except Died as death:
            raise AgentFailed(str(death), death.timed_out, death.seconds, death.notes) from None

    def _warm_up(self, sandbox: Sandbox, timeout: float | None) -> None:
        try:
            request = functools.partial(_call_loaded, self.key, False, _warm_up)
            sandbox.call(request, timeout and _WARM_UP_TIMEOUTS * timeout)
        except Died:
            self.warms_up = False  # its games will show the fault


def _call_method(agent: Any, method: str, *arguments: Any) -> Any:
    return getattr(agent, method)(*arguments)


def _analyse(agent: Any, *arguments: Any) -> Analysis:
    if not isinstance(analysis := agent.analyse(*arguments), Analysis):
        raise YukonError(f"the method analyse must return a yukon_agents.Analysis, not {excerpt(analysis)}")
    return analysis


class AgentProcess:
    """The agent of this name, or the solver, in a process of its own. It is made at once, so a bad name shows now.

    Each call may take `timeout` seconds, and raises `AgentFailed` if the agent raises, crashes or hangs.
    """

    def __init__(self, name: str, timeout: float | None = None) -> None:
        self._spec, self._sandbox, self._timeout = AgentSpec.of(name), Sandbox(), timeout
        self.name, self.is_solver = name, self._spec.name == SOLVER
        try:
            self.analyses = self._spec.make(self._sandbox).analyses
        except BaseException:
            self.close()
            raise

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Gives `function(agent, *arguments)`, run in the process. Several threads take turns.

        The call is cancellable.
        """
        return self._spec.call(self._sandbox, function, *arguments, timeout=self._timeout)

    def reset(self, seed: int, rules: Rules) -> None:
        self.call(_call_method, "reset", seed, rules)

    def act(self, observation: Any, action_mask: Any) -> int:
        return self.call(_call_method, "act", observation, action_mask)

    def analyse(self, observation: Any, action_mask: Any) -> Analysis | None:
        """None if the agent has no such method."""
        return self.call(_analyse, observation, action_mask) if self.analyses else None

    def close(self) -> None:
        self._sandbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def agent_named(name: str) -> Iterator[Agent]:
    """Ours and runs play in this process, and a user's code in one of its own."""
    if (plain := split_options(name)[0]) in BUILT_IN or run_folder(plain):
        yield load(name)
    else:
        with AgentProcess(name) as agent:
            yield agent
