"""A race between plans: all are played out in the same worlds, and those that fall behind are dropped."""

from collections.abc import Callable

import numpy as np

from yukon_agents.agent import softmax
from yukon_env.core.rules import Array

BATCH = 12  # worlds between two looks at the standings, at least
# In chances of winning. These are set by hand, not fitted; version 1 of the searching agents depends on them.
SCORE_WORTH = 0.001  # of a unit of score
SPREAD = 0.025  # of a plan's true gain around what its score suggests
_UNSEEN_SWING = 0.01  # variance allowed for a difference too rare to have shown yet
# A plan is dropped once _DOUBT deviations would not lift its gain above _NEGLIGIBLE.
_DOUBT, _NEGLIGIBLE = 1.7, 0.003


def _lead_over(leader: int, values: Array, scores: Array, spread: float) -> tuple[Array, Array]:
    """What each plan gains over the leader: the mean and deviation of a belief that starts from the scores."""
    gains, worlds = values - values[leader], values.shape[1]
    noise = (gains.var(1) + _UNSEEN_SWING / worlds) / worlds
    trust = spread**2 / (spread**2 + noise)
    expected = SCORE_WORTH * (scores - scores[leader])
    return trust * gains.mean(1) + (1 - trust) * expected, (trust * noise) ** 0.5


def race(
    roll_out: Callable[[Array, int, int], Array], scores: Array, budget: int, spread: float = SPREAD
) -> tuple[Array, list[Array]]:
    """The preference for each plan, and its rollouts' values. `scores` start with the highest.

    `roll_out(plans, first_world, worlds)` gives values by plan and world. `budget` allows each plan one at least.
    """
    rivals, behind, values = np.arange(len(scores)), np.zeros(len(scores)), np.empty((len(scores), 0))
    played = list(values)
    while True:
        worlds = min(max(BATCH, values.shape[1] // 4), budget // len(rivals))
        values = np.hstack([values, roll_out(rivals, values.shape[1], worlds)])
        for rival, row in zip(rivals, values, strict=True):
            played[rival] = row
        budget -= worlds * len(rivals)
        leader = _lead_over(0, values, scores[rivals], spread)[0].argmax()
        gain, doubt = _lead_over(int(leader), values, scores[rivals], spread)
        behind[rivals] = gain.max() - gain
        keep = gain + _DOUBT * doubt > _NEGLIGIBLE
        keep[leader] = keep[gain.argmax()] = True
        if not 1 < keep.sum() <= budget:
            return softmax(-behind / SPREAD * 4), played
        rivals, values = rivals[keep], values[keep]
