"""Strength against time: which agents form a curve, who leads at which time, and when training has paid for itself."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from math import ceil
from typing import Any

from yukon_experiments.benchmark.comparisons import lead_of, strength
from yukon_experiments.benchmark.tallies import Tally

AS_FAST = 1.25  # times within this factor of each other count as equal
_BUDGETS = ("budget", "seconds")
_BUDGET_IN_LABEL = re.compile(r"[@,](?:budget|seconds)=[^@,\s]*")

Agents = dict[str, dict[str, Any]]  # figures, by label


def time_of(agent: dict[str, Any]) -> float:
    """Seconds a game: CPU time where it is stored, since that does not grow on a busy machine."""
    return max(agent["cpu_seconds"] or agent["seconds"], 1e-6)


def is_search(tally: Tally) -> bool:
    """Whether it has a budget, or has done a search's work. A run's agent without a budget is a bare network."""
    budgeted = any(tally.player.options.get(name) is not None for name in _BUDGETS)
    return bool(budgeted or _BUDGET_IN_LABEL.search(tally.label) or tally.work["rollouts"] or tally.work["nodes"])


def _without_budget(label: str) -> str:
    return re.sub(r"^([^@,]*),(?=\w+=)", r"\1@", _BUDGET_IN_LABEL.sub("", label))


def curves(tallies: dict[str, Tally], agents: Agents) -> dict[str, list[str]]:
    """By name, the labels of searches that differ only in `budget` or `seconds`, fastest first. Others stand alone."""
    groups = defaultdict[str, list[str]](list)
    for label in sorted(agents, key=lambda label: time_of(agents[label])):
        player = tallies[label].player
        others = {name: value for name, value in player.options.items() if name not in _BUDGETS}
        kind = player.name, player.fingerprint, others if player.options else _without_budget(label)  # an object's
        groups[json.dumps(kind if agents[label]["search"] else label, sort_keys=True)].append(label)
    named: dict[str, list[str]] = {}
    for labels in groups.values():
        names = {*map(_without_budget, labels)}
        name = names.pop() if len(names) == 1 else agents[labels[0]]["name"]
        if name in named or name in agents.keys() - labels:
            name = f"{name} with search" if name in agents and not agents[name]["search"] else " to ".join(labels)
        named[name if len(labels) > 1 else labels[0]] = labels
    return named


def leaders(agents: Agents, pairs: list[dict[str, Any]], by_curve: dict[str, list[str]]) -> list[dict[str, Any]]:
    """As more time is allowed: the best agent, and its lead over the best of another curve, whenever either changes.

    Agents may have played different deals, so the better of two is the one that leads on those that they share.
    """
    paired = {frozenset((pair["first"], pair["second"])): pair for pair in pairs}
    curve_of = {label: name for name, labels in by_curve.items() for label in labels}

    def better(one: str, other: str) -> str:
        pair = paired.get(frozenset((one, other)))
        return pair["first"] if pair and lead_of(pair) else max(one, other, key=lambda a: strength(agents[a])[0])

    rows, times = {}, dict(sorted(((label, time_of(agent)) for label, agent in agents.items()), key=lambda t: t[1]))
    for allowed in times.values():
        first = reduce(better, in_time := [label for label, time in times.items() if time <= allowed * AS_FAST])
        if not (rivals := [label for label in in_time if curve_of[label] != curve_of[first]]):
            continue
        second = reduce(better, rivals)
        if better(first, second) == second:  # on other deals, a third agent may have put it out
            first, second = second, first
        pair = paired.get(frozenset((first, second)))
        rows[first, second] = {
            "seconds": max(times[first], times[second]),
            "curve": curve_of[first],
            "first": first,
            "second": second,
            "difference": lead_of(pair) if pair else strength(agents[first])[0] - strength(agents[second])[0],
            "joint_interval": pair and pair["joint_interval"],
            "settled": bool(pair and pair["settled"]),
        }
    return sorted(rows.values(), key=lambda row: row["seconds"])


def _payback(label: str, searches: Iterable[str], agents: Agents) -> dict[str, Any]:
    run, rates = agents[label], {search: strength(agents[search])[0] for search in searches}
    as_strong = [search for search, rate in rates.items() if rate >= strength(run)[0]]
    search = min(as_strong, key=lambda s: time_of(agents[s])) if as_strong else max(rates, key=rates.__getitem__)
    saved, training = time_of(agents[search]) - time_of(run), run["training"]
    games = ceil((training["cpu_seconds"] or training["seconds"]) / saved) if saved > 0 else None
    return {"agent": label, "search": search, "as_strong": bool(as_strong), "games": games}


def paybacks(agents: Agents) -> list[dict[str, Any]]:
    """For each bare network whose training time is known: after how many games it has saved that time.

    It is set against the fastest search that is at least as strong, or else the strongest. Searches that have learned
    nothing are taken where there are any. `games` is None if the search is no slower.
    """
    searches = [label for label, agent in agents.items() if agent["search"]]
    searches = [label for label in searches if not agents[label]["learned"]] or searches
    runs = [label for label, agent in agents.items() if agent["training"] and not agent["search"]]
    return [_payback(label, searches, agents) for label in runs if searches]
