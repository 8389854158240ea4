"""Win rates and paired differences of agents, of groups of seeds, and of a sweep's settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self, TypedDict

import numpy as np

from yukon_env.arrays import BoolArray, FloatArray
from yukon_experiments.benchmark.tallies import WON, Tally
from yukon_experiments.support.intervals import Interval, difference_interval, mean_interval, points_text, wilson
from yukon_experiments.support.tabulating import Table


class Estimate(TypedDict):
    """A mean and its 95% interval."""

    mean: float
    interval: Interval | None


class Difference(TypedDict):
    """A mean difference and its 95% interval."""

    difference: float
    interval: Interval | None


class Pair(Difference):
    """A comparison of two agents on the deals that both played. `difference` and `interval` refer to plain wins."""

    first: str  # the one that scores higher
    second: str
    games: int  # the number of shared deals
    only_first: int  # how many of them `first` won and `second` lost; for groups, won more often
    only_second: int
    adjusted: Difference | None
    joint_interval: Interval | None  # of the luck-adjusted difference if there is one, corrected for all the pairs
    significant: bool  # whether `joint_interval` excludes zero


@dataclass(frozen=True)
class Sample:
    """The scores of one agent, or of several training seeds of one method.

    Attributes:
        played: Whether every seed has played each deal, with shape `(deals,)`.
        wins: 1 for a win and 0 otherwise, with shape `(seeds, deals)`.
        adjusted: The luck-adjusted scores with the same shape, if they are used.
        seeds: The training seed of each row, if they are known and distinct.
    """

    played: BoolArray
    wins: FloatArray
    adjusted: FloatArray | None = None
    seeds: tuple[int, ...] | None = None

    @classmethod
    def of(cls, tallies: Sequence[Tally], adjusted: bool) -> Self:
        """Collect the scores of the seeds' tallies, including the luck-adjusted ones if `adjusted` is set."""
        by_seed = {seed: t for t in tallies if (seed := (t.player.recipe or {}).get("seed")) is not None}
        seeds = tuple(sorted(by_seed)) if len(by_seed) == len(tallies) else None
        ordered = [by_seed[seed] for seed in seeds] if seeds else tallies
        return cls(
            played=np.all([tally.played for tally in ordered], 0),
            wins=np.array([tally.games["result"] == WON for tally in ordered], float),
            adjusted=np.array([tally.games["adjusted"] for tally in ordered]) if adjusted else None,
            seeds=seeds,
        )

    @property
    def scores(self) -> FloatArray:
        """The scores that decide comparisons: the luck-adjusted ones if they are used, and otherwise the wins."""
        return self.wins if self.adjusted is None else self.adjusted


def estimate(scores: FloatArray) -> Estimate:
    """Return the mean of scores with shape `(seeds, deals)`, and an interval that covers both seeds and deals."""
    counts_wins = len(scores) == 1 and np.isin(scores, (0, 1)).all()
    interval = wilson(int(scores.sum()), scores.size) if counts_wins else mean_interval(scores, lower=0.0)
    return {"mean": float(scores.mean()), "interval": interval}


def mean_difference(first: Sample, second: Sample) -> float | None:
    """Return by how much `first` outscores `second` on the deals that both played, or None if they share none."""
    both = first.played & second.played
    return float(first.scores[:, both].mean() - second.scores[:, both].mean()) if both.any() else None


def _compare(samples: Mapping[str, Sample], first: str, second: str, comparisons: int) -> Pair:
    if (mean_difference(samples[first], samples[second]) or 0) < 0:
        first, second = second, first
    a, b = samples[first], samples[second]
    both = a.played & b.played

    def difference(ours: FloatArray, theirs: FloatArray, comparisons: int = 1) -> Difference:
        ours, theirs = ours[:, both], theirs[:, both]
        if a.seeds and a.seeds == b.seeds:  # equal seeds train on the same shuffles, so they are paired too
            interval = mean_interval(ours - theirs, comparisons)
        else:
            interval = difference_interval(ours, theirs, comparisons)
        return {"difference": float(ours.mean() - theirs.mean()), "interval": interval}

    wins = (a.wins.mean(0) - b.wins.mean(0))[both]
    joint = difference(a.scores, b.scores, comparisons)["interval"]
    return {
        "first": first,
        "second": second,
        "games": int(both.sum()),
        "only_first": int((wins > 0).sum()),
        "only_second": int((wins < 0).sum()),
        **difference(a.wins, b.wins),
        "adjusted": None if a.adjusted is None else difference(a.scores, b.scores),
        "joint_interval": joint,
        "significant": bool(joint and joint[0] > 0),
    }


def compared_names(names: Iterable[str], baseline: str | None) -> list[tuple[str, str]]:
    """Return all pairs of names, or with a `baseline` only the pairs that include it."""
    return [pair for pair in combinations(names, 2) if baseline is None or baseline in pair]


def compare_all(samples: Mapping[str, Sample], baseline: str | None = None) -> list[Pair]:
    """Compare every two samples that share a deal, or every sample with the `baseline`.

    Args:
        samples: The samples by name. Either all of them have luck-adjusted scores, or none.
        baseline: The name of the sample to compare the others with.
    """
    pairs = [(a, b) for a, b in compared_names(samples, baseline) if (samples[a].played & samples[b].played).any()]
    return [_compare(samples, first, second, len(pairs)) for first, second in pairs]


def _difference_text(pair: Pair, reverse: bool = False) -> str:
    difference, interval = (pair["adjusted"] or pair)["difference"], pair["joint_interval"]
    if reverse:
        return points_text(0 - difference, interval and (-interval[1], -interval[0]))
    return points_text(difference, interval)


def comparison_text(pair: Pair, name: str) -> str:
    """Describe a pair in a sentence, from the side of the agent called `name`."""
    other = pair["second"] if name == pair["first"] else pair["first"]
    verdict = "statistically significant" if pair["significant"] else "not significant"
    return f"Difference from {other}: {_difference_text(pair, name != pair['first'])} percentage points, {verdict}."


def pair_table(pairs: Sequence[Pair], comparisons: int) -> Table:
    """Return a table of `pairs`, whose intervals were corrected for this many `comparisons`."""
    rows = [
        {
            "Pair": f"{pair['first']} vs {pair['second']}",
            "Difference": _difference_text(pair),
            "Significant": "yes" if pair["significant"] else "no",
            "Deals": f"{pair['games']:,}",
        }
        for pair in pairs
    ]
    measure = "luck-adjusted win rate" if pairs and pairs[0]["adjusted"] else "win rate"
    correction = f", Bonferroni-corrected for {comparisons:,} comparisons" if comparisons > 1 else ""
    note = f"Differences in {measure} on shared deals, in percentage points, with 95% intervals{correction}."
    return Table.of("Differences", rows, note, paper_columns=2)
