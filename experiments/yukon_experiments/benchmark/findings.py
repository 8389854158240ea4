"""What a benchmark shows, in sentences."""

from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import Any

from yukon_env.rules import DEALT_FACE_DOWN
from yukon_experiments.benchmark.against_time import AS_FAST, time_of
from yukon_experiments.benchmark.comparisons import SMALLEST_LEAD, lead_of, ranking, strength
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.tallies import NOT_ASKED
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.support.intervals import points_text, rate_text, share_text
from yukon_experiments.support.pages import code_text, together_text
from yukon_experiments.support.tabulating import rounded_text, seconds_text

_MAX_SENTENCES, _MAX_NAMES, _MAX_PAIRS = 4, 4, 28  # of one kind; in one sentence; in the table
_SHORTEST_WAIT = 0.5  # seconds over all of an agent's games, below which a gap between the two clocks is chance


def listed(labels: Iterable[str]) -> str:
    """The first few, and how many more there are."""
    names = list(labels)
    rest = len(names) - _MAX_NAMES + 1
    return ", ".join(names) if rest <= 1 else f"{', '.join(names[: _MAX_NAMES - 1])} and {rest} more"


def varies_time(summary: Figures) -> bool:
    """Whether some agent has a curve over several budgets, and another agent to meet."""
    return 1 < len(summary.curves) < len(summary.agents)


def _neighbours(summary: Figures) -> list[dict[str, Any]]:
    pairs = {frozenset((pair["first"], pair["second"])): pair for pair in summary.pairs}
    return [pairs[both] for both in map(frozenset, pairwise(ranking(summary.agents))) if both in pairs]


def shown_pairs(summary: Figures) -> list[dict[str, Any]]:
    """All, if they are few. Else those of a newcomer, alone in the last folder, or of neighbours in the ranking."""
    if len(summary.pairs) <= _MAX_PAIRS:
        return summary.pairs
    *_, last = (agent["folder"] for agent in summary.agents.values())
    [newcomer, *others] = (label for label, agent in summary.agents.items() if agent["folder"] == last)
    return _neighbours(summary) if others else [p for p in summary.pairs if newcomer in (p["first"], p["second"])]


def _busy(summary: Figures) -> list[str]:
    slowed = {
        label: agent["seconds"] / time_of(agent)
        for label, agent in summary.agents.items()
        if agent["seconds"] > AS_FAST * time_of(agent)
        and (agent["seconds"] - time_of(agent)) * agent["games"] > _SHORTEST_WAIT
    }
    if not slowed:
        return []
    line = (
        f"The machine was busy, or the agents waited: by the clock, {listed(slowed)} took up to "
        f"{rounded_text(max(slowed.values()))} times the CPU time that is shown."
    )
    if timed := [label for label in slowed if not summary.agents[label]["repeatable"]]:
        line += f" Playing by the clock, {listed(timed)} got less thinking done than on an idle machine."
    return [line]


def _best(summary: Figures) -> str:
    best = summary.agents[label := ranking(summary.agents)[0]]
    beaten = sum(pair["first"] == label and pair["settled"] for pair in summary.pairs)
    standing = " is the strongest. It" if beaten == len(summary.agents) - 1 else " scores highest. It"
    rate = share_text(*strength(best)) + ", luck-adjusted" * bool(best["adjusted"])
    return f"{label}{standing * (len(summary.agents) > 1)} wins {rate}, at {seconds_text(time_of(best))} a game."


def _versus(pair: dict[str, Any], agents: dict[str, dict[str, Any]]) -> str:
    first, second, lead = pair["first"], pair["second"], lead_of(pair)
    ratio = time_of(agents[first]) / time_of(agents[second])
    factor, side = max(ratio, 1 / ratio), "slower" if ratio > 1 else "faster"
    cost = f"and {rounded_text(factor)} times {side}" if factor > AS_FAST else "at about the same speed"
    gap = f"{points_text(lead, pair['joint_interval'])} points, {cost}"
    if pair["settled"]:
        return f"{first} is stronger than {second}: {gap}."
    if not pair["more_games"]:
        return f"{first} and {second} are within half a point of each other: {gap}."
    size = "a lead of that size" if lead >= SMALLEST_LEAD else "a lead of half a point"
    more = rounded_text(pair["more_games"])
    return f"{first} against {second} is open: {gap}. About {more} more games each would settle {size}."


def _leaders(summary: Figures) -> list[str]:
    """A sentence for each stretch of time in which one curve leads, with its lead at both ends."""

    def lead(row: dict[str, Any], start: float) -> str:
        when = f"at {seconds_text(row['seconds'])}, " * (row["seconds"] > AS_FAST * start)
        points = points_text(row["difference"], row["joint_interval"])
        return f"{when}by {points} points over {row['second']}" + ", which is not settled" * (not row["settled"])

    lines = []
    for curve, stretch in groupby(summary.leaders, lambda row: row["curve"]):
        first, *later = stretch
        start = time_of(summary.agents[first["first"]])
        leads = "; ".join(lead(row, start) for row in (first, *later[-1:]))
        lines.append(f"From {seconds_text(start)} a game, {curve} leads: {leads}.")
    return lines


def _payback(payback: dict[str, Any], agents: dict[str, dict[str, Any]]) -> str:
    label, search, games = payback["agent"], payback["search"], payback["games"]
    kind = "search" + " without learning" * (not agents[search]["learned"])
    rival = f"the fastest {kind} that scores as high" if payback["as_strong"] else f"the best {kind}, which scores less"
    verdict = f"has paid for itself after {rounded_text(games)} games" if games else "saves no time"
    return f"Training {label} took {training_text(agents[label])}. That {verdict} against {search}, {rival}."


def training_text(agent: dict[str, Any]) -> str:
    """How long the agent's run trained, in CPU time where that is stored."""
    cpu, clock = agent["training"]["cpu_seconds"], agent["training"]["seconds"]
    return f"{seconds_text(cpu)} of CPU time" if cpu else f"{seconds_text(clock)} by the clock"


def findings(summary: Figures) -> list[str]:
    """What to beware of; then who is stronger, by how much and at what cost, and what is still open."""
    agents = summary.agents
    lines = [
        f"Unfinished: {label} has played {played:,} of {planned:,} games."
        for label, (played, planned) in summary.unfinished.items()
    ]
    lines += dict.fromkeys(caveat for agent in agents.values() for caveat in agent["caveats"])
    if not agents:
        return lines
    lines += [*_busy(summary), _best(summary)]
    if varies_time(summary):
        lines += _leaders(summary)
    else:
        lines += [_versus(pair, agents) for pair in _neighbours(summary)[:_MAX_SENTENCES]]
    lines += together_text(len(summary.pairs))
    return lines + [_payback(payback, agents) for payback in summary.paybacks[:_MAX_SENTENCES]]


def _ceilings(summary: Figures) -> list[str]:
    if ceiling := summary.ceiling:
        rate = rate_text(ceiling["won"], ceiling["deals"], ceiling["unknown"])
        counts = "{won:,} won, {lost:,} proved lost, {unknown:,} undecided".format(**ceiling)
        lines = [f"Ceiling of plain wins, seeing every card: {rate} of these {ceiling['deals']:,} deals; {counts}."]
    else:
        lines = ["No ceiling is known for these deals: name solver among the agents to get one."]
    if overall := summary.adjusted_ceiling:
        rate = share_text(overall["win_rate"], overall["interval"])
        lines.append(f"Ceiling of luck-adjusted win rates: {rate}, the share of all shuffles that can be won.")
    for run in ceiling["solvers"] if ceiling else ():
        verdicts = ", ".join(f"{times:,} {verdict}" for verdict, times in run["outcomes"].items())
        lines.append(f"{run['agent']} took {seconds_text(time_of(run))} a deal: {verdicts}.")
    return lines


def _not_adjusted(summary: Figures) -> list[str]:
    left_out: dict[str, list[str]] = {}
    solvers = {run["agent"]: run for run in summary.ceiling["solvers"]} if summary.ceiling else {}
    for label, agent in (summary.agents | solvers).items():
        if agent["why_not_adjusted"]:
            left_out.setdefault(agent["why_not_adjusted"], []).append(label)
    advise = left_out.pop(NOT_ASKED, None) and any(pair["more_games"] for pair in summary.pairs)
    lines = ["On a range of deals, --luck quick tells agents apart with far fewer games."] * bool(advise)
    return lines + [f"No luck-adjusted win rate for {listed(labels)}: {why}." for why, labels in left_out.items()]


def _origin(summary: Figures) -> str:
    plans = list(summary.benchmarks.values())
    rule, face_down = "with" if plans[0]["foundation_return"] else "without", plans[0]["face_down"]
    easier = f" and at most {face_down} face-down cards a column" * (face_down != DEALT_FACE_DOWN)
    players = [player for plan in plans for player in plan["agents"].values()]
    versions = (code for player in players for code in (player["versions"], *player["later_versions"]))
    played, today = list(dict.fromkeys(map(code_text, versions))), code_text(summary.versions)
    reported = f" Reported by {today}." * (played != [today])
    return f"Played {rule} returns from the foundations{easier}, by {listed(played)}.{reported}"


def notes(summary: Figures) -> list[str]:
    """The ceiling, faults, what is left out and why, and the rules and code behind the games."""
    lines = _ceilings(summary)
    if len(shown_pairs(summary)) < len(summary.pairs):
        lines.append(f"The table has some of the {len(summary.pairs):,} pairs; pairs.csv and report.html have all.")
    if summary.losses:
        lines.append(
            "Losses on deals known to be unwinnable are all counted, and the examined games stand for the rest. In "
            "each, the solver looks at the face-down cards for the fatal move, whose median number is shown. It is a "
            "mistake if it clearly cost 5 points or more on what could be seen, and else bad luck."
        )
    for label, agent in summary.agents.items():
        if faults := [f"{agent['outcomes'][fault]:,} by {fault}" for fault in FAULTS if fault in agent["outcomes"]]:
            first = agent["faults"][0]
            lines.append(f"{label} lost {', '.join(faults)}; first on {first['deal']}: {first['error']}")
    return [*lines, *_not_adjusted(summary), _origin(summary)]
