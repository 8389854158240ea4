"""Stop `yukon train` and `yukon bench` at random moments, again and again, and check that nothing is lost.

Give a folder to work in. If it lies on a disk of under 256 MB, such as a small tmpfs, every other stop is a full disk
instead of a kill. It takes some minutes.
"""

import json
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from yukon_agents import load
from yukon_agents.networks.progress import read_progress
from yukon_experiments import bench

STOPS, SMALL_DISK = 12, 256 * 2**20
YUKON = [sys.executable, "-m", "yukon_experiments"]
TRAIN = "train --steps 300000 --games 32 --rollout 16 --evaluations 500 --evaluation-games 4 --threads 1"
AGENTS, DEALS = "greedy,random", "1-1500"


def fill(ballast: Path) -> None:
    """Write a file that leaves the disk almost full."""
    with suppress(OSError), ballast.open("wb", buffering=0) as stream:
        stream.write(bytes(max(0, shutil.disk_usage(ballast.parent).free - random.randrange(300_000))))


def harass(command: Callable[[], list[str]], out: Path, stored: Callable[[], int]) -> None:
    """Start and stop a command repeatedly. `stored` opens what is in `out`, and returns how far it has come."""
    ballast, before = out.with_name("ballast"), 0
    for stop in range(STOPS):
        full = stop % 2 and shutil.disk_usage(out.parent).total < SMALL_DISK
        with subprocess.Popen([*YUKON, *command()], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            while process.poll() is None and not (out.exists() and stored() > before):
                time.sleep(0.2)
            time.sleep(random.random())
            fill(ballast) if full else process.kill()
            said = process.communicate()[1].decode()
        ballast.unlink(missing_ok=True)
        assert process.returncode and "Traceback" not in said and (not full or "No space left" in said), said
        assert stored() > before, "progress was lost"
        before = stored()
        print(f"{out.name}: {'full disk' if full else 'killed'} at {before:,}", flush=True)


def main(folder: Path) -> None:
    """Interrupt a training run and a benchmark in this folder, and check what they stored."""
    run, results = folder / "run", folder / "bench"

    def steps() -> int:
        if done := read_progress(run).steps:
            load(run), load(run, weights="latest")
        return done

    def games() -> list[tuple[str, int, list[str]]]:
        file = results / "games.jsonl"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [(game["agent"], game["deal"], game["moves"]) for game in map(json.loads, lines)]

    harass(lambda: [*TRAIN.split(), "--out", str(run), *["--resume"] * run.exists()], run, steps)
    command = ["bench", "--agents", AGENTS, "--deals", DEALS, "--out", str(results)]
    harass(lambda: command, results, lambda: len(games()))
    bench(AGENTS, DEALS, out=results)
    resumed, results = games(), folder / "undisturbed"
    bench(AGENTS, DEALS, out=results)
    assert resumed == games(), "the stops changed the games"
    print("Nothing was lost.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
