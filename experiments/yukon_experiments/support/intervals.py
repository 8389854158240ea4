"""95% confidence intervals for win rates and their differences.

With several `comparisons`, the intervals get the Bonferroni correction, so that all of them hold together with 95%
confidence. docs/luck.md describes the method, and tests/experiments/support/test_intervals.py checks the coverage by
simulation.
"""

import functools
from math import comb, hypot, inf, sqrt
from statistics import NormalDist

import numpy as np

from yukon_env.arrays import FloatArray

Interval = tuple[float, float]
_Z = NormalDist().inv_cdf(0.975)
_FEW_WINS = 5


@functools.cache
def quantile(freedom: float = inf, comparisons: int = 1) -> float:
    """Return the half-width of an interval in standard errors, from Student's t with `freedom` degrees of freedom."""
    from scipy.special import stdtrit  # imported here because most commands never need it

    return -float(stdtrit(min(freedom, 1e9), 0.025 / comparisons))


def _lower_bound(wins: int, games: int) -> float:
    half_width = _Z * sqrt(wins * (games - wins) / games + _Z**2 / 4)
    lower = max(0.0, (wins + _Z**2 / 2 - half_width) / (games + _Z**2))
    if wins > _FEW_WINS:
        return lower
    rates = np.linspace(0, lower, 2001)
    fewer_wins = sum((comb(games, k) * rates**k * (1 - rates) ** (games - k) for k in range(wins)), 0 * rates)
    return float(rates[fewer_wins >= 0.95].max(initial=0))


def wilson(wins: int, games: int, undecided: int = 0) -> Interval:
    """Return Wilson's interval for a win rate.

    Wilson's interval is too short with five or fewer wins or losses, so there it extends to the exact one-sided bound.

    Args:
        wins: The number of games won.
        games: The number of games in all.
        undecided: Games that count as lost for the lower bound and as won for the upper bound.
    """
    return (_lower_bound(wins, games), 1 - _lower_bound(games - wins - undecided, games)) if games else (0.0, 1.0)


def _pseudo_squares(scores: FloatArray, comparisons: int, lower: float) -> float:
    """Return the squared deviations of a few pseudo-observations, which stand for rare outcomes.

    A small sample can miss rare outcomes, and then both its mean and its variance are wrong. We add about three
    pseudo-observations, and more for many `comparisons`. Each deviates as much as the sample's own large deviations
    or, if it has none, lies at the far end of the range from `lower` to 1.
    """
    mean = float(scores.mean())
    squares = np.append((scores - mean) ** 2, max(1 - mean, mean - lower) ** 2)
    return 2 / 3 * quantile(inf, comparisons) ** 2 * float((squares**2).sum() / squares.sum())


def _half_width_over_deals(scores: FloatArray, comparisons: int, lower: float) -> float:
    deals = len(scores)
    if deals < 2:
        return inf
    variance = (deals * float(scores.var()) + _pseudo_squares(scores, comparisons, lower)) / (deals - 1)
    return quantile(deals - 1, comparisons) * sqrt(variance / deals)


def _half_width_over_seeds(scores: FloatArray, comparisons: int) -> float:
    seeds = len(scores)
    return quantile(seeds - 1, comparisons) * float(scores.mean(1).std(ddof=1)) / sqrt(seeds) if seeds > 1 else 0.0


def _around(centre: float, half_width: float, lower: float) -> Interval:
    centre = min(max(centre, lower), 1.0)  # the mean of a few luck-adjusted scores can lie outside the range
    return max(centre - half_width, lower), min(centre + half_width, 1.0)


def mean_interval(scores: FloatArray, comparisons: int = 1, lower: float = -1.0) -> Interval:
    """Return Student's interval for a mean score, widened to allow for rare outcomes.

    With several seeds, the seeds and the deals each give a half-width with their own degrees of freedom, and the two
    add in quadrature. Pooling the degrees of freedom would trust a few seeds that agree by chance.

    Args:
        scores: One agent's scores, with shape `(deals,)`, or those of several seeds, with shape `(seeds, deals)`.
        comparisons: The number of intervals that must hold together.
        lower: The lowest possible mean. The highest is 1.
    """
    scores = np.atleast_2d(scores)
    over_deals = _half_width_over_deals(scores.mean(0), comparisons, lower)
    return _around(float(scores.mean()), hypot(over_deals, _half_width_over_seeds(scores, comparisons)), lower)


def difference_interval(first: FloatArray, second: FloatArray, comparisons: int = 1) -> Interval:
    """Return the interval for the difference between two methods that have independent seeds and the same deals.

    Args:
        first: The first method's scores, with shape `(seeds, deals)`.
        second: The second method's scores on the same deals. It may have another number of seeds.
        comparisons: The number of intervals that must hold together.
    """
    differences = first.mean(0) - second.mean(0)
    over_seeds = (_half_width_over_seeds(scores, comparisons) for scores in (first, second))
    over_deals = _half_width_over_deals(differences, comparisons, -1.0)
    return _around(float(differences.mean()), hypot(over_deals, *over_seeds), -1.0)


def share_text(share: float, interval: Interval | None) -> str:
    """Format a share and its interval, as in `61.0% (58.0% to 64.0%)`."""
    return f"{share:.1%}" + (" ({:.1%} to {:.1%})".format(*interval) if interval else "")


def points_text(difference: float, interval: Interval | None) -> str:
    """Format a difference of shares in percentage points, as in `+1.6 (+0.6 to +2.6)`."""
    bounds = f" ({100 * interval[0]:+.1f} to {100 * interval[1]:+.1f})" if interval else ""
    return f"{100 * difference:+.1f}{bounds}"


def rate_text(wins: int, games: int, undecided: int = 0) -> str:
    """Format a win rate with Wilson's interval. The arguments are those of `wilson`."""
    return share_text(wins / max(games, 1), wilson(wins, games, undecided))
