"""95% intervals. With several `comparisons`, all hold together 95% of the time, by Bonferroni's rule."""

import functools
from math import ceil, inf, pi, sqrt, tan
from statistics import NormalDist

import numpy as np

_Z, _POWER = NormalDist().inv_cdf(0.975), NormalDist().inv_cdf(0.8)


@functools.cache
def quantile(freedom: float = inf, comparisons: int = 1) -> float:
    """How many standard errors an interval reaches to each side, by Student's t."""
    if freedom > 1e5:
        return NormalDist().inv_cdf(1 - 0.025 / comparisons)
    # In terms of the angle whose tangent is t over the root of the freedom, the density is a power of the cosine.
    # SciPy has this, but merely installing it slows Numba's start in every process.
    angles = np.linspace(0, min(pi / 2, 12 / sqrt(freedom)), 20_001)
    mass = np.append(0, (np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)).cumsum())
    return sqrt(freedom) * tan(np.interp(1 - 0.05 / comparisons, mass / mass[-1], angles))


def wilson(wins: int, games: int, undecided: int = 0) -> tuple[float, float]:
    """Wilson's interval. Undecided games count as lost for the lower end, and as won for the upper."""

    def end(successes: int, side: int) -> float:
        spread = _Z * sqrt(successes * (games - successes) / games + _Z**2 / 4)
        return (successes + _Z**2 / 2 + side * spread) / (games + _Z**2)

    return (max(0.0, end(wins, -1)), min(1.0, end(wins + undecided, 1))) if games else (0.0, 1.0)


def paired_difference(only_first: int, only_second: int, games: int, comparisons: int = 1) -> tuple[float, float]:
    """The interval for the first agent's win rate less the second's, from the deals that just one of them won.

    This is Agresti and Min's: half a game is added to each of the four cells, which keeps it honest for few games.
    """
    first, second, total = only_first + 0.5, only_second + 0.5, games + 2
    centre = (first - second) / total
    spread = quantile(inf, comparisons) * sqrt(first + second - (first - second) ** 2 / total) / total
    return _around(centre, spread, -1.0)


def _around(centre: float, spread: float, least: float) -> tuple[float, float]:
    return min(max(centre - spread, least), 1.0), max(min(centre + spread, 1.0), least)


def mean_interval(scores: np.ndarray, comparisons: int = 1, least: float = -1.0) -> tuple[float, float]:
    """Of two scores or more, whose true mean lies from `least` to 1."""
    spread = quantile(len(scores) - 1, comparisons) * float(scores.std(ddof=1)) / sqrt(len(scores))
    return _around(float(scores.mean()), spread, least)


def games_to_show(lead: float, variance: float, comparisons: int = 1) -> int:
    """With this many games, a true lead of that size shows four times out of five."""
    return ceil(variance * ((quantile(inf, comparisons) + _POWER) / lead) ** 2)


def crossed_interval(
    first: np.ndarray, second: np.ndarray | None = None, comparisons: int = 1
) -> tuple[float, float] | None:
    """For the mean of scores by seed and deal, or its lead over a second such table on the same deals.

    Seeds and deals are both samples. The variance has a part from each table's seeds and one from the deals, and the
    degrees of freedom are Satterthwaite's. Each part also holds the noise of single games, so that counts twice, and
    the interval errs on the wide side. None with fewer than two seeds or deals.
    """
    tables = [first] if second is None else [first, -second]
    if min(size for table in tables for size in table.shape) < 2:
        return None
    by_deal = np.sum([table.mean(0) for table in tables], 0)
    means = [by_deal, *(table.mean(1) for table in tables)]
    parts = np.array([values.var(ddof=1) / len(values) for values in means]) + 1e-18
    freedom = parts.sum() ** 2 / sum(part**2 / (len(values) - 1) for part, values in zip(parts, means, strict=True))
    spread = quantile(max(1.0, float(freedom)), comparisons) * sqrt(parts.sum())
    return _around(float(by_deal.mean()), spread, 0.0 if second is None else -1.0)


def share_text(share: float, interval: tuple[float, float] | None) -> str:
    return f"{share:.1%}" + (" ({:.1%} to {:.1%})".format(*interval) if interval else "")


def points_text(lead: float, interval: tuple[float, float] | None) -> str:
    return f"{100 * lead:+.1f}" + (f" ({100 * interval[0]:+.1f} to {100 * interval[1]:+.1f})" if interval else "")


def rate_text(wins: int, games: int, undecided: int = 0) -> str:
    return share_text(wins / max(games, 1), wilson(wins, games, undecided))
