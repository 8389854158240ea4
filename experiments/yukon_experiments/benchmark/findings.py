"""What a benchmark shows, in sentences."""

from itertools import pairwise
from typing import Any

from yukon_experiments.benchmark.comparisons import SMALLEST_LEAD
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.tallies import NOT_ASKED
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.support.intervals import points_text, rate_text, share_text
from yukon_experiments.support.tabulating import seconds_text

_MOST_PAIRS = 4


def strength(agent: dict[str, Any]) -> tuple[float, tuple[float, float]]:
    """The best estimate of its win rate, and the interval."""
    adjusted = agent["adjusted"]
    return (adjusted["mean"], adjusted["interval"]) if adjusted else (agent["win_rate"], agent["interval"])


def _versus(pair: dict[str, Any], agents: dict[str, dict[str, Any]]) -> str:
    first, second, lead = pair["first"], pair["second"], (pair["adjusted"] or pair)["difference"]
    ratio = max(agents[first]["seconds"], 1e-6) / max(agents[second]["seconds"], 1e-6)
    factor = f"{float(f'{max(ratio, 1 / ratio):.2g}'):,g}"
    cost = (
        "at about the same speed" if 0.8 < ratio < 1.25 else f"and {factor} times {'slower' if ratio > 1 else 'faster'}"
    )
    gap = f"{points_text(lead, pair['joint_interval'])} points, {cost}"
    if pair["settled"]:
        return f"{first} is stronger than {second}: {gap}."
    if not pair["more_games"]:
        return f"{first} and {second} are within half a point of each other: {gap}."
    size = "a lead of that size" if lead >= SMALLEST_LEAD else "a lead of half a point"
    more = f"{float('{:.2g}'.format(pair['more_games'])):,.0f}"
    return f"{first} against {second} is open: {gap}. About {more} more games each would settle {size}."


def findings(summary: Figures) -> list[str]:
    """Who is stronger, by how much, at what cost, and what is still open."""
    agents, pairs = summary.agents, {frozenset((pair["first"], pair["second"])): pair for pair in summary.pairs}
    lines = [
        f"Unfinished: {label} has played {played:,} of {planned:,} games."
        for label, (played, planned) in summary.unfinished.items()
    ]
    if not (ranking := sorted(agents, key=lambda label: -strength(agents[label])[0])):
        return lines
    best, beaten = agents[ranking[0]], sum(pair["first"] == ranking[0] and pair["settled"] for pair in summary.pairs)
    standing = (
        "" if len(agents) == 1 else " is the strongest. It" if beaten == len(agents) - 1 else " scores highest. It"
    )
    rate = share_text(*strength(best)) + " less luck" * bool(best["adjusted"])
    lines.append(f"{ranking[0]}{standing} wins {rate}, at {seconds_text(best['seconds'])} a game.")
    neighbours = [pairs[both] for both in map(frozenset, pairwise(ranking)) if both in pairs]
    lines += [_versus(pair, agents) for pair in neighbours[:_MOST_PAIRS]]
    if len(pairs) > 1:
        lines.append(
            f"Those intervals of leads are widened, so that all {len(pairs):,} comparisons hold together at 95%."
        )
    return lines


def notes(summary: Figures) -> list[str]:
    lines, solvers = [], summary.ceiling["solvers"] if summary.ceiling else []
    if ceiling := summary.ceiling:
        rate = rate_text(ceiling["won"], ceiling["deals"], ceiling["unknown"])
        counts = "{won:,} won, {lost:,} proved lost, {unknown:,} undecided".format(**ceiling)
        lines.append(f"Ceiling, seeing every card: {rate} of {ceiling['deals']:,} deals; {counts}.")
    else:
        lines.append("No ceiling is known for these deals: name solver among the agents to get one.")
    for run in solvers:
        verdicts = ", ".join(f"{times:,} {verdict}" for verdict, times in run["outcomes"].items())
        lines.append(f"{run['agent']} took {seconds_text(run['seconds'])} a deal: {verdicts}.")
    if summary.losses:
        lines.append(
            "Losses on deals known to be unwinnable are all counted, and the examined games stand for the rest. In "
            "each, the solver looks at the face-down cards for the fatal move, whose median number is shown. It is a "
            "mistake if it clearly cost 5 points or more on what could be seen, and else bad luck."
        )
    left_out: dict[str, list[str]] = {}
    for label, agent in summary.agents.items():
        if agent["why_not_adjusted"]:
            left_out.setdefault(agent["why_not_adjusted"], []).append(label)
        if faults := [f"{agent['outcomes'][fault]:,} by {fault}" for fault in FAULTS if fault in agent["outcomes"]]:
            first = agent["faults"][0]
            lines.append(f"{label} lost {', '.join(faults)}; first on {first['deal']}: {first['error']}")
    for run in solvers:
        left_out.setdefault(run["why_not_adjusted"], []).append(run["agent"])
    if left_out.pop(NOT_ASKED, None) and any(pair["more_games"] for pair in summary.pairs):
        lines.append("On a range of deals, --luck quick tells agents apart with far fewer games.")
    return lines + [f"No score less luck for {', '.join(labels)}: {why}." for why, labels in left_out.items()]
