"""Turning a stored game into training data for your own supervised learner."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from yukon_agents import Solution
from yukon_env import Game, Simulator, YukonError, parse_action
from yukon_env.arrays import BoolArray, IntArray
from yukon_env.constants import ACTIONS
from yukon_env.observations.registry import Observations, usual_actions
from yukon_experiments.games.records import moves_of, start_of


class Demonstration(NamedTuple):
    """A game of n moves, as the environment would have shown it.

    Attributes:
        observations: The observation before each move, as a batch.
        masks: The action mask before each move, of shape (n, 152).
        actions: The moves as action numbers, of shape (n,).
    """

    observations: Observations
    masks: BoolArray
    actions: IntArray


def demonstration(
    game: Mapping[str, object] | Solution, observation: str = "board", start: Game | None = None
) -> Demonstration:
    """Replay a stored game, and return its observations, masks and actions.

    Args:
        game: A line of `games.jsonl`, of a recording or of `yukon solve --json`, as a dict; or a `Solution`.
        observation: The name of an observation for single moves, such as "board", "cards" or "moves".
        start: The game before the first move. It is needed only for a `Solution`.

    Returns:
        One entry for each move.

    Raises:
        YukonError: If a move is illegal, the observation is for plans, or `start` is needed but missing.
    """
    if usual_actions(observation) != "moves":
        raise YukonError(f'a stored game is made of single moves, but the observation "{observation}" describes plans')
    if isinstance(game, Solution) and start is None:
        raise YukonError("a Solution does not hold the game that it solves: pass that as start")
    record = {"moves": game.moves} if isinstance(game, Solution) else game
    replay, moves = start.copy() if start else start_of(record), moves_of(record)
    positions, masks = [], np.zeros((len(moves), ACTIONS), np.bool_)
    for step, move in enumerate(moves):
        positions.append(replay.copy())
        masks[step] = replay.action_mask()
        replay.play(move)
    simulator = Simulator(rules=replay.rules)
    observations = simulator.observe(simulator.from_games(positions), observation)
    return Demonstration(observations, masks, np.array([parse_action(move) for move in moves], np.int64))
