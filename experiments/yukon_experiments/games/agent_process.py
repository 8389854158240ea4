"""Running an agent in a process of its own, so that a crash or a hang cannot take down a benchmark, viewer or page."""

import functools
import inspect
import os
import tempfile
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from yukon_agents import Agent, Analysis, Rules, load, solve
from yukon_agents.loading import find_maker, run_folder
from yukon_agents.names import is_folder, split_options
from yukon_agents.networks.runs import CONFIG_FILE, Run
from yukon_agents.networks.sb3_models import model_files
from yukon_agents.players.registry import BUILT_IN, VERSIONS
from yukon_env import YukonError
from yukon_env.arrays import Array
from yukon_env.errors import excerpt
from yukon_env.observations.registry import Observations
from yukon_experiments.games.fingerprint import warm_up
from yukon_experiments.games.playing import error_text
from yukon_experiments.games.solving import SOLVER, SOLVER_DEFAULTS, solver_options
from yukon_experiments.support.users_code import UsersCode
from yukon_experiments.support.worker_process import Died, WorkerProcess, start_clock

ITSELF = ""  # stands for the agent's own name, where the name of an option is expected
ANY_OPTION = "**"  # among an agent's options, if it takes `**options`
UNTIMED_TIMEOUTS = 5  # an untimed game may take this many times the time limit of an ordinary one
Result = TypeVar("Result")

_loaded: dict[str, Any] = {}  # in the worker process: its one agent, by the key of its `AgentSpec`
_first_folder = functools.cache(Path.cwd)  # an agent may change the working directory, which must not affect the next


class AgentFailed(Died):
    """The agent raised an error, crashed or hung. The message gives the cause, and the next call gets a new agent."""


class Snapshot(NamedTuple):
    """The files behind an agent's name or one of its options, as they were when the command started.

    Attributes:
        files: Their contents by name, with the weights first.
        is_folder: Whether the option names their folder. Otherwise it names the first file.
    """

    files: dict[str, bytes]
    is_folder: bool = False

    @classmethod
    def of(cls, *files: Path, is_folder: bool = False) -> Self:
        """Read the files."""
        return cls({file.name: file.read_bytes() for file in files}, is_folder)

    def write(self, folder: Path) -> Path:
        """Write the files into a new folder, and return the path that the option should now name."""
        folder.mkdir()
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        return folder if self.is_folder else folder / next(iter(self.files))


def _call_loaded(key: str, function: Callable[..., Result], *arguments: object) -> list[Result]:
    """In the worker process: return `[function(agent, *arguments)]`, or `[]` if the agent is not there."""
    if key not in _loaded:
        return []
    start_clock()
    try:
        return [function(_loaded[key], *arguments)]
    except BaseException as error:  # sent as text, since the parent may be unable to import the error's class
        _loaded.clear()
        raise AgentFailed(str(error) if isinstance(error, YukonError) else error_text(error)) from None


@dataclass
class AgentSpec:
    """Everything that another process needs to create an agent, even on a machine that shares no disk with this one.

    Attributes:
        name: The name as `load` takes it, without options, or "solver".
        options: The options, with dotted names such as "evaluator.path" kept flat.
        code: The user's code that the name and the options refer to.
        snapshots: The weights that the name (`ITSELF`) and the options refer to, by option.
        warm_up_rules: If set, each process lets a new agent play an untimed game under these rules.
        key: Identifies this agent in the worker processes.
    """

    name: str
    options: dict[str, Any]
    code: list[UsersCode] = field(default_factory=list)
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    warm_up_rules: Rules | None = None
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, text: str) -> Self:
        """Parse a name with its options. Weights are read now, so they stay the same if their training continues."""
        spec = cls(*split_options(text))
        spec.code = [UsersCode.of(value) for value in spec._text_values().values()]
        for option, run in spec.read_runs().items():
            spec.snapshots[option] = Snapshot.of(run.file, run.file.with_name(CONFIG_FILE), is_folder=True)
            spec.code.append(UsersCode.of(run.settings.policy, run.settings.observation))
            if run.caveat:
                warnings.warn(run.caveat, stacklevel=1)
        for option, (name, options) in spec.parts().items():
            files = model_files(name, options)
            if files and files[0].is_file():  # otherwise, loading it gives the error
                spec.snapshots[option] = Snapshot.of(*files)
        return spec

    def _text_values(self) -> dict[str, str]:
        return {ITSELF: self.name} | {name: value for name, value in self.options.items() if isinstance(value, str)}

    def parts(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """Return the name and options of the agent (`ITSELF`) and, for one of our searches, of its "evaluator"."""
        parts = {ITSELF: (self.name, self.options)}
        if self.name in BUILT_IN and isinstance(self.options.get("evaluator"), str):
            dotted = {name: value for name, value in self.options.items() if name.startswith("evaluator.")}
            options = {name.removeprefix("evaluator."): value for name, value in dotted.items()}
            parts["evaluator"] = self.options["evaluator"], options
        return parts

    def read_runs(self) -> dict[str, Run]:
        """Read the user's training runs among the agent's `parts`."""
        return {
            option: Run.read(Path(name).expanduser(), options.get("weights", "best"))
            for option, (name, options) in self.parts().items()
            if name not in (SOLVER, *BUILT_IN) and is_folder(name)
        }

    def data_files(self) -> dict[str, Path]:
        """Return the other files that the options name, by option. These are usually a user's own weights."""
        paths = {option: os.path.expanduser(value) for option, value in self._text_values().items()}  # noqa: PTH111
        others = paths.keys() - self.parts().keys()
        return {option: Path(path) for option, path in paths.items() if option in others and os.path.isfile(path)}  # noqa: PTH113

    @property
    def has_users_code(self) -> bool:
        """Whether any part of the agent is a user's class or function."""
        return any(code.module for code in self.code)

    def pack_for_cluster(self) -> set[Path]:
        """Add the `data_files` to the snapshots, and return the source files that a cluster must be sent."""
        self.snapshots |= {option: Snapshot.of(file) for option, file in self.data_files().items()}
        return {file for code in self.code for file in code.files()}

    @contextmanager
    def _unpacked(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """In the worker process: yield the name and options for `load`, pointing to local copies of the snapshots."""
        os.chdir(_first_folder())
        for code in self.code:
            code.install()
        given = self.options | {ITSELF: self.name}
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, warnings.catch_warnings():
            warnings.filterwarnings("ignore", f".*{Path(scratch).name}")  # about a copy, which lacks the run's log
            copies = {
                option: str(snapshot.write(Path(scratch, f"copy-{number}")))
                for number, (option, snapshot) in enumerate(self.snapshots.items())
            }
            local = given | copies
            try:
                yield local.pop(ITSELF), local
            except YukonError as error:
                text = str(error)
                for option, copy in copies.items():
                    text = text.replace(copy, given[option])
                raise YukonError(text) from None

    def _make(self) -> None:
        _loaded.clear()
        if self.name == SOLVER:
            budget = solver_options(self.options)
            _loaded[self.key] = lambda game: solve(game, **budget)
            return
        with self._unpacked() as (name, options):
            _loaded[self.key] = load(name, **options)

    def _option_defaults(self) -> dict[str, object]:
        if self.name == SOLVER:
            return dict(SOLVER_DEFAULTS)
        with self._unpacked() as (name, options):
            parameters = inspect.signature(find_maker(name, options.get("version"))).parameters.values()
        defaults: dict[str, object] = {}
        for parameter in parameters:
            name = ANY_OPTION if parameter.kind is parameter.VAR_KEYWORD else parameter.name
            defaults[name] = parameter.default if isinstance(parameter.default, str | int | float) else None
        return defaults | ({"version": max(VERSIONS[self.name])} if self.name in BUILT_IN else {})

    def _prepare(self, process: WorkerProcess, step: Callable[[], Result]) -> Result:
        try:
            return process.call(step)
        except Died as death:
            raise YukonError(f"cannot create the agent {self.name}: {death}") from None

    def option_defaults(self, process: WorkerProcess) -> dict[str, object]:
        """Return every option that the agent takes, with its default if that is a number or text, and else None."""
        return self._prepare(process, self._option_defaults)

    def make(self, process: WorkerProcess) -> None:
        """Create the agent in the worker process, in place of any other. A bad name or option raises `YukonError`."""
        self._prepare(process, self._make)

    def call(
        self, process: WorkerProcess, function: Callable[..., Result], *arguments: object, timeout: float | None = None
    ) -> Result:
        """Run `function(agent, *arguments)` in the worker process, and return its result.

        If necessary the agent is first created and warmed up, which does not count against the time limit. For the
        solver, `agent` is a function that solves a game.

        Args:
            process: The worker process.
            function: The function. It is pickled, like its arguments and its result.
            *arguments: Its arguments after the agent.
            timeout: The time limit, in seconds.

        Raises:
            AgentFailed: If the function raises an error, crashes or times out.
        """
        request = functools.partial(_call_loaded, self.key, function, *arguments)
        try:
            with process.turn():
                while not (results := process.call(request, timeout)):
                    self.make(process)
                    self._warm_up(process, timeout)
                return results[0]
        except Died as death:
            raise AgentFailed(str(death), death.timed_out, death.seconds, death.notes) from None

    def _warm_up(self, process: WorkerProcess, timeout: float | None) -> None:
        if self.warm_up_rules is None:
            return
        try:
            request = functools.partial(_call_loaded, self.key, warm_up, self.warm_up_rules)
            process.call(request, timeout and UNTIMED_TIMEOUTS * timeout)
        except Died:
            self.warm_up_rules = None  # its real games will show the fault


def _call_method(agent: Agent, method: str, *arguments: object) -> Any:
    return getattr(agent, method)(*arguments)


def _analyse(agent: Agent, *arguments: object) -> Analysis:
    analysis = _call_method(agent, "analyse", *arguments)
    if not isinstance(analysis, Analysis):
        raise YukonError(f"the method analyse must return a yukon_agents.Analysis, not {excerpt(analysis)}")
    return analysis


class AgentProcess:
    """An agent, or the solver, in a process of its own. Each method raises `AgentFailed` if the agent fails.

    Args:
        name: The agent's name with its options, as for `load`, or "solver".
        timeout: The time limit for each call, in seconds.

    Raises:
        YukonError: If the agent cannot be created.
    """

    def __init__(self, name: str, timeout: float | None = None) -> None:
        self._spec, self._sandbox, self._timeout = AgentSpec.of(name), WorkerProcess(), timeout
        self.name, self.is_solver = name, self._spec.name == SOLVER
        try:
            self._spec.make(self._sandbox)
            self.analyses = self.call(hasattr, "analyse")
        except BaseException:
            self.close()
            raise

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Run `function(agent, *arguments)` in the process. The call is cancellable, and threads take turns."""
        return self._spec.call(self._sandbox, function, *arguments, timeout=self._timeout)

    def reset(self, seed: int, rules: Rules) -> None:
        """Call the agent's `reset`."""
        self.call(_call_method, "reset", seed, rules)

    def act(self, observation: Observations, action_mask: Array) -> int:
        """Return the result of the agent's `act`."""
        return self.call(_call_method, "act", observation, action_mask)

    def analyse(self, observation: Observations, action_mask: Array) -> Analysis | None:
        """Return the result of the agent's `analyse`, or None if it has no such method."""
        return self.call(_analyse, observation, action_mask) if self.analyses else None

    def close(self) -> None:
        """End the process."""
        self._sandbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def agent_named(name: str) -> Iterator[Agent]:
    """Load an agent by name. A user's own agent gets a process of its own; built-in agents and runs do not need one."""
    plain_name = split_options(name)[0]
    if plain_name in BUILT_IN or run_folder(plain_name):
        yield load(name)
    else:
        with AgentProcess(name) as agent:
            yield agent
