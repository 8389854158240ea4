"""Yukon written plainly, on lists of card names. It shares no code with the package, so it can judge it."""

import random
from dataclasses import dataclass, replace
from itertools import pairwise

RANKS, SUITS = "A23456789TJQK", "CDHS"
DECK = [rank + suit for rank in RANKS for suit in SUITS]


def value(card):
    return RANKS.index(card[0]) + 1


def is_red(card):
    return card[1] in "DH"


def goes_on(card, other):
    return value(other) == value(card) + 1 and is_red(card) != is_red(other)


@dataclass(frozen=True)
class Plain:
    hidden: tuple  # for each column, its face-down cards, deepest first
    shown: tuple  # and its face-up ones
    returns: bool = True
    ranks: int = 13

    @classmethod
    def parse(cls, text, returns=True):
        lines = [line.replace(":", "").split() for line in text.splitlines() if not line.startswith(("Found", "Ranks"))]
        ranks = int(text.split()[1]) if text.startswith("Ranks") else 13
        hidden = tuple(tuple(word[1:3] for word in line if word[0] == "<") for line in lines)
        return cls(hidden, tuple(tuple(word for word in line if word[0] != "<") for line in lines), returns, ranks)

    def height(self, suit):
        return 13 - sum(card[1] == suit for column in self.hidden + self.shown for card in column)

    def text(self):
        tops = [f"{suit}-{RANKS[self.height(suit) - 1]}" for suit in SUITS if self.height(suit)]
        lines = [f"Ranks: {self.ranks}"] if self.ranks < 13 else []
        lines += ["Foundations: " + " ".join(tops)] if tops else []
        for hidden, shown in zip(self.hidden, self.shown, strict=True):
            lines.append(" ".join([f"<{card}>" for card in hidden] + list(shown)) or ":")
        return "".join(line + "\n" for line in lines)

    def key(self):
        return frozenset(zip(self.hidden, self.shown, strict=True))

    @property
    def won(self):
        return not any(self.shown)

    def bad_links(self):
        bad = sum(map(len, self.hidden))
        for hidden, shown in zip(self.hidden, self.shown, strict=True):
            bad += sum(not goes_on(card, under) for under, card in pairwise(shown))
            bad += bool(shown) and bool(hidden or shown[0][0] != "K")
        return bad

    def _lifts(self):
        """Each card that can be picked up, its column (None for a foundation), and the cards that go with it."""
        for source, shown in enumerate(self.shown):
            for depth, card in enumerate(shown):
                yield card, source, shown[depth:]
        for suit in SUITS if self.returns else "":
            if (height := self.height(suit)) > 13 - self.ranks:
                yield RANKS[height - 1] + suit, None, (RANKS[height - 1] + suit,)

    def _moved(self, source, group, destination):
        hidden, shown = list(self.hidden), list(self.shown)
        if source is not None:
            shown[source] = shown[source][: -len(group)]
            if not shown[source]:
                hidden[source], shown[source] = hidden[source][:-1], hidden[source][-1:]
        if destination is not None:
            shown[destination] += group
        return replace(self, hidden=tuple(hidden), shown=tuple(shown))

    def successors(self):
        """The position after each legal move."""
        found = {}
        for card, source, group in self._lifts():
            if source is not None and len(group) == 1 and value(card) == self.height(card[1]) + 1:
                found[f"{card}>F"] = self._moved(source, group, None)
            at_base = source is not None and not self.hidden[source] and group == self.shown[source]
            if card[0] == "K" and not at_base and () in self.shown:
                found[f"{card}>E"] = self._moved(source, group, self.shown.index(()))
            for destination, shown in enumerate(self.shown):
                if shown and destination != source and goes_on(card, shown[-1]):
                    found[f"{card}>{shown[-1]}"] = self._moved(source, group, destination)
        return found

    def after(self, moves):
        position = self
        for move in moves:
            position = position.successors()[move]
        return position

    def wander(self, steps, rng):
        position = self
        for _ in range(steps):
            position = rng.choice(list(position.successors().values()) or [position])
        return position

    def reshuffled(self, rng):
        """What looks the same to a player."""
        cards = [card for column in self.hidden for card in column]
        rng.shuffle(cards)
        return replace(self, hidden=tuple(tuple(cards.pop() for _ in column) for column in self.hidden))

    def reachable(self, limit):
        """Every position that can be reached, or None if there are more than `limit`."""
        found, waiting = {self.key(): self}, [self]
        while waiting and len(found) <= limit:
            fresh = [p for p in waiting.pop().successors().values() if found.setdefault(p.key(), p) is p]
            waiting += fresh
        return None if len(found) > limit else list(found.values())


def small_position(seed, returns=True):
    """An ending with few cards. Columns are few and cards often hidden or in runs, so that many are lost."""
    rng = random.Random(seed)
    level = rng.randint(6, 10)
    cards = [rank + suit for suit in SUITS for rank in RANKS[level + rng.choice([-1, 0, 0, 1]) :]]
    rng.shuffle(cards)
    columns = [[] for _ in range(7)]
    used = rng.choice([2, 3, 4, 7, 7])
    while cards:
        column = columns[rng.randrange(used) if all(columns[:used]) else columns.index([])]
        fitting = [card for card in cards if column and goes_on(card, column[-1])]
        column.append(fitting[0] if fitting and rng.random() < 0.3 else cards[0])
        cards.remove(column[-1])
    rng.shuffle(columns)
    cuts = [max(0, len(column) - rng.choice([1, 1, 2, 3, 9])) for column in columns]
    hidden = tuple(tuple(column[:cut]) for column, cut in zip(columns, cuts, strict=True))
    return Plain(hidden, tuple(tuple(column[cut:]) for column, cut in zip(columns, cuts, strict=True)), returns)
