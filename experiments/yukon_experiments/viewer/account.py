"""A review in sentences, and as a short table."""

from yukon_agents import Review, ReviewedMove
from yukon_env import Game
from yukon_experiments.support.tabulating import printable

_MOST_MOMENTS = 8
_SOLVER = "The solver, which has looked at the face-down cards,"
_VERDICTS = {
    "still winnable": f"{_SOLVER} can still win from the last position.",
    "never winnable": f"{_SOLVER} proves that no play could have won this game.",
    "undecided": f"{_SOLVER} could not decide which move, if any, lost the game.",
}


def percent(chance: float) -> str:
    """Rounding makes nothing certain, and nothing impossible."""
    return "<1%" if 0 < chance < 0.005 else ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def points(change: float) -> str:
    return f"{(size := round(100 * abs(change)))} point{'s' * (size != 1)}"


def chances(found: Review) -> list[float]:
    """At the start, and after each move."""
    return [found.start_chance, *(move.win_chance for move in found.moves)]


def remark(move: ReviewedMove) -> str:
    """On its cost and its luck, where they come to a point or more."""
    parts = []
    if move.kind == "mistake":
        parts.append(f"A mistake: it cost {points(move.cost)}, and {' '.join(move.better)} was better.")
    elif move.cost > 0.005:
        parts.append(f"{' '.join(move.better)} may have been better, by {points(move.cost)}.")
    if abs(move.luck) > 0.005:
        opening = {"lucky": "Good luck: turning", "unlucky": "Bad luck: turning"}.get(move.kind or "", "Turning")
        parts.append(f"{opening} {move.turned} {'gained' if move.luck > 0 else 'lost'} {points(move.luck)}.")
    return " ".join(parts)


def _fatal_move(found: Review, number: int) -> str:
    move, before = found.moves[number - 1], chances(found)[number - 1]
    if move.kind == "mistake":
        blame = f"It was a mistake on what could be seen, too: {' '.join(move.better)} was better."
    elif before < 0.05:
        blame = f"On what could be seen, the game was all but lost already, at {percent(before)}."
    else:
        blame = "On what could be seen it was no clear mistake: the cards lay badly for it."
    return f"{_SOLVER} proves that move {number}, {move.move}, lost the game. {blame}"


def findings(game: Game, found: Review) -> list[str]:
    ending = "Won" if game.won else "Lost" if game.hopeless() else "Unfinished"
    cost, luck = sum(move.cost for move in found.moves), sum(move.luck for move in found.moves)
    mistakes = sum(move.kind == "mistake" for move in found.moves)
    lines = [
        f"{ending} after {len(found.moves):,} move{'s' * (len(found.moves) != 1)}, "
        f"with {mistakes or 'no'} clear mistake{'s' * (mistakes != 1)}.",
        f"The chance of winning began at {percent(found.start_chance)}. The moves gave up {points(cost)}, "
        f"and the turned cards {'brought' if luck >= 0 else 'took'} {points(luck)}.",
    ]
    verdict = _fatal_move(found, found.fatal) if found.fatal else _VERDICTS.get(found.verdict or "")
    return [*lines, verdict] if verdict else lines


def key_moments(found: Review) -> list[int]:
    """The numbers of the fatal move, the worst mistakes and the greatest strokes of luck."""

    def weight(number: int) -> tuple[bool, float]:
        move = found.moves[number - 1]
        return number == found.fatal, 2 * move.cost + abs(move.luck)  # a mistake has more to teach

    notable = [number for number, move in enumerate(found.moves, 1) if move.kind or number == found.fatal]
    return sorted(sorted(notable, key=weight)[-_MOST_MOMENTS:])


def account(title: str, game: Game, found: Review) -> str:
    rows, chance = [], [*map(percent, chances(found))]
    for number in key_moments(found):
        move = found.moves[number - 1]
        words = f"{'Lost the game. ' * (number == found.fatal)}{remark(move)}"
        rows.append(f"{number:>4}. {move.move:<6}{chance[number - 1]:>4} to {chance[number]:<5} {words}".rstrip())
    return "\n".join([printable(title), *findings(game, found), *[""] * bool(rows), *rows])
