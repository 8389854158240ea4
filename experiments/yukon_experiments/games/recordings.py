"""A recording: an agent's games on fresh shuffles, with what it thought of each position.

The games lie in small files, each written whole. So a kill loses one piece at most, and no reader needs them all.
"""

import functools
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from pydantic import Field
from tqdm import tqdm

from yukon_agents import Agent, Analysis, Rules, Solution
from yukon_agents.stored import Versioned, read_versioned
from yukon_env import Game, YukonError, action_name
from yukon_env.envs.vector import YukonVectorEnv
from yukon_env.errors import flag, whole_number
from yukon_env.text.board import Board
from yukon_experiments.games import same_agent
from yukon_experiments.games.agent_process import AgentFailed, AgentSpec
from yukon_experiments.games.playing import play_game
from yukon_experiments.games.records import Record, identity, moves_of, read_records
from yukon_experiments.games.same_agent import AgentDescription
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.folders import FolderKind, check_folder, claimed
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.sameness import require_same
from yukon_experiments.support.storage import write_atomically, write_json
from yukon_experiments.support.typed import user_path
from yukon_experiments.support.workers import Spread, sandbox, spread_over

RECORDING_FORMAT, RECORDING_FILE = 2, "recording.json"
PIECE_GAMES, MAX_GAMES = 50, 10_000_000
_FIRST_SHUFFLE = 2**130  # beyond the seeds of training and of its evaluations
_ADVICE = "Choose another --out"


class Header(Versioned):
    """`recording.json`."""

    agent: str  # as it was typed
    seed: int
    foundation_return: bool
    versions: dict[str, str] = Field(default_factory=dict)
    teacher: AgentDescription | None = None  # format 1 has none


def read_header(folder: Path) -> Header:
    """Of the recording in this folder, in any format."""
    return read_versioned(folder / RECORDING_FILE, Header, RECORDING_FORMAT, "recording")


_RECORDING = FolderKind("recording", read_header, data=(RECORDING_FILE, "games-*.jsonl"))


def pieces(folder: Path) -> list[Path]:
    """The files of a recording's games, in order."""
    read_header(folder)
    if not (files := sorted(folder.glob("games-*.jsonl"))):
        raise YukonError(f"the recording {folder} holds no games yet")
    return files


def recorded_games(folder: str | PathLike[str]) -> Iterator[Record]:
    """The games of a recording, one at a time: dicts with `board`, `moves`, `won` and `outcome`.

    If the agent has `analyse`, they also have its `preferences` by plan and its `win_chances`, one of each for a move.
    """
    for file in pieces(user_path(folder)):
        yield from read_records(file)


class _Questioned:
    """Plays as the agent does, and notes its analysis before each move."""

    def __init__(self, agent: Any) -> None:
        self.agent, self.analyses = agent, list[Analysis]()

    def reset(self, seed: int, rules: Rules) -> None:
        self.agent.reset(seed, rules)

    def act(self, observation: Any, action_mask: Any) -> int:
        if hasattr(self.agent, "analyse"):
            self.analyses.append(self.agent.analyse(observation, action_mask))
        return self.agent.act(observation, action_mask)


def _preferences(analysis: Analysis) -> dict[str, float]:
    """By plan, written as its moves with spaces between them."""
    by_plan = {" ".join(candidate.moves): candidate.preference for candidate in analysis.candidates}
    shares = by_plan or {action_name(action): share for action, share in analysis.preferences.items()}
    return {plan: round(float(share), 4) for plan, share in shares.items() if share >= 1e-4}


def _played(agent: Agent, game: Game, seed: int) -> Record:
    played = play_game(questioned := _Questioned(agent), game, seed)
    if played.error:
        raise YukonError(played.error)
    record = {"moves": played.moves, "won": played.outcome == "won", "outcome": played.outcome}
    if not (analyses := questioned.analyses):
        return record
    chances = [None if seen.win_chance is None else round(float(seen.win_chance), 4) for seen in analyses]
    return record | {"preferences": list(map(_preferences, analyses)), "win_chances": chances}


def _solved(solve: Callable[[Game], Solution], game: Game, _seed: int) -> Record:
    solution = solve(game)
    return {"moves": solution.moves, "won": solution.verdict == "won", "outcome": solution.verdict}


def _games(teacher: Any, header: Header, numbers: range) -> Iterator[Record]:
    """In the teacher's process, like the functions that call it."""
    play = _solved if header.teacher and header.teacher.name == SOLVER else _played
    env = YukonVectorEnv(len(numbers), foundation_return=header.foundation_return)
    env.reset(seed=_FIRST_SHUFFLE + (header.seed << 32) + numbers.start)
    for number, position in zip(numbers, env.positions, strict=True):
        game = Game(Board.of(position), header.foundation_return)
        yield identity(_shuffle_name(number), game.text(), header.foundation_return) | play(teacher, game, number)


def _as_line(game: Record) -> str:
    return json.dumps(game, separators=(",", ":")) + "\n"


def _lines(teacher: Any, header: Header, numbers: range) -> tuple[range, str]:
    return numbers, "".join(map(_as_line, _games(teacher, header, numbers)))


def _differing_game(teacher: Any, header: Header, numbers: range, stored: list[list[str]]) -> str | None:
    """The name of a game whose stored moves the teacher does not repeat."""
    deadline = time.monotonic() + same_agent.REPLAY_SECONDS
    for count, (again, moves) in enumerate(zip(_games(teacher, header, numbers), stored, strict=True), 1):
        if again["moves"] != moves:
            return again["deal"]
        if count >= same_agent.MIN_REPLAYS and time.monotonic() > deadline:
            break
    return None


def _ask(spec: AgentSpec, function: Callable[..., Any], *arguments: Any) -> Any:
    """A task."""
    try:
        return spec.call(sandbox(), function, *arguments)
    except AgentFailed as failure:
        raise YukonError(f"the agent failed: {failure}") from None


def _shuffle_name(number: int) -> str:
    return f"shuffle {number + 1}"


def _file(folder: Path, number: int) -> Path:
    return folder / f"games-{number // PIECE_GAMES:06}.jsonl"


def _piece(folder: Path, number: int) -> list[Record]:
    """The stored games of the piece to which the game of this number belongs."""
    first, file = number - number % PIECE_GAMES, _file(folder, number)
    games = list(read_records(file)) if file.exists() else []
    if [game.get("deal") for game in games] != [_shuffle_name(first + place) for place in range(len(games))]:
        raise YukonError(f"{file} is damaged: its games are not in order from {_shuffle_name(first)}")
    return games


def _missing(folder: Path, games: int) -> Iterator[range]:
    """The numbers of the games that each piece lacks."""
    for first in range(0, games, PIECE_GAMES):
        file = _file(folder, first)
        is_whole = file.exists() and file.read_bytes().count(b"}\n") == PIECE_GAMES  # far quicker than reading it
        if not is_whole and (numbers := range(first + len(_piece(folder, first)), min(first + PIECE_GAMES, games))):
            yield numbers


def _continued(
    folder: Path, asked: Header, now: AgentDescription, spec: AgentSpec, adds: bool, spread: Spread
) -> Header:
    """The header with which the recording goes on. Raises unless the teacher is the one that played its games."""
    stored, work = read_header(folder), f"the recording in {folder}"
    require_same(work, stored.model_dump(include={"seed", "foundation_return"}), asked.model_dump(), _ADVICE)
    if stored.teacher:
        same_agent.require_same_agent(work, stored.teacher, now, _ADVICE)
    else:  # format 1 kept only the name as it was typed, which need not give the version
        before, typed = ({"agent": re.sub(r"@version=\d+", "", each.agent)} for each in (stored, asked))
        require_same(work, before, typed, _ADVICE)
        if not adds:
            return stored
    first = PIECE_GAMES * min((int(file.stem[6:]) for file in folder.glob(f"games-{'[0-9]' * 6}.jsonl")), default=0)
    moves = [moves_of(game) for game in islice(_piece(folder, first), same_agent.MAX_REPLAYS)]
    if moves and now.repeatable:
        numbers = range(first, first + len(moves))
        if game := spread.one(functools.partial(_ask, spec, _differing_game, asked, numbers, moves)):
            raise same_agent.playing_differently(work, game, stored.teacher, _ADVICE)
    earlier = stored.teacher or now.model_copy(update={"versions": stored.versions})
    teacher = AgentDescription(**same_agent.continued(earlier, now, adds))
    return stored.model_copy(update={"format": RECORDING_FORMAT, "teacher": teacher})


def record(
    agent: str | PathLike[str],
    games: int,
    *,
    out: str | PathLike[str],
    seed: int = 0,
    foundation_return: bool = True,
    workers: int = 1,
    scheduler: str | None = None,
) -> Path:
    """Record the agent of this name, or `solver`, on fresh shuffles until `out` holds this many games. Gives `out`.

    `seed` chooses the shuffles. Stored games stay as they are, and only the agent that played them may add to them.
    `workers` is a number of local processes, and `scheduler` the address of a Dask cluster.
    """
    folder, games = user_path(out), whole_number("games", games, 1, MAX_GAMES)
    header = Header(
        format=RECORDING_FORMAT,
        agent=fspath(agent),
        seed=whole_number("seed", seed, 0, 2**32 - 1),
        foundation_return=flag("foundation_return", foundation_return),
        versions=versions(),
    )
    stored = read_header(folder).teacher if check_folder(folder, _RECORDING) else None
    spec = same_agent.spec_in_stored_version(header.agent, stored, f"the recording in {folder}")
    with ExitStack() as stack:
        spread = stack.enter_context(spread_over(workers))
        # Before the folder is made, so that a wrong name leaves nothing behind.
        header.teacher = teacher = spread.one(lambda: same_agent.describe_named(spec, sandbox()))
        if scheduler is not None:
            spread = stack.enter_context(spread_over(workers, scheduler, spec.files()))
        is_resumed = stack.enter_context(claimed(folder, _RECORDING))
        due = list(_missing(folder, games))
        if is_resumed:
            header = _continued(folder, header, teacher, spec, bool(due), spread)
        with tqdm(total=games, initial=games - sum(map(len, due)), unit="game", mininterval=1) as bar:
            tasks = (functools.partial(_ask, spec, _lines, header, numbers) for numbers in due)
            for count, (numbers, lines) in enumerate(spread(tasks)):
                if not count:  # only now, so that a failing agent does not own the folder
                    write_json(folder / RECORDING_FILE, header.model_dump())
                earlier = "".join(map(_as_line, _piece(folder, numbers.start)))
                write_atomically(_file(folder, numbers.start), earlier + lines)
                bar.update(len(numbers))
    return folder
