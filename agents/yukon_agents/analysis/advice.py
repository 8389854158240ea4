"""The best few plans in any position, from the face-up cards alone."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from yukon_agents.agent import Agent, Candidate, Rules
from yukon_agents.analysis.chances import Chances, after, blind, forced_moves, mean_and_error, whole_squares
from yukon_agents.analysis.words import in_words as in_words
from yukon_agents.loading import checked_agent, load
from yukon_env.errors import YukonError, excerpt, flag
from yukon_env.game import Game
from yukon_env.text.notation import ACTION_NAMES, action_name, parse_move
from yukon_env.text.view import View

ADVISER = "ppo-search"
MAX_PLANS = 4
_ROLLOUTS = 126  # for each plan's chance, whose standard error is then about two points


def agent_of(agent: Agent | str) -> Agent:
    return load(agent) if isinstance(agent, str) else checked_agent(agent, excerpt(agent))


def _until_a_turn(game: Game, moves: Sequence[str]) -> tuple[int, ...]:
    later, plan = game.copy(), []
    for move in moves:
        if later.face_down == game.face_down:
            plan.append(parse_move(move)[0])
            later.play(plan[-1])
    return tuple(plan)


def plans_of(agent: Agent, game: Game) -> dict[tuple[int, ...], float]:
    """The agent's plans, best first, with its preferences. One that cannot analyse gives the move that it plays."""
    seen = game.observe(), game.action_mask().astype(np.int8)
    try:
        agent.reset(0, Rules(game.foundation_return))
        if not (analysis := agent.analyse(*seen) if hasattr(agent, "analyse") else None):
            return {_until_a_turn(game, [action_name(agent.act(*seen))]): 1.0}
        ranking = [(candidate.moves, candidate.preference) for candidate in analysis.candidates if candidate.moves]
        plans: dict[tuple[int, ...], float] = {}
        for moves, preference in ranking or [((action_name(a),), p) for a, p in analysis.preferences.items()]:
            plans.setdefault(_until_a_turn(game, moves), float(preference))
        return plans
    except Exception as error:
        cause = error if isinstance(error, YukonError) else f"{type(error).__name__}: {error}"
        raise YukonError(f"the agent failed: {cause}") from error


def _falling(chances: list[float]) -> list[float]:
    """Neighbours that noise has put out of order get their mean: isotonic regression."""
    pools: list[list[float]] = []
    for chance in chances:
        pools.append([chance])
        while len(pools) > 1 and fmean(pools[-2]) < fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return [fmean(pool) for pool in pools for _ in pool]


def _way_home(game: Game) -> tuple[str, ...]:
    while not game.won:
        game.play(game.legal_actions()[0])  # the lowest actions go to the foundations
    return tuple(game.moves)


def advise(
    position: View | Game | str, agent: Agent | str | None = None, foundation_return: bool = True
) -> tuple[Candidate, ...]:
    """The best plans first, each up to the first card that it turns; none if the game is over.

    The agent picks and ranks the plans, and rollouts of `ppo` give their chances. A `Game` brings its own return rule.
    """
    if isinstance(position, Game):
        foundation_return, position = position.foundation_return, position.view()
    game = blind(View.of(position), flag("foundation_return", foundation_return))
    adviser = agent_of(ADVISER if agent is None else agent)
    if game.won or game.hopeless():
        return ()
    if not game.bad_links:
        return (Candidate(_way_home(game), 1.0, 1.0, 0.0),)
    forced, worth, candidates = forced_moves(game) if agent is None else [], Chances(), []
    if not (choosing := after(game, forced)).bad_links:
        return (Candidate(_way_home(choosing), 1.0, 1.0, 0.0),)
    for plan, preference in list(plans_of(adviser, choosing).items())[:MAX_PLANS]:
        chance, error = mean_and_error(worth.by_rollouts(choosing, plan, 0, whole_squares(_ROLLOUTS, game)))
        candidates.append(Candidate(tuple(ACTION_NAMES[a] for a in (*forced, *plan)), preference, chance, error))
    if agent is not None:
        return tuple(candidates)
    chances = _falling([candidate.win_chance or 0.0 for candidate in candidates])  # the search knows the order better
    return tuple(replace(candidate, win_chance=chance) for candidate, chance in zip(candidates, chances, strict=True))
