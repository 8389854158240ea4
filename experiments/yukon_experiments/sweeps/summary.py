"""The results of a sweep. Each setting is a group of training seeds, as in a benchmark's report."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Self, TypedDict

import numpy as np

from yukon_agents.networks.runs import read_config
from yukon_env.arrays import FloatArray
from yukon_env.rules import Rules
from yukon_experiments.benchmark.common_judge import apply_common_judge
from yukon_experiments.benchmark.comparisons import (
    Estimate,
    Pair,
    Sample,
    compare_all,
    comparison_text,
    estimate,
    pair_table,
)
from yukon_experiments.benchmark.folder import read_setup
from yukon_experiments.benchmark.tables import estimate_columns
from yukon_experiments.benchmark.tallies import read_tallies
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.support.intervals import share_text
from yukon_experiments.support.pages import Report, code_text, rules_text
from yukon_experiments.support.tabulating import Row, Table, seconds_text
from yukon_experiments.sweeps.folder import SWEEP_FORMAT
from yukon_experiments.sweeps.grid import Trial, also_differing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class SettingFigures(TypedDict):
    """The results of one setting. The estimates and the time are None if no run finished."""

    values: dict[str, str]
    runs: list[str]
    wins: Estimate | None
    adjusted: Estimate | None
    seconds: float | None  # per game


def _over_seeds(scores: FloatArray) -> Estimate:
    """Estimate a setting's mean from scores with shape `(seeds, deals)`. One seed gives no interval."""
    return estimate(scores) if len(scores) > 1 else {"mean": float(scores.mean()), "interval": None}


def _compare_settings(samples: dict[str, Sample]) -> list[Pair]:
    """Compare every two settings. A setting with one seed says nothing about other seeds, so it gives no interval."""
    pairs = compare_all(samples)
    for pair in pairs:
        if min(len(samples[pair["first"]].wins), len(samples[pair["second"]].wins)) == 1:
            pair.update({"interval": None, "joint_interval": None, "significant": False})
            if pair["adjusted"]:
                pair["adjusted"]["interval"] = None
    return pairs


def _estimate_text(rate: Estimate | None) -> str:
    return share_text(rate["mean"], rate["interval"]) if rate else "failed"


@dataclass(frozen=True)
class SweepSummary(Report):
    """The results of a sweep. Printing it shows the tables, and a notebook also shows the learning curves.

    Attributes:
        settings: The results of each setting by label, best first.
        pairs: The differences between settings.
        failures: The cause of each failed run, by the run's name.
        also_differing: Options that were not varied, but whose defaults depend on the varied ones.
        deals: The number of deals that each run played.
        judge: The judge of luck, or None if the settings are compared by plain wins.
        why_not_adjusted: The reason why the games can have no luck-adjusted scores, if there is one.
        rules: The fields of the benchmark's `Rules`.
        trained_by: The version and commit of each code that trained a run.
        folder: The sweep's folder.
        format: The version of this layout.
    """

    settings: dict[str, SettingFigures]
    pairs: list[Pair]
    failures: dict[str, str]
    also_differing: list[str]
    deals: int
    judge: str | None
    why_not_adjusted: str | None
    rules: dict[str, Any]
    trained_by: list[str]
    folder: str
    format: int = SWEEP_FORMAT

    plot_description = "Learning curves against steps and against time"

    @classmethod
    def read(cls, home: Path, grid: list[Trial], deals: list[Deal], luck: bool, failures: dict[str, str]) -> Self:
        """Compute the results from a sweep's stored games.

        Args:
            home: The sweep's folder.
            grid: The runs to report.
            deals: The deals to report, which all finished runs have played.
            luck: Whether to use luck-adjusted scores.
            failures: The cause of each failed run, by the run's name.
        """
        setup, finished = read_setup(home / "bench"), [trial for trial in grid if trial.name not in failures]
        stored, asked = read_tallies(home / "bench", setup, setup.games()), set(deals)
        tallies = {trial.name: stored[trial.name] for trial in finished}
        chosen = np.array([deal in asked for deal in setup.games()])
        why_not = next(filter(None, (tally.why_not_judged() for tally in tallies.values())), None)
        judge = apply_common_judge(tallies, setup.games()) if luck and not why_not else None
        settings, samples, means = dict[str, SettingFigures](), {}, {}
        for label, values in {trial.setting: trial.values for trial in grid}.items():
            runs = [trial.name for trial in finished if trial.setting == label]
            figures = settings[label] = SettingFigures(values=values, runs=runs, wins=None, adjusted=None, seconds=None)
            if runs:
                sample = samples[label] = replace(Sample.of([tallies[run] for run in runs], bool(judge)), played=chosen)
                figures["wins"] = _over_seeds(sample.wins[:, chosen])
                figures["adjusted"] = _over_seeds(sample.scores[:, chosen]) if judge else None
                figures["seconds"] = fmean(tallies[run].times()[chosen].mean() for run in runs)
                means[label] = sample.scores[:, chosen].mean()
        ranking = sorted(settings, key=lambda label: -means.get(label, -np.inf))
        configs = (read_config(trial.config.out) for trial in finished)
        versions = (code for config in configs for code in (*config.earlier_versions, config.versions))
        return cls(
            settings={label: settings[label] for label in ranking},
            pairs=_compare_settings({label: samples[label] for label in ranking if label in samples}),
            failures=failures,
            also_differing=also_differing(grid),
            deals=len(deals),
            judge=judge,
            why_not_adjusted=why_not if luck else None,
            rules=asdict(setup.rules),
            trained_by=list(dict.fromkeys(map(code_text, versions))),
            folder=str(home.absolute()),
        )

    def findings(self) -> list[str]:
        """Return the headline: the best setting, its difference from the next, and what limits the comparison."""
        label, best = next(iter(self.settings.items()))
        rate = _estimate_text(best["adjusted"] or best["wins"]) + (", luck-adjusted" if self.judge else "")
        lines = [f"{label} scores highest: {rate}, on {self.deals:,} deals."]
        lines += [comparison_text(pair, label) for pair in self.pairs[:1]]
        if any(len(setting["runs"]) == 1 for setting in self.settings.values()):
            lines.append("An interval needs at least two seeds.")
        if self.also_differing:
            lines.append(f"Through their defaults, the settings also differ in {', '.join(self.also_differing)}.")
        if len(self.trained_by) > 1:
            lines.append("The runs were trained by different code, which may explain some of their differences.")
        return lines + [f"The run {name} failed: {cause}" for name, cause in self.failures.items()]

    def notes(self) -> list[str]:
        """Return the notes on missing scores, the rules and the code."""
        lines = [f"No luck-adjusted win rates: {self.why_not_adjusted}."] if self.why_not_adjusted else []
        return [*lines, f"Played {rules_text(Rules(**self.rules))}. Trained by {', '.join(self.trained_by)}."]

    def tables(self) -> list[Table]:
        """Return the tables of settings and of their differences."""
        rows = [
            {
                "Setting": label,
                "Luck-adjusted win rate": _estimate_text(setting["adjusted"]) if self.judge else "",
                "Win rate": "" if self.judge else _estimate_text(setting["wins"]),
                "Seeds": str(len(setting["runs"])),
                "Time per game": "" if setting["seconds"] is None else seconds_text(setting["seconds"]),
                "Plain wins": _estimate_text(setting["wins"]) if self.judge else "",
            }
            for label, setting in self.settings.items()
        ]
        note = "Parentheses hold 95% intervals, which cover the variation between seeds and between deals."
        tables = Table.of("Settings", rows, note, paper_columns=3), pair_table(self.pairs, len(self.pairs))
        return [table for table in tables if table.rows]

    def rows(self) -> list[Row]:
        """Return the rows of `results.csv`, one for each setting."""
        return [
            {"setting": label, **setting["values"], "seeds": len(setting["runs"]), "deals": self.deals}
            | estimate_columns("win_rate", setting["wins"])
            | estimate_columns("adjusted", setting["adjusted"])
            | {"seconds_a_game": setting["seconds"]}
            for label, setting in self.settings.items()
        ]

    def draw(self, figure: "Figure", narrow: bool = False) -> None:
        """Draw the learning curves on an empty Matplotlib `figure`. With `narrow`, lay them out for a phone."""
        from yukon_experiments.sweeps.curves import draw_curves

        runs = {label: [Path(self.folder, "runs", run) for run in s["runs"]] for label, s in self.settings.items()}
        draw_curves(runs, figure, narrow)
