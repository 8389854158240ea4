"""The best few plans in any position, from the face-up cards alone."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from yukon_agents.agent import Agent, Candidate
from yukon_agents.analysis.chances import Chances, after, blind, forced_moves, mean_and_error, whole_squares
from yukon_agents.analysis.exact import exact_candidates
from yukon_agents.analysis.words import in_words as in_words
from yukon_agents.loading import checked_agent, load
from yukon_env.errors import YukonError, excerpt
from yukon_env.game import Game
from yukon_env.rules import Rules
from yukon_env.text.notation import ACTION_NAMES, action_name, parse_move
from yukon_env.text.view import View

ADVISER = "ppo-search"
MAX_PLANS = 4
_ROLLOUTS = 126  # for each plan, which gives a standard error of about two percentage points


def agent_of(agent: Agent | str) -> Agent:
    """Return an agent, given either it or its name."""
    return load(agent) if isinstance(agent, str) else checked_agent(agent, excerpt(agent))


def _until_a_turn(game: Game, moves: Sequence[str]) -> tuple[int, ...]:
    later, plan = game.copy(), []
    for move in moves:
        if later.face_down == game.face_down:
            plan.append(parse_move(move)[0])
            later.play(plan[-1])
    return tuple(plan)


def plans_of(agent: Agent, game: Game) -> dict[tuple[int, ...], float]:
    """Return the agent's plans and preferences, best first. An agent without `analyse` gives only its next move."""
    seen = game.observe(), game.action_mask().astype(np.int8)
    try:
        agent.reset(0, game.rules)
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
    """Give neighbours that noise has put out of order their mean, which is isotonic regression."""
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
    position: View | Game | str,
    agent: Agent | str | None = None,
    foundation_return: bool | None = None,
    *,
    rules: Rules | None = None,
) -> tuple[Candidate, ...]:
    """Return the best plans in a position, judged from its face-up cards alone.

    The agent picks and ranks the plans, and rollouts of `ppo` give their win probabilities. In Mini Yukon, the
    probabilities are exact, and are those of optimal play.

    Args:
        position: A `View`, a `Game` or board text, in which the face-down cards may be unknown.
        agent: An agent or its name. The default is `ppo-search`.
        foundation_return: Whether cards may come back from the foundations. The default is True.
        rules: The rules as one value. A `Game` brings its own.

    Returns:
        Up to four plans, best first, each ending at the first card that it turns. A finished game has none.
    """
    if isinstance(position, Game):
        game = blind(position)
    else:
        view = View.of(position, rules.ranks if isinstance(rules, Rules) else None)
        game = Game(view.filled(), foundation_return, rules=rules)
    default = "optimal" if game.rules.is_mini else ADVISER
    adviser = agent_of(default if agent is None else agent)
    if game.won or game.hopeless():
        return ()
    if not game.bad_links:
        return (Candidate(_way_home(game), 1.0, 1.0, 0.0),)
    if game.rules.is_mini:
        return exact_candidates(game, None if agent is None else plans_of(adviser, game))[:MAX_PLANS]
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
