"""Exact advice and reviews for Mini Yukon, where optimal play replaces the estimates that the full game needs."""

from collections.abc import Mapping, Sequence

from yukon_agents.agent import Candidate
from yukon_agents.analysis.regret import GameRegret, game_regret
from yukon_agents.solver.optimal import OptimalPlay
from yukon_env.game import Game
from yukon_env.text.notation import ACTION_NAMES


def _names(actions: Sequence[int]) -> tuple[str, ...]:
    return tuple(ACTION_NAMES[action] for action in actions)


def exact_candidates(game: Game, plans: Mapping[tuple[int, ...], float] | None = None) -> tuple[Candidate, ...]:
    """Return plans with the exact win probability of playing each of them and then playing optimally.

    Args:
        game: A position of Mini Yukon.
        plans: An agent's plans as actions, in its order, with its preferences. Only a plan's last move may turn a
            card. By default, the best way to play each progress move, best first.
    """
    optimal, candidates = OptimalPlay(), []
    if plans is None:
        plans = {plan.actions: float(rank == 0) for rank, plan in enumerate(optimal.plans(game))}
    for actions, preference in plans.items():
        before_last = game.copy()
        for action in actions[:-1]:
            before_last.play(action)
        candidates.append(Candidate(_names(actions), preference, optimal.move_value(before_last, actions[-1]), 0.0))
    return tuple(candidates)


def exact_review(game: Game) -> tuple[GameRegret, list[tuple[str, ...]]]:
    """Return the exact value, cost and luck of each move of a game, and what would have been better.

    Args:
        game: A game of Mini Yukon whose moves have been played.

    Returns:
        The game's regret, and for each move an optimal plan to play instead, which is empty if the move cost nothing.
    """
    optimal, position, better = OptimalPlay(), game.after(0), []
    result = game_regret(position, game.moves, optimal)
    for measured in result.moves:
        best = optimal.best_plan(position) if measured.cost else None
        better.append(_names(best.actions) if best else ())
        position.play(measured.move)
    return result, better
