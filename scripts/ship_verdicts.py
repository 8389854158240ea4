"""Write the verdicts behind `winnable`, from the output of `yukon solve --json` under each rule."""

import json
import sys
from pathlib import Path

from yukon_agents.solver.verdicts import RULE_NAMES, VERDICTS_FILE
from yukon_experiments.games.records import read_records
from yukon_experiments.support.intervals import rate_text


def main(files: list[Path]) -> None:
    verdicts: dict[bool, dict[int, str]] = {True: {}, False: {}}
    for record in (record for file in files for record in read_records(file)):
        verdicts[record["foundation_return"]][record["deal"]] = record["verdict"]
    if not verdicts[True] or any(
        sorted(found) != list(range(1, len(verdicts[True]) + 1)) for found in verdicts.values()
    ):
        sys.exit("the files must cover the same deals, from 1 on, under both rules")
    # A win without returns is a win with them, and a loss with returns is a loss without.
    for rule, settling in ((True, "won"), (False, "lost")):
        for deal, verdict in verdicts[not rule].items():
            if verdict == settling:
                if verdicts[rule][deal] not in (settling, "unknown"):
                    sys.exit(f"the two verdicts on deal {deal} contradict each other")
                verdicts[rule][deal] = settling
    shipped: dict[str, object] = {"format": 1}
    for rule, found in verdicts.items():
        lost, unknown = ([deal for deal in sorted(found) if found[deal] == kind] for kind in ("lost", "unknown"))
        shipped[RULE_NAMES[rule]] = {"deals": len(found), "lost": lost, "unknown": unknown}
        won = len(found) - len(lost) - len(unknown)
        print(
            RULE_NAMES[rule],
            f"{won} won, {len(lost)} lost, {len(unknown)} unknown:",
            rate_text(won, len(found), len(unknown)),
        )
    VERDICTS_FILE.write_text(json.dumps(shipped, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
