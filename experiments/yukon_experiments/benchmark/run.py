"""`bench`: every agent plays every deal. `report`: the figures of stored games."""

import json
import math
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm import tqdm

from yukon_env.errors import YukonError, excerpt, flag, whole_number
from yukon_env.rules import DEALT_FACE_DOWN
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.agents import BenchmarkedAgent, Vary, labelled, prepared, varied
from yukon_experiments.benchmark.report import REPORT_FILES, write_report
from yukon_experiments.benchmark.resuming import OrderCheck, order_caveat, require_same_settings, resume
from yukon_experiments.benchmark.scoring import check_scores, checked_luck, score_games
from yukon_experiments.benchmark.summary import Summary
from yukon_experiments.games.agent_process import AgentSpec
from yukon_experiments.games.deal_lists import MAX_DEALS, Deal, checked_boards, checked_deals, deals_text
from yukon_experiments.games.same_agent import spec_in_stored_version
from yukon_experiments.support.folders import FolderKind, check_folder, claimed, locked, writing
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.typed import user_path
from yukon_experiments.support.workers import Spread, spread_over

MAX_GAMES = 10_000_000  # agents times deals
JOINT_REPORT = Path("results/report")


def _report_files(home: Path) -> tuple[str, ...]:
    """Those that are ours in a folder that has no list of them. A report starts with its summary."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        if {"benchmarks", "agents", "pairs"} <= set(json.loads((home / "summary.json").read_bytes())):
            return REPORT_FILES
    return ()


BENCHMARK_FOLDER = FolderKind(
    "benchmark", folder.read_setup, REPORT_FILES, _report_files, (folder.SETUP_FILE, folder.GAMES_FILE)
)
_ANY_FOLDER = replace(BENCHMARK_FOLDER, data=())  # a report may lie among other files


def _checked_losses(losses: int | None) -> int | None:
    return losses if losses is None else whole_number("losses", losses, 0, MAX_DEALS)


def _play_missing(
    home: Path, setup: folder.Setup, due: list[tuple[BenchmarkedAgent, list[Deal]]], total: int, spread: Spread
) -> None:
    done = total - sum(len(deals) for _, deals in due)
    with folder.appending(home) as append, tqdm(total=total, initial=done, unit="game", mininterval=1) as bar:
        for agent, deals in due:
            bar.set_description(agent.label, refresh=False)
            check, caveats = OrderCheck(agent, len(deals)), setup.agents[agent.label].caveats
            for line in agent.play(map(setup.game, deals), setup.seed, setup.timeout, spread):
                append(line)
                check.see(line)
                bar.update()
            if (caveat := order_caveat(agent.label)) not in caveats and check.order_matters(setup):
                warnings.warn(caveat, stacklevel=3)
                caveats.append(caveat)
                folder.write_setup(home, setup)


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
    vary: Vary | None = None,
    face_down: int = DEALT_FACE_DOWN,
    freeze: bool = False,
) -> Summary:
    """Play the games that `out` does not hold yet, write its report, and give the summary. Without `out`, keep nothing.

    Args:
        agents: names and agent objects, in a list or in a dict by label. Objects play in this process.
        deals: numbers, or text such as "1-1000". Or else `boards`: files, or board texts by name.
        seed: given to each agent's `reset` before every game.
        foundation_return: whether cards may come back from the foundations.
        timeout: the seconds after which a game is lost.
        workers: local processes. Or else `scheduler`: the address of a Dask cluster.
        luck: "quick" or "deep" adds luck-adjusted win rates. By default as the folder has it, else "off".
        labels: a short name for each agent, in their order.
        losses: how many lost games of each agent are examined for their cause; by default a few, if there is a report.
        vary: values by option, such as `{"seconds": [0.01, 0.1]}`. Each agent that takes it plays with each value.
        face_down: the most face-down cards in a column, as in the environment.
        freeze: mark the folder as final, so that nothing is ever written to it again, and it is read quickly.
    """
    if (deals is None) == (boards is None):
        raise YukonError("give either deals or boards")
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise YukonError(f"timeout must be a positive number of seconds, not {excerpt(timeout)}")
    setup = folder.Setup(
        format=folder.BENCH_FORMAT,
        deals=None if deals is None else deals_text(checked_deals(deals)),
        boards=None if boards is None else checked_boards(boards),
        seed=whole_number("seed", seed, 0),
        foundation_return=flag("foundation_return", foundation_return),
        face_down=whole_number("face_down", face_down, 0, DEALT_FACE_DOWN),
        timeout=timeout and min(timeout, 1e6),
        versions=versions(),
        agents={},
    )
    agents, luck, asked = labelled(agents, labels), checked_luck(luck), setup.games()
    losses = 0 if losses is None and out is None else _checked_losses(losses)
    with ExitStack() as stack:
        home = user_path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        stored = folder.read_setup(home) if check_folder(home, BENCHMARK_FOLDER) else setup
        require_same_settings(home, stored, setup)
        spread = stack.enter_context(spread_over(workers))
        agents = varied(agents, vary, spread) if vary else agents
        if len(agents) * len(asked) > MAX_GAMES:
            raise YukonError(f"too many games: the limit is {MAX_GAMES:,}")
        for label, agent in agents.items():
            if isinstance(agent, str):
                agents[label] = spec_in_stored_version(agent, stored.agents.get(label), f"{label} in {home}", True)
        benchmarked = prepared(agents, spread)
        if scheduler is not None:
            files = {file for spec in agents.values() if isinstance(spec, AgentSpec) for file in spec.files()}
            spread = stack.enter_context(spread_over(workers, scheduler, files))
        games = setup.deals or list(setup.boards or ())
        setup.agents = {agent.label: folder.Player(**dict(agent.description), games=games) for agent in benchmarked}

        stack.enter_context(locked(home))
        played: dict[str, set[Deal]] = {}
        if (home / folder.SETUP_FILE).exists():
            check_scores(home)
            setup, played = resume(home, setup, benchmarked, spread)
        folder.write_setup(home, setup)
        due = [(agent, [deal for deal in asked if deal not in played.get(agent.label, ())]) for agent in benchmarked]
        _play_missing(home, setup, due, len(benchmarked) * len(asked), spread)
        score_games(home, luck, spread if workers > 1 or scheduler else None)
        summary = Summary.read([home], luck != "off", losses=losses)
        if out is not None:
            with writing(home, BENCHMARK_FOLDER):
                write_report(summary, home)
        if freeze:
            folder.freeze(home)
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
    """Sum up the games that `bench` stored in the folders, write the report into `out`, and give the summary.

    `out` is by default the one folder, or results/report for several or a frozen one. With `luck`, the games are
    scored first, but for those of a frozen folder. `labels` gives new names by old ones. The rest is as for `bench`.
    """
    homes = [user_path(home) for home in ([folders] if isinstance(folders, str | PathLike) else folders)]
    losses, luck, thawed = _checked_losses(losses), checked_luck(luck), [h for h in homes if not _is_frozen(h)]
    target = report_folder(homes, out)
    if (target / folder.SETUP_FILE).exists() and _is_frozen(target):
        raise YukonError(f"{target} is frozen, and takes no report: choose another --out")
    check_folder(target, _ANY_FOLDER)
    for home in homes if luck != "off" else ():
        check_scores(home)
    if luck not in (None, "off"):
        with spread_over(workers, scheduler) as spread:
            for home in thawed:
                with locked(home):
                    score_games(home, luck, spread if workers > 1 or scheduler else None)
    summary = Summary.read(homes, luck != "off", labels, losses)
    with claimed(target, _ANY_FOLDER):
        write_report(summary, target)
    return summary


def _is_frozen(home: Path) -> bool:
    return folder.read_setup(home).frozen is not None


def report_folder(homes: list[Path], out: str | PathLike[str] | None) -> Path:
    """Where `report` writes."""
    return user_path(out) if out else homes[0] if len(homes) == 1 and not _is_frozen(homes[0]) else JOINT_REPORT
