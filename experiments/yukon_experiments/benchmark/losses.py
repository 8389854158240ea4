"""Where each agent's losses come from, by a short review of a sample of them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
from tqdm import tqdm

from yukon_agents.analysis.chances import blind
from yukon_agents.analysis.costs import Referee
from yukon_agents.analysis.fatal import find_fatal_move, positions_of
from yukon_env.text.notation import parse_move
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.tallies import LOST, WON, Tally
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.records import Record, read_records
from yukon_experiments.support.intervals import wilson

SAMPLE, _MAX_IN_ALL, _LEAST = 30, 180, 5  # games: for each agent, for many agents together, and for each of those
_NODES, _MORE_NODES, _ROLLOUTS = 20_000, 200_000, 63
_EXAMPLES = 3
CAUSES = ("unwinnable", "mistake", "bad_luck", "unfinished", "undecided")
_BY_VERDICT = {"never winnable": "unwinnable", "still winnable": "unfinished", "won": "unfinished"}


def _examined(start: Record, moves: list[str], referee: Referee) -> Record:
    games = positions_of(folder.replayed(start, moves)[0])
    verdict, fatal = find_fatal_move(games, _NODES, _MORE_NODES)[:2]
    if not fatal:
        return {"cause": _BY_VERDICT.get(verdict, "undecided")}
    seen = blind(games[fatal - 1].view(), games[0].foundation_return)
    judged = referee.cost(seen, referee.line(seen, parse_move(moves[fatal - 1])[:1]))
    cause = "mistake" if judged.mistake else "bad_luck"
    return {"cause": cause, "deal": start["deal"], "fatal": fatal, "move": moves[fatal - 1], "cost": judged.cost}


def _examine(wanted: dict[tuple[Path, str, Deal], str]) -> Iterator[tuple[str, Record]]:
    """`wanted` gives a label for each game's folder, agent and deal."""
    referee = Referee(_ROLLOUTS) if wanted else None
    for home in dict.fromkeys(home for home, _, _ in wanted):
        setup = folder.read_setup(home)
        for record in read_records(home / folder.GAMES_FILE):
            if referee and (label := wanted.get((home, record["agent"], record["deal"]))) is not None:
                yield label, _examined(setup.game(record["deal"]), record["moves"], referee)


def _figures(tally: Tally, verdicts: np.ndarray, examined: list[Record]) -> dict[str, Any]:
    """`verdicts` are those on the deals lost. The examined games stand for all that are not proved unwinnable."""
    losses, known = len(verdicts), int((verdicts == LOST).sum())
    counts, rest = Counter(game["cause"] for game in examined), 1 - known / losses
    causes = {}
    for cause in CAUSES:
        certain = (1 - rest) * (cause == "unwinnable")
        share, *interval = (
            certain + rest * part
            for part in (counts[cause] / max(len(examined), 1), *wilson(counts[cause], len(examined)))
        )
        causes[cause] = {"examined": counts[cause], "share": share, "interval": interval}
    if (verdicts == WON).sum() == losses - known:
        causes["unwinnable"]["interval"] = [known / losses] * 2  # every verdict is known
    fatal = [game["fatal"] for game in examined if "fatal" in game]
    worst = sorted((game for game in examined if game["cause"] == "mistake"), key=lambda g: (-g["cost"], g["deal"]))
    stored = {"folder": str(tally.home.absolute()), "stored_as": tally.label}
    return {
        "losses": losses,
        "known_unwinnable": known,
        "examined": len(examined),
        "causes": causes,
        "median_fatal": median_low(fatal) if fatal else None,
        "worst": [game | stored for game in worst[:_EXAMPLES]],
    }


def trace_losses(
    agents: Mapping[str, Tally], deals: list[Deal], verdicts: np.ndarray, sample: int | None
) -> dict[str, dict[str, Any]]:
    """By agent. Of each one's losses on deals not known to be unwinnable, `sample` are examined, evenly picked."""
    if sample is None:
        sample = min(SAMPLE, max(_LEAST, _MAX_IN_ALL // max(len(agents), 1)))
    lost = {label: tally.results == LOST for label, tally in agents.items() if sample and LOST in tally.results}
    wanted, examined = {}, {label: list[Record]() for label in lost}
    for label in lost:
        places = (lost[label] & (verdicts != LOST)).nonzero()[0]
        for place in places[np.linspace(0, len(places), min(sample, len(places)), endpoint=False, dtype=int)]:
            wanted[agents[label].home, agents[label].label, deals[place]] = label
    for label, game in tqdm(_examine(wanted), "losses", len(wanted), unit="game", mininterval=1, disable=not wanted):
        examined[label].append(game)
    return {label: _figures(agents[label], verdicts[games], examined[label]) for label, games in lost.items()}
