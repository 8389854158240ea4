"""Each agent's stored games, reduced to one small record per deal."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from yukon_env import YukonError
from yukon_env.arrays import Array, BoolArray, FloatArray
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.scoring import why_not_judged
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.games.same_agent import agent_changes
from yukon_experiments.games.solving import SOLVER

UNPLAYED, LOST, WON, UNDECIDED = range(4)
MAX_FAULTS_SHOWN = 3
# A missing number is NaN. `source` is an index into `Tally.sources`.
_GAME = np.dtype(
    [("result", "i1"), ("source", "i2"), ("turned", "i1"), ("moves", "i4"), ("outcome", "O"), ("judge", "O")]
    + [(name, "f8") for name in ("adjusted", "optimum", "regret", "seconds", "cpu_seconds")]
)


class Source(NamedTuple):
    """The folder that holds some of an agent's games, and the agent's label there."""

    home: Path
    label: str
    setup: folder.Setup

    @property
    def processor(self) -> str:
        """The processor that played. Old folders do not record it, so each of them counts as a machine of its own."""
        return self.setup.agents[self.label].processor or f"an unrecorded processor ({self.home})"


class Fault(TypedDict):
    """A game that ended in an error, an illegal move or a timeout."""

    deal: Deal
    outcome: str
    error: str | None


@dataclass
class Tally:
    """One agent's games.

    Attributes:
        player: The agent's description.
        sources: Where the games are stored. There are several if games from several folders were pooled.
        games: A record for each deal of the report, with shape `(deals,)`. Its result may be `UNPLAYED`.
        planned: Whether the agent is meant to play each deal, with shape `(deals,)`.
        work: The total amount of each kind of work, such as rollouts.
        games_with_work: The number of games that `work` was added up over.
        faults: The first few games that ended in a fault.
    """

    player: folder.Player
    sources: list[Source]
    games: Array
    planned: BoolArray
    work: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    games_with_work: int = 0
    faults: list[Fault] = field(default_factory=list)

    @property
    def played(self) -> BoolArray:
        """Whether the agent has played each deal."""
        return np.not_equal(self.games["result"], UNPLAYED)

    def times(self) -> FloatArray:
        """Return each game's seconds: CPU time where it is stored, since that does not grow on a busy machine."""
        return np.where(np.isnan(self.games["cpu_seconds"]), self.games["seconds"], self.games["cpu_seconds"])

    def source_of(self, index: int) -> Source:
        """Return where the game on the deal with this index is stored."""
        return self.sources[int(self.games["source"][index])]

    def why_not_judged(self) -> str | None:
        """Return the reason why the games can have no luck-adjusted scores, or None if they can."""
        return next(filter(None, (why_not_judged(s.setup.agents[s.label]) for s in self.sources)), None)

    def add(self, index: int, game: folder.StoredGame) -> None:
        """Record a game on the deal with this index."""
        gave_up = self.player.name == SOLVER and game.outcome != "lost"  # a timeout is no proof either
        result = WON if game.won else UNDECIDED if gave_up else LOST
        judge = sys.intern(game.judge) if game.judge and game.adjusted is not None else None
        numbers = game.adjusted, game.optimum, game.regret, game.seconds, game.cpu_seconds
        self.games[index] = result, 0, game.turned, len(game.moves), sys.intern(game.outcome), judge, *numbers
        self.games_with_work += game.cpu_seconds is not None or bool(game.work)
        for kind, amount in game.work.items():
            self.work[kind] += amount
        if game.outcome in FAULTS and len(self.faults) < MAX_FAULTS_SHOWN:
            self.faults.append({"deal": game.deal, "outcome": game.outcome, "error": game.error})

    def repeats(self, other: "Tally") -> bool:
        """Return whether `other` is the same agent, and played the same way on any deals that the two share."""
        both = self.played & other.played
        same_games = all(np.array_equal(self.games[key][both], other.games[key][both]) for key in ("result", "moves"))
        return same_games and not agent_changes(self.player, other.player)

    def absorb(self, other: "Tally") -> None:
        """Add the games that the same agent played on other deals in another folder."""
        new = other.played & ~self.played
        self.games[new] = other.games[new]
        self.games["source"][new] = len(self.sources)
        self.sources += other.sources
        self.planned |= other.planned
        self.games_with_work += other.games_with_work
        for kind, amount in other.work.items():
            self.work[kind] += amount
        self.faults += [fault for fault in other.faults if fault not in self.faults]


def read_tallies(home: Path, setup: folder.Setup, deals: list[Deal]) -> dict[str, Tally]:
    """Read a folder's games.

    Args:
        home: The benchmark folder.
        setup: Its header.
        deals: All deals of the report, which include those of the folder.

    Returns:
        A tally for each agent, by label.
    """
    indices, tallies = {deal: index for index, deal in enumerate(deals)}, {}
    for label, player in setup.agents.items():
        planned = np.zeros(len(deals), bool)
        planned[[indices[deal] for deal in player.planned() if deal in indices]] = True
        tallies[label] = Tally(player, [Source(home, label, setup)], np.zeros(len(deals), _GAME), planned)
    for game in folder.read_games(home):
        tallies[game.agent].add(indices[game.deal], game)
    return tallies


def pooled(tallies: Iterable[Tally], rename: Mapping[str, str]) -> dict[str, Tally]:
    """Join the games of an agent that has the same label in several folders, as after a job array.

    Args:
        tallies: The tallies of all folders. The first tally of each agent absorbs its others.
        rename: New labels by old label.

    Returns:
        The tallies by label. Different agents that share a label get their folder's name added to it.

    Raises:
        YukonError: If `rename` names an unknown agent, or gives two agents one label.
    """
    agents: dict[tuple[str, Path], Tally] = {}
    for tally in tallies:
        home, label, setup = tally.sources[0]
        for (other_label, _), other in agents.items():
            same_limits = (setup.seed, setup.timeout) == (other.sources[0].setup.seed, other.sources[0].setup.timeout)
            if label == other_label and same_limits and other.repeats(tally):
                other.absorb(tally)
                break
        else:
            agents[label, home] = tally
    uses = Counter(label for label, _ in agents)
    labelled = {label if uses[label] == 1 else f"{label} ({home})": tally for (label, home), tally in agents.items()}
    if unknown := rename.keys() - labelled.keys():
        raise YukonError(f"cannot rename {min(unknown)}: no agent has that label; choose from: {', '.join(labelled)}")
    renamed = {rename.get(label, label): tally for label, tally in labelled.items()}
    if len(renamed) < len(labelled):
        raise YukonError("two agents would have the same label; new labels must differ, and --group joins seeds")
    return renamed
