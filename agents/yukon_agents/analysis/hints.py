"""What to play next, and how long ago a game could still be won."""

from typing import Any

from yukon_agents.agent import Agent, Rules
from yukon_agents.solver import solve
from yukon_env.game import Game

_NODES_NOW, _NODES_EARLIER = 2_000_000, 300_000  # the solver's budgets: a few seconds at worst
_LONGEST_HINT = 120  # moves


def hint(agent: Agent, game: Game) -> list[str]:
    """The agent's moves up to and including its next progress move; none if it sees no way on."""
    game, links, played = game.copy(), game.bad_links, len(game.moves)
    agent.reset(0, Rules(game.foundation_return))
    while not (game.won or game.hopeless()) and len(game.moves) < played + _LONGEST_HINT:
        game.play(agent.act(game.observe(), game.action_mask()))
        if game.bad_links < links or game.won:
            return game.moves[played:]
    return []


def winnable_until(game: Game) -> dict[str, Any]:
    """The solver's verdict now and, if that is no win, the most moves that can be kept with one still in reach."""

    def verdict_after(moves: int, nodes: int) -> str:
        return solve(Game(game.state.after(moves)), nodes).verdict

    good, bad = 0, len(game.moves)
    if (verdict := verdict_after(bad, _NODES_NOW)) == "won":
        return {"verdict": verdict, "keep": bad}
    if (at_start := verdict_after(0, _NODES_NOW) if bad else verdict) != "won":
        return {"verdict": "lost" if at_start == "lost" else verdict, "keep": None, "deal": at_start}
    while bad - good > 1:  # a position that can be won follows only from others that can
        middle = (good + bad) // 2
        good, bad = (middle, bad) if verdict_after(middle, _NODES_EARLIER) == "won" else (good, middle)
    return {"verdict": verdict, "keep": good}
