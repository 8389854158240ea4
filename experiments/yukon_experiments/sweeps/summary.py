"""The figures of a sweep, with intervals that count both seeds and deals."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, Self

import numpy as np

from yukon_agents.networks.runs import read_config
from yukon_experiments.benchmark.against_time import time_of
from yukon_experiments.benchmark.folder import read_setup
from yukon_experiments.benchmark.tallies import NOT_ASKED, WON, read_tallies
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.support.intervals import crossed_interval, points_text, share_text
from yukon_experiments.support.pages import Report, code_text, together_text
from yukon_experiments.support.tabulating import Table, seconds_text, with_interval
from yukon_experiments.sweeps.curves import plot_curves
from yukon_experiments.sweeps.folder import SWEEP_FORMAT
from yukon_experiments.sweeps.grid import Trial, also_differing

Scores = dict[int, np.ndarray]  # of one setting: by seed, (deals,)
_MAX_SENTENCES = 4


def rate_of(scores: Scores) -> dict[str, Any] | None:
    """The mean of a setting's scores, and its interval. None if no run finished."""
    table = np.array(list(scores.values()), np.float64)
    return {"mean": float(table.mean()), "interval": crossed_interval(table, least=0.0)} if scores else None


def compare_settings(ranked: dict[str, Scores]) -> list[dict[str, Any]]:
    """Every pair, seed by seed and deal by deal: one seed gives both settings the same shuffles to train on."""
    shared = {(a, b): ranked[a].keys() & ranked[b].keys() for a, b in combinations(ranked, 2)}
    pairs, comparisons = [], sum(map(bool, shared.values()))
    for (first, second), seeds in shared.items():
        if seeds:
            leads = np.array([ranked[first][seed].astype(np.float64) - ranked[second][seed] for seed in sorted(seeds)])
            joint = crossed_interval(leads, comparisons)
            pairs.append(
                {"first": first, "second": second, "seeds": len(seeds), "difference": float(leads.mean())}
                | {
                    "interval": crossed_interval(leads),
                    "joint_interval": joint,
                    "settled": bool(joint and joint[0] > 0),
                }
            )
    return pairs


@dataclass(frozen=True)
class SweepSummary(Report):
    """What a sweep's `summary.json` holds. Printing it gives the tables, and a notebook shows the curves too."""

    settings: dict[str, dict[str, Any]]  # by label, best first; `wins` is None if no run finished
    pairs: list[dict[str, Any]]
    failures: dict[str, str]  # causes, by run
    also_differing: list[str]  # settings whose defaults depend on the varied ones
    deals: int
    why_not_adjusted: str | None
    foundation_return: bool  # the rule of the benchmark
    trained_by: list[str]  # the version and commit of each code that trained a run
    folder: str
    format: int = SWEEP_FORMAT

    picture_text = "Learning curves against steps and against time"

    @classmethod
    def read(cls, home: Path, grid: list[Trial], deals: list[Deal], luck: bool, failures: dict[str, str]) -> Self:
        """From the games that the runs of `grid` have played on `deals`."""
        setup, finished = read_setup(home / "bench"), [trial for trial in grid if trial.name not in failures]
        tallies, asked = read_tallies({home / "bench": setup}, setup.games(), luck), set(deals)
        chosen = np.array([deal in asked for deal in setup.games()])
        why_not = next(filter(None, (tallies[trial.name].why_not_adjusted() for trial in finished)), None)
        settings, scores = {}, {}
        for label, values in {trial.setting: trial.values for trial in grid}.items():
            runs = {trial.config.seed: tallies[trial.name] for trial in finished if trial.setting == label}
            wins = {seed: tally.results[chosen] == WON for seed, tally in runs.items()}
            scores[label] = wins if why_not else {seed: tally.adjusted[chosen] for seed, tally in runs.items()}
            settings[label] = {
                "values": values,
                "runs": [tally.label for tally in runs.values()],
                "wins": rate_of(wins),
                "adjusted": None if why_not else rate_of(scores[label]),
                "seconds": float(np.mean([time_of(tally.costs()) for tally in runs.values()])) if runs else None,
            }
        ranking = sorted(scores, key=lambda label: -(rate_of(scores[label]) or {"mean": -np.inf})["mean"])
        configs = (read_config(trial.config.out) for trial in finished)
        versions = (code for config in configs for code in (*config.earlier_versions, config.versions))
        return cls(
            settings={label: settings[label] for label in ranking},
            pairs=compare_settings({label: scores[label] for label in ranking}),
            failures=failures,
            also_differing=also_differing(grid),
            deals=len(deals),
            why_not_adjusted=why_not,
            foundation_return=setup.foundation_return,
            trained_by=list(dict.fromkeys(map(code_text, versions))),
            folder=str(home.absolute()),
        )

    def findings(self) -> list[str]:
        (label, best), *_ = self.settings.items()
        rate = share_text(*(best["adjusted"] or best["wins"]).values()) + ", luck-adjusted" * bool(best["adjusted"])
        lines = [f"{label} scores highest: {rate}, on {self.deals:,} deals."]
        for pair in [pair for pair in self.pairs if pair["first"] == label][:_MAX_SENTENCES]:
            verdict = "It is stronger than" if pair["settled"] else "It is not shown to be stronger than"
            lead = points_text(pair["difference"], pair["joint_interval"])
            lines.append(f"{verdict} {pair['second']}: {lead} points.")
        if any(len(setting["runs"]) == 1 for setting in self.settings.values()):
            lines.append("An interval needs at least two seeds.")
        if any(pair["joint_interval"] for pair in self.pairs):
            lines += together_text(len(self.pairs))
        if self.also_differing:
            lines.append(f"Through their defaults, the settings also differ in {', '.join(self.also_differing)}.")
        if len(self.trained_by) > 1:
            lines.append("The runs were trained by different code, which may be a cause of their differences.")
        return lines + [f"The run {name} failed: {cause}" for name, cause in self.failures.items()]

    def notes(self) -> list[str]:
        left_out = [f"No luck-adjusted win rates: {self.why_not_adjusted}."]
        rule = "with" if self.foundation_return else "without"
        origin = f"Played {rule} returns from the foundations. Trained by {', '.join(self.trained_by)}."
        return [*left_out * (self.why_not_adjusted not in (None, NOT_ASKED)), origin]

    def tables(self) -> list[Table]:
        adjusted = {} if self.why_not_adjusted else {"adjusted": "Luck-adjusted win rate"}
        rates = adjusted | {"wins": "Wins (95% interval)"}
        settings = [
            (
                label,
                str(len(setting["runs"])),
                *(share_text(*setting[kind].values()) if setting[kind] else "failed" for kind in rates),
                seconds_text(setting["seconds"]) if setting["runs"] else "",
            )
            for label, setting in self.settings.items()
        ]
        pairs = [
            (
                f"{pair['first']} over {pair['second']}",
                str(pair["seeds"]),
                points_text(pair["difference"], pair["interval"]),
                "yes" if pair["settled"] else "no",
            )
            for pair in self.pairs
        ]
        lead = "Luck-adjusted lead" if adjusted else "Points (95% interval)"
        every = (
            Table("Settings", ("Setting", "Seeds", *rates.values(), "Time a game"), settings),
            Table("Differences", ("Pair", "Seeds", lead, "Settled"), pairs),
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

    def picture(self) -> dict[str, bytes]:
        runs = Path(self.folder, "runs")
        return plot_curves({label: [runs / run for run in setting["runs"]] for label, setting in self.settings.items()})
