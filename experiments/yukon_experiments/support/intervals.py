"""95% intervals for win rates."""

from math import sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson(wins: int, games: int, undecided: int = 0) -> tuple[float, float]:
    """Wilson's interval. Undecided games count as lost for the lower end, and as won for the upper."""

    def end(successes: int, side: int) -> float:
        spread = _Z * sqrt(successes * (games - successes) / games + _Z**2 / 4)
        return (successes + _Z**2 / 2 + side * spread) / (games + _Z**2)

    return (max(0.0, end(wins, -1)), min(1.0, end(wins + undecided, 1))) if games else (0.0, 1.0)


def paired_difference(only_first: int, only_second: int, games: int) -> tuple[float, float]:
    """The interval for the first agent's win rate less the second's, from the deals that just one of them won.

    This is Agresti and Min's: half a game is added to each of the four cells, which keeps it honest for few games.
    """
    first, second, total = only_first + 0.5, only_second + 0.5, games + 2
    centre, spread = (first - second) / total, _Z * sqrt(first + second - (first - second) ** 2 / total) / total
    return max(-1.0, centre - spread), min(1.0, centre + spread)


def rate_text(wins: int, games: int, undecided: int = 0) -> str:
    low, high = wilson(wins, games, undecided)
    return f"{wins / max(games, 1):.1%} ({low:.1%} to {high:.1%})"
