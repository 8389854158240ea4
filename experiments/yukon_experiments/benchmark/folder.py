"""A benchmark's folder: `bench.json` says what is to be played, and `games.jsonl` grows as it is."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from yukon_agents.stored import Versioned, damaged, read_versioned
from yukon_env import MAX_STEPS, Game
from yukon_env.core.cards import CARDS
from yukon_experiments.games.deal_lists import Deal, stored_deals
from yukon_experiments.games.playing import FAULTS, ending
from yukon_experiments.games.records import LINE_LIMIT, Record, identity, read_records, start_of
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.storage import replacing, write_json

BENCH_FORMAT = 2
PLAN_FILE, GAMES_FILE = "bench.json", "games.jsonl"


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


class Player(BaseModel):
    name: str
    options: dict[str, Any]
    fingerprint: str
    recipe: dict[str, Any] | None
    games: str | list[str] = ""  # what it is to play: deals, or the names of boards

    def planned(self) -> list[Deal]:
        return list(stored_deals(self.games) if isinstance(self.games, str) else self.games)


class Plan(Versioned):
    agents: dict[str, Player]  # by label
    deals: str | None  # those of all agents together
    boards: dict[str, str] | None
    seed: int
    foundation_return: bool
    timeout: float | None
    versions: dict[str, str]
    judge: str | None = None  # of luck

    def games(self) -> list[Deal]:
        return list(self.boards or stored_deals(self.deals or ""))

    def game(self, deal: Deal) -> Record:
        return identity(deal, self.boards[str(deal)] if self.boards else None, self.foundation_return)


class StoredGame(BaseModel):
    agent: str
    deal: int | str
    won: bool
    outcome: str
    moves: list[str]
    seconds: Annotated[FiniteFloat, Field(ge=0, le=1e9)]
    turned: int
    error: str | None = None
    adjusted: Annotated[FiniteFloat, Field(ge=-CARDS, le=CARDS)] | None = None
    judge: str | None = None  # that gave `adjusted`


def read_plan(folder: Path) -> Plan:
    """In today's format."""
    plan = read_versioned(folder / PLAN_FILE, Plan, BENCH_FORMAT, "benchmark")
    for player in plan.agents.values() if plan.format == 1 else ():
        player.games = plan.deals or list(plan.boards or ())
        if player.name in _FORMAT_1_BUILT_IN:
            player.options = _FORMAT_1_BUILT_IN[player.name] | {"version": 1} | player.options
        elif player.recipe:
            player.options = _FORMAT_1_RUN | player.options
    plan.format = BENCH_FORMAT
    return plan


def write_plan(folder: Path, plan: Plan) -> None:
    write_json(folder / PLAN_FILE, plan.model_dump())


def replayed(game: Record, moves: list[str]) -> tuple[Game, int]:
    """The end of a game, and how many cards were turned on the way."""
    end = start_of(game)
    hidden = end.face_down
    for move in moves:
        end.play(move)
    return end, hidden - end.face_down


def _check(plan: Plan, record: Record, game: StoredGame) -> None:
    """Raises ValueError unless the rules bear the line out."""
    start = plan.game(game.deal)
    if any(record.get(key, value) != value for key, value in start.items()):
        raise ValueError("its board or return rule is not the benchmark's")
    end, turned = replayed(start, game.moves)
    if plan.agents[game.agent].name == SOLVER and game.outcome in ("lost", "unknown"):
        ended = not game.moves
    else:
        ended = game.outcome in (*FAULTS, ending(end) or (len(game.moves) == MAX_STEPS and "truncated"))
    won = end.won and (bool(game.moves) or game.outcome not in FAULTS)  # an agent can fail on a board that is won
    if not (ended and won == game.won == (game.outcome == "won") and turned == game.turned):
        raise ValueError("its moves do not give its result")


def read_games(folder: Path) -> Iterator[StoredGame]:
    """Each is replayed by the rules first."""
    plan, file = read_plan(folder), folder / GAMES_FILE
    places = {deal: place for place, deal in enumerate(plan.games())}
    seen = {label: bytearray(len(places)) for label in plan.agents}
    for record in read_records(file) if file.exists() else ():
        try:
            if isinstance(error_text := record.get("error"), str):  # release 1 stored lone surrogates
                record["error"] = error_text.encode(errors="backslashreplace").decode()
            game = StoredGame.model_validate(record)
        except ValidationError as error:
            raise damaged(file, error) from None
        try:
            if game.agent not in seen or game.deal not in places or seen[game.agent][places[game.deal]]:
                raise ValueError("it is there twice, or does not belong to this benchmark")
            _check(plan, record, game)
        except ValueError as error:
            raise damaged(file, ValueError(f"{game.agent} on {game.deal}: {error}")) from None
        seen[game.agent][places[game.deal]] = True
        yield game


def amend_games(folder: Path, changes: dict[tuple[str, Deal], Record]) -> None:
    """Add fields to stored games, by agent and deal."""
    with replacing(folder / GAMES_FILE) as stream:
        for record in read_records(folder / GAMES_FILE):
            stream.write((json.dumps(record | changes.get((record["agent"], record["deal"]), {})) + "\n").encode())


def _mend_end(stream: Any) -> None:
    """Drop a last line that was cut short, or end one that is whole."""
    start = stream.seek(max(0, stream.seek(0, 2) - LINE_LIMIT))
    tail = stream.read()
    if last := tail[tail.rfind(b"\n") + 1 :]:
        try:
            json.loads(last)
        except ValueError:
            stream.truncate(start + len(tail) - len(last))
        else:
            stream.write(b"\n")


@contextmanager
def appending(folder: Path) -> Iterator[Any]:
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
