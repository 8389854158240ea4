"""Solve many deals, print the table of docs/results.md, and write the verdicts behind `winnable`.

A win without returns is also a win with them, so only the other deals are solved twice. It resumes after a stop.
"""

import argparse
import functools
import json
from pathlib import Path

from tqdm import tqdm

from yukon_agents import solve
from yukon_agents.solver.verdicts import RULE_NAMES, VERDICTS_FILE
from yukon_env import Game
from yukon_experiments.support.intervals import wilson
from yukon_experiments.support.tabulating import Table, as_markdown
from yukon_experiments.support.workers import isolated, worker_pool

BLOCK, SHIPPED = 1000, 10_000
Unwon = dict[str, dict[str, list[int]]]  # by rule, the deals that are "lost" and "unknown"


def settle(first: int) -> tuple[int, Unwon]:
    """Solve one block of deals, and return its first deal and those that were not won."""
    unwon: Unwon = {name: {"lost": [], "unknown": []} for name in RULE_NAMES.values()}
    for deal in range(first, first + BLOCK):
        if (without := solve(Game(deal, False)).verdict) != "won":
            returning = solve(Game(deal)).verdict
            unwon[RULE_NAMES[False]]["lost" if returning == "lost" else without].append(deal)
            if returning != "won":
                unwon[RULE_NAMES[True]][returning].append(deal)
    return first, unwon


def main() -> None:
    """Solve the blocks that are still missing, and then write the verdicts and the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--thousands", type=int, default=100, help="of deals, from 1 on")
    parser.add_argument("--out", type=Path, default=Path("results/verdicts"))
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    deals = BLOCK * max(arguments.thousands, SHIPPED // BLOCK)
    files = {first: arguments.out / f"{first}.json" for first in range(1, deals, BLOCK)}
    missing = [first for first, file in files.items() if not file.exists()]
    arguments.out.mkdir(parents=True, exist_ok=True)
    with worker_pool(arguments.workers) as pool:
        for first, unwon in tqdm(pool(isolated(functools.partial(settle, f)) for f in missing), total=len(missing)):
            (partial := arguments.out / "partial").write_text(json.dumps(unwon))
            partial.replace(files[first])

    blocks, rows = [json.loads(file.read_bytes()) for file in files.values()], []
    shipped: dict[str, object] = {"format": 1}
    for rule in RULE_NAMES.values():
        found = {kind: [deal for block in blocks for deal in block[rule][kind]] for kind in ("lost", "unknown")}
        shipped[rule] = {"deals": SHIPPED} | {kind: [d for d in found[kind] if d <= SHIPPED] for kind in found}
        lost, unknown = map(len, found.values())
        won = deals - lost - unknown
        share = f"{won / deals:.2%} ({wilson(won, deals)[0]:.2%} to {wilson(won + unknown, deals)[1]:.2%})"
        rows.append((rule.replace("_", " ").capitalize(), f"{won:,}", f"{lost:,}", f"{unknown:,}", share))
    VERDICTS_FILE.write_text(json.dumps(shipped, separators=(",", ":")) + "\n")
    print(as_markdown([Table("Verdicts", ("Rule", "Won", "Proved lost", "Undecided", "Can be won"), rows)]))


if __name__ == "__main__":
    main()
