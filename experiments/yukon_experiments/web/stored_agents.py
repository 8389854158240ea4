"""Finding the agent that played a stored game, without running any code that only the stored files name.

No file stores an agent's thoughts, so the page asks the agent again. Results may come from anyone, however, and an
agent's name or options can make `load` import a module or unpickle a file. Such code runs only if the user names it.
"""

import json
import os.path  # unlike pathlib, it does not raise an error on a name that is too long
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from yukon_agents.names import IMPORT_PATH, is_folder, split_options
from yukon_agents.networks.runs import CONFIG_FILE
from yukon_agents.players.registry import BUILT_IN
from yukon_env import YukonError
from yukon_experiments.benchmark.folder import SETUP_FILE, read_setup
from yukon_experiments.games.recordings import RECORDING_FILE, read_header
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.web.exports import is_export
from yukon_experiments.web.players import Players
from yukon_experiments.web.thoughts import SEES_ALL

_MOVES_ALONE = "A stored game, with its moves alone."


class StoredAgent(NamedTuple):
    """The agent behind a label: its name on the server (None if it is not asked), its seed, and a note for the page."""

    agent: str | None
    seed: int
    note: str


def _joined(name: str, options: dict[str, object]) -> str:
    written = (f"@{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in options.items())
    return name + "".join(written)


def _stored_name(folder: Path, label: str) -> tuple[str, int]:
    """Return the name, with its options, and the seed with which the games of a label were played."""
    if (folder / RECORDING_FILE).exists():
        return label, read_header(folder).seed
    setup = read_setup(folder) if (folder / SETUP_FILE).exists() else None
    if setup is None or label not in setup.agents:
        return label, 0
    return _joined(setup.agents[label].name, setup.agents[label].options), setup.seed


def _relocated(name: str, folder: Path) -> str:
    """Return an agent's name with its relative paths resolved, as the results may have been made in another folder."""
    plain, options = split_options(name)
    if isinstance(options.get("evaluator"), str):
        options["evaluator"] = _found_from(folder, options["evaluator"])
    return _joined(_found_from(folder, plain), options)


def _found_from(folder: Path, path: str) -> str:
    """Return a run or model as it is found from the nearest folder above the results, or else unchanged."""
    for parent in () if path in BUILT_IN else folder.resolve().parents:
        if _is_file(parent / path if _is_model(path) else parent / path / CONFIG_FILE):
            return str(parent / path)
    return path


def _is_file(path: str | Path) -> bool:
    return os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113


def _is_model(name: str) -> bool:
    return name.lower().endswith(".zip")


def _code_of_run(folder: Path) -> set[str]:
    """Return the user's network and observation module of a run. `Run.read` would import them, so it is not used."""
    try:
        config = json.loads((folder / CONFIG_FILE).read_text("utf-8-sig"))
        policy, module = split_options(config["settings"]["policy"])[0], config.get("observation_module")
    except FileNotFoundError:
        return set()
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {str(folder)}  # nothing is known of what it would run
    return {str(name) for name in (policy if ":" in policy else None, module) if name}


def code_in(name: str, in_runs: bool = True) -> set[str]:
    """Return the modules and pickled files that loading an agent could run.

    Args:
        name: The agent's name, with any options. Every option that looks like code or names a file counts.
        in_runs: Whether to include the code that a run folder's configuration names.
    """
    plain, options = split_options(name)
    code = {one for value in options.values() if isinstance(value, str) for one in code_in(value, in_runs)}
    if plain in BUILT_IN:
        return code
    if IMPORT_PATH.fullmatch(plain) or _is_model(plain) or _is_file(plain):
        code.add(plain)
    if in_runs and is_folder(plain):
        code |= _code_of_run(Path(plain).expanduser())
    return code


class StoredAgents:
    """Finds and loads the agents behind the labels of stored games.

    Args:
        players: The server's agents, to which those that may be asked are added.
        typed: The agents' names on the command line. Code that is spelled out in one of them may run.
        trusted: Further code that may run: `module`, `module:attribute` or a file.
    """

    def __init__(self, players: Players, typed: Iterable[str], trusted: Iterable[str]) -> None:
        self._players, self._found = players, dict[tuple[Path, str], StoredAgent]()
        self._trusted = {*trusted, *(code for name in typed for code in code_in(name, in_runs=False))}

    def find(self, source: Path, label: str) -> StoredAgent:
        """Return the agent that has this label in a benchmark, a recording or a file of games."""
        if (source, label) not in self._found:
            self._found[source, label] = self._load(source, label)
        return self._found[source, label]

    def _load(self, source: Path, label: str) -> StoredAgent:
        if is_export(source):
            return StoredAgent(None, 0, "A game that was exported from the page.")
        folder = source if source.is_dir() else source.parent
        name, seed = _stored_name(folder, label)
        if split_options(name)[0] == SOLVER:
            return StoredAgent(None, seed, f"A stored game. {SEES_ALL}")
        name = _relocated(name, folder)
        trusted = self._trusted | {_relocated(code, folder) for code in self._trusted}
        if code := sorted(one for one in code_in(name) if trusted.isdisjoint([one, one.partition(":")[0]])):
            remedy = f"If you trust that code, add --trust {' '.join(code)}"
            return StoredAgent(
                None, seed, f"{_MOVES_ALONE} Asking {label} would run code that you did not name. {remedy}"
            )
        try:
            self._players.add(name).load()
        except YukonError as error:
            return StoredAgent(None, seed, f"{_MOVES_ALONE} {label} cannot be asked again: {error}")
        return StoredAgent(name, seed, f"A stored game. The opinions come from asking {label} again now.")
