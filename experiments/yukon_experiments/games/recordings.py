"""Recordings: an agent's games on fresh shuffles, with its analysis of each position, for a network to imitate.

The games are stored in small files, called pieces, and each is written atomically. So a kill loses at most one piece
per worker, and a reader never needs all the games in memory.
"""

import functools
import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from pydantic import Field
from tqdm import tqdm

from yukon_agents import Agent, Analysis, Solution
from yukon_agents.stored import read_versioned
from yukon_env import Game, YukonError, action_name
from yukon_env.arrays import Array
from yukon_env.envs.vector import YukonVectorEnv
from yukon_env.errors import whole_number
from yukon_env.observations.registry import Observations
from yukon_env.rules import Rules, combined_rules
from yukon_env.text.board import Board
from yukon_experiments.games import same_agent
from yukon_experiments.games.agent_process import AgentFailed, AgentSpec
from yukon_experiments.games.fingerprint import FINGERPRINT_GAMES, agree, fingerprint_of_games
from yukon_experiments.games.playing import play_game
from yukon_experiments.games.records import HeaderWithRules, Record, game_record, moves_of, read_records
from yukon_experiments.games.same_agent import AgentDescription
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.differences import require_same
from yukon_experiments.support.folders import FolderKind, check_folder, claimed
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.storage import write_atomically, write_json
from yukon_experiments.support.typed import user_path
from yukon_experiments.support.workers import WorkerPool, worker_pool, worker_process

RECORDING_FORMAT, RECORDING_FILE = 3, "recording.json"
PIECE_GAMES, MAX_GAMES = 50, 10_000_000
_PIECES = "games-*.jsonl"
_FIRST_SHUFFLE = 2**130  # beyond the seeds of training and of its evaluations
_ADVICE = "Choose another --out"


class Header(HeaderWithRules):
    """The content of `recording.json`.

    Attributes:
        agent: The teacher's name and options, as they were typed.
        seed: Chooses the shuffles.
        versions: The versions of the code that created the folder.
        teacher: The description of the teacher. Format 1 has none.
    """

    agent: str
    seed: int
    versions: dict[str, str] = Field(default_factory=dict)
    teacher: AgentDescription | None = None


def read_header(folder: Path) -> Header:
    """Read a recording's header in any format, or raise `YukonError` if it is missing or damaged."""
    return read_versioned(folder / RECORDING_FILE, Header, RECORDING_FORMAT, "recording")


_RECORDING = FolderKind("recording", read_header, data=(RECORDING_FILE, _PIECES))


def pieces(folder: Path) -> list[Path]:
    """Return the files of a recording's games in order, or raise `YukonError` if there are none."""
    read_header(folder)
    files = sorted(folder.glob(_PIECES))
    if not files:
        raise YukonError(f"the recording {folder} holds no games yet")
    return files


def recorded_games(folder: str | PathLike[str]) -> Iterator[Record]:
    """Read the games of a recording, one at a time.

    Args:
        folder: A folder that `record` wrote.

    Yields:
        A dict with `board`, `moves`, `won` and `outcome`. If the agent has the method `analyse`, it also has
        `preferences` (by plan) and `win_chances`, each with one entry per move.

    Raises:
        YukonError: If the folder is not a recording, or is damaged.
    """
    for file in pieces(user_path(folder)):
        yield from read_records(file)


class _AnalysedAgent:
    """Plays as the wrapped agent does, and keeps its analysis of each position."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.analyses = agent, list[Analysis]()

    def reset(self, seed: int, rules: Rules) -> None:
        self.agent.reset(seed, rules)

    def act(self, observation: Observations, action_mask: Array) -> int:
        if hasattr(self.agent, "analyse"):
            self.analyses.append(self.agent.analyse(observation, action_mask))
        return self.agent.act(observation, action_mask)


def _preferences(analysis: Analysis) -> dict[str, float]:
    """Return the preferences by plan, where a plan is written as its moves with spaces between them."""
    by_plan = {" ".join(candidate.moves): candidate.preference for candidate in analysis.candidates}
    shares = by_plan or {action_name(action): share for action, share in analysis.preferences.items()}
    return {plan: round(float(share), 4) for plan, share in shares.items() if share >= 1e-4}


def _played(agent: Agent, game: Game, seed: int) -> Record:
    analysed = _AnalysedAgent(agent)
    played = play_game(analysed, game, seed)
    if played.error:
        raise YukonError(played.error)
    record = {"moves": played.moves, "won": played.outcome == "won", "outcome": played.outcome}
    if not analysed.analyses:
        return record
    chances = [None if seen.win_chance is None else round(float(seen.win_chance), 4) for seen in analysed.analyses]
    return record | {"preferences": list(map(_preferences, analysed.analyses)), "win_chances": chances}


def _solved(solve: Callable[[Game], Solution], game: Game, _seed: int) -> Record:
    solution = solve(game)
    return {"moves": solution.moves, "won": solution.verdict == "won", "outcome": solution.verdict}


def _as_line(game: Record) -> str:
    return json.dumps(game, separators=(",", ":")) + "\n"


def _shuffle_name(number: int) -> str:
    return f"shuffle {number + 1}"


def _lines(teacher: Any, header: Header, numbers: range) -> str:
    """In the teacher's process: play the games with these numbers, and return their lines."""
    play = _solved if header.teacher and header.teacher.name == SOLVER else _played
    env = YukonVectorEnv(len(numbers), rules=header.rules)
    env.reset(seed=_FIRST_SHUFFLE + (header.seed << 32) + numbers.start)
    lines = []
    for number, position in zip(numbers, env.positions, strict=True):
        game = Game(Board.of(position), rules=header.rules)
        start = game_record(_shuffle_name(number), game.text(), header.rules)
        lines.append(_as_line(start | play(teacher, game, number)))
    return "".join(lines)


def _play_piece(spec: AgentSpec, header: Header, numbers: range) -> tuple[range, str]:
    try:
        return numbers, spec.call(worker_process(), _lines, header, numbers)
    except AgentFailed as failure:
        raise YukonError(f"the agent failed: {failure}") from None


def _file(folder: Path, number: int) -> Path:
    return folder / f"games-{number // PIECE_GAMES:06}.jsonl"


def _piece(folder: Path, number: int) -> list[Record]:
    """Return the stored games of the piece that the game with this number belongs to."""
    first, file = number - number % PIECE_GAMES, _file(folder, number)
    games = list(read_records(file)) if file.exists() else []
    if [game.get("deal") for game in games] != [_shuffle_name(first + place) for place in range(len(games))]:
        raise YukonError(f"{file} is damaged: its games are not in order from {_shuffle_name(first)}")
    return games


def _missing(folder: Path, games: int) -> Iterator[range]:
    """Yield the numbers of the games that each piece lacks."""
    for first in range(0, games, PIECE_GAMES):
        file = _file(folder, first)
        if file.exists() and file.read_bytes().count(b"}\n") == PIECE_GAMES:  # much quicker than parsing it
            continue
        if numbers := range(first + len(_piece(folder, first)), min(first + PIECE_GAMES, games)):
            yield numbers


def _resumed(folder: Path, asked: Header, spec: AgentSpec, adds_games: bool, pool: WorkerPool) -> Header:
    """Check that the settings and the teacher are those of the stored games, and return the header from now on."""
    stored, work, compared = read_header(folder), f"the recording in {folder}", {"seed", "rules"}
    require_same(work, stored.model_dump(include=compared), asked.model_dump(include=compared), _ADVICE)
    if not (stored.teacher and asked.teacher):
        if adds_games or stored.agent != asked.agent:
            raise YukonError(f"cannot resume {work}: format 1 does not identify its teacher. {_ADVICE}")
        return stored

    def repeats_stored_games() -> bool:
        games = _piece(folder, 0)[:FINGERPRINT_GAMES]
        starts = [(game, number) for number, game in enumerate(games)]
        again = pool.one(lambda: same_agent.fingerprint_in(worker_process(), spec, starts, True, None))
        return agree(fingerprint_of_games(map(moves_of, games)), again)

    teacher = same_agent.resumed(work, stored.teacher, asked.teacher, adds_games, repeats_stored_games, _ADVICE)
    return stored.model_copy(update={"format": RECORDING_FORMAT, "teacher": teacher})


def record(
    agent: str | PathLike[str],
    games: int,
    *,
    out: str | PathLike[str],
    seed: int = 0,
    rules: Rules | None = None,
    foundation_return: bool | None = None,
    ranks: int | None = None,
    workers: int = 1,
    scheduler: str | None = None,
) -> Path:
    """Record an agent's games on fresh shuffles, so that a network can learn to imitate them.

    Stored games stay as they are, and only the agent that played them can add to them.

    Args:
        agent: The agent's name with its options, as for `load`, or "solver".
        games: How many games the recording should hold in the end.
        out: The recording's folder.
        seed: Chooses the shuffles.
        rules: The variant to play. The next two arguments set its fields individually.
        foundation_return: Whether cards may come back from the foundations. The default is True.
        ranks: 4, 5 or 6 for Mini Yukon. The default is 13, the full game.
        workers: The number of local processes.
        scheduler: The address of a Dask cluster, to use instead of local processes.

    Returns:
        The recording's folder.

    Raises:
        YukonError: If the agent fails, or `out` holds games from other settings or another agent.
    """
    folder, games = user_path(out), whole_number("games", games, 1, MAX_GAMES)
    header = Header(
        format=RECORDING_FORMAT,
        rules=combined_rules(rules, foundation_return=foundation_return, ranks=ranks),
        agent=fspath(agent),
        seed=whole_number("seed", seed, 0, 2**32 - 1),
        versions=versions(),
    )
    stored = read_header(folder).teacher if check_folder(folder, _RECORDING) else None
    spec = same_agent.spec_in_stored_version(header.agent, stored, f"the recording in {folder}")
    with ExitStack() as stack:
        pool = stack.enter_context(worker_pool(workers))
        # This comes before the folder is created, so that a wrong name leaves nothing behind.
        teacher = pool.one(lambda: same_agent.describe_named(spec, worker_process(), header.rules))
        header.teacher = teacher.model_copy(update={"processor": None})  # a recording stores no times to compare
        if scheduler is not None:
            pool = stack.enter_context(worker_pool(workers, scheduler, spec.pack_for_cluster()))
        is_resumed = stack.enter_context(claimed(folder, _RECORDING))
        due = list(_missing(folder, games))
        if is_resumed:
            header = _resumed(folder, header, spec, bool(due), pool)
        with tqdm(total=games, initial=games - sum(map(len, due)), unit="game", mininterval=1) as bar:
            tasks = (functools.partial(_play_piece, spec, header, numbers) for numbers in due)
            for count, (numbers, lines) in enumerate(pool(tasks)):
                if not count:  # only now, so that an agent that fails at once does not claim the folder
                    write_json(folder / RECORDING_FILE, header.model_dump())
                earlier = "".join(map(_as_line, _piece(folder, numbers.start)))
                write_atomically(_file(folder, numbers.start), earlier + lines)
                bar.update(len(numbers))
    return folder
