"""The figures of a sweep, with intervals that count both seeds and deals."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.tallies import NOT_ASKED, WON, read_tallies
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.support.intervals import crossed_interval, points_text, share_text
from yukon_experiments.support.tabulating import Table, as_markdown, printable, seconds_text, with_interval
from yukon_experiments.sweeps.grid import SWEEP_FORMAT, Trial


def _rate(scores: np.ndarray) -> dict[str, Any]:
    return {"mean": float(scores.mean()), "interval": crossed_interval(scores)}


@dataclass(frozen=True)
class SweepSummary:
    """What the sweep's `summary.json` holds. Printing it gives the tables."""

    settings: dict[str, dict[str, Any]]  # by label, best first; `wins` is None if no run finished
    pairs: list[dict[str, Any]]
    failures: dict[str, str]  # causes, by run
    deals: int
    why_not_adjusted: str | None
    format: int = SWEEP_FORMAT

    @classmethod
    def read(
        cls, bench: Path, grid: list[Trial], deals: list[Deal], luck: bool, failures: dict[str, str]
    ) -> "SweepSummary":
        plan, runs = folder.read_plan(bench), defaultdict[str, list[Any]](list)
        tallies, asked = read_tallies({bench: plan}, plan.games(), luck), set(deals)
        chosen = np.array([deal in asked for deal in plan.games()])
        for trial in grid:
            runs[trial.setting] += [] if trial.name in failures else [tallies[trial.name]]
        why_not = next(filter(None, (tally.why_not_adjusted() for own in runs.values() for tally in own)), None)
        values, settings, scores = {trial.setting: trial.values for trial in grid}, {}, {}
        for label, own in runs.items():
            settings[label] = {"values": values[label], "runs": [t.label for t in own]} | dict.fromkeys(
                ("wins", "adjusted", "seconds")
            )
            if own:
                wins = np.array([tally.results[chosen] == WON for tally in own], np.float64)
                scores[label] = wins if why_not else np.array([tally.adjusted[chosen] for tally in own], np.float64)
                settings[label] |= {"wins": _rate(wins), "adjusted": None if why_not else _rate(scores[label])}
                settings[label]["seconds"] = float(np.mean([tally.seconds for tally in own]))
        ranking = sorted(scores, key=lambda label: -scores[label].mean())
        pairs, comparisons = [], len(ranking) * (len(ranking) - 1) // 2
        for first, second in combinations(ranking, 2):
            interval, joint = (crossed_interval(scores[first], scores[second], count) for count in (1, comparisons))
            lead = {"first": first, "second": second, "difference": float(scores[first].mean() - scores[second].mean())}
            pairs.append(
                lead | {"interval": interval, "joint_interval": joint, "settled": bool(joint and joint[0] > 0)}
            )
        return cls(dict.fromkeys(ranking, {}) | settings, pairs, failures, len(deals), why_not)  # noqa: RUF024

    def findings(self) -> list[str]:
        (label, best), *_ = self.settings.items()
        rate = share_text(*(best["adjusted"] or best["wins"]).values()) + " less luck" * bool(best["adjusted"])
        lines = [f"{label} scores highest: {rate}, on {self.deals:,} deals."]
        for pair in [pair for pair in self.pairs if pair["first"] == label][:4]:
            verdict = "It is stronger than" if pair["settled"] else "It is not shown to be stronger than"
            lines.append(
                f"{verdict} {pair['second']}: {points_text(pair['difference'], pair['joint_interval'])} points."
            )
        if any(setting["wins"] and not setting["wins"]["interval"] for setting in self.settings.values()):
            lines.append("An interval needs at least two seeds and two deals.")
        elif len(self.pairs) > 1:
            lines.append(
                f"Those intervals of leads are widened, so that all {len(self.pairs)} comparisons hold together."
            )
        return lines + [f"The run {name} failed: {cause}" for name, cause in self.failures.items()]

    def notes(self) -> list[str]:
        return [] if self.why_not_adjusted in (None, NOT_ASKED) else [f"No scores less luck: {self.why_not_adjusted}."]

    def tables(self) -> list[Table]:
        kinds = (
            {"wins": "Wins (95% interval)"}
            if self.why_not_adjusted
            else {"adjusted": "Less luck", "wins": "Wins (95% interval)"}
        )
        settings = [
            (
                label,
                str(len(setting["runs"])),
                *(share_text(*setting[kind].values()) if setting[kind] else "failed" for kind in kinds),
                seconds_text(setting["seconds"]) if setting["runs"] else "",
            )
            for label, setting in self.settings.items()
        ]
        pairs = [
            (
                f"{p['first']} over {p['second']}",
                points_text(p["difference"], p["interval"]),
                "yes" if p["settled"] else "no",
            )
            for p in self.pairs
        ]
        points = "Points" + " less luck" * (not self.why_not_adjusted) + " (95% interval)"
        every = (
            Table("Settings", ("Setting", "Seeds", *kinds.values(), "Time per game"), settings),
            Table("Differences", ("Pair", points, "Settled"), pairs),
        )
        return [table for table in every if table.rows]

    def rows(self) -> list[dict[str, Any]]:
        def rate(name: str, figures: dict[str, Any] | None) -> dict[str, Any]:
            return with_interval(name, *(figures.values() if figures else (None, None)))

        return [
            {"setting": label, **setting["values"], "seeds": len(setting["runs"]), "deals": self.deals}
            | rate("win_rate", setting["wins"])
            | rate("adjusted", setting["adjusted"])
            | {"seconds_a_game": setting["seconds"]}
            for label, setting in self.settings.items()
        ]

    def __str__(self) -> str:
        opening = "\n".join(map(printable, self.findings()))
        return "\n\n".join([opening, as_markdown(self.tables()), *self.notes()])
