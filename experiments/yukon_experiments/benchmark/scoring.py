"""The luck-adjusted scores of a benchmark's stored games: giving them, and checking them."""

import functools
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from yukon_agents.analysis.judge import DEPTHS, JUDGES
from yukon_agents.analysis.luck import adjusted_score
from yukon_agents.stored import damaged
from yukon_env.errors import one_of
from yukon_env.rules import DEALT_FACE_DOWN
from yukon_experiments.benchmark import folder
from yukon_experiments.games.deal_lists import Deal, is_sample
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.workers import Batches, Spread, in_this_process, isolated

LUCK = ("off", *DEPTHS)
_SAVE_SECONDS = 30
_SAMPLE, _TOLERANCE = 4, 0.02  # of each agent's scores that have no checksum; processors differ in their last digits


def checked_luck(luck: str | None) -> str | None:
    """A value of `--luck`, or None for the folder's own."""
    return luck if luck is None else one_of("luck", luck, LUCK)


def why_not_judged(player: folder.Player) -> str | None:
    """Luck averages zero only for a fair agent on cards that nobody chose."""
    if player.name == SOLVER:
        return "it sees the face-down cards"
    if player.face_down != DEALT_FACE_DOWN:
        return "the judges know the mean of ordinary deals, and these have fewer face-down cards"
    if not isinstance(player.games, str):
        return "boards are picked by hand, so their luck need not average zero"
    if not is_sample(player.planned()):
        return "the deals look picked by hand or by result, so their luck need not average zero; play a range"
    return None


def _checksum(deal: Deal, moves: str, judge: str | None, score: float) -> str:
    return f"{zlib.crc32(f'{deal} {moves} {judge} {score:.6f}'.encode()):08x}"


def _scores(judge: str, games: list[Record]) -> tuple[dict[tuple[str, Deal], Record], float]:
    scores, started = {}, time.perf_counter()
    for game in games:
        score = round(adjusted_score(start_of(game), game["moves"].split(), JUDGES[judge]), 6)
        checksum = _checksum(game["deal"], game["moves"], judge, score)
        scores[game["agent"], game["deal"]] = {"adjusted": score, "judge": judge, "checksum": checksum}
    return scores, time.perf_counter() - started


def check_scores(home: Path) -> None:
    """Raises if a stored score was edited. Each has a checksum; of those that lack it, a sample is scored again."""
    setup, unchecked = folder.read_setup(home), defaultdict[str, list[tuple[float, Deal, str, str]]](list)

    def edited(label: str, deal: Deal) -> Exception:
        cause = f'the score of {label} on {deal} is not that of its moves; remove "adjusted", and --luck scores it anew'
        return damaged(home / folder.GAMES_FILE, ValueError(cause))

    if folder.is_as_frozen(home, setup):
        return
    for game in folder.read_games(home, replay=False):
        if game.adjusted is not None and game.judge in JUDGES:
            moves = " ".join(game.moves)
            if game.checksum is None:
                unchecked[game.agent].append((game.adjusted, game.deal, moves, game.judge))
            elif game.checksum != _checksum(game.deal, moves, game.judge, game.adjusted):
                raise edited(game.agent, game.deal)
    for label, games in unchecked.items():
        games.sort(key=lambda game: -game[0])
        for score, deal, moves, judge in games[:: -(-len(games) // _SAMPLE)]:
            if abs(adjusted_score(start_of(setup.game(deal)), moves.split(), JUDGES[judge]) - score) > _TOLERANCE:
                raise edited(label, deal)


def score_games(home: Path, luck: str | None, spread: Spread | None = None) -> None:
    """Score the games that lack it. Without `luck`, by the folder's own judge, if it has one."""
    setup = folder.read_setup(home)
    fair = {label for label, player in setup.agents.items() if not why_not_judged(player)}
    judge = setup.judge if luck is None else DEPTHS.get(luck)
    if judge is None or setup.frozen:
        return
    if setup.judge != one_of("the judge", judge, JUDGES):
        folder.write_setup(home, setup.model_copy(update={"judge": judge}))

    def unscored() -> Iterator[Record]:
        for game in folder.read_games(home):
            if game.agent in fair and (game.judge != judge or game.adjusted is None):
                yield setup.game(game.deal) | {"agent": game.agent, "moves": " ".join(game.moves)}  # compact

    games = sorted(unscored(), key=lambda game: game["deal"])  # games of one deal share positions, which are remembered
    batches, scores, saved_at = Batches(), dict[tuple[str, Deal], Record](), time.monotonic()
    tasks = (functools.partial(_scores, judge, batch) for batch in batches.cut(games))
    try:
        with tqdm(total=len(games), desc="luck", unit="game", mininterval=1, disable=not games) as bar:
            for scored, seconds in spread(map(isolated, tasks)) if spread else in_this_process(tasks):
                scores |= scored
                bar.update(len(scored))
                for _ in scored:
                    batches.note(seconds / len(scored))
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    folder.amend_games(home, scores)
                    scores, saved_at = {}, time.monotonic()
    finally:
        if scores:
            folder.amend_games(home, scores)
