"""The observation of `YukonPlans-v0`: a short, flat summary of the best four rows of "plans-v2".

Saved models rely on every number here, so different features need a new environment id. docs/learners.md describes the
experiments that chose them.
"""

import numpy as np

from yukon_env.arrays import FloatArray, IntArray
from yukon_env.observations.moves import PLANS_V2_FEATURES

SLOTS = 4
SLOT_BOUND = 5.0

# Each slot has these features, less their mean over the slots. The scales give a standard deviation of about 0.4.
_PLAN_SCALES = {
    "after_left": 10.0,
    "turned_pile": 2.5,
    "after_turn_depth": 3.0,
    "after_cleared": 8.0,
    "uncovered_children_unseen": 1.5,
}
# A critic needs to know how good the position is, so the means of these follow, less their typical values.
_TYPICAL_MEANS = {"after_nearly": 0.75, "after_left": 0.2}
_MEAN_SCALE = 4.0
# When there are more plans than slots, those with the lowest weighted sum of these features are dropped.
_RATING_WEIGHTS = {"turned_pile": 1.0, "after_left": -8.0}

SLOT_FEATURES = (
    *(f"slot_{slot}_{name}" for slot in range(SLOTS) for name in _PLAN_SCALES),
    *(f"mean_{name}" for name in _TYPICAL_MEANS),
)


def _columns_and_numbers(table: dict[str, float]) -> tuple[IntArray, FloatArray]:
    return np.array([PLANS_V2_FEATURES.index(name) for name in table]), np.array([*table.values()], np.float32)


_PLAN_COLUMNS, _SCALES = _columns_and_numbers(_PLAN_SCALES)
_MEAN_COLUMNS, _TYPICAL = _columns_and_numbers(_TYPICAL_MEANS)
_RATED_COLUMNS, _WEIGHTS = _columns_and_numbers(_RATING_WEIGHTS)
_SLOT_NUMBERS = np.arange(SLOTS)


def fill_slots(rows: FloatArray) -> tuple[FloatArray, IntArray]:
    """Choose a plan for each slot, and describe those plans.

    The four plans with the best rating fill the slots. If there are fewer, they are repeated, the best first. The slots
    keep the order of the rows and not that of the rating, so that always choosing one slot is a poor policy.

    Args:
        rows: `(n, 20, 163)` "plans-v2" observations.

    Returns:
        `(n, 22)` observations, named by `SLOT_FEATURES`, and `(n, 4)` integers: the row in each slot.
    """
    games, in_use = np.arange(len(rows))[:, None], rows[:, :, 0] > 0
    ratings = np.where(in_use, (rows[:, :, _RATED_COLUMNS] * _WEIGHTS).sum(2), -np.inf)
    best_first = np.argsort(-ratings, axis=1, kind="stable")
    chosen = np.sort(best_first[games, _SLOT_NUMBERS % np.maximum(in_use.sum(1, keepdims=True), 1)], axis=1)

    plans = rows[games, chosen]
    means = plans.sum(1) / SLOTS
    differences = (plans[:, :, _PLAN_COLUMNS] - means[:, None, _PLAN_COLUMNS]) * _SCALES
    position = (means[:, _MEAN_COLUMNS] - _TYPICAL) * _MEAN_SCALE
    observations = np.concatenate([differences.reshape(len(rows), SLOTS * len(_SCALES)), position], axis=1)
    return observations.clip(-SLOT_BOUND, SLOT_BOUND), chosen


def could_be_slots(observation: FloatArray) -> bool:
    """Return whether `fill_slots` could have made this `(22,)` observation, or a wrapper must have rescaled it."""
    differences = observation[: SLOTS * len(_SCALES)].reshape(SLOTS, len(_SCALES))
    clipped = (np.abs(differences) == SLOT_BOUND).any(0)
    return bool((clipped | (np.abs(differences.sum(0)) < 1e-4)).all())
