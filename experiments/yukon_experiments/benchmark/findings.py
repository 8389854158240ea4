"""The text of a benchmark's report: a headline above the plot, and notes below the tables."""

from collections.abc import Iterable, Iterator

from yukon_env.rules import Rules
from yukon_experiments.benchmark.agent_figures import AgentFigures
from yukon_experiments.benchmark.comparisons import comparison_text
from yukon_experiments.benchmark.curves import SAME_COST, Leader
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.support.intervals import share_text
from yukon_experiments.support.pages import code_text, rules_text
from yukon_experiments.support.tabulating import rounded_text, seconds_text

_MAX_NAMES = 8
_KINDS = {  # by whether an agent searches and whether it has learned; None means that it does not say
    (True, False): "search without learning",
    (False, True): "learning without search",
    (True, True): "search with learning",
    (True, None): "search",
    (None, True): "learning",
    (False, False): "no search or learning",
}
_UNDECLARED = "kind not declared"
_UNITS = {"time": "per game", "simulations": "simulations per game", "training-steps": "training steps"}


def listed(labels: Iterable[str]) -> str:
    """Join labels with commas. A long list ends with the number of labels left out."""
    names = list(labels)
    if len(names) <= _MAX_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[: _MAX_NAMES - 1])} and {len(names) - _MAX_NAMES + 1} more"


def measure_text(summary: Figures) -> str:
    """Name the measure that the report compares agents on."""
    measure = "Luck-adjusted win rate" if summary.judge else "Win rate"
    if summary.shared_deals is None:
        return measure
    return f"{measure} on {summary.shared_deals:,} shared deals" if summary.shared_deals else f"{measure} on own deals"


def _kind(agent: AgentFigures) -> str:
    return _KINDS.get((agent["searches"], agent["learned"]), _UNDECLARED)


def _leader(summary: Figures, leader: Leader, next_leader: Leader | None) -> str:
    cost_text = seconds_text if summary.x_axis == "time" else rounded_text
    budget = f"From {cost_text(leader['cost'])}" + (f" to {cost_text(next_leader['cost'])}" if next_leader else "")
    first, agent = leader["first"], summary.agents[leader["first"]]
    rate = share_text(agent["score"]["mean"], agent["score"]["interval"])
    kind = "" if _kind(agent) == _UNDECLARED else f" ({_kind(agent)})"
    deals = summary.shared_deals or agent["deals"]
    line = f"- {budget} {_UNITS[summary.x_axis]}: {first}{kind}, {rate} on {deals:,} deals."
    pair = next((pair for pair in summary.pairs if {pair["first"], pair["second"]} == {first, leader["second"]}), None)
    return f"{line} {comparison_text(pair, first)}" if pair else line


def _warnings(summary: Figures) -> Iterator[str]:
    """Yield what limits the comparison."""
    agents = summary.agents
    if summary.unpaired:
        pairs = listed(f"{first} and {second}" for first, second in summary.unpaired)
        yield f"These agents share no deal, so no difference is given: {pairs}."
    if apart := [label for label, agent in agents.items() if agent["time"] is None]:
        yield (
            f"Timed on another processor, so not compared by time: {listed(apart)}. To calibrate the times, benchmark "
            "one agent on the same deals on both processors."
        )
    for label, (played, planned) in summary.unfinished.items():
        yield f"Unfinished: {label} has played {played:,} of {planned:,} games."
    timed = {label: agent for label, agent in agents.items() if not agent["repeatable"]}
    if busy := [
        label for label, a in timed.items() if a["cpu_seconds"] and a["seconds"] > SAME_COST * a["cpu_seconds"]
    ]:
        yield f"The machine was busy, so these agents with a time limit searched less than they could: {listed(busy)}."
    yield from dict.fromkeys(caveat for agent in agents.values() for caveat in agent["caveats"])


def findings(summary: Figures) -> list[str]:
    """Return the headline: which agents search, which learned, and which scores highest at each budget."""
    kinds = {kind: list[str]() for kind in (*_KINDS.values(), _UNDECLARED)}
    for name, labels in summary.curves.items():
        kinds[_kind(summary.agents[labels[0]])].append(name)
    lines = [" ".join(f"{kind.capitalize()}: {listed(names)}." for kind, names in kinds.items() if names)]
    if summary.leaders:
        lines.append(f"Highest {measure_text(summary).lower()} at each budget, with 95% intervals:")
        lines += [
            _leader(summary, leader, later)
            for leader, later in zip(summary.leaders, [*summary.leaders[1:], None], strict=True)
        ]
    elif summary.shared_deals == 0:
        lines.append("No deal was played by all of these agents, so their win rates are not ranked.")
    return [line for line in (*lines, *_warnings(summary)) if line]


def _ceilings(summary: Figures) -> Iterator[str]:
    if ceiling := summary.adjusted_ceiling:
        rate = share_text(ceiling["win_rate"], ceiling["interval"])
        if Rules(**summary.rules).is_mini:
            yield f"Ceiling: optimal play without seeing face-down cards wins {rate} of {ceiling['deals']:,} deals."
        else:
            yield f"Ceiling of luck-adjusted win rates: {rate} of all shuffles can be won, seeing every card."
    if ceiling := summary.ceiling:
        rate = share_text(ceiling["win_rate"], ceiling["interval"])
        counts = "{won:,} won, {lost:,} proved lost, {unknown:,} undecided".format(**ceiling)
        yield f"Ceiling of plain wins, seeing every card: {rate} of these {ceiling['deals']:,} deals; {counts}."
        for run in ceiling["solvers"]:
            verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in run["outcomes"].items())
            yield f"{run['agent']} took {seconds_text(run['seconds'])} per deal: {verdicts}."
    elif not summary.adjusted_ceiling:
        yield "No ceiling is known for these deals: add solver to the agents to get one."


def _origin(summary: Figures) -> Iterator[str]:
    players = [player for setup in summary.benchmarks.values() for player in setup["agents"].values()]
    played_by = list(dict.fromkeys(code_text(code) for p in players for code in (p["versions"], *p["later_versions"])))
    reported_by = code_text(summary.versions)
    reported = "" if played_by == [reported_by] else f" Reported by {reported_by}."
    yield f"Played {rules_text(Rules(**summary.rules))}, by {listed(played_by)}.{reported}"
    main, *others = summary.processors
    yield f"Times are for {main}." + (f" The judge of luck is {summary.judge}." if summary.judge else "")
    for processor in others:
        if factor := summary.processors[processor]:
            yield f"Times from {processor} are multiplied by {factor:.2f}, as calibrated on games played on both."


def notes(summary: Figures) -> list[str]:
    """Return the closing notes: the ceilings, the faults, missing scores, and the rules and code behind the games."""
    lines, not_adjusted = list(_ceilings(summary)), dict[str, list[str]]()
    for label, agent in summary.agents.items():
        if faults := [f"{agent['outcomes'][fault]:,} by {fault}" for fault in FAULTS if fault in agent["outcomes"]]:
            first = agent["faults"][0]
            lines.append(f"{label} lost {', '.join(faults)}; first on {first['deal']}: {first['error']}")
        if agent["why_not_adjusted"]:
            not_adjusted.setdefault(agent["why_not_adjusted"], []).append(label)
    if any(setup["judge"] for setup in summary.benchmarks.values()):
        lines += [f"No luck-adjusted win rate for {listed(labels)}: {why}." for why, labels in not_adjusted.items()]
    elif not not_adjusted and not all(pair["significant"] for pair in summary.pairs):
        lines.append("With --luck quick, far fewer games are needed to tell agents apart.")
    return [*lines, *_origin(summary)]
