"""`bench`: every agent plays every deal."""

import functools
import math
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm import tqdm

from yukon_env.errors import YukonError, excerpt, flag, whole_number
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.entrants import Entrant, enter, forget_agent
from yukon_experiments.benchmark.report import write_report
from yukon_experiments.benchmark.summary import Summary
from yukon_experiments.games.deal_lists import Deal, checked_boards, checked_deals, deals_text
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.games.records import Record, identity, start_of
from yukon_experiments.support.storage import claimed, is_unused, versions, write_json
from yukon_experiments.support.workers import Batches, Spread, in_this_process, spread_over

MOST_GAMES = 10_000_000  # agents times deals
_GAMES_REPLAYED = 3  # to see whether a live agent is still the same


def _verified(record: Record) -> Record:
    """Replay the game by the rules, whoever played it, and add how many cards it turned."""
    game = start_of(record)
    hidden = game.face_down
    for move in record["moves"]:
        game.play(move)
    if game.won != record["won"]:
        if record["outcome"] not in FAULTS:
            raise AssertionError(f"the moves of {record['agent']} on {record['deal']} do not give its result")
        del record["moves"][-1:]  # the winning move came just as time ran out
    return record | {"turned": hidden - game.face_down}


def _game(plan: folder.Plan, deal: Deal) -> Record:
    return identity(deal, plan.boards[str(deal)] if plan.boards else None, plan.foundation_return)


def _already_played(out: Path, plan: folder.Plan, entrants: list[Entrant]) -> dict[str, bytearray]:
    """By agent, a byte for each deal. A live agent has no fingerprint, so it must play its first games alike."""
    places = {deal: place for place, deal in enumerate(plan.games())}
    played = {entrant.label: bytearray(len(places)) for entrant in entrants}
    unchecked = {entrant.label: [entrant] * _GAMES_REPLAYED for entrant in entrants if entrant.live}
    for game in folder.read_games(out):
        played[game.agent][places[game.deal]] = True
        if unchecked.get(game.agent) and game.outcome not in FAULTS:
            [again] = unchecked[game.agent].pop().play([_game(plan, game.deal)], plan.seed, plan.timeout)
            if again["moves"] != game.moves:
                raise YukonError(
                    f"cannot resume the benchmark in {out}: {game.agent} now plays {game.deal} differently"
                )
    return played


def _play(entrant: Entrant, plan: folder.Plan, played: bytearray, spread: Spread) -> Iterator[Record]:
    games = (_game(plan, deal) for deal, done in zip(plan.games(), played, strict=True) if not done)
    spread, batches = in_this_process if entrant.live else spread, Batches()
    cut = ([game] for game in games) if spread is in_this_process else batches.cut(games)
    for records in spread(functools.partial(entrant.play, batch, plan.seed, plan.timeout) for batch in cut):
        for record in records:
            batches.note(record["seconds"])
            yield _verified(record)


def bench(
    agents: Any,
    deals: str | int | Iterable[int] | None = None,
    *,
    boards: Mapping[str, str] | Iterable[str | PathLike[str]] | None = None,
    out: str | PathLike[str] | None = None,
    seed: int = 0,
    foundation_return: bool = True,
    timeout: float | None = None,
    workers: int = 1,
    scheduler: str | None = None,
) -> Summary:
    """Play the games that `out` does not hold yet, and write its summary and report. Without `out`, keep nothing.

    `agents` is a list of names and agent objects, or a dict of them by label. Objects play in this process.
    """
    if (deals is None) == (boards is None):
        raise YukonError("give either deals or boards")
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise YukonError(f"timeout must be a positive number of seconds, not {excerpt(timeout)}")
    plan = folder.Plan(
        format=folder.BENCH_FORMAT,
        deals=None if deals is None else deals_text(checked_deals(deals)),
        boards=None if boards is None else checked_boards(boards),
        seed=whole_number("seed", seed, 0),
        foundation_return=flag("foundation_return", foundation_return),
        timeout=timeout and min(timeout, 1e6),
        versions=versions(),
        agents={},
    )
    entrants = enter(agents)
    plan.agents = {entrant.label: folder.Player(**entrant.description()) for entrant in entrants}
    if (total := len(entrants) * len(plan.games())) > MOST_GAMES:
        raise YukonError(f"too many games: the limit is {MOST_GAMES:,}")
    with ExitStack() as stack:
        stack.callback(forget_agent)
        modules = [entrant.module for entrant in entrants if entrant.module]
        spread = stack.enter_context(spread_over(workers, scheduler, modules))
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        if not is_unused(home):
            folder.check_resumable(home, plan)
        stack.enter_context(claimed(home))
        if is_unused(home):
            write_json(home / folder.PLAN_FILE, plan.model_dump())
        played = _already_played(home, plan, entrants)
        done = sum(map(sum, played.values()))
        with folder.appending(home) as append, tqdm(total=total, initial=done, unit="game", mininterval=1) as bar:
            for entrant in entrants:
                bar.set_description(entrant.label, refresh=False)
                for record in _play(entrant, plan, played[entrant.label], spread):
                    append(record)
                    bar.update()
        summary = Summary.read([home])
        if out is not None:
            write_report(summary, home)
        return summary
