"""What an agent is, and the `Analysis` in which it explains a decision."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from yukon_env.arrays import Array, FloatArray
from yukon_env.errors import YukonError, excerpt
from yukon_env.native.jit import jit
from yukon_env.observations.registry import Observations
from yukon_env.rules import Rules
from yukon_env.text.notation import ACTION_NAMES

Plan: TypeAlias = Sequence[int]  # moves as action numbers, of which only the last may turn a card
_LARGEST = 1e300  # stands for an infinite score
_NEGLIGIBLE = -750.0  # the exponential of anything less is 0, and is slow to compute


@dataclass(frozen=True)
class Candidate:
    """One plan that an agent has considered.

    Attributes:
        moves: The moves of the plan, as text.
        preference: The plan's share of the agent's preference, from 0 to 1.
        win_chance: The agent's estimate of the probability of winning after this plan, if it has one.
        error: The standard error of that estimate.
        simulations: How many simulations a search spent on the plan.
    """

    moves: tuple[str, ...]
    preference: float
    win_chance: float | None = None
    error: float | None = None
    simulations: int | None = None


class Estimate(NamedTuple):
    """What a search found out about one plan. Pass a list of these to `ranked`.

    Attributes:
        win_chance: The estimated probability of winning after the plan.
        error: The standard error of that estimate.
        simulations: How many simulations the plan got.
    """

    win_chance: float | None = None
    error: float | None = None
    simulations: int | None = None


@dataclass(frozen=True)
class Analysis:
    """What an agent thinks of one position.

    Attributes:
        preferences: The preference for each first move, by action. They add up to 1, and the first will be played.
        win_chance: The agent's estimate of the probability of winning, if it has one.
        candidates: The plans that it considered, starting with the one that it will play.
        work: What the decision cost, such as its simulations, rollouts and evaluations.
    """

    preferences: dict[int, float]
    win_chance: float | None = None
    candidates: tuple[Candidate, ...] = ()
    work: dict[str, int] = field(default_factory=dict)


class Agent(Protocol):
    """Any object with these two methods is an agent. It may also have `analyse(observation, action_mask)`."""

    def reset(self, seed: int, rules: Rules) -> None:
        """Start a game.

        Args:
            seed: The source of all of the agent's randomness in this game.
            rules: The rules of the game.
        """

    def act(self, observation: Observations, action_mask: Array) -> int:
        """Return the action to play.

        Args:
            observation: The "board" observation.
            action_mask: `(152,)` flags that mark the actions to choose from.
        """


@jit
def _softmax_in_place(rows: FloatArray) -> None:
    for row in rows:
        highest, total = -_LARGEST, 0.0
        for index in range(len(row)):
            row[index] = -_LARGEST if row[index] < -_LARGEST else _LARGEST if row[index] > _LARGEST else row[index]
            highest = max(highest, row[index])
        for index in range(len(row)):
            row[index] = 0.0 if row[index] - highest < _NEGLIGIBLE else math.exp(row[index] - highest)
            total += row[index]
        for index in range(len(row)):
            row[index] /= total


def softmax(scores: ArrayLike) -> FloatArray:
    """Return probabilities that are proportional to the exponentials of the scores.

    Args:
        scores: An array whose last axis is normalised. Infinite scores are allowed.
    """
    probabilities = np.array(scores, np.float64, order="C")
    _softmax_in_place(probabilities.reshape(-1, probabilities.shape[-1]))
    return probabilities


def ranked(
    plans: Sequence[Plan | int],
    preferences: ArrayLike,
    win_chance: float | None = None,
    estimates: Sequence[Estimate] = (),
    chosen: int | None = None,
) -> Analysis:
    """Return an `Analysis` that ranks plans by preference. This is what a search returns.

    Args:
        plans: Plans or single actions, in any order.
        preferences: A non-negative weight for each plan, such as a visit count. They are scaled to add up to 1, and
            plans with a weight of 0 are left out.
        win_chance: The estimated probability of winning the position.
        estimates: An `Estimate` for each plan.
        chosen: The index of the plan to play, if that is not the one with the highest preference.

    Raises:
        YukonError: If the preferences do not match the plans, or are negative, not finite or all 0.
    """
    given = np.asarray(preferences, np.float64)
    if given.shape != (len(plans),) or len(estimates) not in (0, len(plans)):
        raise YukonError(f"expected one preference (and estimate) for each of {len(plans)} plans, got {given.shape}")
    weights = given.tolist()
    total = sum(weights)
    if not (0 < total < math.inf and min(weights) >= 0):
        raise YukonError(f"preferences must be finite, non-negative and not all 0, got {excerpt(weights)}")
    shares = [weight / total for weight in weights]
    candidates, by_first_move = [], dict[int, float]()
    for index in sorted(range(len(plans)), key=lambda index: (index != chosen, -shares[index])):
        if shares[index] or index == chosen:
            plan = plans[index]
            actions = plan if isinstance(plan, list) else np.atleast_1d(plan).tolist()
            by_first_move[actions[0]] = by_first_move.get(actions[0], 0.0) + shares[index]
            moves = tuple([ACTION_NAMES[action] for action in actions])
            candidates.append(Candidate(moves, shares[index], *(estimates[index] if estimates else ())))
    played, *others = by_first_move.items()
    return Analysis(dict([played, *sorted(others, key=lambda item: -item[1])]), win_chance, tuple(candidates))


class Decision(NamedTuple):
    """What `FairAgent.decide` returns.

    Attributes:
        plan: The next action, or several to play in a row.
        explain: Returns the `Analysis`. It is called only if someone asks, so it may be slow.
    """

    plan: list[int]
    explain: Callable[[], Analysis]

    @classmethod
    def only(cls, plan: list[int], win_chance: float | None = None) -> "Decision":
        """Return a decision whose analysis lists no other plan.

        Args:
            plan: The actions to play.
            win_chance: The estimated probability of winning.
        """
        return cls(plan, lambda: ranked([plan], [1.0], win_chance, [Estimate(win_chance)]))
