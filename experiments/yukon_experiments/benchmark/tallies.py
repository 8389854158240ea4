"""Stored games, reduced to a few bytes each."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from yukon_env import YukonError
from yukon_env.rules import DEALT_FACE_DOWN
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.scoring import why_not_judged
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.games.solving import SOLVER

UNPLAYED, LOST, WON, UNDECIDED = range(4)
NOT_ASKED = "not asked for"
_FAULTS_SHOWN = 3


@dataclass
class Tally:
    """One agent's games."""

    label: str  # in its own folder
    home: Path
    player: folder.Player
    judge: str | None  # whose scores count
    results: np.ndarray  # by deal
    adjusted: np.ndarray  # by deal; NaN where there is none
    outcomes: Counter[str] = field(default_factory=Counter)
    totals: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    work: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    faults: list[dict[str, Any]] = field(default_factory=list)

    def add(self, place: int, game: folder.StoredGame) -> None:
        self.results[place] = WON if game.won else UNDECIDED if self._gave_up(game) else LOST
        if self.judge and game.judge == self.judge and game.adjusted is not None:
            self.adjusted[place] = game.adjusted
        self.outcomes[game.outcome] += 1
        for name, amount in ("turned", game.turned), ("moves", len(game.moves)), ("seconds", game.seconds):
            self.totals[name] += amount
        if game.cpu_seconds is not None:
            self.totals["costed"] += 1
            self.totals["cpu_seconds"] += game.cpu_seconds
        for kind, count in game.work.items():
            self.work[kind] += count
        if game.outcome in FAULTS and len(self.faults) < _FAULTS_SHOWN:
            self.faults.append({"deal": game.deal, "outcome": game.outcome, "error": game.error})

    def _gave_up(self, game: folder.StoredGame) -> bool:
        return self.player.name == SOLVER and game.outcome != "lost"  # a timeout is no proof either

    @property
    def played(self) -> np.ndarray:
        return self.results != UNPLAYED

    @property
    def games(self) -> int:
        return self.outcomes.total()

    def costs(self) -> dict[str, Any]:
        """Means for a game. Not every stored game has CPU time and work: then those that do stand for all."""
        costed = self.totals["costed"]
        return {
            "seconds": self.totals["seconds"] / self.games,
            "cpu_seconds": self.totals["cpu_seconds"] / costed if costed > self.games / 2 else None,
            "work": {kind: count / (costed or self.games) for kind, count in self.work.items() if count},
        }

    def why_not_adjusted(self) -> str | None:
        """None if the agent has a luck-adjusted win rate."""
        if not self.judge and self.player.face_down == DEALT_FACE_DOWN:
            return NOT_ASKED
        if reason := why_not_judged(self.player):
            return reason
        if np.isnan(self.adjusted[self.played]).any():
            return "not all games are scored yet; yukon report --luck does that"
        return "one game is too few" if self.games < 2 else None


def read_tallies(
    setups: dict[Path, folder.Setup], deals: list[Deal], luck: bool, labels: Mapping[str, str] | None = None
) -> dict[str, Tally]:
    """By label, which names the folder too where several have it. `labels` then replaces some."""
    places, uses = (
        {deal: n for n, deal in enumerate(deals)},
        Counter(a for setup in setups.values() for a in setup.agents),
    )
    tallies: dict[str, Tally] = {}
    for home, setup in setups.items():
        own, judge = {}, setup.judge if luck else None
        for label, player in setup.agents.items():
            own[label] = Tally(
                label, home, player, judge, np.zeros(len(deals), np.int8), np.full(len(deals), np.nan, "f")
            )
        for game in folder.read_games(home):
            own[game.agent].add(places[game.deal], game)
        tallies |= {label if uses[label] == 1 else f"{label} ({home})": tally for label, tally in own.items()}
    renamed = {(labels or {}).get(label, label): tally for label, tally in tallies.items()}
    if len(renamed) < len(tallies) or not tallies.keys() >= (labels or {}).keys():
        raise YukonError(f"new labels must differ, and replace some of: {', '.join(tallies)}")
    return renamed
