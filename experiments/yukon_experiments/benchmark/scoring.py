"""Adding luck-adjusted scores to a benchmark's stored games, and checking the stored scores.

In the full game, a judge (a fixed baseline value function) estimates how lucky each turned card was. In Mini Yukon the
score is exact: the optimal win probability of the deal, less the regret of the agent's decisions.
"""

import functools
import math
import time
import zlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tqdm import tqdm

from yukon_agents.analysis.judge import DEPTHS, JUDGES
from yukon_agents.analysis.luck import adjusted_score
from yukon_agents.analysis.regret import game_regret
from yukon_agents.solver.optimal import OptimalPlay
from yukon_agents.stored import damaged
from yukon_env.errors import YukonError, one_of
from yukon_env.rules import DEALT_FACE_DOWN
from yukon_experiments.benchmark import folder
from yukon_experiments.games.deal_lists import Deal, is_sample
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.clock import clock
from yukon_experiments.support.workers import Batches, WorkerPool, in_this_process, isolated

LUCK = ("off", *DEPTHS)
EXACT = "exact"  # the judge of Mini Yukon
_SAVE_SECONDS = 30
_SAMPLE = 4  # of each agent's scores without a checksum, this many are computed again
_TOLERANCE = 0.02  # processors differ in their last digits, which can tip a judge's choice


def checked_luck(luck: str | None) -> str | None:
    """Return a valid value of `--luck`, or raise `YukonError`. None stands for the folder's own setting."""
    return luck if luck is None else one_of("luck", luck, LUCK)


def why_not_judged(player: folder.Player) -> str | None:
    """Return why an agent's games cannot be luck-adjusted, or None if they can.

    A judge's estimate of luck averages zero only for a fair agent, on cards that nobody chose.
    """
    if player.name == SOLVER:
        return "it sees the face-down cards"
    if player.rules.is_mini:
        return None
    if player.rules.face_down != DEALT_FACE_DOWN:
        return "the judges know the mean of ordinary deals, and these have fewer face-down cards"
    if not isinstance(player.games, str):
        return "boards are picked by hand, so their luck need not average zero"
    if not is_sample(player.planned()):
        return "the deals look picked by hand or by result, so their luck need not average zero; play a range"
    return None


def _checksum(deal: Deal, moves: str, score: Mapping[str, Any]) -> str:
    text = f"{deal} {moves} {score['judge']} {score['adjusted']:.6f}"
    if score["judge"] == EXACT:
        numbers = score["optimum"], score["regret"], *(score["move_regrets"] or ())
        text += "".join(f" {number or 0:.6f}" for number in numbers)
    return f"{zlib.crc32(text.encode()):08x}"


def _score(judge: str, game: Record, optimal: OptimalPlay | None) -> Record:
    """Return the fields that scoring adds to a game."""
    start, moves = start_of(game), game["moves"].split()
    score: Record
    if judge == EXACT:
        exact = game_regret(start, moves, optimal)
        score = {
            "optimum": round(exact.optimum, 6),
            "regret": round(exact.regret, 6),
            "move_regrets": [round(move.cost, 6) or 0 for move in exact.moves],
            "adjusted": round(exact.optimum - exact.regret, 6),
        }
    else:
        score = {"adjusted": round(adjusted_score(start, moves, JUDGES[judge]), 6)}
    score["judge"] = judge
    return score | {"checksum": _checksum(game["deal"], game["moves"], score)}


def _score_batch(judge: str, deals: list[list[Record]]) -> tuple[dict[tuple[str, Deal], Record], list[float]]:
    """Score the games of some deals, and return the scores and the time that each deal took."""
    scores, seconds = dict[tuple[str, Deal], Record](), list[float]()
    for games in deals:  # the games of one deal share positions, which are evaluated only once
        started, optimal = clock(), OptimalPlay() if judge == EXACT else None
        scores |= {(game["agent"], game["deal"]): _score(judge, game, optimal) for game in games}
        seconds.append(clock() - started)
    return scores, seconds


def check_scores(home: Path) -> None:
    """Raise `YukonError` if a stored score was edited.

    Each score has a checksum. Formats 1 and 2 stored none, so a sample of their scores is computed again.
    """
    setup, unchecked = folder.read_setup(home), defaultdict[str, list[tuple[float, Deal, str, str]]](list)

    def edited(label: str, deal: Deal) -> YukonError:
        cause = f'the score of {label} on {deal} does not match its moves; remove "adjusted" and run with --luck again'
        return damaged(home / folder.GAMES_FILE, ValueError(cause))

    if folder.is_as_frozen(home, setup):
        return
    for game in folder.read_games(home, replay=False):
        if game.adjusted is None:
            continue
        moves = " ".join(game.moves)
        if game.checksum is None and game.judge in JUDGES:
            unchecked[game.agent].append((game.adjusted, game.deal, moves, game.judge))
        elif game.checksum != _checksum(game.deal, moves, vars(game)):
            raise edited(game.agent, game.deal)
    for label, games in unchecked.items():
        games.sort(key=lambda game: -game[0])
        for score, deal, moves, judge in games[:: math.ceil(len(games) / _SAMPLE)]:
            if abs(adjusted_score(start_of(setup.game(deal)), moves.split(), JUDGES[judge]) - score) > _TOLERANCE:
                raise edited(label, deal)


def _judge_for(setup: folder.Setup, luck: str | None) -> str | None:
    if luck == "off" or setup.frozen:
        return None
    if setup.rules.is_mini:
        return EXACT
    judge = setup.judge if luck is None else DEPTHS[luck]
    return judge and one_of("the judge", judge, JUDGES)


def unscored_games(home: Path, luck: str | None) -> list[Record]:
    """Return the stored games that `score_games` would score, with their moves joined into one string."""
    setup = folder.read_setup(home)
    judge = _judge_for(setup, luck)
    fair = {label for label, player in setup.agents.items() if not why_not_judged(player)}
    return [
        setup.game(game.deal) | {"agent": game.agent, "moves": " ".join(game.moves)}
        for game in (folder.read_games(home) if judge else ())
        if game.agent in fair and (game.judge != judge or game.adjusted is None)
    ]


def score_games(home: Path, luck: str | None, pool: WorkerPool | None = None) -> None:
    """Score the stored games that have no score yet, or one from another judge.

    Args:
        home: The benchmark's folder, which the caller has locked.
        luck: "quick", "deep" or "off". None keeps the folder's own judge, if it has one. Mini Yukon is scored
            exactly unless this is "off".
        pool: Runs the work. By default it runs in this process.
    """
    setup = folder.read_setup(home)
    judge = _judge_for(setup, luck)
    if judge is None:
        return
    if setup.judge != judge:
        folder.write_setup(home, setup.model_copy(update={"judge": judge}))
    games, by_deal = unscored_games(home, luck), defaultdict[Deal, list[Record]](list)
    for game in games:
        by_deal[game["deal"]].append(game)
    batches, scores, saved_at = Batches(), dict[tuple[str, Deal], Record](), time.monotonic()
    tasks = (functools.partial(_score_batch, judge, batch) for batch in batches.cut(by_deal.values()))
    title = "regret" if judge == EXACT else "luck"
    try:
        with tqdm(total=len(games), desc=title, unit="game", mininterval=1, disable=not games) as bar:
            for scored, seconds in pool(map(isolated, tasks)) if pool else in_this_process(tasks):
                scores |= scored
                bar.update(len(scored))
                for deal_seconds in seconds:
                    batches.note(deal_seconds)
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    folder.amend_games(home, scores)
                    scores, saved_at = {}, time.monotonic()
    finally:
        if scores:
            folder.amend_games(home, scores)
