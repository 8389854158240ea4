"""Recorded games as a dataset for imitation."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yukon_agents.stored import damaged
from yukon_env import Game, Simulator, YukonError, parse_action
from yukon_env.arrays import FloatArray, IntArray
from yukon_env.constants import ACTIONS
from yukon_env.simulator.states import States
from yukon_experiments.games.recordings import pieces
from yukon_experiments.games.records import Record, moves_of, read_records, start_of

_FILES_AT_ONCE = 40  # so many files of a recording are shuffled together, and no more are held in memory


class Examples(NamedTuple):
    """Positions in which the teacher made a decision.

    Attributes:
        states: The positions, as n states of a simulator.
        preferences: The teacher's probability for each action, of shape (n, 152).
        values: The teacher's probability of winning or, if it gave none, the result of the game. Shape (n,).
    """

    states: States
    preferences: FloatArray
    values: FloatArray

    def take(self, indices: IntArray) -> "Examples":
        """Return the examples with these indices."""
        return Examples(self.states[indices], self.preferences[indices], self.values[indices])


class _Decision(NamedTuple):
    game: Game
    preferences: dict[int, float]  # by action
    played: int  # the move that was played or, for a student of plans, the next move that made progress
    value: float


def _by_action(plans: dict[str, float], which_move: int) -> dict[int, float]:
    """Add up the preferences for plans by their first move (0) or their last move (-1)."""
    shares: dict[int, float] = {}
    for plan, share in plans.items():
        if not 0 <= share <= 1:
            raise ValueError(f"the preference {share} is not between 0 and 1")
        action = parse_action(plan.split()[which_move])
        shares[action] = shares.get(action, 0) + share
    return shares


def _decisions(record: Record, by_plan: bool) -> Iterator[_Decision]:
    """Yield a game's decisions. A student of plans decides once for each move that makes progress."""
    game, moves = start_of(record), moves_of(record)
    preferences = record.get("preferences") or [{move: 1.0} for move in moves]
    chances = record.get("win_chances") or [None] * len(moves)
    pending = None
    for move, plans, chance in zip(moves, preferences, chances, strict=True):
        bad_links = game.bad_links
        if not bad_links:  # every agent can send the last cards home
            break
        if pending is None:
            value = float(record["won"] if chance is None else chance)
            pending = game.copy(), _by_action(plans, -1 if by_plan else 0), value
        game.play(move)
        if not by_plan or game.bad_links < bad_links:
            position, shares, value = pending
            yield _Decision(position, shares, parse_action(move), value)
            pending = None


def read_examples(file: Path, simulator: Simulator) -> Examples:
    """Read the examples in one file of a recording.

    Args:
        file: The file of games.
        simulator: A simulator with the recording's rules and the student's actions.

    Raises:
        YukonError: If the file is damaged.
    """
    by_plan = simulator.actions != "moves"
    try:
        decisions = [decision for record in read_records(file) for decision in _decisions(record, by_plan)]
        states = simulator.from_games(decision.game for decision in decisions)
    except (YukonError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise (error if str(file) in str(error) else damaged(file, error)) from None
    preferences = np.zeros((len(decisions), ACTIONS), np.float16)
    for row, mask, decision in zip(preferences, simulator.mask(states), decisions, strict=True):
        # If the teacher did not choose among the student's plans, only the plan that it played is known.
        is_comparable = all(mask[action] for action in decision.preferences)
        for action, share in (decision.preferences if is_comparable else {decision.played: 1.0}).items():
            row[action] = share
    return Examples(states, preferences, np.array([decision.value for decision in decisions], np.float32))


def example_batches(folder: Path, simulator: Simulator, size: int, rng: np.random.Generator) -> Iterator[Examples]:
    """Yield minibatches from a recording without end, in a new order on each pass.

    Args:
        folder: The recording.
        simulator: A simulator with the recording's rules and the student's actions.
        size: The number of examples in a minibatch. The last one from a group of files may be smaller.
        rng: The generator that shuffles the examples.

    Raises:
        YukonError: If the recording is damaged or has no example.
    """
    files = pieces(folder)
    while True:
        found = 0
        for group in np.array_split(rng.permutation(len(files)), -(-len(files) // _FILES_AT_ONCE)):
            parts = [read_examples(files[number], simulator) for number in group]
            examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
            order = rng.permutation(len(examples.states))
            found += len(order)
            yield from (examples.take(order[first : first + size]) for first in range(0, len(order), size))
        if not found:
            raise YukonError(f"the recording {folder} has no move to learn from")
