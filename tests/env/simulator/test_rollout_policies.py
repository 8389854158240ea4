"""A user's compiled function decides the rollouts, sees no face-down card, and fails with a clear error."""

import numba
import numpy as np
import pytest

from plain import Plain
from yukon_env import ROLLOUT_FEATURES, Game, Simulator, YukonError, action_name, row_actions
from yukon_env.native.cache import cache_folder

TURNS, PILE, HOME = map(ROLLOUT_FEATURES.index, ("turns", "turned_pile", "to_foundation"))


def wins(policy, count=3000):
    simulator, rng = Simulator(), np.random.default_rng(0)
    return simulator.rollout(simulator.deal(count, rng), rng, policy)


def test_the_highest_score_is_played_and_nothing_is_cached():
    wins("random", 1)
    cache = cache_folder("yukon_env.simulator.rollouts").parent
    sensible = numba.njit(lambda features: 10 * features[TURNS] + features[PILE] - 5 * features[HOME])
    perverse = numba.njit(lambda features: 5 * features[HOME] - 10 * features[TURNS] - features[PILE])
    assert wins(sensible).mean() > wins(perverse).mean() + 0.05
    assert not [file for word in ("lambda", "compiled") for file in cache.glob(f"*policies*/*{word}*")]


def test_a_policy_without_preferences_is_the_random_policy():
    assert (wins(numba.njit(lambda features: 0)) == wins("random")).all()


def raises(features):
    if features[TURNS]:
        raise ValueError("no turning")
    return 0.0


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda features: 0.0, "decorated with @numba.njit"),
        (numba.njit(lambda features: np.nan), "returned nan"),
        (numba.njit(raises), "raises raised ValueError: no turning.*turns=1"),
        (numba.njit(lambda features: features[1000]), "raised IndexError"),
        (numba.njit(lambda features, more: 0.0), "must take one argument"),
        (numba.njit(lambda features: features), "must return one number"),
        (numba.njit(lambda features: None), "returned None"),
    ],
)
def test_a_broken_policy_gets_its_cause(policy, cause):
    with pytest.raises(YukonError, match=cause):
        wins(policy, 4)


def test_the_rows_describe_the_plans_and_ignore_the_face_down_cards():
    simulator, rng = Simulator("plans-v2"), np.random.default_rng(0)
    for deal in range(1, 30):
        game = Game(deal)
        rows, plain = game.observe("rollout"), Plain.parse(game.text())
        assert (simulator.observe(simulator.sample(game, 3, rng), "rollout") == rows).all()
        for plan, row, action in zip(game.plans("plans-v2"), rows, row_actions(rows), strict=False):
            after = plain.after(map(action_name, plan))
            piles = [len(old) for old, new in zip(plain.hidden, after.hidden, strict=True) if old != new]
            assert action == plan[-1] and row[HOME] == action_name(action).endswith(">F")
            assert (row[TURNS], row[PILE]) == (len(piles), sum(piles))
