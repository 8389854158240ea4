"""Every kind of interval that a report or a sweep prints holds the truth about 95 times in 100.

Each simulation goes through the code that makes the report's figures. 1,000 trials measure 95% to within 1.4 points.
"""

from itertools import combinations
from math import comb
from types import SimpleNamespace

import numpy as np
import pytest

from yukon_experiments.benchmark.comparisons import compare_all
from yukon_experiments.benchmark.tallies import LOST, WON
from yukon_experiments.support.intervals import games_to_show, mean_interval, quantile, wilson
from yukon_experiments.sweeps.summary import compare_settings, rate_of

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


def agent(wins, adjusted=None):
    """As much of a tally as a comparison reads."""
    return SimpleNamespace(
        results=np.where(wins, WON, LOST),
        played=np.ones(len(wins), bool),
        adjusted=adjusted,
        why_not_adjusted=lambda: adjusted is None,
    )


def signed(pair, first, interval):
    return interval if pair["first"] == first else (-interval[1], -interval[0])


def test_worked_examples():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(1, 20)[0] == pytest.approx(1 - 0.95 ** (1 / 20), abs=1e-5)
    assert wilson(81, 263, 10) == (wilson(81, 263)[0], wilson(91, 263)[1])
    tables = {(1, 1): 12.706, (2, 1): 4.303, (10, 1): 2.228, (1000, 1): 1.962, (10, 5): 3.169, (np.inf, 5): 2.576}
    assert {key: quantile(*key) for key in tables} == pytest.approx(tables, abs=2e-3)
    assert mean_interval(np.array([0.3])) == (-1, 1) and mean_interval(np.array([-0.5, 0.8]), least=0) == (0, 1)
    assert mean_interval(np.full(200, 1.2), least=0)[0] < 0.99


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
    intervals = [mean_interval(row, least=0) for row in scores]
    assert coverage(intervals, 0.6) > LEAST
    if games == 500:
        assert coverage(intervals, 0.6) < 0.975 and np.diff(intervals).mean() < 1.07 * students_width(scores)


@pytest.mark.parametrize(
    ("games", "gains", "losses", "noise"),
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
def test_leads_of_agents_that_rarely_differ(games, gains, losses, noise, rng):
    plain, adjusted = [], []
    for swings in rng.choice([1, -1, 0], (TRIALS, games), p=[gains, losses, 1 - gains - losses]):
        a, b = agent(swings >= 0, swings + rng.normal(0, noise, games)), agent(swings <= 0, np.zeros(games))
        [pair] = compare_all({"a": a, "b": b})
        plain.append(signed(pair, "a", pair["interval"]))
        adjusted.append(signed(pair, "a", pair["adjusted"]["interval"]))
    assert min(coverage(plain, gains - losses), coverage(adjusted, gains - losses)) > LEAST


def test_ordinary_leads_keep_about_students_width(rng):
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


def test_the_games_that_are_asked_for_show_a_lead_four_times_in_five(rng):
    games = games_to_show(0.02, rng.normal(0.02, 0.15, 2000))
    assert 0.75 < np.mean([mean_interval(row)[0] > 0 for row in rng.normal(0.02, 0.15, (TRIALS, games))]) < 0.87


@pytest.mark.parametrize("seeds", [2, 3])
@pytest.mark.parametrize(
    ("by_seed", "by_deal", "by_game"),
    [((0.03, 0.03), 0.1, 0.1), ((0.04, 0), 0.05, 0.03), ((0.01, 0.01), 0.2, 0.05), ((0, 0), 0.2, 0)],
)
def test_settings_and_their_leads_over_few_seeds(seeds, by_seed, by_deal, by_game, rng):
    rates, leads = [], []
    for _ in range(TRIALS * 3 // 5):
        shared = rng.normal(0, 0.1, 60) + rng.normal(0, by_seed[1], (seeds, 1))  # a deal's luck, and a seed's
        a, b = (
            dict(enumerate(mean + shared + rng.normal(0, by_deal, 60) + rng.normal(0, spread, (seeds, 1)) + noise))
            for mean, spread, noise in zip((0.6, 0.55), by_seed, rng.normal(0, by_game, (2, seeds, 60)), strict=True)
        )
        rates.append(rate_of(a)["interval"])
        leads.append(compare_settings({"a": a, "b": b})[0]["interval"])
    assert min(coverage(rates, 0.6), coverage(leads, 0.05)) > LEAST


def test_settings_that_rarely_differ_all_hold_together(rng):
    rates, held = (1, 0.97, 0.92), []
    for wins in rng.random((400, 3, 40)) < np.array(rates)[:, None]:
        pairs = compare_settings({setting: {0: row, 1: row} for setting, row in enumerate(wins)})
        leads = [a - b for a, b in combinations(rates, 2)]
        held.append(all(coverage([p["joint_interval"]], lead) for p, lead in zip(pairs, leads, strict=True)))
    assert np.mean(held) > LEAST


def test_settings_are_paired_on_the_seeds_that_both_finished():
    flat = np.zeros(50)
    [pair] = compare_settings({"a": {0: flat + 0.9, 1: flat + 0.5}, "b": {1: flat + 0.4}, "failed": {}})
    assert (pair["seeds"], pair["difference"], pair["interval"]) == (1, pytest.approx(0.1), None)
