"""How long each command waits for the compiler: its CPU time from an empty cache, less that from a full one.

Takes some minutes. Words after it choose rows: python scripts/compile_waits.py solve train
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

STORED = Path(__file__).absolute().parents[1] / "tests/formats/bench-2"
BRIEFLY = "--steps 1 --games 16 --evaluation-games 1 --threads 1"
COMMANDS = {
    "deal": "deal 1",
    "solve": "solve --deals 1",
    "report": "report --out out",
    "bench, greedy": "bench --agents greedy --deals 1 --out out",
    "bench, ppo": "bench --agents ppo --deals 1 --out out",
    "bench, every agent, with luck": "bench --agents random,greedy,ppo,ppo-board,search@budget=12,"
    "ppo-search@budget=12,solver --deals 1 --luck quick --out out",
    "watch": "watch --agent ppo-search@budget=12 --gif out.gif",
    "record": "record --agent ppo --games 1 --out out",
    "train": f"train {BRIEFLY} --out out",
    "sweep": f"sweep --vary hidden=4 --seeds 1 --deals 1 {BRIEFLY} --out out",
    "speed": "speed --games 1 --seconds 0.001 --training none",
}
ROWS = {name: ["-m", "yukon_experiments", *words.split()] for name, words in COMMANDS.items()}
ROWS["report"].append(str(STORED))
ROWS["play, to the first hint"] = [
    "-c",
    "from yukon_experiments.web import server; server.make_server('127.0.0.1', 0)",
]
ROWS["the environment, to its first step"] = [
    "-c",
    "import gymnasium; env = gymnasium.make('yukon_env:Yukon-v1'); env.reset(); env.step(0)",
]


def cpu_seconds(arguments: list[str], cache: str) -> float:
    before, variables = os.times(), os.environ | {"NUMBA_CACHE_DIR": cache}
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([sys.executable, *arguments], cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{done.stderr}")
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    chosen = [name for name in ROWS if any(word in name for word in sys.argv[1:] or [""])]
    if not chosen:
        sys.exit(f"no such row; there are: {'; '.join(ROWS)}")
    print("| Command | First run | Later runs | Wait |\n| --- | ---: | ---: | ---: |")
    for name in chosen:
        with tempfile.TemporaryDirectory() as cache:
            first, later = (cpu_seconds(ROWS[name], cache) for _ in range(2))
        print(f"| {name} | {first:.0f} s | {later:.0f} s | {first - later:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
