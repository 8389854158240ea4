"""A game to be watched: its positions so far, each with what the player made of it."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from yukon_agents import Agent, Analysis, solve
from yukon_agents.names import split_options
from yukon_env import MAX_STEPS, Game, Rules, View, YukonError, action_name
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
MAX_CANDIDATES = 5  # that are shown for one position


class AgentFault(YukonError):
    """An agent raised an error, crashed, hung or played an illegal move.

    Args:
        player: The agent's name.
        game: The game in which it was to move.
        error: What went wrong.
    """

    def __init__(self, player: str, game: Game, error: Exception) -> None:
        cause = error if isinstance(error, YukonError) else error_text(error)
        super().__init__(f"{player} failed at move {len(game.moves) + 1}: {cause}")


@dataclass(frozen=True)
class Frame:
    """One position of a game that is watched.

    Attributes:
        view: What the player sees.
        move: The move that it plays next, or None at the end.
        analysis: Its reasons, if it gives any.
        ending: In the last frame, how the game ended.
    """

    view: View
    move: str | None = None
    analysis: Analysis | None = None
    ending: str | None = None

    def favourites(self) -> list[tuple[str, float]]:
        """Return the agent's best moves, each with its share of the preference."""
        preferences = self.analysis.preferences if self.analysis else {}
        return [(action_name(action), share) for action, share in list(preferences.items())[:MAX_CANDIDATES]]

    @property
    def win_chance(self) -> float | None:
        """The agent's estimate of its chance of winning, if it has one."""
        return self.analysis.win_chance if self.analysis else None


def default_agent(rules: Rules) -> str:
    """Return the name of the agent that plays and gives hints unless the user names another."""
    return "optimal" if rules.is_mini else "ppo-search"


def title_of(deal: int | str, rules: Rules) -> str:
    """Return the title of a game, from its deal number or the name of its board."""
    name = f"Deal {deal}" if isinstance(deal, int) else deal
    return f"{name}, {rules.ranks} ranks" if rules.is_mini else name


def ending_of(game: Game) -> str | None:
    """Return in words why an agent would play no further, or None if it would."""
    return ENDINGS.get(ending(game) or ("truncated" if len(game.moves) >= MAX_STEPS else ""))


def decide(agent: Agent, game: Game, seed: int | None) -> tuple[str, Analysis | None]:
    """Ask an agent for its move.

    Args:
        agent: The agent. It gets only the observation and the mask.
        game: The game, which is left unchanged.
        seed: If it is not None, the agent is first reset with this seed.

    Returns:
        The move, and the agent's analysis if it gives one.

    Raises:
        YukonError: If the move is illegal, or the analysis has the wrong type.
    """
    if seed is not None:
        agent.reset(seed, game.rules)
    analysis = agent.analyse(*view(game)) if hasattr(agent, "analyse") else None
    if not isinstance(analysis, Analysis | None):
        raise YukonError("its analyse method must return a yukon_agents.Analysis")
    move = action_name(agent.act(*view(game)))
    game.copy().play(move)
    return move, analysis


class Playback(ABC):
    """The frames of one game. Each is made when first asked for and then kept, so stepping back disturbs no agent.

    Args:
        player: The name of whoever plays.
        deal: The deal number, or the name of the board.
        game: The game at its start. The playback plays its moves in this object.
    """

    def __init__(self, player: str, deal: int | str, game: Game) -> None:
        self.player, self.deal, self.game = player, deal, game
        self.title = title_of(deal, game.rules)
        self._frames: list[Frame] = []

    @abstractmethod
    def _next(self, number: int) -> Frame:
        """Return the frame for the game as it stands, after `number` moves."""

    def frame(self, number: int) -> Frame:
        """Return the frame after this many moves."""
        while len(self._frames) <= number:
            frame = self._next(len(self._frames))
            if frame.move:
                self.game.play(frame.move)
            self._frames.append(frame)
        return self._frames[number]

    def __iter__(self) -> Iterator[Frame]:
        for number in itertools.count():
            yield self.frame(number)
            if self.frame(number).ending:
                return


class LivePlayback(Playback):
    """A game that an agent plays while it is watched.

    Args:
        player: The agent's name.
        deal: The deal number, or the name of the board.
        game: The game at its start.
        agent: The agent.
        seed: The seed with which it is reset.
    """

    def __init__(self, player: str, deal: int | str, game: Game, agent: Agent, seed: int) -> None:
        super().__init__(player, deal, game)
        self._agent, self._seed = agent, seed

    def _next(self, number: int) -> Frame:
        if words := ending_of(self.game):
            return Frame(self.game.view(), ending=words)
        try:
            return Frame(self.game.view(), *decide(self._agent, self.game, None if number else self._seed))
        except Exception as error:
            raise AgentFault(self.player, self.game, error) from error


class Replay(Playback):
    """A game whose moves are known already.

    Args:
        player: The name of whoever played it.
        deal: The deal number, or the name of the board.
        game: The game at its start.
        moves: Its moves.
        outcome: Its stored outcome or verdict. A win is shown only if the moves do win.

    Raises:
        YukonError: If a move is illegal.
    """

    def __init__(self, player: str, deal: int | str, game: Game, moves: list[str], outcome: object) -> None:
        super().__init__(player, deal, game)
        end = game.copy()
        for move in moves:
            end.play(move)
        self.moves = end.moves
        if end.won:
            self.ending = ENDINGS["won"]
        elif outcome != "won" and str(outcome) in ENDINGS:
            self.ending = ENDINGS[str(outcome)]
        else:
            self.ending = "The record ends here"

    @classmethod
    def of(cls, record: Record) -> "Replay":
        """Return the replay of a stored game that names its "agent"."""
        deal = record["deal"] if isinstance(record.get("deal"), int) else str(record.get("deal", "A board"))
        outcome = record.get("outcome", record.get("verdict"))
        return cls(record["agent"], deal, start_of(record), moves_of(record), outcome)

    def _next(self, number: int) -> Frame:
        if number == len(self.moves):
            return Frame(self.game.view(), ending=self.ending)
        return Frame(self.game.view(), self.moves[number])


def solved(player: str, deal: int | str, game: Game) -> Replay:
    """Return the solver's game. `player` is the solver's name, with any options."""
    solution = solve(game, **solver_options(split_options(player)[1]))
    return Replay(player, deal, game, solution.moves, solution.verdict)
