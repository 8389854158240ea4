"""Reviewing a game: its win probability move by move, its mistakes, its luck, and the move that lost it."""

import itertools
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from importlib.metadata import entry_points
from typing import Any, Literal, NamedTuple

from yukon_agents.agent import Agent
from yukon_agents.analysis.advice import agent_of
from yukon_agents.analysis.chances import blind
from yukon_agents.analysis.costs import MISTAKE_COST, MoveCost, MoveEvaluator
from yukon_agents.analysis.exact import exact_review
from yukon_agents.analysis.fatal import MORE_NODES, NODES, Verdict, find_fatal_move, lasting_moves, positions_of
from yukon_env.errors import YukonError, excerpt, flag
from yukon_env.game import Game
from yukon_env.text.notation import ACTION_NAMES, CARD_NAMES, parse_move

MAX_REVIEW_MOVES = 10_000  # moves
_ROLLOUTS = 168
_NOTABLE_LUCK = 0.1


@dataclass(frozen=True)
class ReviewedMove:
    """One move of a `Review`.

    Attributes:
        move: The move as text.
        win_chance: The win probability after it, which is the one before it, minus `cost`, plus `luck`.
        cost: What the move gave up against the best plan found, judged from the face-up cards.
        luck: How much better the card that it turned was than the average unseen card.
        better: The better plan, if the move cost anything.
        kind: "mistake", "unlucky" or "lucky" for a notable move, and otherwise None.
        turned: The card that it turned, if any.
    """

    move: str
    win_chance: float
    cost: float
    luck: float
    better: tuple[str, ...]
    kind: Literal["mistake", "unlucky", "lucky"] | None
    turned: str | None


@dataclass(frozen=True)
class Review:
    """A game, judged move by move. In a notebook, it shows as a page to step through.

    Attributes:
        start_chance: The win probability before the first move.
        moves: The judgement of each move.
        fatal: The number, counted from 1, of the move after which the solver proves the game lost, or None.
        verdict: The solver's verdict, or None if it was not asked.
        game: A copy of the game.
    """

    start_chance: float
    moves: tuple[ReviewedMove, ...]
    fatal: int | None
    verdict: Verdict | None
    game: Game = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """Return everything but the game, as values that fit into JSON."""
        moves = [asdict(move) | {"better": list(move.better)} for move in self.moves]
        return {"start_chance": self.start_chance, "moves": moves, "fatal": self.fatal, "verdict": self.verdict}

    def __repr__(self) -> str:
        mistakes = sum(move.kind == "mistake" for move in self.moves)
        end = self.moves[-1].win_chance if self.moves else self.start_chance
        return f"<Review of {len(self.moves)} moves: mistakes {mistakes}, chance {self.start_chance:.0%} to {end:.0%}>"

    def _repr_html_(self) -> str | None:
        # The page belongs to yukon_experiments, which this package must not import.
        renderers = entry_points(group="yukon_agents", name="review_html")
        return next((renderer.load()(self) for renderer in renderers), None)


class _Judged(NamedTuple):
    win_chance: float
    cost: float
    luck: float
    better: tuple[str, ...]
    is_mistake: bool


def _judge_exactly(game: Game) -> tuple[float, list[_Judged]]:
    """Return the starting value and each move's judgement for Mini Yukon, from optimal play."""
    result, better_plans = exact_review(game)
    return result.optimum, [
        _Judged(move.value, move.cost, move.luck, better, move.cost >= MISTAKE_COST)
        for move, better in zip(result.moves, better_plans, strict=True)
    ]


def _judge_by_rollouts(
    moves: list[str], games: list[Game], evaluator: MoveEvaluator, advance: Callable[[], None]
) -> tuple[float, list[_Judged]]:
    """Return the starting value and each move's judgement, calling `advance` for each move that needs work.

    It goes backwards, so that a move is credited with the best that followed it before the next card was turned.
    """
    lasting, end, judged = set(lasting_moves(games)), blind(games[-1]), []
    line = evaluator.continuation(end, ())
    if not (end.won or end.hopeless()):
        line = evaluator.cost(end, line).best
    for number, move in reversed(list(enumerate(moves, 1))):
        before, chance = games[number - 1], float(line.values.mean())
        if before.face_down > max(games[number].face_down, 1):  # the last card is known before it is turned
            line = evaluator.continuation(blind(before), [parse_move(move)[0]])
        luck, verdict = chance - float(line.values.mean()), MoveCost(line)
        if number in lasting:
            advance()
            verdict = evaluator.cost(blind(before), line)
        better = tuple(ACTION_NAMES[action] for action in verdict.better)
        judged.append(_Judged(chance, verdict.cost, luck, better, verdict.mistake))
        line = verdict.best
    return float(line.values.mean()), judged[::-1]


def _reviewed(move: str, before: Game, later: Game, judged: _Judged) -> ReviewedMove:
    kind: Literal["mistake", "unlucky", "lucky"] | None = None
    if judged.is_mistake:
        kind = "mistake"
    elif abs(judged.luck) >= _NOTABLE_LUCK:
        kind = "lucky" if judged.luck > 0 else "unlucky"
    shown = set(before.view().unseen).difference(later.view().unseen)
    turned = CARD_NAMES[shown.pop()] if shown else None
    chance, cost, luck = (round(number, 4) for number in judged[:3])
    return ReviewedMove(move, chance, cost, luck, judged.better, kind, turned)


def review(
    game: Game,
    agent: Agent | str | None = None,
    progress: Callable[[int, int], None] | None = None,
    solver: bool = True,
) -> Review:
    """Judge the moves that were played in a game, from what the player could see.

    In Mini Yukon all figures are exact. In the full game they come from rollouts of `ppo`.

    Args:
        game: A game of at most 10,000 moves.
        agent: An agent or its name. In the full game, the moves are then compared only with its plans.
        progress: Called as `progress(done, total)` while the review runs.
        solver: Whether the solver looks for the move that lost the game. Nothing else looks at the face-down cards,
            so turn it off if they are made up.
    """
    if not isinstance(game, Game):
        raise YukonError(f"review takes a Game whose moves have been played, got {excerpt(game)}")
    moves = game.moves
    if len(moves) > MAX_REVIEW_MOVES:
        raise YukonError(f"the game is too long to review: the limit is {MAX_REVIEW_MOVES:,} moves")
    games, adviser = positions_of(game), None if agent is None else agent_of(agent)
    total = len(lasting_moves(games)) + 1 + flag("solver", solver)
    report, done = progress or (lambda *_: None), itertools.count(1)
    report(0, total)
    if game.rules.is_mini:
        start_chance, judged = _judge_exactly(game)
    else:
        evaluator = MoveEvaluator(_ROLLOUTS, adviser)
        start_chance, judged = _judge_by_rollouts(moves, games, evaluator, lambda: report(next(done), total))
    verdict, fatal = find_fatal_move(games, NODES, MORE_NODES)[:2] if solver else (None, None)
    report(total, total)
    reviewed = tuple(map(_reviewed, moves, games, games[1:], judged))
    return Review(round(start_chance, 4), reviewed, fatal, verdict, game.copy())
