import json
import os
from argparse import ArgumentParser, Namespace

from yukon_env.envs.batch import MOST_THREADS
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_experiments.benchmark.speed import OBSERVATIONS, measure
from yukon_experiments.support.typed import split_list

_MOST_GAMES, _MOST_SECONDS = 65_536, 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--games", default="1,16,256,1024,16384", metavar="N,N", help="default: %(default)s")
    parser.add_argument("--threads", type=int, default=os.cpu_count() or 1, metavar="N", help="default: %(default)s")
    parser.add_argument("--seconds", type=float, default=0.5, help="of play for each figure (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each row")


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.rjust(11) for cell in cells) + " |"


def run(arguments: Namespace) -> None:
    words = split_list(arguments.games, "games")
    sizes = [whole_number("games", int(w) if w.isdecimal() and len(w) < 20 else w, 1, _MOST_GAMES) for w in words]
    threads = whole_number("threads", min(arguments.threads, MOST_THREADS), 1)
    if not 0 < arguments.seconds <= _MOST_SECONDS:
        raise YukonError(f"seconds must be above 0 and at most {_MOST_SECONDS}, not {excerpt(arguments.seconds)}")
    if not arguments.json:
        header = ("Games", "Threads", "CartPole-v1", "board/Cart.", *OBSERVATIONS)
        print("Steps a second\n", _row(*header), _row(*["----------:"] * len(header)), sep="\n")
    for speed in measure(sizes, threads, arguments.seconds):
        games, ratio = f"{speed.games:,}" if speed.games else "single", speed.yukon["board"] / speed.cartpole
        cartpole, *ours = (f"{float(f'{rate:.3g}'):,.0f}" for rate in (speed.cartpole, *speed.yukon.values()))
        row = _row(games, str(speed.threads), cartpole, f"{ratio:.2f}", *ours)
        print(json.dumps(speed._asdict()) if arguments.json else row, flush=True)
