"""A recording: an agent's games on fresh shuffles, with what it thought of each position.

The games lie in small files, each written whole. So a kill loses one piece at most, and no reader needs them all.
"""

import functools
import json
from collections.abc import Iterator
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tqdm import tqdm

from yukon_agents import Agent, Analysis, Rules, load, solve
from yukon_agents.loading import split_options
from yukon_agents.stored import Versioned, read_versioned
from yukon_env import Game, YukonError, action_name
from yukon_env.envs.vector import YukonVectorEnv
from yukon_env.errors import flag, whole_number
from yukon_env.text.board import Board
from yukon_experiments.games.playing import play_game
from yukon_experiments.games.records import Record, identity, read_records
from yukon_experiments.games.solving import SOLVER, solver_options
from yukon_experiments.support.storage import claimed, is_unused, versions, write_atomically, write_json
from yukon_experiments.support.typed import user_path
from yukon_experiments.support.workers import isolated, spread_over

RECORDING_FORMAT, RECORDING_FILE = 1, "recording.json"
PIECE_GAMES, MOST_GAMES = 50, 10_000_000
_FIRST_SHUFFLE = 2**130  # beyond the seeds of training and of its evaluations


class Header(Versioned):
    agent: str
    seed: int
    foundation_return: bool


def read_header(folder: Path) -> Header:
    return read_versioned(folder / RECORDING_FILE, Header, RECORDING_FORMAT, "recording")


def pieces(folder: Path) -> list[Path]:
    read_header(folder)
    if not (files := sorted(folder.glob("games-*.jsonl"))):
        raise YukonError(f"the recording {folder} holds no games yet")
    return files


def recorded_games(folder: str | PathLike[str]) -> Iterator[Record]:
    """The games of a recording, one at a time."""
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
        raise YukonError(f"the agent failed: {played.error}")
    record = {"moves": played.moves, "won": played.outcome == "won", "outcome": played.outcome}
    if not (analyses := questioned.analyses):
        return record
    chances = [None if seen.win_chance is None else round(float(seen.win_chance), 4) for seen in analyses]
    return record | {"preferences": list(map(_preferences, analyses)), "win_chances": chances}


def _solved(budget: dict[str, int], game: Game, _seed: int) -> Record:
    solution = solve(game, **budget)
    return {"moves": solution.moves, "won": bool(solution.moves), "outcome": solution.verdict}


def _player(agent: str) -> Any:
    name, options = split_options(agent)
    if name == SOLVER:
        return functools.partial(_solved, solver_options(options))
    return functools.partial(_played, load(agent))


def _piece(header: Header, numbers: range) -> tuple[range, str]:
    play, lines = _player(header.agent), []
    env = YukonVectorEnv(len(numbers), foundation_return=header.foundation_return)
    env.reset(seed=_FIRST_SHUFFLE + (header.seed << 32) + numbers.start)
    for number, position in zip(numbers, env.positions, strict=True):
        game = Game(Board.of(position), header.foundation_return)
        record = identity(f"shuffle {number + 1}", game.text(), header.foundation_return) | play(game, number)
        lines.append(json.dumps(record, separators=(",", ":")) + "\n")
    return numbers, "".join(lines)


def _file(folder: Path, numbers: range) -> Path:
    return folder / f"games-{numbers.start // PIECE_GAMES:06}.jsonl"


def _holds(folder: Path, numbers: range) -> bool:
    return (file := _file(folder, numbers)).exists() and file.read_bytes().count(b"\n") >= len(numbers)


def _check_folder(folder: Path, header: Header) -> None:
    for name, value in () if is_unused(folder) else read_header(folder):
        if value != getattr(header, name):
            raise YukonError(f"cannot add to the recording in {folder}: it has {name} = {value}")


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
    """Record an agent, or `solver`, until `out` holds this many games. What it holds already is not played again."""
    folder, games = user_path(out), whole_number("games", games, 1, MOST_GAMES)
    header = Header(
        format=RECORDING_FORMAT,
        agent=fspath(agent),
        seed=whole_number("seed", seed, 0, 2**32 - 1),
        foundation_return=flag("foundation_return", foundation_return),
    )
    _check_folder(folder, header)
    _player(header.agent)  # before the folder is made, so that a wrong name leaves nothing behind
    with spread_over(workers, scheduler) as spread, claimed(folder):
        _check_folder(folder, header)
        every = (range(first, min(first + PIECE_GAMES, games)) for first in range(0, games, PIECE_GAMES))
        due = [numbers for numbers in every if not _holds(folder, numbers)]
        with tqdm(total=games, initial=games - sum(map(len, due)), unit="game", mininterval=1) as bar:
            for numbers, lines in spread(isolated(functools.partial(_piece, header, part)) for part in due):
                if not (folder / RECORDING_FILE).exists():  # only now, so that a failing agent does not own the folder
                    write_json(folder / RECORDING_FILE, header.model_dump() | {"versions": versions()})
                write_atomically(_file(folder, numbers), lines)
                bar.update(len(numbers))
    return folder
