"""Recorded games as a dataset. Each example is a position, what the teacher liked there, and how it stood."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from yukon_agents.stored import damaged
from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, ACTIONS
from yukon_env.core.plans import find_choices, last_actions
from yukon_env.core.rules import POSITION
from yukon_env.errors import YukonError
from yukon_env.text.notation import parse_move
from yukon_experiments.games.recordings import pieces
from yukon_experiments.games.records import Record, moves_of, read_records, start_of

EXAMPLE = np.dtype([("position", POSITION), ("preferences", np.float16, ACTIONS), ("value", np.float32)], align=True)
_PIECES_AT_ONCE = 40  # are shuffled together, and no more are held in memory


def _by_action(plans: dict[str, float], which_move: int) -> dict[int, float]:
    shares: dict[int, float] = {}
    for plan, share in plans.items():
        if not 0 <= share <= 1:
            raise ValueError(f"{share} is no preference")
        action = parse_move(plan.split()[which_move])[0]
        shares[action] = shares.get(action, 0) + share
    return shares


def _mends(bad: int, action: int) -> bool:
    return bool(bad >> int(ACTION_CARD[action]) & 1)


def _plan_preferences(bad: int, plans: dict[str, float], moves_to_come: list[str]) -> dict[int, float]:
    """A plan is named by its last move. Of a teacher that thinks in single moves, only the plan played is known."""
    if all(_mends(bad, action) for action in _by_action(plans, -1)):
        return _by_action(plans, -1)
    return next(({action: 1.0} for action, _ in map(parse_move, moves_to_come) if _mends(bad, action)), {})


def _examples_of(record: Record, by_plan: bool) -> Array:
    game, moves = start_of(record), moves_of(record)
    liked = record.get("preferences") or [{move: 1.0} for move in moves]
    chances = record.get("win_chances") or [None] * len(moves)
    examples, positions, bad_before = np.zeros(len(moves), EXAMPLE), bytearray(), None
    preferences, values, count = examples["preferences"], examples["value"], 0
    for step, (move, plans, chance) in enumerate(zip(moves, liked, chances, strict=True)):
        if not (bad := int(game.position["bad"])):  # every agent can send the last cards home
            break
        if not by_plan or bad != bad_before:
            shares = _plan_preferences(bad, plans, moves[step:]) if by_plan else _by_action(plans, 0)
            for action, share in shares.items():
                preferences[count, action] = share
            positions += game.state.buffer
            values[count], count = record["won"] if chance is None else chance, count + 1
        game.play(move)
        bad_before = bad
    examples["position"][:count] = np.frombuffer(positions, POSITION)
    return examples[:count]


def read_examples(file: Path, actions: str) -> Array:
    """The EXAMPLE records of one file of a recording, for a student that chooses among these actions."""
    try:
        games = [_examples_of(record, actions != "moves") for record in read_records(file)]
    except (YukonError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise (error if str(file) in str(error) else damaged(file, error)) from None
    return np.concatenate([np.zeros(0, EXAMPLE), *games], dtype=EXAMPLE)


def offered(positions: Array, actions: str) -> tuple[Array, dict[str, Any]]:
    """The positions' choices, and what the environment's info would say of them."""
    plans = find_choices(positions, actions)
    rows, masks = last_actions(plans), np.zeros((len(positions), ACTIONS + 1), np.bool_)
    np.put_along_axis(masks, rows, True, 1)  # rows not in use mark the spare column
    return plans, {"action_mask": masks[:, :ACTIONS], "row_actions": rows}


def example_batches(folder: Path, actions: str, size: int, rng: np.random.Generator) -> Iterator[Array]:
    """For ever, with the games in a new order each time round."""
    files = pieces(folder)
    while True:
        found = 0
        for group in np.array_split(rng.permutation(len(files)), -(-len(files) // _PIECES_AT_ONCE)):
            examples = np.concatenate([read_examples(files[number], actions) for number in group], dtype=EXAMPLE)
            order, found = rng.permutation(len(examples)), found + len(examples)
            yield from (examples[order[first : first + size]] for first in range(0, len(examples), size))
        if not found:
            raise YukonError(f"the recording {folder} holds no move to learn from")
