"""`yukon speed`: measure the environment beside CartPole-v1, and the speed of training."""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from yukon_env.envs.batch import MAX_THREADS
from yukon_env.errors import YukonError, excerpt, one_of, whole_number
from yukon_experiments.benchmark.speed import DEPTH, OBSERVATIONS, Speed, measure, moves_a_second, undos_a_second
from yukon_experiments.support.typed import split_list

_MAX_GAMES, _MAX_SECONDS = 65_536, 60
_WORK_WIDTH = 42
_POLICIES = ("scorer", "card-net", "none")
_TRAINING_LONGER = 6  # one update takes tenths of a second
_PATHS = {"undo": f"play, legal_actions and undo at move {DEPTH}", "greedy": "greedy's moves"}


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    text = "the sizes of the vector environments (default: %(default)s)"
    parser.add_argument("--games", default="1,16,256,1024,16384", metavar="N,N", help=text)
    text = "the number of threads to compare with one (default: %(default)s)"
    parser.add_argument("--threads", type=int, default=os.cpu_count() or 1, metavar="N", help=text)
    text = "how long to play for each figure (default: %(default)s)"
    parser.add_argument("--seconds", type=float, default=0.5, help=text)
    text = "policies whose training is timed, for six times --seconds each; or none (default: %(default)s)"
    parser.add_argument("--training", default="scorer,card-net", metavar="NAME,NAME", help=text)
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each row")


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.rjust(11) for cell in cells) + " |"


def _rounded(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):,.0f}"


def _comparisons(speeds: list[Speed], paths: dict[str, float]) -> Iterator[tuple[str, float, str, float]]:
    """Yield each kind of work and its rate, with a baseline and the baseline's rate."""
    single, *vectors = speeds
    alone = {speed.games: speed.yukon["board"] for speed in vectors if speed.games and speed.threads == 1}
    if len(alone) > 1:
        *_, fewer, most = sorted(alone)
        yield f"board, {most:,} games", alone[most], f"{fewer:,} games", alone[fewer]
    shared = [(s.yukon["board"], alone[s.games], s) for s in vectors if s.games and s.threads > 1]
    if shared:
        rate, baseline, worst = min(shared, key=lambda row: row[0] / row[1])
        yield f"board, {worst.threads} threads, at worst ({worst.games:,} games)", rate, "1 thread", baseline
    largest = [speed for speed in vectors if speed.games == max(alone)]
    for speed in largest[:1]:
        if speed.no_copy:
            yield f"board, {speed.games:,} games, copy=False", speed.no_copy, "CartPole-v1", speed.cartpole
    for speed in largest[1:]:
        for name in sorted({"board", "plans-v2"} & speed.yukon.keys()):
            work = f"{name}, {speed.games:,} games, {speed.threads} threads"
            yield work, speed.yukon[name], "1 thread", largest[0].yukon[name]
    for name, rate in paths.items():
        yield _PATHS[name], rate, "CartPole-v1", single.cartpole


def _training_rates(policies: list[str], threads: int, seconds: float) -> Iterator[tuple[str, dict[int, float]]]:
    """Yield each policy, with its steps per second by the number of threads."""
    for policy in policies:
        from yukon_experiments.training.speed import steps_per_second  # which takes seconds, for torch

        yield (
            policy,
            {used: steps_per_second(policy, used, _TRAINING_LONGER * seconds) for used in sorted({1, threads})},
        )


def run(arguments: Namespace) -> None:
    """Print a table of steps per second, and a table of comparisons."""
    words = split_list(arguments.games, "games")
    sizes = [whole_number("games", int(w) if w.isdecimal() and len(w) < 20 else w, 1, _MAX_GAMES) for w in words]
    threads = whole_number("threads", min(arguments.threads, MAX_THREADS), 1)
    policies = [one_of("training", name, _POLICIES) for name in split_list(arguments.training, "training")]
    if not 0 < arguments.seconds <= _MAX_SECONDS:
        raise YukonError(f"seconds must be above 0 and at most {_MAX_SECONDS}, not {excerpt(arguments.seconds)}")
    if not arguments.json:
        header = ("Games", "Threads", "CartPole-v1", "board/Cart.", *OBSERVATIONS)
        print("Steps per second\n", _row(*header), _row(*["----------:"] * len(header)), sep="\n")
    speeds = []
    paths = {"undo": undos_a_second(arguments.seconds), "greedy": moves_a_second("greedy", arguments.seconds)}
    for speed in measure(sizes, threads, arguments.seconds):
        games, ratio = f"{speed.games:,}" if speed.games else "single", speed.yukon["board"] / speed.cartpole
        ours = map(_rounded, speed.yukon.values())
        row = _row(games, str(speed.threads), _rounded(speed.cartpole), f"{ratio:.2f}", *ours)
        print(json.dumps(speed._asdict() | ({} if speed.games else paths)) if arguments.json else row, flush=True)
        speeds.append(speed)
    comparisons = list(_comparisons(speeds, paths))
    for policy, rates in _training_rates([name for name in policies if name != "none"], threads, arguments.seconds):
        comparisons.append(
            (
                f"training {policy}, {threads} {'threads' if threads > 1 else 'thread'}",
                rates[threads],
                "1 thread",
                rates[1],
            )
        )
        if arguments.json:
            print(json.dumps({"training": policy, "steps_by_threads": rates}), flush=True)
    if not arguments.json:
        rule = _row("-" * _WORK_WIDTH, *["----------:"] * 4)
        print("", _row("Work".ljust(_WORK_WIDTH), "Per second", "Baseline", "Per second", "Ratio"), rule, sep="\n")
        for work, rate, baseline, theirs in comparisons:
            print(_row(work.ljust(_WORK_WIDTH), _rounded(rate), baseline, _rounded(theirs), f"{rate / theirs:.2f}"))
