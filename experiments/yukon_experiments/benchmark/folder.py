"""A benchmark's folder: `bench.json` says what is to be played, and `games.jsonl` gets a line for each game."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from yukon_agents.stored import damaged, read_versioned
from yukon_env import MAX_STEPS, Game, YukonError
from yukon_env.constants import CARDS
from yukon_env.rules import STANDARD_RULES, Rules
from yukon_experiments.games.deal_lists import Deal, stored_deals
from yukon_experiments.games.playing import FAULTS, ending, printable
from yukon_experiments.games.records import (
    LINE_LIMIT,
    HeaderWithRules,
    Record,
    game_record,
    is_torn,
    read_records,
    rules_of,
    start_of,
)
from yukon_experiments.games.same_agent import AgentDescription
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.storage import replacing, write_json

BENCH_FORMAT = 4
SETUP_FILE, GAMES_FILE = "bench.json", "games.jsonl"
MAX_AGENTS = 100
_FROZEN_STRIDE = 101  # one in this many games of a frozen folder is replayed
# The built-in agents of formats 1 to 3, which did not declare their traits.
_OLD_SEARCHES = ("mc", "mcts", "hindsight", "search", "ppo-search")
_OLD_BUILT_IN = ("random", "greedy", "ppo", SOLVER, *_OLD_SEARCHES)

Seconds = Annotated[FiniteFloat, Field(ge=0, le=1e9)]


class Player(AgentDescription):
    """An agent's entry in `bench.json`.

    Attributes:
        games: What it is to play: deals as text, or the names of boards.
        rules: The benchmark's rules, which `read_setup` copies here.
    """

    games: str | list[str] = ""
    rules: Rules = Field(STANDARD_RULES, exclude=True)

    def planned(self) -> list[Deal]:
        """Return the deals or board names that the agent is to play."""
        return list(stored_deals(self.games) if isinstance(self.games, str) else self.games)


class Setup(HeaderWithRules):
    """The content of `bench.json`.

    Attributes:
        agents: The agents, by label.
        deals: The deals of all agents together, as text, or None in a benchmark of boards.
        boards: The board texts by name, or None in a benchmark of deals.
        seed: The seed for every agent's `reset`.
        timeout: The time limit for a game, in seconds.
        versions: The versions of the code that created the folder.
        judge: The baseline that gives the luck-adjusted scores, or "exact" in Mini Yukon.
        frozen: The digest of `games.jsonl` in a folder that is final. All its games have been checked.
    """

    agents: dict[str, Player]
    deals: str | None
    boards: dict[str, str] | None
    seed: int
    timeout: float | None
    versions: dict[str, str]
    judge: str | None = None
    frozen: str | None = None

    def games(self) -> list[Deal]:
        """Return the deals or board names of all agents together."""
        return list(self.boards or stored_deals(self.deals or ""))

    def game(self, deal: Deal) -> Record:
        """Return the record from which `start_of` creates one of the games."""
        return game_record(deal, self.boards[str(deal)] if self.boards else None, self.rules)


class StoredGame(BaseModel):
    """A line of `games.jsonl`. docs/benchmarks.md describes the fields."""

    agent: str
    deal: int | str
    won: bool
    outcome: str
    moves: list[str]
    seconds: Seconds
    cpu_seconds: Seconds | None = None  # unknown in formats 1 and 2, or if the agent's process died
    work: dict[str, int | FiniteFloat] = Field(default_factory=dict)
    turned: int
    error: str | None = None
    adjusted: Annotated[FiniteFloat, Field(ge=-CARDS, le=CARDS)] | None = None
    optimum: FiniteFloat | None = None
    regret: FiniteFloat | None = None
    move_regrets: list[FiniteFloat] | None = None
    judge: str | None = None
    checksum: str | None = None  # missing in formats 1 and 2


def _upgrade(player: Player, setup: Setup) -> None:
    """Fill in what the formats before 4 did not store about an agent."""
    if setup.format == 1:
        player.games = setup.deals or list(setup.boards or ())
        if player.name in _OLD_BUILT_IN:
            player.options = {"version": 1} | player.options
    player.versions = player.versions or setup.versions
    if player.name in _OLD_BUILT_IN or player.recipe:
        has_budget = any(player.options.get(name) is not None for name in ("budget", "seconds"))
        player.searches = has_budget or player.name in _OLD_SEARCHES
        player.learned = bool(player.recipe or player.options.get("evaluator"))
    elif setup.format < 3:
        player.weights = None  # the digest also covered the user's source file


def read_setup(folder: Path) -> Setup:
    """Read a benchmark's `bench.json` of any format, and return it in the current one.

    Raises:
        YukonError: If the file is missing or damaged.
    """
    setup = read_versioned(folder / SETUP_FILE, Setup, BENCH_FORMAT, "benchmark")
    for player in setup.agents.values():
        player.rules = setup.rules
        if setup.format < BENCH_FORMAT:
            _upgrade(player, setup)
    setup.format = BENCH_FORMAT
    return setup


def write_setup(folder: Path, setup: Setup) -> None:
    """Replace `bench.json`."""
    write_json(folder / SETUP_FILE, setup.model_dump())


def _games_digest(folder: Path) -> str:
    return hashlib.sha256((folder / GAMES_FILE).read_bytes().replace(b"\r\n", b"\n")).hexdigest()  # Git may add CRs


def freeze(folder: Path) -> None:
    """Mark a folder as final. The caller must have checked all its games."""
    write_setup(folder, read_setup(folder).model_copy(update={"frozen": _games_digest(folder)}))


def is_as_frozen(folder: Path, setup: Setup) -> bool:
    """Return whether the folder is frozen and its games have not changed since."""
    return bool(setup.frozen) and (folder / GAMES_FILE).exists() and setup.frozen == _games_digest(folder)


def replayed(game: Record, moves: list[str]) -> tuple[Game, int]:
    """Play the moves from a stored start, and return the final game and the number of cards that were turned."""
    end = start_of(game)
    hidden = end.face_down
    for move in moves:
        end.play(move)
    return end, hidden - end.face_down


def _check(setup: Setup, record: Record, game: StoredGame) -> None:
    """Raise `ValueError` unless replaying a stored game gives its stored result."""
    start = setup.game(game.deal)
    if rules_of(start | record) != setup.rules or record.get("board", start.get("board")) != start.get("board"):
        raise ValueError("its board or its rules are not the benchmark's")
    end, turned = replayed(start, game.moves)
    if setup.agents[game.agent].name == SOLVER and game.outcome in ("lost", "unknown"):
        ended = not game.moves
    else:
        ended = game.outcome in (*FAULTS, ending(end) or (len(game.moves) == MAX_STEPS and "truncated"))
    won = end.won and (bool(game.moves) or game.outcome not in FAULTS)  # an agent can fail on a board that is won
    if not (ended and won == game.won == (game.outcome == "won") and turned == game.turned):
        raise ValueError(f"its moves do not give its result, {game.outcome!r} with {game.turned} cards turned")


def read_games(folder: Path, replay: bool = True) -> Iterator[StoredGame]:
    """Read a benchmark's games, one at a time.

    Args:
        folder: The benchmark's folder.
        replay: Whether to check each game by replaying it. In a frozen folder, only a sample is replayed.

    Raises:
        YukonError: If a game is damaged, is stored twice, or does not belong to the benchmark.
    """
    setup, file = read_setup(folder), folder / GAMES_FILE
    places = {deal: place for place, deal in enumerate(setup.games())}
    seen = {label: bytearray(len(places)) for label in setup.agents}
    stride = _FROZEN_STRIDE if is_as_frozen(folder, setup) else 1
    for number, record in enumerate(read_records(file) if file.exists() else ()):
        try:
            if isinstance(record.get("error"), str):  # format 1 stored lone surrogates
                record["error"] = printable(record["error"])
            game = StoredGame.model_validate(record)
        except ValidationError as error:
            raise YukonError(f"{damaged(file, error)}, in game {number + 1}") from None
        try:
            if game.agent not in seen or game.deal not in places:
                raise ValueError(f"{SETUP_FILE} has no agent {game.agent!r} or no deal {game.deal!r}")
            if seen[game.agent][places[game.deal]]:
                raise ValueError("it is stored twice")
            if replay and number % stride == 0:
                _check(setup, record, game)
        except ValueError as error:
            raise damaged(file, ValueError(f"{game.agent} on {game.deal}: {error}")) from None
        seen[game.agent][places[game.deal]] = True
        yield game


def amend_games(folder: Path, changes: dict[tuple[str, Deal], Record], whole: bool = False) -> None:
    """Rewrite `games.jsonl` with some of its games changed.

    Args:
        folder: The benchmark's folder, which the caller has locked.
        changes: New fields, by agent and deal.
        whole: Whether each change replaces its game, instead of adding to it.
    """
    with replacing(folder / GAMES_FILE) as stream:
        for record in read_records(folder / GAMES_FILE):
            change = changes.get((record["agent"], record["deal"]), {})
            stream.write((json.dumps(change if whole and change else record | change) + "\n").encode())


def _fix_last_line(stream: BinaryIO) -> None:
    """Drop a last line that an interruption cut short, or add the newline that a complete one lacks."""
    start = stream.seek(max(0, stream.seek(0, 2) - LINE_LIMIT))
    tail = stream.read()
    if last := re.split(b"[\r\n]", tail)[-1]:
        if is_torn(last.decode("utf-8-sig", "replace")):
            stream.truncate(start + len(tail) - len(last))
        else:
            stream.write(b"\n")


@contextmanager
def appending(folder: Path) -> Iterator[Callable[[Record], None]]:
    """Open `games.jsonl` for appending.

    Yields:
        A function that adds a game to the file. It writes a whole line, or raises `OSError` and writes nothing.
    """

    def append(record: Record) -> None:
        line, size = (json.dumps(record) + "\n").encode(), stream.seek(0, 2)
        try:
            while line:
                line = line[stream.write(line) :]
        except OSError as error:
            stream.truncate(size)
            raise OSError(error.errno, error.strerror, stream.name) from None

    with (folder / GAMES_FILE).open("a+b", buffering=0) as stream:
        _fix_last_line(stream)
        yield append
