"""A game to be watched: its positions so far, each with what the player made of it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from yukon_agents import Agent, Analysis, Rules, solve
from yukon_agents.names import split_options
from yukon_env import MAX_STEPS, Game, YukonError, action_name
from yukon_experiments.games.playing import ending, error_text, view
from yukon_experiments.games.records import Record, moves_of, start_of
from yukon_experiments.games.solving import solver_options

ENDINGS = {
    "won": "Won",
    "stuck": "Stuck: no progress is possible",
    "hopeless": "Stuck: no progress is possible",
    "truncated": f"Stopped after {MAX_STEPS:,} moves",
    "lost": "Proved lost",
    "unknown": "The solver gave up",
    "error": "Lost: the agent failed",
    "illegal": "Lost: an illegal move",
    "timeout": "Lost: out of time",
}
SHOWN_MOVES = 5


class AgentFault(YukonError):
    """An agent raised, crashed, hung or played an illegal move."""

    def __init__(self, player: str, game: Game, error: Exception) -> None:
        cause = error if isinstance(error, YukonError) else error_text(error)
        super().__init__(f"{player} failed at move {len(game.moves) + 1}: {cause}")


@dataclass(frozen=True)
class Moment:
    observation: Any
    move: str | None = None  # the next one
    analysis: Analysis | None = None
    ending: str | None = None

    def favourites(self) -> list[tuple[str, float]]:
        preferences = self.analysis.preferences if self.analysis else {}
        return [(action_name(action), share) for action, share in list(preferences.items())[:SHOWN_MOVES]]

    @property
    def win_chance(self) -> float | None:
        return self.analysis.win_chance if self.analysis else None


def title_of(deal: int | str) -> str:
    return f"Deal {deal}" if isinstance(deal, int) else deal


def ending_of(game: Game) -> str | None:
    """In words, if an agent would play no further."""
    return ENDINGS.get(ending(game) or ("truncated" if len(game.moves) >= MAX_STEPS else ""))


def decide(agent: Agent, game: Game, seed: int | None) -> tuple[str, Analysis | None]:
    """The agent's legal move, with its reasons if it gives any. With a `seed` it is reset first."""
    if seed is not None:
        agent.reset(seed, Rules(game.foundation_return))
    analysis = agent.analyse(*view(game)) if hasattr(agent, "analyse") else None
    if not isinstance(analysis, Analysis | None):
        raise YukonError("its analyse method must return a yukon_agents.Analysis")
    game.copy().play(move := action_name(agent.act(*view(game))))
    return move, analysis


class Show:
    """Moments are made when first asked for, and kept, so stepping back never disturbs the agent."""

    def __init__(self, player: str, deal: int | str, game: Game) -> None:
        self.player, self.deal, self.title = player, deal, title_of(deal)
        self.game = game  # after the last moment's move
        self._moments: list[Moment] = []

    def _next(self, number: int) -> Moment:
        raise NotImplementedError

    def moment(self, number: int) -> Moment:
        while len(self._moments) <= number:
            moment = self._next(len(self._moments))
            if moment.move:
                self.game.play(moment.move)
            self._moments.append(moment)
        return self._moments[number]

    def __iter__(self) -> Iterator[Moment]:
        """Every moment, up to the one with the ending."""
        for number in itertools.count():
            yield self.moment(number)
            if self.moment(number).ending:
                return


class LiveShow(Show):
    def __init__(self, player: str, deal: int | str, game: Game, agent: Agent, seed: int) -> None:
        super().__init__(player, deal, game)
        self._agent, self._seed = agent, seed

    def _next(self, number: int) -> Moment:
        if words := ending_of(self.game):
            return Moment(self.game.observe(), ending=words)
        try:
            return Moment(self.game.observe(), *decide(self._agent, self.game, None if number else self._seed))
        except Exception as error:
            raise AgentFault(self.player, self.game, error) from error


class Replay(Show):
    def __init__(self, player: str, deal: int | str, game: Game, moves: list[str], outcome: object) -> None:
        super().__init__(player, deal, game)
        trial = game.copy()
        for move in moves:
            trial.play(move)
        claimed = "won" if trial.won else None if outcome == "won" else str(outcome)
        self.moves, self.ending = trial.moves, ENDINGS.get(claimed or "", "The record ends here")

    @classmethod
    def of(cls, record: Record) -> "Replay":
        """A stored game that names its "agent"."""
        deal = record["deal"] if isinstance(record.get("deal"), int) else str(record.get("deal", "A board"))
        outcome = record.get("outcome", record.get("verdict"))
        return cls(record["agent"], deal, start_of(record), moves_of(record), outcome)

    def _next(self, number: int) -> Moment:
        if number == len(self.moves):
            return Moment(self.game.observe(), ending=self.ending)
        return Moment(self.game.observe(), self.moves[number])


def solved(player: str, deal: int | str, game: Game) -> Replay:
    """The solver's game. `player` is its name, with any options."""
    solution = solve(game, **solver_options(split_options(player)[1]))
    return Replay(player, deal, game, solution.moves, solution.verdict)
