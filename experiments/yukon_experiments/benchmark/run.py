"""The entry points `bench`, which has every agent play every deal, and `report`, which summarises stored games."""

import json
import math
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from tqdm import tqdm

from yukon_agents import Agent
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.rules import Rules
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.agents import BenchmarkedAgent, GivenAgents, Vary, labelled, prepared, varied
from yukon_experiments.benchmark.options import Groups, ReportOptions
from yukon_experiments.benchmark.report import REPORT_FILES, write_report
from yukon_experiments.benchmark.resuming import order_caveat, require_same_settings, resume
from yukon_experiments.benchmark.scoring import check_scores, checked_luck, score_games, unscored_games
from yukon_experiments.benchmark.summary import Summary
from yukon_experiments.games.agent_process import AgentSpec
from yukon_experiments.games.deal_lists import Boards, Deal, boards_and_rules, checked_deals, deals_text
from yukon_experiments.games.fingerprint import agree, fixed_starts
from yukon_experiments.games.same_agent import spec_in_stored_version
from yukon_experiments.support.folders import FolderKind, check_folder, claimed, locked, writing
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.typed import user_path
from yukon_experiments.support.workers import WorkerPool, worker_pool

MAX_GAMES = 10_000_000  # agents times deals
_MAX_TIMEOUT = 1e6  # seconds; system timers overflow on much larger values
JOINT_REPORT = Path("results/report")
Folders = str | PathLike[str] | Iterable[str | PathLike[str]]


def _report_files(home: Path) -> tuple[str, ...]:
    """Return the report's file names if the folder holds a summary of ours, which is the first file of a report."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        if {"benchmarks", "agents", "pairs"} <= set(json.loads((home / "summary.json").read_bytes())):
            return REPORT_FILES
    return ()


_DATA_FILES = folder.SETUP_FILE, folder.GAMES_FILE
BENCHMARK_FOLDER = FolderKind("benchmark", folder.read_setup, REPORT_FILES, _report_files, _DATA_FILES)
_REPORT_FOLDER = replace(BENCHMARK_FOLDER, data=())


def _depends_on_earlier_games(agent: BenchmarkedAgent, setup: folder.Setup, pool: WorkerPool) -> bool:
    """Return whether the fingerprint of a user's agent has changed now that it has played some games."""
    before = agent.description.behaviour
    if not before or (isinstance(agent.source, AgentSpec) and not agent.source.has_users_code):
        return False
    return not agree(before, agent.fingerprint(fixed_starts(setup.rules), setup.timeout, pool))


def _play_missing(
    home: Path, setup: folder.Setup, due: list[tuple[BenchmarkedAgent, list[Deal]]], total: int, pool: WorkerPool
) -> None:
    done = total - sum(len(deals) for _, deals in due)
    with folder.appending(home) as append, tqdm(total=total, initial=done, unit="game", mininterval=1) as bar:
        for agent, deals in due:
            bar.set_description(agent.label, refresh=False)
            for line in agent.play(map(setup.game, deals), setup, pool):
                append(line)
                bar.update()
            caveat, caveats = order_caveat(agent.label), setup.agents[agent.label].caveats
            if deals and caveat not in caveats and _depends_on_earlier_games(agent, setup, pool):
                warnings.warn(caveat, stacklevel=3)
                caveats.append(caveat)
                folder.write_setup(home, setup)


def bench(
    agents: GivenAgents,
    deals: str | int | Iterable[int] | None = None,
    *,
    boards: Boards | None = None,
    out: str | PathLike[str] | None = None,
    seed: int = 0,
    rules: Rules | None = None,
    foundation_return: bool | None = None,
    face_down: int | None = None,
    ranks: int | None = None,
    timeout: float | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    luck: str | None = None,
    labels: Iterable[str] | None = None,
    vary: Vary | None = None,
    freeze: bool = False,
    losses: int | None = None,
    groups: Groups | None = None,
    only: str | Iterable[str] | None = None,
    baseline: str | None = None,
    x_axis: str = "time",
) -> Summary:
    """Have every agent play the same deals, and compare the results.

    If `out` already holds a benchmark, only the missing games are played.

    Args:
        agents: Names and agent objects, in a list or in a dict by label. A named agent plays in a process of its own,
            and an object plays in this process.
        deals: Deal numbers, or text such as "1-1000".
        boards: Board files, or board texts by name, to play instead of deals.
        out: The folder for the games and the report. Without it, nothing is kept.
        seed: The seed for each agent's `reset`, which is the same before every game.
        rules: The variant to play. The next three arguments set its fields individually.
        foundation_return: Whether cards may come back from the foundations. The default is True.
        face_down: The most cards that lie face down in one column. The default is 6, as dealt.
        ranks: 4, 5 or 6 for Mini Yukon. The default is 13, unless the boards state another number.
        timeout: The time limit for a game, in seconds. A game that takes longer is lost.
        workers: The number of local processes.
        scheduler: The address of a Dask cluster, to use instead of local processes.
        luck: "quick" or "deep" adds luck-adjusted win rates, and "off" does not. By default, the folder keeps its
            setting, which is "off" at first. Mini Yukon gets exact regret unless this is "off".
        labels: A short name for each agent, in the same order.
        vary: Values by option, such as `{"seconds": [0.01, 0.1]}`. Each agent that takes an option plays once with
            each of its values.
        freeze: Whether to mark the folder as final. Nothing is written to it again, and it is read more quickly.
        losses: How many lost games of each agent are analysed for their cause. The default is a few, or none
            without `out`.
        groups: Glob patterns by group name. The agents whose labels match count as training seeds of one method.
        only: Glob patterns. Only the agents and groups that match are reported.
        baseline: The agent or group that all others are compared with. By default, every pair is compared.
        x_axis: What win rates are plotted against: "time", "simulations" or "training-steps".

    Returns:
        The summary. Printing it gives the findings and the tables.

    Raises:
        YukonError: If an argument is not valid, or `out` holds games from other settings or a changed agent.

    Example:
        >>> summary = bench(["greedy", "random"], "1-20")
        >>> list(summary.agents)
        ['greedy', 'random']
    """
    if (deals is None) == (boards is None):
        raise YukonError("give either deals or boards")
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise YukonError(f"timeout must be a positive number of seconds, not {excerpt(timeout)}")
    texts, rules = boards_and_rules(
        boards, rules, foundation_return=foundation_return, face_down=face_down, ranks=ranks
    )
    setup = folder.Setup(
        format=folder.BENCH_FORMAT,
        rules=rules,
        deals=None if deals is None else deals_text(checked_deals(deals)),
        boards=texts or None,
        seed=whole_number("seed", seed, 0),
        timeout=timeout and min(timeout, _MAX_TIMEOUT),
        versions=versions(),
        agents={},
    )
    given, luck, asked = labelled(agents, labels), checked_luck(luck), setup.games()
    options = ReportOptions(groups, only, baseline, x_axis, 0 if losses is None and out is None else losses)
    with ExitStack() as stack:
        home = user_path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        stored = folder.read_setup(home) if check_folder(home, BENCHMARK_FOLDER) else setup
        require_same_settings(home, stored, setup)
        pool = stack.enter_context(worker_pool(workers))
        given = varied(given, vary, pool) if vary else given
        options.check(list(stored.agents | given))
        if len(given) * len(asked) > MAX_GAMES:
            raise YukonError(f"too many games: the limit is {MAX_GAMES:,}")
        sources: dict[str, AgentSpec | Agent] = {
            label: spec_in_stored_version(agent, stored.agents.get(label), f"{label} in {home}")
            if isinstance(agent, str)
            else agent
            for label, agent in given.items()
        }
        benchmarked = prepared(sources, setup, pool)
        if scheduler is not None:
            named = [(agent, agent.source) for agent in benchmarked if isinstance(agent.source, AgentSpec)]
            files = {file for _, spec in named for file in spec.pack_for_cluster()}
            pool = stack.enter_context(worker_pool(workers, scheduler, files))
            for agent, _ in named:
                agent.description.processor = pool.processors()
        games = setup.deals or list(texts)
        setup.agents = {agent.label: folder.Player(**dict(agent.description), games=games) for agent in benchmarked}

        stack.enter_context(locked(home))
        played: dict[str, set[Deal]] = {}
        if (home / folder.SETUP_FILE).exists():
            check_scores(home)
            setup, played = resume(home, setup, benchmarked, pool)
        else:
            folder.write_setup(home, setup)
        due = [(agent, [deal for deal in asked if deal not in played.get(agent.label, ())]) for agent in benchmarked]
        _play_missing(home, setup, due, len(benchmarked) * len(asked), pool)
        score_games(home, luck, pool if workers > 1 or scheduler else None)
        summary = Summary.read([home], luck != "off", options)
        if out is not None:
            with writing(home, BENCHMARK_FOLDER):
                write_report(summary, home)
        if freeze:
            folder.freeze(home)
        return summary


def _benchmarks_among(folders: Folders) -> list[Path]:
    """Return each benchmark among the paths once. A pattern such as `results/*` also matches reports and logs."""
    paths = map(user_path, [folders] if isinstance(folders, str | PathLike) else folders)
    unique = list({path.resolve(): path for path in paths}.values())
    if not unique:
        raise YukonError("give at least one benchmark folder")
    homes = [path for path in unique if not path.exists() or any((path / name).exists() for name in _DATA_FILES)]
    return homes or unique  # if there are none, reading the first gives the error


def _is_final(home: Path) -> bool:
    """Return whether a benchmark is frozen or read-only."""
    return folder.read_setup(home).frozen is not None or not os.access(home, os.W_OK)


def report_folder(folders: Folders, out: str | PathLike[str] | None) -> Path:
    """Return the folder that `report` writes to, given its first two arguments."""
    if out:
        return user_path(out)
    homes = _benchmarks_among(folders)
    return homes[0] if len(homes) == 1 and not _is_final(homes[0]) else JOINT_REPORT


def report(
    folders: Folders,
    out: str | PathLike[str] | None = None,
    *,
    luck: str | None = None,
    labels: Mapping[str, str] | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    losses: int | None = None,
    groups: Groups | None = None,
    only: str | Iterable[str] | None = None,
    baseline: str | None = None,
    x_axis: str = "time",
) -> Summary:
    """Summarise the games that `bench` stored in one or more folders, and write a report.

    Args:
        folders: The benchmark folders. Paths that hold no benchmark, such as an earlier report, are skipped.
        out: The folder for the report. The default is the benchmark's own folder, or results/report if there are
            several or it is frozen or read-only.
        luck: With "quick" or "deep", games that have no such score are scored first, except in a frozen or read-only
            folder. "off" shows plain win rates. By default, the stored scores are shown.
        labels: New labels by old label.
        workers: The number of local processes for scoring.
        scheduler: The address of a Dask cluster, to use instead of local processes.
        losses: How many lost games of each agent are analysed for their cause. The default is a few.
        groups: Glob patterns by group name. The agents whose labels match count as training seeds of one method.
        only: Glob patterns. Only the agents and groups that match are reported.
        baseline: The agent or group that all others are compared with. By default, every pair is compared.
        x_axis: What win rates are plotted against: "time", "simulations" or "training-steps".

    Returns:
        The summary. Printing it gives the findings and the tables.

    Raises:
        YukonError: If a folder is damaged, the folders have different rules, or a user's file would be replaced.
    """
    paths = [user_path(path) for path in ([folders] if isinstance(folders, str | PathLike) else folders)]
    homes, luck = _benchmarks_among(paths), checked_luck(luck)
    options, target = ReportOptions(groups, only, baseline, x_axis, losses, labels), report_folder(homes, out)
    is_final = {home: _is_final(home) for home in homes}
    for path in paths:
        if not any(map(path.samefile, homes)) and not _report_files(path):
            warnings.warn(f"skipped {path}, which is not a benchmark folder", stacklevel=2)
    if (target / folder.SETUP_FILE).exists() and _is_final(target):
        raise YukonError(f"{target} is frozen or read-only, so no report can be written to it: choose another --out")
    check_folder(target, _REPORT_FOLDER)
    for home in homes if luck != "off" else ():
        check_scores(home)
    if luck not in (None, "off"):
        with worker_pool(workers, scheduler) as pool:
            for home in homes:
                if not is_final[home]:
                    with locked(home):
                        score_games(home, luck, pool if workers > 1 or scheduler else None)
                elif unscored_games(home, luck):
                    warnings.warn(f"{home} is read-only, so --luck cannot score its games; use a copy", stacklevel=2)
    summary = Summary.read(homes, luck != "off", options)
    with claimed(target, _REPORT_FOLDER):
        write_report(summary, target)
    return summary
