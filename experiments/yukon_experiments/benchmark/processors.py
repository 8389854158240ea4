"""Converting times from different processors to one scale, where the games allow it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations

import numpy as np

from yukon_experiments.benchmark.tallies import Tally

_MIN_CALIBRATION_SECONDS = 0.5

SpeedRatios = dict[tuple[str, str], float]


def speed_ratios(tallies: Sequence[Tally]) -> SpeedRatios:
    """Calibrate processors against each other, from agents that played the same games on both.

    Args:
        tallies: The tallies of all folders, before any are pooled.

    Returns:
        For each calibrated pair of processors, the seconds on the first that equal one second on the second.
    """
    totals = defaultdict[tuple[str, str], np.ndarray](lambda: np.zeros(2))
    for first, second in permutations((tally for tally in tallies if tally.player.repeatable), 2):
        processors = first.sources[0].processor, second.sources[0].processor
        if processors[0] != processors[1] and first.repeats(second):
            both = first.played & second.played
            totals[processors] += first.times()[both].sum(), second.times()[both].sum()
    return {pair: float(a / b) for pair, (a, b) in totals.items() if min(a, b) >= _MIN_CALIBRATION_SECONDS}


def time_scales(tallies: Iterable[Tally], ratios: SpeedRatios) -> dict[str, float | None]:
    """Return, for each processor, the factor that converts its times to the report's scale, or None if it is unknown.

    The report uses the scale of the processor on which most of the agents played. That processor comes first.
    """
    counts = Counter(source.processor for tally in tallies for source in tally.sources)
    ranked = [processor for processor, _ in counts.most_common()]
    return {processor: 1.0 if processor == ranked[0] else ratios.get((ranked[0], processor)) for processor in ranked}


def comparable_time(tallies: Iterable[Tally], scales: dict[str, float | None]) -> float | None:
    """Return the mean seconds per game on the report's scale, or None if no game's time can be converted to it."""
    scaled = []
    for tally in tallies:
        factors = np.array([scales[source.processor] for source in tally.sources], float)
        scaled.append((tally.times() * factors[tally.games["source"]])[tally.played])
    times = np.concatenate(scaled)
    return None if np.isnan(times).all() else max(float(np.nanmean(times)), 1e-6)
