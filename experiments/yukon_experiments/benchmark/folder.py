"""A benchmark's folder: `bench.json` says what is to be played, and `games.jsonl` grows as it is."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from yukon_agents.stored import Versioned, damaged, read_versioned
from yukon_env import YukonError
from yukon_env.errors import excerpt
from yukon_experiments.games.deal_lists import Deal, checked_deals
from yukon_experiments.games.records import LINE_LIMIT, Record, read_records

BENCH_FORMAT = 1
PLAN_FILE, GAMES_FILE = "bench.json", "games.jsonl"


class Player(BaseModel):
    name: str
    options: dict[str, Any]
    fingerprint: str
    recipe: dict[str, Any] | None


class Plan(Versioned):
    agents: dict[str, Player]  # by label
    deals: str | None
    boards: dict[str, str] | None
    seed: int
    foundation_return: bool
    timeout: float | None
    versions: dict[str, str]

    def games(self) -> list[Deal]:
        return list(self.boards or checked_deals(self.deals or ""))


class StoredGame(BaseModel):
    agent: str
    deal: int | str
    won: bool
    outcome: str
    moves: list[str]
    seconds: float
    turned: int
    error: str | None = None


def read_plan(folder: Path) -> Plan:
    return read_versioned(folder / PLAN_FILE, Plan, BENCH_FORMAT, "benchmark")


def check_resumable(folder: Path, plan: Plan) -> None:
    stored = read_plan(folder)
    changes = [
        f"{name} was {excerpt(getattr(stored, name))}"
        for name in ("deals", "boards", "seed", "foundation_return", "timeout")
        if getattr(stored, name) != getattr(plan, name)
    ]
    if stored.agents.keys() != plan.agents.keys():
        changes.append(f"the agents were {', '.join(stored.agents)}")
    for label in stored.agents.keys() & plan.agents.keys():
        before, now = stored.agents[label], plan.agents[label]
        if (before.name, before.options, before.fingerprint) != (now.name, now.options, now.fingerprint):
            changes.append(f"the weights, code or options of {label} have changed")
    if changes:
        raise YukonError(f"cannot resume the benchmark in {folder}: {'; '.join(changes)}. Choose another --out")


def read_games(folder: Path) -> Iterator[StoredGame]:
    plan = read_plan(folder)
    file, places = folder / GAMES_FILE, {deal: place for place, deal in enumerate(plan.games())}
    seen = {label: bytearray(len(places)) for label in plan.agents}
    for record in read_records(file) if file.exists() else ():
        try:
            game = StoredGame.model_validate(record)
        except ValidationError as error:
            raise damaged(file, error) from None
        if game.agent not in seen or game.deal not in places or seen[game.agent][places[game.deal]]:
            raise damaged(file, ValueError(f"{game.agent} on {game.deal} is there twice, or does not belong to it"))
        seen[game.agent][places[game.deal]] = True
        yield game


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
