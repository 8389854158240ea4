"""The causes of each agent's losses, estimated by reviewing a sample of them."""

from collections import Counter
from collections.abc import Mapping
from statistics import median_low
from typing import TypedDict

import numpy as np
from tqdm import tqdm

from yukon_agents.analysis.chances import blind
from yukon_agents.analysis.costs import MoveEvaluator
from yukon_agents.analysis.fatal import find_fatal_move, positions_of
from yukon_env import Game
from yukon_env.arrays import IntArray
from yukon_env.text.notation import parse_move
from yukon_experiments.benchmark.common_judge import stored_games
from yukon_experiments.benchmark.tallies import LOST, WON, Tally
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.support.intervals import Interval, wilson

SAMPLE = 30  # games per agent, by default
_MAX_TOTAL_SAMPLE, _MIN_SAMPLE = 180, 5  # many agents share a total, but each gets a minimum
_NODES, _MORE_NODES, _ROLLOUTS = 20_000, 200_000, 63
_EXAMPLES = 3
CAUSES = ("unwinnable", "mistake", "bad_luck", "unfinished", "undecided")
_CAUSE_BY_VERDICT = {"never winnable": "unwinnable", "still winnable": "unfinished", "won": "unfinished"}


class LostGame(TypedDict, total=False):
    """A reviewed loss. `fatal`, `move` and `cost` are present if a move made the game unwinnable."""

    cause: str
    fatal: int  # the number of that move
    move: str
    cost: float  # the win probability that it gave up, judged from the face-up cards
    deal: Deal
    folder: str
    stored_as: str


class Cause(TypedDict):
    """The share of an agent's losses that have one cause."""

    examined: int
    share: float
    interval: Interval


class Losses(TypedDict):
    """The causes of one agent's losses."""

    losses: int
    known_unwinnable: int
    examined: int
    causes: dict[str, Cause]
    median_fatal: int | None
    worst: list[LostGame]


def _review(game: Game, moves: list[str], evaluator: MoveEvaluator) -> LostGame:
    for move in moves:
        game.play(move)
    games = positions_of(game)
    verdict, fatal = find_fatal_move(games, _NODES, _MORE_NODES)[:2]
    if not fatal:
        return {"cause": _CAUSE_BY_VERDICT.get(verdict, "undecided")}
    seen = blind(games[fatal - 1])
    judged = evaluator.cost(seen, evaluator.continuation(seen, parse_move(moves[fatal - 1])[:1]))
    cause = "mistake" if judged.mistake else "bad_luck"
    return {"cause": cause, "fatal": fatal, "move": moves[fatal - 1], "cost": judged.cost}


def _extrapolate(verdicts: IntArray, examined: list[LostGame]) -> Losses:
    """Extrapolate from the examined games to all lost deals, which have these `verdicts`, that may be winnable."""
    losses, known = len(verdicts), int((verdicts == LOST).sum())
    counts, remaining = Counter(game["cause"] for game in examined), 1 - known / losses
    causes: dict[str, Cause] = {}
    for cause in CAUSES:
        certain = known / losses if cause == "unwinnable" else 0.0
        parts = counts[cause] / max(len(examined), 1), *wilson(counts[cause], len(examined))
        share, lower, upper = (certain + remaining * part for part in parts)
        causes[cause] = {"examined": counts[cause], "share": share, "interval": (lower, upper)}
    if (verdicts == WON).sum() == losses - known:  # every verdict is known
        causes["unwinnable"]["interval"] = known / losses, known / losses
    fatal = [game["fatal"] for game in examined if "fatal" in game]
    worst = sorted((game for game in examined if game["cause"] == "mistake"), key=lambda g: (-g["cost"], g["deal"]))
    return {
        "losses": losses,
        "known_unwinnable": known,
        "examined": len(examined),
        "causes": causes,
        "median_fatal": median_low(fatal) if fatal else None,
        "worst": worst[:_EXAMPLES],
    }


def trace_losses(
    agents: Mapping[str, Tally], deals: list[Deal], verdicts: IntArray, sample: int | None
) -> dict[str, Losses]:
    """Estimate the causes of each agent's losses.

    Args:
        agents: The agents' games, by label.
        deals: All deals of the report.
        verdicts: Whether each deal can be won, from `find_verdicts`.
        sample: How many of each agent's losses to review, evenly spaced among those on deals that may be winnable.
            With None, a few are reviewed, but none from a frozen folder, so that a report with the reference is quick.

    Returns:
        The causes by label, for the agents that lost any game.
    """
    if sample is None:
        agents = {label: tally for label, tally in agents.items() if not tally.sources[0].setup.frozen}
        sample = min(SAMPLE, max(_MIN_SAMPLE, _MAX_TOTAL_SAMPLE // max(len(agents), 1)))
    lost = {label: t.games["result"] == LOST for label, t in agents.items() if sample and LOST in t.games["result"]}
    wanted = []
    for label in lost:
        indices = (lost[label] & (verdicts != LOST)).nonzero()[0]
        chosen = np.linspace(0, len(indices), min(sample, len(indices)), endpoint=False, dtype=int)
        wanted += [(label, int(index)) for index in indices[chosen]]
    examined = {label: list[LostGame]() for label in lost}
    if wanted:
        games = stored_games([(agents[label], index) for label, index in wanted], deals)
        evaluator = MoveEvaluator(_ROLLOUTS)
        for number, start, moves in tqdm(games, "losses", len(wanted), unit="game", mininterval=1):
            label, index = wanted[number]
            source = agents[label].source_of(index)
            origin = LostGame(deal=deals[index], folder=str(source.home.absolute()), stored_as=source.label)
            examined[label].append(_review(start, moves, evaluator) | origin)
    return {label: _extrapolate(verdicts[games], examined[label]) for label, games in lost.items()}
