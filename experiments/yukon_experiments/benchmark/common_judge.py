"""Bringing all games of a report under one judge of luck, since the scores of two judges cannot be paired."""

from collections.abc import Iterator, Mapping, Sequence

from tqdm import tqdm

from yukon_agents.analysis.judge import DEPTHS, JUDGES
from yukon_agents.analysis.luck import adjusted_score
from yukon_env import Game
from yukon_env.arrays import BoolArray
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.tallies import Tally
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.records import start_of

_DEEP_JUDGE_COST = 15  # relative to the quick judge


def stored_games(wanted: Sequence[tuple[Tally, int]], deals: list[Deal]) -> Iterator[tuple[int, Game, list[str]]]:
    """Read the moves of some games again from their folders.

    Args:
        wanted: For each game, the agent's tally and the index of the deal.
        deals: All deals of the report.

    Yields:
        The game's position in `wanted`, its start and its moves, in the order in which the games are stored.
    """
    sources = [tally.source_of(index) for tally, index in wanted]
    numbers = {(s.home, s.label, deals[wanted[number][1]]): number for number, s in enumerate(sources)}
    for home, setup in {source.home: source.setup for source in sources}.items():
        for game in folder.read_games(home, replay=False):
            if (key := (home, game.agent, game.deal)) in numbers:
                yield numbers[key], start_of(setup.game(game.deal)), game.moves


def _unscored(tally: Tally, judge: str) -> BoolArray:
    return tally.played & (tally.games["judge"] != judge)


def apply_common_judge(tallies: Mapping[str, Tally], deals: list[Deal]) -> str | None:
    """Choose one judge for a report, and score in memory the games that it has not scored.

    Among the judges whose scores are stored, the one that leaves the least work is chosen. No folder is changed.

    Args:
        tallies: The reported agents by label. Those whose games cannot be judged are left alone.
        deals: All deals of the report.

    Returns:
        The judge's name, or None if no stored score can be used.
    """
    judged = [tally for tally in tallies.values() if not tally.why_not_judged()]
    costs = {}
    for judge in sorted({judge for tally in judged for judge in tally.games["judge"] if judge}):
        missing = sum(int(_unscored(tally, judge).sum()) for tally in judged)
        if judge in JUDGES or not missing:
            costs[judge] = missing * (_DEEP_JUDGE_COST if judge == DEPTHS["deep"] else 1)
    if not costs:
        return None
    judge = min(costs, key=costs.__getitem__)
    wanted = [(tally, int(index)) for tally in judged for index in _unscored(tally, judge).nonzero()[0]]
    games = tqdm(stored_games(wanted, deals), "luck", len(wanted), unit="game", mininterval=1, disable=not wanted)
    for number, start, moves in games:
        tally, index = wanted[number]
        tally.games["adjusted"][index] = round(adjusted_score(start, moves, JUDGES[judge]), 6)
    return judge
