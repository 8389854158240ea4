"""Every kind of interval that a report or a sweep prints holds the truth about 95 times in 100.

Each simulation goes through the code that makes the report's figures. 1,000 trials measure 95% to within 1.4 points.
"""

from math import comb

import numpy as np
import pytest

from yukon_experiments.benchmark.comparisons import Sample, compare_all, estimate
from yukon_experiments.support.intervals import mean_interval, quantile, wilson

TRIALS, LEAST = 1000, 0.935


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def coverage(intervals, truth):
    low, high = np.transpose(intervals)
    assert (high > low).all()
    return np.mean((low <= truth) & (truth <= high))


def students_width(scores):
    return 2 * quantile(scores.shape[-1] - 1) * scores.std(-1, ddof=1).mean() / scores.shape[-1] ** 0.5


def agent(wins, adjusted=None, paired=False):
    wins = np.atleast_2d(wins).astype(float)
    adjusted = None if adjusted is None else np.atleast_2d(adjusted)
    return Sample(np.ones(wins.shape[1], bool), wins, adjusted, tuple(range(len(wins))) if paired else None)


def signed(pair, first, interval):
    return interval if pair["first"] == first else (-interval[1], -interval[0])


def test_worked_examples():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(1, 20)[0] == pytest.approx(1 - 0.95 ** (1 / 20), abs=1e-5)
    assert wilson(81, 263, 10) == (wilson(81, 263)[0], wilson(91, 263)[1])
    tables = {(1, 1): 12.706, (2, 1): 4.303, (10, 1): 2.228, (1000, 1): 1.962, (10, 5): 3.169, (np.inf, 5): 2.576}
    assert {key: quantile(*key) for key in tables} == pytest.approx(tables, abs=2e-3)
    assert mean_interval(np.array([0.3])) == (-1, 1) and mean_interval(np.array([-0.5, 0.8]), lower=0) == (0, 1)
    assert mean_interval(np.full(200, 1.2), lower=0)[0] < 0.99


@pytest.mark.parametrize("games", [1, 2, 4, 10, 30, 200])
def test_win_rates_ceilings_and_causes_of_losses(games):
    """Exactly, over every result. Counts are whole, so the coverage swings about 95% with the true rate."""
    rates, covered = np.linspace(0.0005, 0.9995, 1000), 0
    for wins in range(games + 1):
        low, high = wilson(wins, games)
        covered += comb(games, wins) * rates**wins * (1 - rates) ** (games - wins) * ((low <= rates) & (rates <= high))
    assert covered.min() > 0.915 and 0.948 < covered.mean() < (0.96 if games >= 30 else 1)


SCORES = {  # each has the mean 0.6
    "deep judge": lambda rng, shape: 0.6 + 0.08 * rng.standard_t(5, shape),
    "skewed": lambda rng, shape: 0.9 - rng.gamma(1, 0.3, shape),
    "rare blunder": lambda rng, shape: 0.63 - 0.75 * (rng.random(shape) < 0.04) + rng.normal(0, 0.02, shape),
}


@pytest.mark.parametrize("games", [3, 10, 40, 120, 500])
@pytest.mark.parametrize("kind", SCORES)
def test_luck_adjusted_win_rates(kind, games, rng):
    scores = SCORES[kind](rng, (TRIALS, games))
    intervals = [mean_interval(row, lower=0) for row in scores]
    assert coverage(intervals, 0.6) > LEAST
    if games == 500:
        assert coverage(intervals, 0.6) < 0.975 and np.diff(intervals).mean() < 1.07 * students_width(scores)


@pytest.mark.parametrize(
    ("games", "gains", "losses", "spread"),
    [
        (3, 0.4, 0.1, 0.2),
        (40, 0.01, 0, 0),  # mostly, no deal tells the two apart
        (40, 0.08, 0, 0),
        (200, 0.025, 0, 0),  # the worst case: about five such deals are due
        (200, 0.016, 0, 0.03),
        (100, 0.05, 0.01, 0.1),
        (500, 0.1, 0.08, 0.1),
    ],
)
def test_differences_of_agents_that_rarely_differ(games, gains, losses, spread, rng):
    plain, adjusted = [], []
    for swings in rng.choice([1, -1, 0], (TRIALS, games), p=[gains, losses, 1 - gains - losses]):
        a, b = agent(swings >= 0, swings + rng.normal(0, spread, games)), agent(swings <= 0, np.zeros(games))
        [pair] = compare_all({"a": a, "b": b})
        plain.append(signed(pair, "a", pair["interval"]))
        adjusted.append(signed(pair, "a", pair["adjusted"]["interval"]))
    assert min(coverage(plain, gains - losses), coverage(adjusted, gains - losses)) > LEAST


def test_ordinary_differences_keep_about_students_width(rng):
    differences = 0.016 + 0.088 * rng.standard_t(5, (200, 500))  # as between two strong agents, by the deep judge
    assert np.diff([mean_interval(row) for row in differences]).mean() < 1.07 * students_width(differences)


@pytest.mark.parametrize("rates", [(1, 1, 0.97, 0.9), (0.5, 0.5, 0.5, 0.6)])
def test_joint_intervals_all_hold_together(rates, rng):
    held = []
    for wins in rng.random((400, 4, 60)) < np.array(rates)[:, None]:
        pairs = compare_all(dict(enumerate(map(agent, wins))))
        leads = [(pair["joint_interval"], rates[pair["first"]] - rates[pair["second"]]) for pair in pairs]
        held.append(all(low <= lead <= high for (low, high), lead in leads))
    assert np.mean(held) > LEAST


@pytest.mark.parametrize(
    ("seeds", "paired"), [((2, 2), True), ((3, 3), True), ((3, 3), False), ((3, 1), False), ((5, 2), False)], ids=str
)
@pytest.mark.parametrize(
    ("by_seed", "by_deal", "by_game"),
    [((0.03, 0.03), 0.1, 0.1), ((0.04, 0), 0.05, 0.03), ((0.01, 0.01), 0.2, 0.05), ((0, 0), 0.2, 0)],
)
def test_groups_of_few_seeds_and_their_differences(seeds, paired, by_seed, by_deal, by_game, rng):
    """Scores vary between seeds, between deals and between single games. A single agent has no seeds to vary."""
    rates, differences = [], []
    for _ in range(TRIALS // 2):
        shared = rng.normal(0, 0.1, 60) + (rng.normal(0, by_seed[1], (seeds[0], 1)) if paired else 0)
        a, b = (
            agent(np.zeros((count, 60)), mean + shared + noise(rng, count, spread, by_deal, by_game), paired)
            for mean, count, spread in zip((0.6, 0.55), seeds, by_seed, strict=True)
        )
        rates.append(estimate(a.scores)["interval"])
        [pair] = compare_all({"a": a, "b": b})
        differences.append(signed(pair, "a", pair["joint_interval"]))
    assert min(coverage(rates, 0.6), coverage(differences, 0.05)) > LEAST


def noise(rng, seeds, by_seed, by_deal, by_game):
    of_seeds = rng.normal(0, by_seed if seeds > 1 else 0, (seeds, 1))
    return of_seeds + rng.normal(0, by_deal, 60) + rng.normal(0, by_game, (seeds, 60))


def test_plain_wins_of_three_seeds_need_the_variation_between_seeds(rng):
    """Pooling the games of the three seeds, as if one agent had played them, covers less than half the time."""
    wins = rng.random((TRIALS, 3, 500)) < rng.normal(0.5, 0.08, (TRIALS, 3, 1))
    assert LEAST < coverage([estimate(each.astype(float))["interval"] for each in wins], 0.5) < 0.985
    assert coverage([wilson(each.sum(), each.size) for each in wins], 0.5) < 0.5


def test_groups_that_rarely_differ_all_hold_together(rng):
    rates, held = (1, 0.97, 0.92), []
    for wins in rng.random((400, 3, 40)) < np.array(rates)[:, None]:
        pairs = compare_all({setting: agent([row, row], paired=True) for setting, row in enumerate(wins)})
        held.append(all(coverage([p["joint_interval"]], rates[p["first"]] - rates[p["second"]]) for p in pairs))
    assert np.mean(held) > LEAST


def test_equal_training_seeds_are_paired():
    scores = np.repeat([[0.3], [0.5], [0.7]], 200, 1)
    paired, independent = (
        compare_all({"a": agent(scores, scores + 0.1, paired), "b": agent(scores, scores, paired)})[0]
        for paired in (True, False)
    )
    assert paired["significant"] and not independent["significant"]
