"""A game to be watched: its positions so far, each with what the player made of it."""

from dataclasses import dataclass
from typing import Any

from yukon_agents import Agent, Analysis, Rules
from yukon_env import MAX_STEPS, Game, YukonError, action_name
from yukon_experiments.games.playing import ending, error_text, view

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


class Show:
    """Moments are made when first asked for, and kept, so stepping back never disturbs the agent."""

    def __init__(self, player: str, deal: int | str, game: Game) -> None:
        self.player, self.deal = player, deal
        self.title = f"Deal {deal}" if isinstance(deal, int) else deal
        self._game = game
        self._moments: list[Moment] = []

    def _next(self, number: int) -> Moment:
        raise NotImplementedError

    def moment(self, number: int) -> Moment:
        while len(self._moments) <= number:
            moment = self._next(len(self._moments))
            if moment.move:
                self._game.play(moment.move)
            self._moments.append(moment)
        return self._moments[number]


class LiveShow(Show):
    def __init__(self, player: str, deal: int | str, game: Game, agent: Agent, seed: int) -> None:
        super().__init__(player, deal, game)
        self._agent, self._seed = agent, seed

    def _next(self, number: int) -> Moment:
        game, agent = self._game, self._agent
        if outcome := ending(game) or (number == MAX_STEPS and "truncated"):
            return Moment(game.observe(), ending=ENDINGS[outcome])
        try:
            if number == 0:
                agent.reset(self._seed, Rules(game.foundation_return))
            analysis = agent.analyse(*view(game)) if hasattr(agent, "analyse") else None
            move = action_name(agent.act(*view(game)))
        except Exception as error:
            cause = error if isinstance(error, YukonError) else error_text(error)
            raise YukonError(f"{self.player} failed at move {number + 1}: {cause}") from error
        if not isinstance(analysis, Analysis | None):
            raise YukonError(f"the analyse method of {self.player} must return a yukon_agents.Analysis")
        return Moment(game.observe(), move, analysis)


class Replay(Show):
    def __init__(self, player: str, deal: int | str, game: Game, moves: list[str], outcome: object) -> None:
        super().__init__(player, deal, game)
        trial = game.copy()
        for move in moves:
            trial.play(move)
        claimed = "won" if trial.won else None if outcome == "won" else str(outcome)
        self._moves, self._ending = trial.moves, ENDINGS.get(claimed or "", "The record ends here")

    def _next(self, number: int) -> Moment:
        if number == len(self._moves):
            return Moment(self._game.observe(), ending=self._ending)
        return Moment(self._game.observe(), self._moves[number])
