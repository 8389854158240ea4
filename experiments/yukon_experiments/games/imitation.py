"""Stored games as training data."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from yukon_agents import Solution
from yukon_env import Game, YukonError
from yukon_env.constants import ACTIONS
from yukon_env.core.rules import POSITION
from yukon_env.observations.registry import encode, usual_actions
from yukon_env.text.notation import parse_move
from yukon_experiments.games.records import moves_of, start_of


class Demonstration(NamedTuple):
    """A row for each move, with what the environment would have shown before it."""

    observations: Any
    masks: np.ndarray
    actions: np.ndarray


def demonstration(
    game: Mapping[str, Any] | Solution, observation: str = "board", start: Game | None = None
) -> Demonstration:
    """From a line of `games.jsonl` or of `yukon solve --json`, or from a `Solution` and the `start` that it solves."""
    if usual_actions(observation) != "moves":
        raise YukonError('a stored game is made of single moves, which the observation "plans" does not describe')
    record = {"moves": game.moves} if isinstance(game, Solution) else game
    if isinstance(game, Solution) and start is None:
        raise YukonError("a Solution does not hold its game: pass that as start")
    replay, moves = start.copy() if start else start_of(record), moves_of(record)
    positions, masks = np.zeros(len(moves), POSITION), np.zeros((len(moves), ACTIONS), np.bool_)
    for step, move in enumerate(moves):
        positions[step], masks[step] = replay.position, replay.action_mask()
        replay.play(move)
    actions = np.array([parse_move(move)[0] for move in moves], np.int64)
    return Demonstration(encode(observation, positions), masks, actions)
