"""Going on with a stored benchmark: only under its settings, and only with the agents that played its games."""

import functools
from collections import defaultdict
from pathlib import Path
from typing import Any

from yukon_agents.loading import BUILT_IN, split_options
from yukon_env.errors import YukonError, excerpt
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.entrants import MOST_ENTRANTS, Entrant, as_json
from yukon_experiments.games.deal_lists import Deal, checked_deals, deals_text
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.games.records import Record
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.workers import Spread, in_this_process

_MOST_REPLAYS, _FEWEST_REPLAYS, _REPLAY_SECONDS = 24, 3, 5.0  # of each agent


def _refusal(home: Path, cause: str) -> YukonError:
    return YukonError(f"cannot resume the benchmark in {home}: {cause}. Choose another --out, or another label")


def _united(*lists: list[Deal]) -> str | list[str]:
    games = list(dict.fromkeys(game for games in lists for game in games))
    return [*map(str, games)] if isinstance(games[0], str) else deals_text(checked_deals(map(int, games)))


def in_stored_versions(home: Path, agents: dict[str, Any]) -> dict[str, Any]:
    """A shipped agent that is named without a version goes on in the one that played the stored games."""
    pinned = dict(agents)
    for label, before in folder.read_plan(home).agents.items():
        if isinstance(spec := agents.get(label), str) and before.name in (SOLVER, *BUILT_IN):
            name, options = split_options(spec)
            if name == before.name and "version" in before.options.keys() - options.keys():
                pinned[label] = f"{spec}@version={before.options['version']}"
    return pinned


def extended(home: Path, asked: folder.Plan, entrants: list[Entrant]) -> folder.Plan:
    """The stored plan, with the agents and games that are asked for now."""
    plan = folder.read_plan(home)
    for name in ("seed", "foundation_return", "timeout"):
        if getattr(plan, name) != getattr(asked, name):
            raise _refusal(home, f"{name} was {excerpt(getattr(plan, name))}")
    if (plan.boards is None) != (asked.boards is None):
        raise _refusal(home, f"it is one of {'boards' if plan.boards else 'deals'}")
    if plan.boards is None:
        plan.deals = str(_united(plan.games(), asked.games()))
    else:
        for name, board in (asked.boards or {}).items():
            if plan.boards.setdefault(name, board) != board:
                raise _refusal(home, f"the board {name} has changed")
    for entrant in entrants:
        now = asked.agents[entrant.label]
        before = plan.agents.get(entrant.label, now)
        moved_run = now.recipe and not {before.name, now.name} & BUILT_IN.keys()
        if before.fingerprint != now.fingerprint or (before.name != now.name and not moved_run):
            raise _refusal(home, f"the weights or code of {entrant.label} have changed")
        if as_json(entrant.defaults | before.options) != now.options:
            raise _refusal(home, f"the options of {entrant.label} were {excerpt(before.options)}")
        plan.agents[entrant.label] = now.model_copy(update={"games": _united(before.planned(), now.planned())})
    if len(plan.agents) > MOST_ENTRANTS:
        raise YukonError(f"a benchmark holds at most {MOST_ENTRANTS} agents")
    return plan


def _witnesses(games: list[folder.StoredGame]) -> list[folder.StoredGame]:
    """The games to play again. A fault may be the machine's, so faults serve only where there is nothing else."""
    chosen, seconds = list[folder.StoredGame](), 0.0
    for game in [game for game in games if game.outcome not in FAULTS] or games[:1]:
        if len(chosen) < _FEWEST_REPLAYS or (len(chosen) < _MOST_REPLAYS and seconds < _REPLAY_SECONDS):
            chosen.append(game)
            seconds += game.seconds
    return chosen


def _alike(before: folder.StoredGame, again: Record, timeout: float | None) -> bool:
    if any(then != now for then, now in zip(before.moves, again["moves"], strict=False)):
        return False
    if timeout and "timeout" in (before.outcome, again["outcome"]):  # a slow game may end in time on another day
        return min(before.seconds, again["seconds"]) > timeout / 10
    return before.outcome == again["outcome"]


def already_played(home: Path, plan: folder.Plan, entrants: list[Entrant], spread: Spread) -> dict[str, set[Deal]]:
    """By agent. No fingerprint covers all that an agent depends on, so each must play some of its games again."""
    played, samples = defaultdict[str, set[Deal]](set), defaultdict[str, list[folder.StoredGame]](list)
    for game in folder.read_games(home):
        played[game.agent].add(game.deal)
        if len(sample := samples[game.agent]) < _MOST_REPLAYS or sample[-1].outcome in FAULTS:
            sample[_MOST_REPLAYS - 1 :] = [game]  # the last place waits for a game without a fault
    for entrant in entrants:
        stored = {game.deal: game for game in _witnesses(samples[entrant.label])}
        tasks = (functools.partial(entrant.play, [plan.game(deal)], plan.seed, plan.timeout) for deal in stored)
        for [again] in (spread if entrant.live is None else in_this_process)(tasks):
            if not _alike(before := stored[again["deal"]], again, plan.timeout):
                cause = "it has changed, or draws on chance that `reset` does not seed"
                raise _refusal(home, f"{entrant.label} now plays {before.deal} differently: {cause}")
    return played
