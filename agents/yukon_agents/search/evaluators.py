"""What a search needs from an evaluator, and the evaluator that has learned nothing."""

import sys
from collections import Counter
from typing import Any, NoReturn, Protocol

import numpy as np

from yukon_agents.agent import softmax
from yukon_agents.networks.evaluator import all_between, checked_probabilities
from yukon_env.arrays import FloatArray
from yukon_env.constants import ACTIONS
from yukon_env.errors import YukonError, excerpt
from yukon_env.simulator.policies import RolloutPolicy, policy_code
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States

_POINTS_PER_LOGIT = 10  # of the heuristic's scores


class SearchEvaluator(Protocol):
    """The two methods that a search calls. Your own evaluator needs only one of them."""

    def prior(self, simulator: Simulator, states: States) -> FloatArray:
        """Return `(n, 152)` probabilities over the simulator's actions. Without this method, they are uniform.

        Args:
            simulator: The simulator that made the states. Its actions are plans.
            states: `(n,)` states.
        """

    def value(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        """Return `(n,)` win probabilities. Without this method, they come from heuristic rollouts.

        Args:
            simulator: The simulator that made the states.
            states: `(n,)` states.
            rng: The source of any randomness.
        """


def has_method(evaluator: object, name: str) -> bool:
    """Return whether an object has a method of this name."""
    return callable(getattr(evaluator, name, None))


def is_evaluator(candidate: object) -> bool:
    """Return whether an object, as opposed to a class, has `prior` or `value`."""
    return not isinstance(candidate, type) and (has_method(candidate, "prior") or has_method(candidate, "value"))


class HeuristicRollouts:
    """An evaluator that values a state by one fast rollout to the end of the game.

    Args:
        policy: "heuristic", "random" or a `numba.njit` function, as for `Simulator.rollout`. The heuristic's scores
            also serve as the prior. With any other policy, the prior is uniform.
    """

    def __init__(self, policy: RolloutPolicy = "heuristic") -> None:
        policy_code(policy)  # so that a mistake shows now, and not in a game
        self.policy, self.work = policy, Counter[str]()
        self.learned = False if isinstance(policy, str) else None  # a user's function may hold trained weights

    def prior(self, simulator: Simulator, states: States) -> FloatArray:
        """Return `(n, 152)` probabilities over the simulator's actions.

        Args:
            simulator: The simulator that made the states.
            states: `(n,)` states.
        """
        if self.policy == "heuristic":
            return softmax(simulator.heuristic_scores(states) / _POINTS_PER_LOGIT)
        return _uniform(simulator, states)

    def value(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        """Return 1 for each state whose rollout is won, and 0 for the others.

        Args:
            simulator: The simulator that made the states.
            states: `(n,)` states.
            rng: Breaks ties between moves.
        """
        self.work["rollouts"] += len(states)
        return simulator.rollout(states, rng, self.policy).astype(np.float64)

    def __call__(self, *_: object) -> NoReturn:
        """Refuse to be used as a network, which is what `load_evaluator` returns for the other agents."""
        raise YukonError("heuristic rollouts are not a network and take no observations: call prior or value")


def _uniform(simulator: Simulator, states: States) -> FloatArray:
    masks = simulator.mask(states)
    return masks / np.maximum(masks.sum(1, keepdims=True), 1)


class CheckedEvaluator:
    """What a search is given: any evaluator, with a missing method filled in and every answer checked.

    Finished games get their exact value, so the evaluator is never asked about one. Its other attributes are passed on.

    Raises:
        YukonError: If the object has neither `prior` nor `value`.
    """

    def __init__(self, evaluator: object) -> None:
        if not is_evaluator(evaluator):
            raise YukonError(
                f"{excerpt(evaluator)} is not an evaluator: expected an object with a method prior(simulator, states) "
                "or value(simulator, states, rng). Wrap a function of observations in yukon_agents.Evaluator"
            )
        self.evaluator: Any = evaluator
        self.name = type(evaluator).__name__
        self._valuer: Any = self.evaluator if has_method(evaluator, "value") else HeuristicRollouts()

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "evaluator"), name)

    def work_so_far(self) -> dict[str, int]:
        """Return a copy of the evaluator's running counts, if it keeps any."""
        counts = dict(getattr(self.evaluator, "work", None) or {})
        return counts if self._valuer is self.evaluator else dict(Counter(counts) + self._valuer.work)

    def work_since(self, before: dict[str, int]) -> dict[str, int]:
        """Return by how much each count has grown since `work_so_far` returned `before`."""
        growth = ((name, count - before.get(name, 0)) for name, count in self.work_so_far().items())
        return {name: count for name, count in growth if count > 0}

    def prior(self, simulator: Simulator, states: States) -> FloatArray:
        """Return the evaluator's prior, or a uniform one."""
        if not has_method(self.evaluator, "prior"):
            return _uniform(simulator, states)
        prior = self._numbers("prior", self.evaluator.prior(simulator, states), (len(states), ACTIONS))
        if not all_between(prior, 0, sys.float_info.max):
            raise YukonError(f"{self.name}.prior must return probabilities, but some are negative, infinite or NaN")
        return prior

    def value(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        """Return the evaluator's win probabilities, or those of heuristic rollouts."""
        decided = simulator.decided(states)
        if not np.count_nonzero(decided):
            return self._ask_values(simulator, states.copy(), rng)
        values, playing = (simulator.bad_links(states) == 0).astype(np.float64), ~decided
        values[playing] = self._ask_values(simulator, states[playing], rng)
        return values

    def _ask_values(self, simulator: Simulator, states: States, rng: np.random.Generator) -> FloatArray:
        answer = self._valuer.value(simulator, states, rng) if len(states) else ()
        return checked_probabilities(self._numbers("value", answer, (len(states),)), f"{self.name}.value")

    def _numbers(self, method: str, answer: Any, shape: tuple[int, ...]) -> FloatArray:
        try:
            numbers = np.array(answer, np.float64, order="C")  # a copy, since the evaluator may reuse its array
        except (TypeError, ValueError, RuntimeError) as error:
            raise YukonError(f"{self.name}.{method} must return an array of numbers: {error}") from error
        if numbers.shape != shape:
            got = "None" if answer is None else f"shape {numbers.shape}"
            raise YukonError(f"{self.name}.{method} must return an array of shape {shape}, got {got}")
        return numbers
