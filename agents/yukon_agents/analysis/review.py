"""Going over a game: its chances, its mistakes and its luck, and the move that lost it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from yukon_agents.agent import Agent
from yukon_agents.analysis.advice import agent_of
from yukon_agents.analysis.chances import blind
from yukon_agents.analysis.costs import MoveCost, Referee
from yukon_agents.analysis.fatal import MORE_NODES, NODES, Verdict, find_fatal_move, lasting_moves, positions_of
from yukon_agents.cancelling import cancellable
from yukon_env.errors import YukonError, excerpt, flag
from yukon_env.game import Game
from yukon_env.text.notation import ACTION_NAMES, CARD_NAMES, parse_move

MAX_REVIEW_MOVES = 10_000  # moves
_ROLLOUTS = 168
_NOTABLE_LUCK = 0.1


@dataclass(frozen=True)
class ReviewedMove:
    """Its `win_chance` is the one before it, less `cost`, plus `luck`."""

    move: str
    win_chance: float
    cost: float  # against the best plan found, on what could be seen
    luck: float  # of the card that it turned
    better: tuple[str, ...]  # that plan, if the move cost anything
    kind: Literal["mistake", "unlucky", "lucky"] | None
    turned: str | None  # the card


@dataclass(frozen=True)
class Review:
    """A game, move by move. A notebook shows it as a page."""

    start_chance: float
    moves: tuple[ReviewedMove, ...]
    # These two come from the solver, which has looked at the face-down cards. Without it they are None.
    fatal: int | None  # counted from 1
    verdict: Verdict | None
    game: Game = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """All but the game, fit for JSON."""
        moves = [asdict(move) | {"better": list(move.better)} for move in self.moves]
        return {"start_chance": self.start_chance, "moves": moves, "fatal": self.fatal, "verdict": self.verdict}

    def _repr_html_(self) -> str:
        from yukon_experiments.web.standalone import review_frame  # the one renderer is the page's

        return review_frame(self)


def _reviewed(move: str, before: Game, later: Game, judged: MoveCost, chance: float, luck: float) -> ReviewedMove:
    fortune = None if abs(luck) < _NOTABLE_LUCK else "lucky" if luck > 0 else "unlucky"
    kind: Any = "mistake" if judged.mistake else fortune
    shown = int(later.position["up"] & ~before.position["up"] & ~before.position["home"])
    better = tuple(ACTION_NAMES[action] for action in judged.better)
    turned = CARD_NAMES[shown.bit_length() - 1] if shown else None
    return ReviewedMove(move, round(chance, 4), round(judged.cost, 4), round(luck, 4), better, kind, turned)


def review(
    game: Game,
    agent: Agent | str | None = None,
    progress: Callable[[int, int], None] | None = None,
    solver: bool = True,
) -> Review:
    """Judge the moves that were played in a game. With an `agent`, they are set against its plans alone.

    `progress(done, total)` is called often, and may raise to cancel. Leave the `solver` out if the face-down cards are
    made up: nothing else looks at them.
    """
    if not isinstance(game, Game):
        raise YukonError(f"review takes a Game whose moves have been played, not {excerpt(game)}")
    if len(moves := game.moves) > MAX_REVIEW_MOVES:
        raise YukonError(f"the game is too long to review: the limit is {MAX_REVIEW_MOVES:,} moves")
    games = positions_of(game)
    lasting, done = set(lasting_moves(games)), 0
    total = len(lasting) + 1 + flag("solver", solver)

    def tick() -> None:
        if progress:
            progress(done, total)

    def seen(number: int) -> Game:
        return blind(games[number].view(), game.foundation_return)

    tick()
    with cancellable(tick):
        referee, reviewed = Referee(_ROLLOUTS, None if agent is None else agent_of(agent)), []
        line = referee.line(seen(-1), ())
        line = line if game.won or game.hopeless() else referee.cost(seen(-1), line).best
        # Backwards, so that a move is credited with the best that followed it before the next card was turned.
        for number, move in reversed(list(enumerate(moves, 1))):
            before, later, chance = games[number - 1], games[number], float(line.values.mean())
            if before.face_down > max(later.face_down, 1):  # the last card is known before it is turned
                line = referee.line(seen(number - 1), [parse_move(move)[0]])
            luck, done = chance - float(line.values.mean()), done + (number in lasting)
            judged = referee.cost(seen(number - 1), line) if number in lasting else MoveCost(line)
            reviewed.append(_reviewed(move, before, later, judged, chance, luck))
            line = judged.best
        verdict, fatal = find_fatal_move(games, NODES, MORE_NODES)[:2] if solver else (None, None)
    done = total
    tick()
    return Review(round(float(line.values.mean()), 4), tuple(reversed(reviewed)), fatal, verdict, game.copy())
