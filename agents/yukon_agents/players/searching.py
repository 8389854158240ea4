"""`SearchAgent`: the agent that runs any search with any evaluator."""

import copy
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from yukon_agents.agent import Analysis, Candidate, Decision
from yukon_agents.networks.rollouts import DEFAULT_HORIZON
from yukon_agents.players.describing import description
from yukon_agents.players.policy import EvaluatorAgent
from yukon_agents.search.budget import Budget, checked_limits
from yukon_agents.search.endings import exact_ending
from yukon_agents.search.evaluators import CheckedEvaluator, SearchEvaluator, has_method
from yukon_agents.search.monte_carlo import monte_carlo
from yukon_agents.search.root import Root
from yukon_env.arrays import BoolArray
from yukon_env.errors import YukonError, excerpt, flag
from yukon_env.game import Game
from yukon_env.text.notation import ACTION_NAMES, parse_action

Search: TypeAlias = Callable[[Root, SearchEvaluator, Budget], Analysis]
DEFAULT_BUDGET = 320
_SOLE_PLAN_BUDGET = 24  # spent on a plan without alternatives, and only if someone asks for its win probability


class SearchAgent(EvaluatorAgent):
    """An agent that chooses among plans by a search. If there is only one plan, it plays that without searching.

    Args:
        evaluator: An `Evaluator`, or any object with a method `prior` or `value`.
        budget: The number of simulations for each decision. The default is 320.
        horizon: For an `Evaluator`, value states by rollouts of the network that turn this many cards. The default is
            5 for the default search. Any other search gets the evaluator as it is.
        seconds: The time for each decision, instead of a budget.
        search: A function `search(root, evaluator, budget)` that returns `ranked(root.plans, preferences)`. The
            default is `monte_carlo`.
        far_plans: Also consider the plans that lie beyond the environment's search for them.
        exact_endings: With at most five cards unseen, play the best fair play wherever it can be proved in time.

    Raises:
        YukonError: If both a budget and a time are given, or a horizon for an evaluator that plays no rollouts.
    """

    searches = True

    def __init__(
        self,
        evaluator: Any,
        budget: int | None = None,
        horizon: int | None = None,
        seconds: float | None = None,
        *,
        search: Search | None = None,
        far_plans: bool = False,
        exact_endings: bool = False,
    ) -> None:
        super().__init__(evaluator, far_plans)
        budget = DEFAULT_BUDGET if budget is None and seconds is None else budget
        self.budget, self.seconds = checked_limits(budget, seconds, min_budget=0)
        self.repeatable, self.exact_endings = seconds is None, flag("exact_endings", exact_endings)
        if not (search is None or callable(search)):
            raise YukonError(f"search must be a function search(root, evaluator, budget), got {excerpt(search)}")
        self.search: Search = search or monte_carlo
        if has_method(evaluator, "rollouts"):
            horizon = DEFAULT_HORIZON if horizon is None and search is None else horizon
            self._checked = self._checked if horizon is None else CheckedEvaluator(evaluator.rollouts(horizon))
        elif horizon is not None:
            raise YukonError(
                "horizon would do nothing: it is the length of a network's rollouts, and this search has no network. "
                "Leave it out, or give an evaluator such as evaluator=ppo"
            )
        self.horizon = horizon

    @property
    def settings(self) -> dict[str, object]:
        """What defines the agent's play, apart from weights, as values that fit into JSON."""
        options = {name: getattr(self, name) for name in ("budget", "seconds", "horizon", "exact_endings")}
        return super().settings | options | {"search": description(self.search)}

    def with_budget(self, budget: int) -> "SearchAgent":
        """Return a copy of this agent that has a fixed budget, and so plays the same on every machine.

        Args:
            budget: The number of simulations for each decision.
        """
        agent = copy.copy(self)
        agent.budget, agent.seconds = checked_limits(budget, None)
        agent.repeatable, agent.work = True, Counter()
        agent.reset()
        return agent

    def decide(self, game: Game, mask: BoolArray) -> Decision:
        """Search the position, and return the plan that the search ranks first.

        Args:
            game: The current position.
            mask: `(152,)` booleans that mark the moves with which the plan may start.
        """
        budget, before = Budget(self.budget, self.seconds), self._checked.work_so_far()
        root = self._root(game, mask, self._checked)
        ending = exact_ending(game, budget) if self.exact_endings else None
        if ending and mask[ending[0][0]]:
            self.work.update(self._checked.work_since(before), decisions=1)
            return _proved(*ending, root.plans)
        if not root.plans:
            return self.without_a_plan(game, mask)
        if len(root.plans) == 1:
            return Decision(root.plans[0], lambda: self._search(root, Budget(_SOLE_PLAN_BUDGET), before))
        analysis = self._search(root, budget, before)
        self.work.update(analysis.work, decisions=1)
        return Decision(list(map(parse_action, analysis.candidates[0].moves)), lambda: analysis)

    def _search(self, root: Root, budget: Budget, work_before: dict[str, int]) -> Analysis:
        analysis = self.search(root, self._checked, budget)
        if not (isinstance(analysis, Analysis) and analysis.candidates):
            raise YukonError(f"a search must return ranked(root.plans, preferences), got {excerpt(analysis)}")
        win_chance = analysis.candidates[0].win_chance if analysis.win_chance is None else analysis.win_chance
        work = self._checked.work_since(work_before)
        work |= {name: count + work.get(name, 0) for name, count in budget.work.items() if count > 0}
        return Analysis(analysis.preferences, win_chance, analysis.candidates, work)


def _proved(best: list[int], chance: float, plans: list[list[int]]) -> Decision:
    """Return a decision for an exact ending. Its analysis also lists the other plans, for advice."""
    others = [Candidate(tuple(ACTION_NAMES[a] for a in plan), 0.0) for plan in plans if plan != best[: len(plan)]]
    analysis = Decision.only(best, chance).explain()
    return Decision(best, lambda: replace(analysis, candidates=(*analysis.candidates, *others)))
