"""The tables of a benchmark's report: as text for people, and as numbers for CSV files."""

from collections import Counter
from itertools import pairwise

from yukon_experiments.benchmark.agent_figures import AgentFigures
from yukon_experiments.benchmark.comparisons import Difference, Estimate, Pair, pair_table
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.findings import measure_text
from yukon_experiments.benchmark.losses import CAUSES, Cause
from yukon_experiments.support.intervals import share_text
from yukon_experiments.support.tabulating import Row, Table, rounded_text, seconds_text, with_interval

_MAX_KINDS_OF_WORK, _MAX_PAIRS = 5, 28


def time_heading(summary: Figures) -> str:
    """Name the time that the report shows. Old folders have only the time by the clock."""
    return "CPU time per game" if all(agent["cpu_seconds"] for agent in summary.agents.values()) else "Time per game"


def _time_text(agent: AgentFigures) -> str:
    return (
        seconds_text(agent["time"]) if agent["time"] else f"{seconds_text(agent['cpu_seconds'] or agent['seconds'])}*"
    )


def _regret_text(regret: Estimate | None) -> str:
    if not regret or not regret["interval"]:
        return ""
    return "{:.2f} ({:.2f} to {:.2f})".format(*(100 * value for value in (regret["mean"], *regret["interval"])))


def _agents(summary: Figures) -> Table:
    agents = summary.agents.values()
    has_groups, has_regret = any(agent["seeds"] > 1 for agent in agents), any(agent["regret"] for agent in agents)
    rows = [
        {
            "Agent": label,
            measure_text(summary): share_text(agent["score"]["mean"], agent["score"]["interval"]),
            "Regret": _regret_text(agent["regret"]),
            time_heading(summary): _time_text(agent),
            "Deals": f"{agent['deals']:,}",
            "Seeds": str(agent["seeds"]) if has_groups else "",
            "Plain wins": (
                share_text(agent["win_rate"], agent["interval"]) if summary.judge or summary.shared_deals else ""
            ),
            "Of winnable": "" if agent["share_of_winnable"] is None else f"{agent['share_of_winnable']:.1%}",
            "Cards turned": f"{agent['cards_turned']:.1f}",
            "Moves": f"{agent['moves']:.0f}",
        }
        for label, agent in summary.agents.items()
    ]
    note = "Parentheses hold 95% intervals."
    if has_groups:
        note += " For a group of several seeds, they cover the variation between seeds too."
    if has_regret:
        note += " Regret is the win probability given up against optimal play, in percentage points."
    if not all(agent["time"] for agent in agents):
        note += " * Timed on another processor, and not comparable."
    return Table.of("Win rates", rows, note, paper_columns=3 if has_regret else 4)


def shown_pairs(summary: Figures) -> list[Pair]:
    """Return all pairs if they are few. Otherwise return those of the user's own agents, or of neighbours in rank."""
    if len(summary.pairs) <= max(_MAX_PAIRS, len(summary.agents) - 1):
        return summary.pairs
    own = {label for label, agent in summary.agents.items() if agent["highlighted"]}
    own_pairs = [pair for pair in summary.pairs if own & {pair["first"], pair["second"]}]
    if 0 < len(own_pairs) <= max(_MAX_PAIRS, len(summary.agents)):
        return own_pairs
    ranking = sorted(summary.agents, key=lambda label: -summary.agents[label]["score"]["mean"])
    pairs = {frozenset((pair["first"], pair["second"])): pair for pair in summary.pairs}
    return [pairs[both] for both in map(frozenset, pairwise(ranking)) if both in pairs]


def _pairs(summary: Figures) -> Table:
    table = pair_table(shown_pairs(summary), len(summary.pairs))
    omitted = len(summary.pairs) - len(table.rows)
    return table._replace(note=f"{table.note} {omitted:,} more pairs are in pairs.csv.") if omitted else table


def _kinds_of_work(summary: Figures) -> list[str]:
    """Return the kinds of work that agents recorded, most common first."""
    return [kind for kind, _ in Counter(k for agent in summary.agents.values() for k in agent["work"]).most_common()]


def _work(summary: Figures) -> Table:
    kinds = _kinds_of_work(summary)[:_MAX_KINDS_OF_WORK]
    rows = [
        {"Agent": label, "Wall time": seconds_text(agent["seconds"])}
        | {kind.capitalize(): rounded_text(agent["work"][kind]) if kind in agent["work"] else "" for kind in kinds}
        for label, agent in summary.agents.items()
        if agent["work"].keys() - {"decisions"}
    ]
    return Table.of("Work per game", rows)


def _training(summary: Figures) -> Table:
    rows = [
        {
            "Agent": label,
            "Training steps": f"{training['steps']:,.0f}" if training["steps"] else "",
            "Wall time": seconds_text(training["seconds"]) if training["seconds"] else "",
            "CPU time": seconds_text(training["cpu_seconds"]) if training["cpu_seconds"] else "",
        }
        for label, agent in summary.agents.items()
        if (training := agent["training"])
    ]
    return Table.of("Training cost", rows, paper_columns=4)


def _cause_text(cause: Cause) -> str:
    lower, upper = cause["interval"]
    return f"{cause['share']:.0%}" + (f" ({lower:.0%} to {upper:.0%})" if upper - lower > 0.01 else "")


def _losses(summary: Figures) -> Table:
    rows = [
        {"Agent": label}
        | {cause.replace("_", " ").capitalize(): _cause_text(losses["causes"][cause]) for cause in CAUSES[:3]}
        | {cause.capitalize(): f"{losses['causes'][cause]['share']:.0%}" for cause in CAUSES[3:]}
        | {"Losses": f"{losses['losses']:,}", "Examined": f"{losses['examined']:,}"}
        | {"Median fatal move": str(losses["median_fatal"] or "")}
        for label, losses in summary.losses.items()
    ]
    note = "Shares of each agent's losses, extrapolated from the examined games."
    return Table.of("Causes of losses", rows, note, paper_columns=4)


def tables(summary: Figures) -> list[Table]:
    """Return the report's tables, without those that have no rows."""
    return [table for build in (_agents, _pairs, _work, _training, _losses) if (table := build(summary)).rows]


def estimate_columns(name: str, estimate: Estimate | None) -> Row:
    """Return the three CSV columns of an estimate, which are empty if there is none."""
    return with_interval(name, estimate["mean"] if estimate else None, estimate["interval"] if estimate else None)


def _difference_columns(name: str, difference: Difference | None) -> Row:
    return estimate_columns(
        name, difference and Estimate(mean=difference["difference"], interval=difference["interval"])
    )


def agent_rows(summary: Figures) -> list[Row]:
    """Return the rows of `results.csv`."""
    kinds = _kinds_of_work(summary)
    return [
        {"agent": label, "games": agent["games"], "wins": agent["wins"]}
        | with_interval("win_rate", agent["win_rate"], agent["interval"])
        | estimate_columns("adjusted", agent["adjusted"])
        | {key: agent.get(key) for key in ("share_of_winnable", "cards_turned", "moves", "seconds", "cpu_seconds")}
        | {f"training_{key}": (agent["training"] or {}).get(key) for key in ("seconds", "cpu_seconds", "steps")}
        | {key: agent.get(key) for key in ("time", "seeds", "searches", "learned")}
        | estimate_columns("score", agent["score"])
        | estimate_columns("regret", agent["regret"])
        | {f"work_{kind}": agent["work"].get(kind) for kind in kinds}
        for label, agent in summary.agents.items()
    ]


def pair_rows(summary: Figures) -> list[Row]:
    """Return the rows of `pairs.csv`."""
    return [
        {key: pair.get(key) for key in ("first", "second", "games")}
        | _difference_columns("difference", pair)
        | _difference_columns("adjusted", pair["adjusted"])
        | dict(zip(("joint_low", "joint_high"), pair["joint_interval"] or (None, None), strict=True))
        | {"significant": pair["significant"]}
        for pair in summary.pairs
    ]
