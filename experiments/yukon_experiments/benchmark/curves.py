"""Strength against cost: which agents are seeds of one point, which points form a curve, and which lead."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import TypedDict

from yukon_experiments.benchmark.comparisons import Sample, mean_difference
from yukon_experiments.benchmark.tallies import Tally

SAME_COST = 1.25  # costs within this factor of each other count as equal
_BUDGETS = ("budget", "seconds")
_TRAINING_LENGTHS = ("steps", "minutes", "out")
_BUDGET_IN_LABEL = re.compile(r"[@,](?:budget|seconds)=[^@,\s]*")
_LAST_NUMBER = re.compile(r"\d+(?:\.\d+)?[kM]?(?=\D*$)")

Members = dict[str, Tally]  # the seeds of a group by label, or a single agent


class Leader(TypedDict):
    """The agent that scores highest from some cost on, until the next leader's cost."""

    cost: float
    first: str
    second: str | None  # the baseline, or else the best agent of another curve within the same range of costs


def _budget(tally: Tally) -> str:
    """Return the agent's search budget as options, such as `@budget=100`. An agent object may have it in its label."""
    declared = tally.player.settings | tally.player.options
    options = "".join(f"@{name}={declared[name]}" for name in _BUDGETS if declared.get(name) is not None)
    return options or "".join(_BUDGET_IN_LABEL.findall(tally.sources[0].label))


def _steps(tally: Tally) -> str:
    training = tally.player.training
    return f"@steps={training.steps}" if training and training.steps is not None else ""


def _without(values: Mapping[str, object], names: Sequence[str]) -> dict[str, object]:
    return {name: value for name, value in values.items() if name not in names}


def _label_without_budget(label: str) -> str:
    return re.sub(r"^([^@,]*),(?=[\w.]+=)", r"\1@", _BUDGET_IN_LABEL.sub("", label))


def _split(groups: dict[str, Members], suffix: Callable[[Tally], str], min_seeds: int) -> dict[str, Members]:
    split: dict[str, Members] = {}
    for name, members in groups.items():
        parts = defaultdict[str, Members](dict)
        for label, tally in members.items():
            parts[name + suffix(tally)][label] = tally
        split |= parts if len(parts) > 1 and min(map(len, parts.values())) >= min_seeds else {name: members}
    return split


def split_group(name: str, members: Members, by_training_steps: bool) -> dict[str, Members]:
    """Split a group whose seeds were each played at several budgets or checkpoints into one group per point.

    Args:
        name: The group's name. The parts are named as in `name@budget=100` and `name@steps=1000`.
        members: The group's agents.
        by_training_steps: Whether the x axis is training steps. Single checkpoints then form points too, unless they
            are known to come from different seeds.
    """
    are_checkpoints = by_training_steps and not Sample.of([*members.values()], adjusted=False).seeds
    return _split(_split({name: members}, _budget, 2), _steps, 1 if are_checkpoints else 2)


def _search_method(_: str, members: Members) -> object:
    """Return all that identifies a search apart from its budget."""
    methods = []
    for tally in members.values():
        player = tally.player
        declared = _without(player.settings | player.options, _BUDGETS)
        # Only the label tells apart objects that declare nothing, or whose learned weights are unknown.
        is_known = declared and (player.weights or not player.learned)
        label = None if is_known else _label_without_budget(tally.sources[0].label)
        is_search = player.searches or bool(_budget(tally))
        methods.append(json.dumps([player.name, player.weights, declared, label, is_search], sort_keys=True))
    return sorted(methods)


def _training_method(label: str, members: Members) -> object:
    """Return what checkpoints of one method share: the label apart from its last number, and the training settings."""
    player = next(iter(members.values())).player
    return _LAST_NUMBER.sub("*", label), _without(player.recipe or {}, _TRAINING_LENGTHS)


def _curve_name(label: str, by_training_steps: bool) -> str:
    return _LAST_NUMBER.sub("*", label).removesuffix("@steps=*") if by_training_steps else _label_without_budget(label)


def find_curves(agents: Mapping[str, Members], by_training_steps: bool) -> dict[str, list[str]]:
    """Join the budgets of one search, or the checkpoints of one method, into a curve.

    Args:
        agents: The members of each reported agent or group, by label.
        by_training_steps: Whether to join checkpoints instead of budgets.

    Returns:
        The labels on each curve, in the order of `agents`, by the curve's name. Any other agent is a curve of its own.
    """
    method, position = (_training_method, _steps) if by_training_steps else (_search_method, _budget)
    by_method = defaultdict[str, list[str]](list)
    for label, members in agents.items():
        by_method[json.dumps(method(label, members), sort_keys=True)].append(label)
    curves: dict[str, list[str]] = {}
    for labels in by_method.values():
        tallies = [next(iter(agents[label].values())) for label in labels]
        if len(labels) == 1 or len({*map(position, tallies)}) < len(labels):
            curves |= {label: [label] for label in labels}
            continue
        names = {_curve_name(label, by_training_steps) for label in labels}
        name = names.pop() if len(names) == 1 else tallies[0].player.name
        if name in agents.keys() - labels and not next(iter(agents[name].values())).player.searches:
            name += " with search"
        if name in curves or name in agents.keys() - labels:
            name = f"{labels[0]} to {labels[-1]}"
        curves[name] = labels
    return curves


def find_leaders(
    costs: Mapping[str, float], samples: Mapping[str, Sample], curves: Mapping[str, list[str]], baseline: str | None
) -> list[Leader]:
    """Find the agents that score higher than every cheaper one.

    Two agents are compared on the deals that they share. If they share none, their overall means decide.

    Args:
        costs: The position on the x axis of each agent that has one, by label.
        samples: The agents' scores, by label.
        curves: The result of `find_curves`.
        baseline: The agent to name as each leader's opponent.

    Returns:
        The leaders, cheapest first.
    """

    def better(incumbent: str, challenger: str) -> str:
        a, b = samples[challenger], samples[incumbent]
        difference = mean_difference(a, b)
        if difference is None:
            difference = float(a.scores[:, a.played].mean() - b.scores[:, b.played].mean())
        return challenger if difference > 0 else incumbent

    by_cost, frontier = sorted(costs, key=costs.__getitem__), list[str]()
    for label in by_cost:
        if any(better(leader, label) != label for leader in frontier):
            continue
        if frontier and costs[label] <= SAME_COST * costs[frontier[-1]]:
            frontier.pop()
        frontier.append(label)
    curve_of = {label: name for name, labels in curves.items() for label in labels}
    leaders: list[Leader] = []
    for first, limit in zip(frontier, [*(costs[label] for label in frontier[1:]), float("inf")], strict=False):
        others = [label for label in by_cost if costs[label] * SAME_COST < limit and curve_of[label] != curve_of[first]]
        second = baseline if baseline not in (None, first) else reduce(better, others) if others else None
        leaders.append({"cost": costs[first], "first": first, "second": second})
    return leaders
