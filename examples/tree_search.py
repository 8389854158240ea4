"""A tree search of your own, with a shipped network as its evaluator.

It is fair: it searches made-up games that look like the real one. From this folder:

    yukon bench --agents ppo,tree_search:Expectimax@worlds=8 --deals 1-100 --out results/tree
"""

import numpy as np

from yukon_agents import Decision, FairAgent, load_evaluator
from yukon_env import Game
from yukon_experiments.games.playing import play_game


class Expectimax(FairAgent):
    """Tries the network's `width` favourites, up to `depth` plans deep, in several shuffles of the unseen cards."""

    def __init__(self, worlds: int = 4, width: int = 2, depth: int = 2) -> None:
        self.evaluator = load_evaluator("ppo", guesses=32)
        self.worlds, self.width, self.depth = worlds, width, depth
        super().__init__()

    def favourites(self, game: Game, mask: np.ndarray | None = None) -> tuple[list[list[int]], float]:
        """The best plans, and the critic's chance of winning."""
        plans, scores, value = self.evaluator.evaluate(game, mask)
        return [plans[row] for row in np.argsort(-scores)[: self.width]], self.evaluator.win_chance(game, value) or 0.0

    def worth(self, world: Game, plan: list[int], depth: int) -> float:
        after = world.copy()
        for action in plan:
            after.play(action)
        if not after.bad_links:
            return 1.0
        plans, chance = self.favourites(after)
        # Searching on past a turned card would let each world plan for cards that no player knows.
        if depth == 1 or not plans or after.face_down < world.face_down:
            return chance
        return max(self.worth(after, following, depth - 1) for following in plans)

    def decide(self, game: Game, mask: np.ndarray) -> Decision:
        plans, _ = self.favourites(game, mask)
        if not plans:
            return Decision.only([int(self.freshest(game, mask).argmax())], 0.0)
        worlds = [Game.from_observation(game.observe(), self.rng, game.foundation_return) for _ in range(self.worlds)]
        chances = [np.mean([self.worth(world, plan, self.depth) for world in worlds]) for plan in plans]
        return Decision.only(plans[np.argmax(chances)], float(max(chances)))


def main(deals: int = 20) -> list[str]:
    agent = Expectimax()
    outcomes = [play_game(agent, Game(deal)).outcome for deal in range(1, deals + 1)]
    print(f"It won {outcomes.count('won')} of {deals} deals.")
    return outcomes


if __name__ == "__main__":
    main()
