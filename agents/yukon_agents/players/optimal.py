"""The agent `optimal`, which plays Mini Yukon perfectly."""

from yukon_agents.agent import Analysis, Candidate, Decision
from yukon_agents.fair_agent import FairAgent
from yukon_agents.players.registry import built_in
from yukon_agents.solver.optimal import DEFAULT_MEGABYTES, OptimalPlay
from yukon_env.arrays import BoolArray
from yukon_env.game import Game
from yukon_env.rules import Rules
from yukon_env.text.notation import ACTION_NAMES


@built_in("optimal", version=1)
class OptimalAgent(FairAgent):
    """Plays the policy with the highest win probability among those that cannot see the face-down cards.

    It needs Mini Yukon, since a full deal is too large to solve. Each decision is a whole plan that removes a bad link,
    so it never goes in circles. Its analysis has the exact value of every candidate.

    Args:
        megabytes: The most memory that the search's table may take.
    """

    searches, learned = True, False

    def __init__(self, megabytes: int = DEFAULT_MEGABYTES) -> None:
        self.megabytes = megabytes
        super().__init__()

    def reset(self, seed: int = 0, rules: Rules | None = None) -> None:
        """Start a game with an empty table, so that its time does not depend on earlier games.

        Args:
            seed: Not used, since the agent has no random choices.
            rules: The rules of the game.
        """
        super().reset(seed, rules)
        self._optimal = OptimalPlay(self.megabytes)

    def decide(self, game: Game, mask: BoolArray) -> Decision:
        """Return the shortest optimal plan.

        Args:
            game: The position.
            mask: `(152,)` booleans: the actions with which the plan may start.

        Raises:
            YukonError: If the position is too large to solve.
        """
        allowed = mask.nonzero()[0].tolist()
        best = self._optimal.best_plan(game, allowed)
        if best is None:
            return self.without_a_plan(game, mask)

        def explain() -> Analysis:
            candidates = tuple(
                Candidate(tuple(ACTION_NAMES[action] for action in plan.actions), float(plan == best), plan.value, 0.0)
                for plan in self._optimal.plans(game, allowed)
            )
            return Analysis({best.actions[0]: 1.0}, best.value, candidates)

        return Decision(list(best.actions), explain)
