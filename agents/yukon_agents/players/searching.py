"""`SearchAgent`, and the built-in agents that are settings of it."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from yukon_agents.agent import Agent, Analysis, Candidate, Decision
from yukon_agents.networks.evaluator import PLAN_SET, Evaluator
from yukon_agents.networks.joined import Joined
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.players.policy import EvaluatorAgent
from yukon_agents.players.registry import built_in
from yukon_agents.search.budget import Budget, checked_limits
from yukon_agents.search.compiled import compiles
from yukon_agents.search.endings import exact_ending
from yukon_agents.search.hindsight import hindsight
from yukon_agents.search.mcts import mcts
from yukon_agents.search.monte_carlo import monte_carlo, monte_carlo_after_a_look
from yukon_agents.search.rollouts import Heuristic
from yukon_agents.search.root import Root
from yukon_agents.solver.fair import best_play
from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.errors import YukonError, flag, whole_number
from yukon_env.game import Game
from yukon_env.observations.outlook.guesses import GUESSES, MAX_GUESSES
from yukon_env.text.notation import ACTION_NAMES, parse_action

Search = Callable[[Root, Evaluator, Budget], Analysis]
_DEFAULT_BUDGET = 320
_FOR_A_SOLE_PLAN = 24  # simulations, if someone asks for its chance
# A user's function is called in games alone, so this one takes its place while the kernels are loaded.
_STAND_IN = Evaluator(lambda _, masks: (masks * 0.0, np.full(len(masks), 0.5)), wins=True)
_STAND_IN.assumes_alive = True


def _proved(best: list[int], chance: float, plans: list[list[int]]) -> Decision:
    """The other plans are named too, for advice."""
    others = [Candidate(tuple(ACTION_NAMES[a] for a in plan), 0.0) for plan in plans if plan != best[: len(plan)]]
    analysis = Decision.only(best, chance).explain()
    return Decision(best, lambda: replace(analysis, candidates=(*analysis.candidates, *others)))


class SearchAgent(EvaluatorAgent):
    """Chooses among plans by a search that an evaluator guides; by default, flat Monte Carlo.

    For each decision it has `budget` simulations, or else `seconds`. A rollout goes on until `horizon` more cards are
    turned, and is then worth what the critic says; without a critic of winning, it goes on to the end. With
    `exact_endings`, the best fair play takes over where it can be proved.
    """

    def __init__(
        self,
        evaluator: Evaluator | Run,
        budget: int | None = None,
        horizon: int = 5,
        guesses: int = GUESSES,
        *,
        seconds: float | None = None,
        search: Callable[..., Analysis] = monte_carlo,
        far_plans: bool = False,
        exact_endings: bool = False,
    ) -> None:
        fewest = int(search is not monte_carlo_after_a_look)  # which has an answer without any rollout
        self.budget, self.seconds = checked_limits(budget, seconds, _DEFAULT_BUDGET, fewest)
        self.horizon = whole_number("horizon", horizon, int(search is not mcts), CARDS)
        self.search: Search = functools.partial(search, horizon=self.horizon)
        self.repeatable, self.exact_endings = seconds is None, flag("exact_endings", exact_endings)
        super().__init__(evaluator, guesses, far_plans)

    def warm_up(self, game: Game) -> None:
        super().warm_up(game)
        ours = isinstance(self.evaluator, Heuristic) or compiles(self.evaluator)
        evaluator = self.evaluator if ours else _STAND_IN
        plans, scores, _ = evaluator.rated_plans(game)
        self.search(Root(game, plans, scores, 0), evaluator, Budget(16))
        if self.exact_endings:
            best_play(game, effort=10, worlds=2)

    def _searched(self, root: Root, budget: Budget) -> Analysis:
        analysis = self.search(root, self.evaluator, budget)
        return replace(analysis, win_chance=analysis.candidates[0].win_chance, work=dict(+budget.work))

    def decide(self, game: Game, mask: Array) -> Decision:
        budget = Budget(self.budget, self.seconds)
        plans, scores, _ = self.evaluator.rated_plans(game, mask, self.find_plans(game, PLAN_SET))
        budget.work["evaluations"] += len(plans) > 1 and not isinstance(self.evaluator, Heuristic)
        if self.exact_endings and (ending := exact_ending(game, budget)) and mask[ending[0][0]]:
            self.work.update(budget.work, decisions=1)
            return _proved(*ending, plans)
        if not plans:  # the game is as good as lost
            return Decision.only([int(self.freshest(game, mask).argmax())], 0.0)
        if len(plans) == 1:
            self.work.update(budget.work)
            return Decision(
                plans[0], lambda: self._searched(Root(game, plans, scores, self.seed), Budget(_FOR_A_SOLE_PLAN))
            )
        analysis = self._searched(Root(game, plans, scores, self.seed), budget)
        self.work.update(analysis.work, decisions=1)
        return Decision(list(map(parse_action, analysis.candidates[0].moves)), lambda: analysis)


def _limits(budget: Any, seconds: Any, default: int) -> dict[str, Any]:
    return {"budget": default if budget is None and seconds is None else budget, "seconds": seconds}


def _or_heuristic(evaluator: Evaluator | None, policy: str) -> Evaluator:
    if evaluator is not None and policy != "heuristic":
        raise YukonError("an evaluator plays its own rollouts: give evaluator or policy, not both")
    return Heuristic(policy) if evaluator is None else evaluator


@built_in("mc", version=1)
def _mc(
    budget: int | None = None,
    seconds: float | None = None,
    evaluator: Evaluator | None = None,
    horizon: int = 5,
    policy: str = "heuristic",
) -> Agent:
    return SearchAgent(_or_heuristic(evaluator, policy), horizon=horizon, **_limits(budget, seconds, 1000))


@built_in("mcts", version=1)
def _mcts(
    budget: int | None = None,
    seconds: float | None = None,
    evaluator: Evaluator | None = None,
    horizon: int = 0,
    policy: str = "heuristic",
) -> Agent:
    return SearchAgent(_or_heuristic(evaluator, policy), horizon=horizon, search=mcts, **_limits(budget, seconds, 1000))


@built_in("hindsight", version=1)
def _hindsight(budget: int | None = None, seconds: float | None = None) -> Agent:
    return SearchAgent(Heuristic(), search=hindsight, **_limits(budget, seconds, 48))


@built_in("search", version=2, weights=SHIPPED / "linear")
def _search(budget: int | None = None, seconds: float | None = None, horizon: int = 5) -> Agent:
    linear = Run.read(SHIPPED / "linear").evaluator(MAX_GUESSES)
    return SearchAgent(linear, horizon=horizon, far_plans=True, exact_endings=True, **_limits(budget, seconds, 200))


@built_in("ppo-search", version=3, weights=SHIPPED / "ppo")
def _ppo_search(budget: int | None = None, seconds: float | None = None, horizon: int = 5) -> Agent:
    return SearchAgent(
        Joined(MAX_GUESSES),
        horizon=horizon,
        search=monte_carlo_after_a_look,
        far_plans=True,
        exact_endings=True,
        **_limits(budget, seconds, _DEFAULT_BUDGET),
    )
