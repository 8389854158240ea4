"""What to play next, and how long ago a game could still be won."""

from typing import Any

from yukon_agents.agent import Agent, Rules
from yukon_agents.analysis.fatal import find_fatal_move, positions_of
from yukon_env.game import Game

_NODES, _MORE_NODES = 300_000, 2_000_000  # the solver's budgets: a few seconds at worst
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
    found = find_fatal_move(positions_of(game), _NODES, _MORE_NODES)
    verdict = "lost" if found.lost else "unknown" if found.verdict == "undecided" else "won"
    deal = {} if found.keep is not None else {"deal": "unknown" if found.verdict == "undecided" else "lost"}
    return {"verdict": verdict, "keep": found.keep} | deal
