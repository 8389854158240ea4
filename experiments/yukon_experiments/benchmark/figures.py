"""The figures of one or more benchmark folders, as `summary.json` holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self, TypedDict

import numpy as np

from yukon_agents.loading import BUILT_IN
from yukon_env import YukonError
from yukon_env.arrays import BoolArray
from yukon_env.rules import Rules
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.agent_figures import AgentFigures, agent_figures, cost_of
from yukon_experiments.benchmark.ceiling import (
    Ceiling,
    ceiling_of_deals,
    ceiling_of_shuffles,
    find_verdicts,
    optimum_of_deals,
)
from yukon_experiments.benchmark.common_judge import apply_common_judge
from yukon_experiments.benchmark.comparisons import Pair, Sample, compare_all, compared_names
from yukon_experiments.benchmark.curves import Leader, Members, find_curves, find_leaders, split_group
from yukon_experiments.benchmark.losses import Losses, trace_losses
from yukon_experiments.benchmark.options import ReportOptions
from yukon_experiments.benchmark.processors import speed_ratios, time_scales
from yukon_experiments.benchmark.tallies import LOST, UNPLAYED, WON, Tally, pooled, read_tallies
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.provenance import versions

SUMMARY_FORMAT = 4
_MAX_DIFFERING_DEALS = 12
_DEFAULT_OPTIONS = ReportOptions(losses=0)


class GameReference(TypedDict):
    """Where to find a stored game, and its result."""

    agent: str
    won: bool
    folder: str
    stored_as: str


class DifferingDeal(TypedDict):
    """A deal that one agent won and another lost."""

    deal: Deal
    games: list[GameReference]


@dataclass(frozen=True)
class Figures:
    """The results of a benchmark. Rates are shares from 0 to 1, and an interval is a lower and an upper bound.

    Attributes:
        benchmarks: The settings of each folder, as in `bench.json`.
        rules: The fields of the `Rules` that all games were played under.
        judge: The judge of luck, if agents are compared by luck-adjusted win rates. Otherwise plain wins are used.
        shared_deals: If the agents played different deals and their scores depend on that, the number of deals that
            all of them played, over which each `score` is taken. With 0, the scores are not comparable.
        processors: The factor that converts each processor's times to those of the first, or None if it is unknown.
        x_axis: The cost that `curves` and `leaders` refer to.
        agents: The figures of each agent or group, by label. Solvers are part of `ceiling` instead.
        pairs: The paired comparisons.
        unpaired: The pairs that could not be compared because they share no deal.
        ceiling: The ceiling of plain wins on the compared deals, if it is known.
        adjusted_ceiling: The ceiling of luck-adjusted win rates. In Mini Yukon, this is the optimum of fair play.
        curves: The labels on each curve of the plot, cheapest first.
        leaders: The agents that score higher than every cheaper one.
        differing: Some deals that one agent won and another lost.
        unfinished: The numbers of games played and planned, for each agent that has not finished.
        losses: The causes of each agent's losses.
        versions: The versions of the code that computed these figures.
        format: The version of this layout.
    """

    benchmarks: dict[str, dict[str, Any]]
    rules: dict[str, Any]
    judge: str | None
    shared_deals: int | None
    processors: dict[str, float | None]
    x_axis: str
    agents: dict[str, AgentFigures]
    pairs: list[Pair]
    unpaired: list[tuple[str, str]]
    ceiling: Ceiling | None
    adjusted_ceiling: Ceiling | None
    curves: dict[str, list[str]]
    leaders: list[Leader]
    differing: list[DifferingDeal]
    unfinished: dict[str, tuple[int, int]]
    losses: dict[str, Losses]
    versions: dict[str, str]
    format: int = SUMMARY_FORMAT

    @classmethod
    def read(cls, folders: Sequence[Path], luck: bool = True, options: ReportOptions = _DEFAULT_OPTIONS) -> Self:
        """Compute the figures of stored games.

        Args:
            folders: The benchmark folders.
            luck: Whether to use luck-adjusted scores, if any are stored.
            options: The selection and grouping of agents.

        Raises:
            YukonError: If the folders cannot be compared, hold no games, or do not fit the options.
        """
        setups = {home: folder.read_setup(home) for home in folders}
        rules = _shared_rules(setups)
        deals = list(dict.fromkeys(deal for setup in setups.values() for deal in setup.games()))
        unpooled = [tally for home, setup in setups.items() for tally in read_tallies(home, setup, deals).values()]
        ratios, tallies = speed_ratios(unpooled), pooled(unpooled, options.rename or {})
        selection = options.check(tallies)
        groups = _reported_groups(selection, tallies, options)
        reported = {label: tally for members in groups.values() for label, tally in members.items()}
        solvers = {label: t for label, t in tallies.items() if t.player.name == SOLVER and t.played.any()}
        if not reported and not solvers:
            raise YukonError("no game has been played yet")
        verdicts = find_verdicts(deals, list(tallies.values()), rules)
        scales = time_scales([*reported.values()] or solvers.values(), ratios)

        judge = apply_common_judge(reported, deals) if luck else None
        adjusted = bool(judge) and not any(tally.why_not_judged() for tally in reported.values())
        samples = {name: Sample.of([*members.values()], adjusted) for name, members in groups.items()}
        if empty := [name for name, sample in samples.items() if not sample.played.any()]:
            raise YukonError(f"the agents of the group {empty[0]} share no deal; benchmark them on the same deals")
        # A judge removes the luck of the deal. Plain wins and the exact scores of Mini Yukon depend on the deals.
        played = [sample.played for sample in samples.values()] or [verdicts != UNPLAYED]
        compared, shared_deals = _compared_deals(played, rules.is_mini or not adjusted)

        agents = {
            name: agent_figures(groups[name], sample, compared & sample.played, judge, verdicts, scales)
            for name, sample in samples.items()
        }
        for name in _own_agents(groups):
            agents[name]["highlighted"] = True
        costs = _costs(agents, options.x_axis)
        by_cost = sorted(groups, key=lambda name: costs.get(name, np.inf))
        curves = find_curves({name: groups[name] for name in by_cost}, options.x_axis == "training-steps")
        adjusted_ceiling = None
        if adjusted and rules.is_mini:
            adjusted_ceiling = optimum_of_deals(reported.values(), compared)
        elif adjusted:
            adjusted_ceiling = ceiling_of_shuffles(rules)
        ranking = sorted(groups, key=lambda name: -agents[name]["score"]["mean"])
        selected = {label: tallies[label] for labels in selection.values() for label in labels}
        progress = {label: (int(t.played.sum()), int(t.planned.sum())) for label, t in selected.items()}
        return cls(
            benchmarks={str(home): setup.model_dump(exclude={"format"}) for home, setup in setups.items()},
            rules=asdict(rules),
            judge=judge if adjusted else None,
            shared_deals=shared_deals,
            processors=scales,
            x_axis=options.x_axis,
            agents=agents,
            pairs=compare_all(samples, options.baseline),
            unpaired=[
                (a, b)
                for a, b in compared_names(samples, options.baseline)
                if not (samples[a].played & samples[b].played).any()
            ],
            ceiling=ceiling_of_deals(verdicts[compared], solvers),
            adjusted_ceiling=adjusted_ceiling,
            curves=curves,
            leaders=[] if shared_deals == 0 else find_leaders(costs, samples, curves, options.baseline),
            differing=_differing(dict(next(iter(groups[name].items())) for name in ranking), deals),
            unfinished={label: counts for label, counts in progress.items() if counts[0] < counts[1]},
            losses={} if rules.is_mini else trace_losses(reported, deals, verdicts, options.losses),
            versions=versions(),
        )


def _shared_rules(setups: Mapping[Path, folder.Setup]) -> Rules:
    """Return the rules of the folders, or raise `YukonError` unless they are all about the same game."""
    (first_home, first), *others = setups.items()
    for home, setup in others:
        if setup.rules != first.rules:
            rules = f"{first_home} has {first.rules}, and {home} has {setup.rules}"
            raise YukonError(f"cannot compare games played under different rules: {rules}; report them separately")
    boards = {item for setup in setups.values() for item in (setup.boards or {}).items()}
    if len(dict(boards)) < len(boards):
        raise YukonError("these benchmarks give one name to different boards, so they cannot be compared")
    return first.rules


def _reported_groups(
    selection: Mapping[str, list[str]], tallies: Mapping[str, Tally], options: ReportOptions
) -> dict[str, Members]:
    """Return the members of each reported agent or group that has played, without the solvers."""
    groups: dict[str, Members] = {}
    for name, labels in selection.items():
        chosen = {label: tallies[label] for label in labels}
        members = {label: t for label, t in chosen.items() if t.player.name != SOLVER and t.played.any()}
        if members:
            groups |= split_group(name, members, options.x_axis == "training-steps")
    if options.baseline is not None and options.baseline not in groups:
        choices = ", ".join(groups)
        raise YukonError(f"the baseline must be one fair agent or group that has played; choose from: {choices}")
    return groups


def _compared_deals(played: list[BoolArray], scores_depend_on_deals: bool) -> tuple[BoolArray, int | None]:
    """Return the deals that scores are taken over, and the value of `Figures.shared_deals`."""
    by_any, by_all = np.logical_or.reduce(played), np.logical_and.reduce(played)
    if not scores_depend_on_deals or np.array_equal(by_any, by_all):
        return by_any, None
    return by_all if by_all.any() else by_any, int(by_all.sum())


def _own_agents(groups: Mapping[str, Members]) -> list[str]:
    """Return the agents to highlight: those added to a frozen reference, or else those that are not built in."""
    firsts = {name: next(iter(members.values())) for name, members in groups.items()}
    own = [name for name, tally in firsts.items() if not any(source.setup.frozen for source in tally.sources)]
    if len(own) == len(groups):
        own = [name for name, tally in firsts.items() if tally.player.name not in BUILT_IN]
    return own if len(own) < len(groups) else []


def _costs(agents: Mapping[str, AgentFigures], x_axis: str) -> dict[str, float]:
    """Return the position on the x axis of each agent that has one."""
    costs = {name: cost for name, agent in agents.items() if (cost := cost_of(agent, x_axis)) is not None}
    if agents and x_axis != "time" and not any(costs.values()):
        field = 'work["simulations"]' if x_axis == "simulations" else 'training = {"steps": ...}'
        raise YukonError(f"--x-axis {x_axis} needs an agent that records {field}, and none of these does")
    return costs


def _differing(ranked: Mapping[str, Tally], deals: list[Deal]) -> list[DifferingDeal]:
    """Return some deals that one agent won and another lost, with the games from the strongest agent down.

    The first deals separate the top two agents. Each further agent adds deals on which all stronger ones agree.
    """
    results = np.array([tally.games["result"] for tally in ranked.values()]).reshape(len(ranked), len(deals))
    split = np.logical_or.accumulate(results == WON) & np.logical_or.accumulate(results == LOST)
    per_agent = max(3, _MAX_DIFFERING_DEALS // max(len(ranked) - 1, 1))
    indices = [index for newly_split in np.diff(split, axis=0) for index in newly_split.nonzero()[0][:per_agent]]

    def game(label: str, index: int) -> GameReference:
        source, won = ranked[label].source_of(index), bool(ranked[label].games["result"][index] == WON)
        return {"agent": label, "won": won, "folder": str(source.home.absolute()), "stored_as": source.label}

    return [
        {
            "deal": deals[index],
            "games": [game(label, index) for label in ranked if ranked[label].games["result"][index]],
        }
        for index in indices[:_MAX_DIFFERING_DEALS]
    ]
