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
from yukon_experiments.benchmark.entrants import Entrant, enter, labelled
from yukon_experiments.benchmark.judging import checked_luck, judge_games
from yukon_experiments.benchmark.report import write_report
from yukon_experiments.benchmark.resuming import already_played, extended, in_stored_versions
from yukon_experiments.benchmark.summary import Summary
from yukon_experiments.games.deal_lists import MOST_DEALS, Deal, checked_boards, checked_deals, deals_text
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.games.records import Record
from yukon_experiments.support.storage import claimed, is_unused, versions
from yukon_experiments.support.typed import user_path
from yukon_experiments.support.workers import Batches, Spread, in_this_process, spread_over

MOST_GAMES = 10_000_000  # agents times deals
JOINT_REPORT = Path("results/report")


def _verified(record: Record) -> Record:
    """Replay the game by the rules, whoever played it, and add how many cards it turned."""
    end, turned = folder.replayed(record, record["moves"])
    if end.won != record["won"]:
        if record["outcome"] not in FAULTS:
            raise AssertionError(f"the moves of {record['agent']} on {record['deal']} do not give its result")
        del record["moves"][-1:]  # the fault came with the winning move
    return record | {"turned": turned}


def _checked_losses(losses: int | None) -> int | None:
    return losses if losses is None else whole_number("losses", losses, 0, MOST_DEALS)


def _play(entrant: Entrant, plan: folder.Plan, deals: list[Deal], spread: Spread) -> Iterator[Record]:
    games, batches, here = map(plan.game, deals), Batches(), entrant.live is not None
    cut = batches.cut(games) if spread.client and not here else ([game] for game in games)
    tasks = (functools.partial(entrant.play, batch, plan.seed, plan.timeout) for batch in cut)
    for records in in_this_process(tasks) if here else spread(tasks):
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
    luck: str | None = None,
    labels: Iterable[str] | None = None,
    losses: int | None = None,
) -> Summary:
    """Play the games that `out` does not hold yet, and write its summary and report. Without `out`, keep nothing.

    `agents` is a list of names and agent objects, or a dict of them by label. Objects play in this process.
    `losses` is how many lost games of each are examined for their cause: by default a few, if there is a report.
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
    agents, luck, asked = labelled(agents, labels), checked_luck(luck), plan.games()
    losses = 0 if losses is None and out is None else _checked_losses(losses)
    if len(agents) * len(asked) > MOST_GAMES:
        raise YukonError(f"too many games: the limit is {MOST_GAMES:,}")
    with ExitStack() as stack:
        home = user_path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        if not is_unused(home):  # before it is claimed, so that no lock file is left in a folder that is not ours
            agents = in_stored_versions(home, agents)
        spread = stack.enter_context(spread_over(workers))
        entrants = enter(agents, None if scheduler else spread)
        if scheduler is not None:
            spread = stack.enter_context(
                spread_over(workers, scheduler, {file for entrant in entrants for file in entrant.code.files()})
            )
        games = plan.deals or list(plan.boards or ())
        plan.agents = {entrant.label: folder.Player(**entrant.description(), games=games) for entrant in entrants}
        stack.enter_context(claimed(home))
        played: dict[str, set[Deal]] = {}
        if not is_unused(home):
            plan = extended(home, plan, entrants)
            played = already_played(home, plan, entrants, spread)
        folder.write_plan(home, plan)
        due = [[deal for deal in asked if deal not in played.get(entrant.label, ())] for entrant in entrants]
        total = len(entrants) * len(asked)
        with (
            folder.appending(home) as append,
            tqdm(total=total, initial=total - sum(map(len, due)), unit="game", mininterval=1) as bar,
        ):
            for entrant, deals_due in zip(entrants, due, strict=True):
                bar.set_description(entrant.label, refresh=False)
                for record in _play(entrant, plan, deals_due, spread):
                    append(record)
                    bar.update()
        judge_games(home, luck, spread if workers > 1 or scheduler else None)
        summary = Summary.read([home], luck != "off", losses=losses)
        if out is not None:
            write_report(summary, home)
        return summary


def report(
    folders: str | PathLike[str] | Iterable[str | PathLike[str]],
    out: str | PathLike[str] | None = None,
    *,
    luck: str | None = None,
    labels: Mapping[str, str] | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    losses: int | None = None,
) -> Summary:
    """Sum up stored games and write the report. With `luck`, they are scored first. `labels` renames agents."""
    homes = [user_path(home) for home in ([folders] if isinstance(folders, str | PathLike) else folders)]
    losses = _checked_losses(losses)
    if checked_luck(luck) not in (None, "off"):
        with spread_over(workers, scheduler) as spread:
            for home in homes:
                folder.read_plan(home)
                with claimed(home):
                    judge_games(home, luck, spread if workers > 1 or scheduler else None)
    summary = Summary.read(homes, luck != "off", labels, losses)
    with claimed(target := report_folder(homes, out)):
        write_report(summary, target)
    return summary


def report_folder(homes: list[Path], out: str | PathLike[str] | None) -> Path:
    return user_path(out) if out else homes[0] if len(homes) == 1 else JOINT_REPORT
