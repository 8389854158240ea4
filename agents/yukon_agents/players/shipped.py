"""The built-in agents that are an `EvaluatorAgent` or a `SearchAgent` with certain settings."""

import functools
import math
from numbers import Real
from typing import Any

from yukon_agents.agent import Agent
from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.joined import Joined
from yukon_agents.networks.rollouts import DEFAULT_HORIZON
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.players.policy import EvaluatorAgent
from yukon_agents.players.registry import built_in
from yukon_agents.players.searching import SearchAgent
from yukon_agents.search.budget import checked_limits
from yukon_agents.search.evaluators import CheckedEvaluator, HeuristicRollouts, has_method
from yukon_agents.search.gumbel import gumbel
from yukon_agents.search.hindsight import HindsightValue
from yukon_agents.search.lookahead import lookahead_then_rollouts
from yukon_agents.search.mcts import EXPLORATION, mcts
from yukon_agents.search.monte_carlo import flat_monte_carlo, monte_carlo
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.outlook.guesses import GUESSES, MAX_GUESSES
from yukon_env.simulator.policies import RolloutPolicy

_UNIFORM = 1e6  # a temperature that flattens any prior
_JOINED_SECONDS = 56 * 60  # that fitting the joined network took on one core, after the scorer was trained


def shipped_network(name: str, guesses: int = MAX_GUESSES) -> Evaluator:
    """Return the network in one folder of the shipped weights."""
    return Run.read(SHIPPED / name).evaluator(guesses)


def joined_network(guesses: int = MAX_GUESSES) -> Joined:
    """Return the evaluator `ppo-joined`."""
    evaluator = Joined(shipped_network("ppo", guesses))
    if training := evaluator.scorer.training:
        evaluator.training = training | {"seconds": training["seconds"] + _JOINED_SECONDS}
    return evaluator


@built_in("ppo", version=1, weights=SHIPPED / "ppo")
def _ppo_scorer(guesses: int = MAX_GUESSES) -> Agent:
    return EvaluatorAgent(shipped_network("ppo", guesses))


@built_in("ppo", version=2, weights=SHIPPED / "ppo")
def _ppo(guesses: int = MAX_GUESSES) -> Agent:
    return EvaluatorAgent(joined_network(guesses), far_plans=True)


@built_in("ppo-board", version=1, weights=SHIPPED / "ppo-board")
def _ppo_board() -> Agent:
    return EvaluatorAgent(shipped_network("ppo-board", GUESSES))


def search_limits(budget: int | None, seconds: float | None, default: int, min_budget: int = 1) -> dict[str, Any]:
    """Return the checked keywords `budget` and `seconds` of a `SearchAgent`."""
    budget, seconds = checked_limits(default if budget is None and seconds is None else budget, seconds, min_budget)
    return {"budget": budget, "seconds": seconds}


def _guided(evaluator: object, policy: RolloutPolicy, horizon: int | None, default: int | None) -> dict[str, Any]:
    """Return the keywords `evaluator` and `horizon` of a `SearchAgent`, from the options of a built-in search."""
    if evaluator is None:
        evaluator = HeuristicRollouts(policy)
    elif policy != "heuristic":
        raise YukonError("policy would do nothing, since an evaluator has its own values: give evaluator or policy")
    is_unused_default = horizon == default and not has_method(evaluator, "rollouts")
    return {"evaluator": evaluator, "horizon": None if is_unused_default else horizon}


def _checked_number(name: str, value: object, most: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not (0 <= float(value) <= most and value < math.inf):
        limits = "at least 0" if most == math.inf else f"from 0 to {most:g}"
        raise YukonError(f"{name} must be a number that is {limits}, got {excerpt(value)}")
    return float(value)


@built_in("mc", version=2)
def _mc(
    budget: int | None = None,
    seconds: float | None = None,
    evaluator: object = None,
    horizon: int = DEFAULT_HORIZON,
    policy: RolloutPolicy = "heuristic",
) -> Agent:
    guide = _guided(evaluator, policy, horizon, DEFAULT_HORIZON)
    return SearchAgent(**guide, search=monte_carlo, **search_limits(budget, seconds, 1000))


@built_in("mcts", version=3)
def _mcts(
    budget: int | None = None,
    seconds: float | None = None,
    evaluator: object = None,
    horizon: int = 0,
    policy: RolloutPolicy = "heuristic",
    exploration: float = EXPLORATION,
    noise: float = 0.0,
) -> Agent:
    exploration, noise = _checked_number("exploration", exploration), _checked_number("noise", noise, 1)
    search = functools.partial(mcts, exploration=exploration, noise=noise)
    if evaluator is None:  # the heuristic is too often wrong to steer exploration
        search = functools.partial(search, temperature=_UNIFORM)
    return SearchAgent(**_guided(evaluator, policy, horizon, 0), search=search, **search_limits(budget, seconds, 1000))


@built_in("gumbel", version=1)
def _gumbel(
    budget: int | None = None,
    seconds: float | None = None,
    evaluator: object = None,
    horizon: int | None = None,
    policy: RolloutPolicy = "heuristic",
    noise: float = 0.0,
) -> Agent:
    guide, search = (
        _guided(evaluator, policy, horizon, None),
        functools.partial(gumbel, noise=_checked_number("noise", noise)),
    )
    return SearchAgent(**guide, search=search, **search_limits(budget, seconds, 1000))


@built_in("hindsight", version=2)
def _hindsight(budget: int | None = None, seconds: float | None = None) -> Agent:
    return SearchAgent(HindsightValue(), search=flat_monte_carlo, **search_limits(budget, seconds, 96))


@built_in("search", version=3, weights=SHIPPED / "linear")
def _search(budget: int | None = None, seconds: float | None = None, horizon: int = DEFAULT_HORIZON) -> Agent:
    limits = search_limits(budget, seconds, 200)
    return SearchAgent(shipped_network("linear"), horizon=horizon, far_plans=True, exact_endings=True, **limits)


@built_in("ppo-search", version=4, weights=SHIPPED / "ppo")
def _ppo_search(budget: int | None = None, seconds: float | None = None, horizon: int = DEFAULT_HORIZON) -> Agent:
    network, limits = joined_network(), search_limits(budget, seconds, 0, min_budget=0)
    if limits["budget"] == 0 and horizon != DEFAULT_HORIZON:
        raise YukonError("horizon would do nothing, since ppo-search runs rollouts only with a budget or seconds")
    search = functools.partial(lookahead_then_rollouts, critic=CheckedEvaluator(network.scorer.rollouts(0)))
    return SearchAgent(network, horizon=horizon, search=search, far_plans=True, exact_endings=True, **limits)
