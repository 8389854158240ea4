"""A benchmark's folder: `bench.json` says what is to be played, and `games.jsonl` grows as it is."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, ValidationError, computed_field, model_validator

from yukon_agents.stored import Versioned, damaged, read_versioned
from yukon_env import MAX_STEPS, Game, YukonError
from yukon_env.constants import CARDS
from yukon_env.rules import DEALT_FACE_DOWN, STANDARD_RULES, Rules
from yukon_experiments.games.deal_lists import Deal, stored_deals
from yukon_experiments.games.playing import FAULTS, ending
from yukon_experiments.games.records import LINE_LIMIT, Record, identity, is_torn, read_records, start_of
from yukon_experiments.games.same_agent import AgentDescription
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.storage import replacing, write_json

BENCH_FORMAT = 4
SETUP_FILE, GAMES_FILE = "bench.json", "games.jsonl"
MAX_AGENTS = 100
_FROZEN_STRIDE = 101  # of a frozen folder's games, one in this many is replayed

Seconds = Annotated[FiniteFloat, Field(ge=0, le=1e9)]
Probability = Annotated[FiniteFloat, Field(ge=-1e-3, le=1 + 1e-3)]

# Format 1 stored only the options that were given. These were the defaults.
_FORMAT_1_RUN = {"weights": "best", "budget": None, "horizon": 5, "guesses": 64}
_FORMAT_1_BUILT_IN: dict[str, dict[str, Any]] = {
    "random": {},
    "greedy": {},
    "search": {"budget": 200, "horizon": 5},
    "ppo": {"guesses": 256},
    "ppo-search": {"budget": 400, "horizon": 5},
    "solver": {"nodes": 10_000_000, "megabytes": 700},
}


class Player(AgentDescription):
    """An agent in `bench.json`."""

    games: str | list[str] = ""  # what it is to play: deals, or the names of boards
    rules: Rules = Field(STANDARD_RULES, exclude=True)  # the benchmark's

    @property
    def face_down(self) -> int:
        return self.rules.face_down

    def planned(self) -> list[Deal]:
        return list(stored_deals(self.games) if isinstance(self.games, str) else self.games)


class Setup(Versioned):
    """`bench.json`."""

    agents: dict[str, Player]  # by label
    deals: str | None  # those of all agents together
    boards: dict[str, str] | None
    seed: int
    rules: Rules
    timeout: float | None
    versions: dict[str, str]
    judge: str | None = None  # of luck
    frozen: str | None = None  # the digest of games that were all checked, and to which nothing is ever written again

    @model_validator(mode="before")
    @classmethod
    def _gather_rules(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "rules" not in fields:
            return fields | {
                "rules": {name: fields[name] for name in ("foundation_return", "face_down") if name in fields}
            }
        return fields

    @computed_field
    def foundation_return(self) -> bool:
        return self.rules.foundation_return

    @computed_field
    def face_down(self) -> int:
        return self.rules.face_down

    def games(self) -> list[Deal]:
        return list(self.boards or stored_deals(self.deals or ""))

    def game(self, deal: Deal) -> Record:
        return identity(deal, self.boards[str(deal)] if self.boards else None, self.foundation_return, self.face_down)


class StoredGame(BaseModel):
    """A line of `games.jsonl`."""

    agent: str
    deal: int | str
    won: bool
    outcome: str
    moves: list[str]
    seconds: Seconds
    cpu_seconds: Seconds | None = None  # not known in formats 1 and 2, nor if the agent's process died
    work: dict[str, int | FiniteFloat] = Field(default_factory=dict)
    turned: int
    error: str | None = None
    adjusted: Annotated[FiniteFloat, Field(ge=-CARDS, le=CARDS)] | None = None
    optimum: Probability | None = None
    regret: FiniteFloat | None = None
    move_regrets: list[Probability] | None = None
    judge: str | None = None  # that gave `adjusted`
    checksum: str | None = None  # of that score and what it was made from; not in formats 1 and 2


def read_setup(folder: Path) -> Setup:
    """In today's format."""
    setup = read_versioned(folder / SETUP_FILE, Setup, BENCH_FORMAT, "benchmark")
    for player in setup.agents.values() if setup.format == 1 else ():
        player.games = setup.deals or list(setup.boards or ())
        if player.name in _FORMAT_1_BUILT_IN:
            player.options = _FORMAT_1_BUILT_IN[player.name] | {"version": 1} | player.options
        elif player.recipe:
            player.options = _FORMAT_1_RUN | player.options
    for player in setup.agents.values():
        player.rules, player.versions = setup.rules, player.versions or setup.versions
    setup.format = BENCH_FORMAT
    return setup


def write_setup(folder: Path, setup: Setup) -> None:
    """Replace `bench.json`."""
    write_json(folder / SETUP_FILE, setup.model_dump())


def _games_digest(folder: Path) -> str:
    return hashlib.sha256((folder / GAMES_FILE).read_bytes().replace(b"\r\n", b"\n")).hexdigest()  # Git may add CRs


def freeze(folder: Path) -> None:
    """Mark the games, which have just been checked, as final."""
    write_setup(folder, read_setup(folder).model_copy(update={"frozen": _games_digest(folder)}))


def is_as_frozen(folder: Path, setup: Setup) -> bool:
    """Whether the folder is frozen, and its games have not been touched since."""
    return bool(setup.frozen) and (folder / GAMES_FILE).exists() and setup.frozen == _games_digest(folder)


def replayed(game: Record, moves: list[str]) -> tuple[Game, int]:
    """The end of a game, and how many cards were turned on the way."""
    end = start_of(game)
    hidden = end.face_down
    for move in moves:
        end.play(move)
    return end, hidden - end.face_down


def _check(setup: Setup, record: Record, game: StoredGame) -> None:
    """Raises ValueError unless the rules bear the line out."""
    start = setup.game(game.deal)
    rules_differ = any(record.get(key, value) != value for key, value in start.items())
    if rules_differ or record.get("face_down", DEALT_FACE_DOWN) != setup.face_down:
        raise ValueError("its board, face-down cards or return rule are not the benchmark's")
    end, turned = replayed(start, game.moves)
    if setup.agents[game.agent].name == SOLVER and game.outcome in ("lost", "unknown"):
        ended = not game.moves
    else:
        ended = game.outcome in (*FAULTS, ending(end) or (len(game.moves) == MAX_STEPS and "truncated"))
    won = end.won and (bool(game.moves) or game.outcome not in FAULTS)  # an agent can fail on a board that is won
    if not (ended and won == game.won == (game.outcome == "won") and turned == game.turned):
        raise ValueError(f"its moves do not give its result, {game.outcome!r} with {game.turned} cards turned")


def read_games(folder: Path, replay: bool = True) -> Iterator[StoredGame]:
    """With `replay`, each is replayed by the rules first; in a frozen folder, only a sample is."""
    setup, file = read_setup(folder), folder / GAMES_FILE
    places = {deal: place for place, deal in enumerate(setup.games())}
    seen = {label: bytearray(len(places)) for label in setup.agents}
    stride = _FROZEN_STRIDE if is_as_frozen(folder, setup) else 1
    for number, record in enumerate(read_records(file) if file.exists() else ()):
        try:
            if isinstance(error_text := record.get("error"), str):  # format 1 stored lone surrogates
                record["error"] = error_text.encode(errors="backslashreplace").decode()
            game = StoredGame.model_validate(record)
        except ValidationError as error:
            raise YukonError(f"{damaged(file, error)}, in game {number + 1}") from None
        try:
            if game.agent not in seen or game.deal not in places:
                raise ValueError(f"{SETUP_FILE} has no agent {game.agent!r} or no deal {game.deal!r}")
            if seen[game.agent][places[game.deal]]:
                raise ValueError("it is there twice")
            if replay and number % stride == 0:
                _check(setup, record, game)
        except ValueError as error:
            raise damaged(file, ValueError(f"{game.agent} on {game.deal}: {error}")) from None
        seen[game.agent][places[game.deal]] = True
        yield game


def amend_games(folder: Path, changes: dict[tuple[str, Deal], Record], whole: bool = False) -> None:
    """Add fields to stored games, by agent and deal; or with `whole`, put other games in their places."""
    with replacing(folder / GAMES_FILE) as stream:
        for record in read_records(folder / GAMES_FILE):
            change = changes.get((record["agent"], record["deal"]), {})
            stream.write((json.dumps(change if whole and change else record | change) + "\n").encode())


def _mend_end(stream: Any) -> None:
    """Drop a last line that is torn, or end any other."""
    start = stream.seek(max(0, stream.seek(0, 2) - LINE_LIMIT))
    tail = stream.read()
    if last := re.split(b"[\r\n]", tail)[-1]:
        if is_torn(last.decode("utf-8-sig", "replace")):
            stream.truncate(start + len(tail) - len(last))
        else:
            stream.write(b"\n")


@contextmanager
def appending(folder: Path) -> Iterator[Callable[[Record], None]]:
    """Gives a function that adds a game to the file: a whole line, or nothing."""

    def append(record: Record) -> None:
        line, size = (json.dumps(record) + "\n").encode(), stream.seek(0, 2)
        try:
            while line:
                line = line[stream.write(line) :]
        except OSError as error:
            stream.truncate(size)
            raise OSError(error.errno, error.strerror, stream.name) from None

    with (folder / GAMES_FILE).open("a+b", buffering=0) as stream:
        _mend_end(stream)
        yield append
