"""95% intervals. With several `comparisons`, all hold together 95% of the time, by Bonferroni's rule.

docs/luck.md gives the method, and tests/experiments/support/test_intervals.py shows by simulation that they cover.
"""

import functools
from math import ceil, comb, hypot, inf, pi, sqrt, tan
from statistics import NormalDist

import numpy as np

Interval = tuple[float, float]
_Z, _POWER = NormalDist().inv_cdf(0.975), NormalDist().inv_cdf(0.8)
_FEW_WINS = 5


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


def _lowest_rate(wins: int, games: int) -> float:
    reach = _Z * sqrt(wins * (games - wins) / games + _Z**2 / 4)
    lowest = max(0.0, (wins + _Z**2 / 2 - reach) / (games + _Z**2))
    if wins > _FEW_WINS:
        return lowest
    rates = np.linspace(0, lowest, 2001)
    fewer = sum((comb(games, k) * rates**k * (1 - rates) ** (games - k) for k in range(wins)), 0 * rates)
    return float(rates[fewer >= 0.95].max(initial=0))


def wilson(wins: int, games: int, undecided: int = 0) -> Interval:
    """Wilson's interval. Undecided games count as lost for the lower end, and as won for the upper.

    It is too short beside five or fewer wins or losses, so there it reaches to the exact one-sided bound.
    """
    return (_lowest_rate(wins, games), 1 - _lowest_rate(games - wins - undecided, games)) if games else (0.0, 1.0)


def _missed_squares(scores: np.ndarray, comparisons: int, least: float) -> float:
    """What the far-off games that a sample may well have missed would add to its sum of squared deviations.

    A sample that lacks its rare games is both off the truth and short of variance. So it gets two or three more, and
    more for many `comparisons`. Each lies as far out as the sample's own large deviations or, if it has none, at the
    far end of the range from `least` to 1.
    """
    mean = float(scores.mean())
    squares = np.append((scores - mean) ** 2, max(1 - mean, mean - least) ** 2)
    return 2 / 3 * quantile(inf, comparisons) ** 2 * float((squares**2).sum() / squares.sum())


def _reach(scores: np.ndarray, comparisons: int, least: float) -> float:
    if (games := len(scores)) < 2:
        return inf
    variance = (games * float(scores.var()) + _missed_squares(scores, comparisons, least)) / (games - 1)
    return quantile(games - 1, comparisons) * sqrt(variance / games)


def _around(centre: float, reach: float, least: float) -> Interval:
    centre = min(max(centre, least), 1.0)  # a few luck-adjusted scores can average outside the range
    return max(centre - reach, least), min(centre + reach, 1.0)


def mean_interval(scores: np.ndarray, comparisons: int = 1, least: float = -1.0) -> Interval:
    """Student's interval, with room for rare games, for the mean of `scores` (n,), from `least` to 1."""
    return _around(float(scores.mean()), _reach(scores, comparisons, least), least)


def crossed_interval(scores: np.ndarray, comparisons: int = 1, least: float = -1.0) -> Interval | None:
    """For the mean of `scores` (seeds, deals), where both are samples. None with fewer than two seeds.

    The seeds and the deals each give an interval with their own degrees of freedom, and the two reaches add as
    squares. Pooling the degrees of freedom would trust two seeds that agree by chance.
    """
    if (seeds := len(scores)) < 2:
        return None
    over_seeds = quantile(seeds - 1, comparisons) * float(scores.mean(1).std(ddof=1)) / sqrt(seeds)
    return _around(float(scores.mean()), hypot(over_seeds, _reach(scores.mean(0), comparisons, least)), least)


def games_to_show(lead: float, differences: np.ndarray, comparisons: int = 1) -> int:
    """With this many games that vary like `differences` (n,), a true lead of that size shows four times out of five."""
    scale = ((quantile(inf, comparisons) + _POWER) / lead) ** 2
    half = scale * float(differences.var()) / 2  # games = scale * (variance + missed squares / games)
    return ceil(half + sqrt(half**2 + scale * _missed_squares(differences, comparisons, -1.0)))


def share_text(share: float, interval: Interval | None) -> str:
    """Such as `61.0% (58.0% to 64.0%)`."""
    return f"{share:.1%}" + (" ({:.1%} to {:.1%})".format(*interval) if interval else "")


def points_text(lead: float, interval: Interval | None) -> str:
    """A difference of shares in percentage points, such as `+1.6 (+0.6 to +2.6)`."""
    return f"{100 * lead:+.1f}" + (f" ({100 * interval[0]:+.1f} to {100 * interval[1]:+.1f})" if interval else "")


def rate_text(wins: int, games: int, undecided: int = 0) -> str:
    """A win rate with Wilson's interval."""
    return share_text(wins / max(games, 1), wilson(wins, games, undecided))
