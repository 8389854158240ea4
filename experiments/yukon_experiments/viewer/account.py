"""A review in sentences, for the terminal and for the page.

The sentences keep two sources apart. Chances, mistakes and luck rest on what a player could see. Only the solver, which
looks at the face-down cards, can say when the game was lost.
"""

from collections.abc import Sequence
from typing import NamedTuple

from yukon_agents import Review, ReviewedMove
from yukon_experiments.support.tabulating import printable

NOT_ASKED = "The solver was not asked"
CARDS_UNKNOWN = "The solver needs every card, and some face-down ones are still unknown"
_NOTABLE = 0.02  # a smaller change in the chance of winning is mostly noise
_MAX_MOMENTS = 8
_SOLVER = "The solver, which has looked at the face-down cards,"
_VERDICTS = {
    "still winnable": f"{_SOLVER} can still win from the last position.",
    "never winnable": f"{_SOLVER} proves that no play could have won this game. A player could not know that.",
    "undecided": f"{_SOLVER} could not decide which move, if any, lost the game.",
}


class Remark(NamedTuple):
    """A sentence about a move. On the page, its `kind` sets its colour and its `plan` is drawn as arrows."""

    kind: str
    text: str
    plan: Sequence[str] = ()


def percent(chance: float) -> str:
    """Write a probability as a percentage, without rounding it to certain or to impossible."""
    return "<1%" if 0 < chance < 0.005 else ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _points(change: float) -> str:
    points = round(100 * abs(change))
    return "less than a point" if change and not points else _counted(points, "point")


def _chance(found: Review, played: int) -> float:
    return found.moves[played - 1].win_chance if played else found.start_chance


def _cost_and_luck(move: ReviewedMove) -> list[Remark]:
    said, better = [], " ".join(move.better)
    if move.kind == "mistake":
        said.append(Remark("advised", f"A mistake: {better} was better by {_points(move.cost)}.", move.better))
    elif move.cost >= _NOTABLE:
        said.append(Remark("advised", f"{better} may have been better, by {_points(move.cost)}.", move.better))
    if move.turned and abs(move.luck) >= _NOTABLE:
        kind, fortune, verb = ("lucky", "Good", "gained") if move.luck > 0 else ("unlucky", "Bad", "cost")
        said.append(Remark(kind, f"{fortune} luck: turning {move.turned} {verb} {_points(move.luck)}."))
    return said


def _blame(found: Review, number: int) -> str:
    move, before = found.moves[number - 1], _chance(found, number - 1)
    if move.kind == "mistake":
        return "It was a mistake on what could be seen, too."
    if before < 0.05:
        return f"On what could be seen, the game was all but lost already, at {percent(before)}."
    return "A player could not know that: on what could be seen, it was no clear mistake."


def remarks(found: Review, played: int, rescue: Sequence[str]) -> list[Remark]:
    """Return the remarks on a position and on the move that was played there.

    Args:
        found: The review.
        played: The number of moves before the position.
        rescue: The solver's plan in place of the move that lost the game.
    """
    before = percent(_chance(found, played))
    chance = "Exact chance" if found.game.rules.is_mini else "Chance"
    if played == len(found.moves):
        said = [Remark("played", f"After the last move, the chance of winning is {before}, on what can be seen.")]
    else:
        move = found.moves[played]
        change = f"{chance} on what could be seen: {before} to {percent(move.win_chance)}."
        said = [Remark("played", f"Move {played + 1}: {move.move}. {change}", [move.move]), *_cost_and_luck(move)]
    if found.fatal == played + 1:
        instead = f", beginning {' '.join(rescue)}" if rescue else ""
        text = f"Seeing every card, the solver could win from here{instead}. After this move nothing wins."
        said.append(Remark("fatal", f"{text} {_blame(found, played + 1)}", rescue))
    elif _chance(found, played) > 0 and (found.verdict == "never winnable" or (found.fatal and found.fatal <= played)):
        since = f"since move {found.fatal}" if found.fatal else "from the start"
        text = f"Seeing every card, the solver knows that the game is lost {since}. A player could still hope."
        said.append(Remark("fatal", text))
    return said


def findings(found: Review, without_solver: str = NOT_ASKED) -> list[str]:
    """Return the sentences about the game as a whole. `without_solver` says why a review has no verdict."""
    game = found.game
    ending = "Won" if game.won else "Lost" if game.hopeless() else "Unfinished"
    chance = "exact chance of winning with optimal play" if game.rules.is_mini else "chance of winning"
    cost, luck = sum(move.cost for move in found.moves), sum(move.luck for move in found.moves)
    mistakes = sum(move.kind == "mistake" for move in found.moves)
    lines = [
        f"{ending} after {_counted(len(found.moves), 'move')}, "
        f"with {_counted(mistakes, 'clear mistake') if mistakes else 'no clear mistakes'}.",
        f"On what could be seen, the {chance} began at {percent(found.start_chance)}. The moves gave up "
        f"{_points(cost)}, and the turned cards {'brought' if luck >= 0 else 'took'} {_points(luck)}.",
    ]
    if number := found.fatal:
        move = found.moves[number - 1].move
        lines.append(f"{_SOLVER} proves that move {number}, {move}, lost the game. {_blame(found, number)}")
    elif not game.won:
        lines.append(_VERDICTS.get(found.verdict or "", f"{without_solver}, so no move is named as the one that lost."))
    return lines


def key_moments(found: Review) -> dict[int, Remark]:
    """Return remarks on the fatal move, the worst mistakes and the greatest strokes of luck, by move number."""

    def weight(number: int) -> tuple[bool, float]:
        move = found.moves[number - 1]
        return number == found.fatal, 2 * move.cost + abs(move.luck)  # a mistake has more to teach

    def moment(number: int) -> Remark:
        move, fatal = found.moves[number - 1], number == found.fatal
        words = ["The solver can no longer win."] if fatal else []
        words += [remark.text for remark in _cost_and_luck(move)]
        return Remark("fatal" if fatal else move.kind or "", " ".join(words))

    notable = [number for number, move in enumerate(found.moves, 1) if move.kind or number == found.fatal]
    return {number: moment(number) for number in sorted(sorted(notable, key=weight)[-_MAX_MOMENTS:])}


def account(title: str, found: Review, without_solver: str = NOT_ASKED) -> str:
    """Return the text that `yukon review` prints: the title, the `findings` and the `key_moments`."""
    rows = []
    for number, remark in key_moments(found).items():
        before, after = (percent(_chance(found, played)) for played in (number - 1, number))
        rows.append(f"{number:>4}. {found.moves[number - 1].move:<6}{before:>4} to {after:<5} {remark.text}".rstrip())
    return "\n".join([printable(title), *findings(found, without_solver), "", *rows]).rstrip()
