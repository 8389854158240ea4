import numpy as np
import pytest

from yukon_experiments.support.intervals import (
    crossed_interval,
    games_to_show,
    mean_interval,
    paired_difference,
    quantile,
    wilson,
)


def test_intervals_match_worked_examples():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(81, 263, 10) == (wilson(81, 263)[0], wilson(91, 263)[1])
    assert paired_difference(150, 86, 1600) == pytest.approx((0.0212, 0.0587), abs=1e-4)


def test_students_t_matches_the_tables():
    tables = {(1, 1): 12.706, (2, 1): 4.303, (10, 1): 2.228, (1000, 1): 1.962, (10, 5): 3.169, (np.inf, 5): 2.576}
    assert {key: quantile(*key) for key in tables} == pytest.approx(tables, abs=2e-3)
    assert mean_interval(np.array([0.1, 0.2, 0.3])) == pytest.approx((-0.0484, 0.4484), abs=1e-4)
    assert mean_interval(np.array([-0.5, 0.8]), least=0) == (0, 1)
    assert games_to_show(0.01, 0.02) == 1570


@pytest.mark.parametrize(("by_seed", "by_deal"), [(0.05, 0), (0, 0.3), (0.01, 0.1)])
def test_a_lead_over_seeds_and_deals_is_covered(by_seed, by_deal):
    rng, ends = np.random.default_rng(0), []
    for _ in range(300):
        noise = [
            rng.normal(0, by_seed, (2, 3, 1)),
            rng.normal(0, by_deal, (2, 1, 100)),
            rng.normal(0, 0.03, (2, 3, 100)),
        ]
        first, second = sum(noise) + rng.normal(0, 1, 100)  # the deals' own luck, which must cancel
        ends.append(crossed_interval(first + 0.1, second))
    low, high = np.transpose(ends)
    assert 0.92 < np.mean((low < 0.1) & (high > 0.1)) < 0.995 and np.median(high - low) < 0.3
    assert crossed_interval(first[:1], second) is None
