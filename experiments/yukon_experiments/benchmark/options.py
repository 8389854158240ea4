"""The options of a report: which agents it shows, how they are grouped, and what they are plotted against."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from yukon_env.errors import YukonError, excerpt, one_of, whole_number

X_AXES = ("time", "simulations", "training-steps")

Groups = Mapping[str, str | Iterable[str]] | Iterable[tuple[str, str]]


def _patterns(given: object) -> list[str]:
    patterns = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not patterns or not all(isinstance(pattern, str) for pattern in patterns):
        raise YukonError(f"expected a pattern such as 'runs/seed-*', or a list of patterns, got {excerpt(given)}")
    return list(map(str, patterns))


def _matches(label: str, pattern: str) -> bool:
    return label == pattern or fnmatchcase(label, pattern)  # a label may itself contain brackets


def _no_match(option: str, pattern: str, labels: Iterable[str]) -> YukonError:
    return YukonError(f"{option} {pattern!r} matches no agent; choose from: {', '.join(labels)}")


@dataclass(frozen=True)
class ReportOptions:
    """The options that `bench` and `report` share.

    Args:
        groups: Glob patterns by group name. The agents whose labels match count as training seeds of one method.
        only: Glob patterns. Only the agents and groups that match, and the baseline, are reported.
        baseline: The agent or group that all others are compared with. By default, every pair is compared.
        x_axis: The cost that win rates are plotted against: "time", "simulations" or "training-steps".
        losses: How many lost games of each agent are analysed for their cause. None chooses a small number.
        rename: New labels by old label. The other options refer to the new labels.

    Raises:
        YukonError: If an option has the wrong type or an unknown value.
    """

    groups: Groups | None = None
    only: str | Iterable[str] | None = None
    baseline: str | None = None
    x_axis: str = "time"
    losses: int | None = None
    rename: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        one_of("x_axis", self.x_axis, X_AXES)
        if self.losses is not None:
            whole_number("losses", self.losses, 0)
        # Iterators are read once, here.
        object.__setattr__(self, "groups", self._group_patterns())
        object.__setattr__(self, "only", _patterns(self.only) if self.only else None)

    def _group_patterns(self) -> dict[str, list[str]]:
        patterns: dict[str, list[str]] = {}
        for item in self.groups.items() if isinstance(self.groups, Mapping) else self.groups or ():
            if isinstance(item, str) or len(item) != 2 or not str(item[0]).strip():
                raise YukonError(f"a group needs a name and a pattern, as in {{'ppo': 'seed-*'}}, got {excerpt(item)}")
            patterns.setdefault(str(item[0]), []).extend(_patterns(item[1]))
        return patterns

    def _grouped(self, labels: Collection[str]) -> dict[str, list[str]]:
        group_of: dict[str, str] = {}
        for name, patterns in self._group_patterns().items():
            for pattern in patterns:
                matching = [label for label in labels if _matches(label, pattern)]
                if not matching:
                    raise _no_match("--group", pattern, labels)
                for label in matching:
                    if group_of.setdefault(label, name) != name:
                        raise YukonError(f"{label} is in two groups, {group_of[label]} and {name}; narrow a pattern")
        members: dict[str, list[str]] = {}
        for label in labels:
            if label not in group_of and label in group_of.values():
                raise YukonError(f"the group {label} has the name of an agent outside it; choose another name")
            members.setdefault(group_of.get(label, label), []).append(label)
        return members

    def check(self, labels: Collection[str]) -> dict[str, list[str]]:
        """Apply `groups`, `only` and `baseline` to a benchmark's agents.

        Args:
            labels: The labels of all agents.

        Returns:
            The labels of the members of each reported group, by name. An agent outside any group is its own member.

        Raises:
            YukonError: If a pattern or the baseline matches nothing, or an agent is in two groups.
        """
        members = self._grouped(labels)
        if self.baseline is not None and self.baseline not in members:
            raise _no_match("--baseline", self.baseline, members)
        if not self.only:
            return members
        chosen = {self.baseline}
        for pattern in self.only:
            matching = {
                name
                for name, group in members.items()
                if _matches(name, pattern) or all(_matches(label, pattern) for label in group)
            }
            if not matching:
                raise _no_match("--only", pattern, members)
            chosen |= matching
        return {name: group for name, group in members.items() if name in chosen}
