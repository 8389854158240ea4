"""Rollouts of any evaluator: they advance together, so that it is asked about whole batches."""

import numpy as np

from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.worlds import WORLD, imagine, lay_next, live_share, play_in
from yukon_env.core.rules import Array, Position
from yukon_env.envs.batch import Batch
from yukon_env.envs.episode import PLAYING
from yukon_env.envs.options import Options

_LONGEST = 200  # steps; a policy that wanders for longer has as good as lost


def roll_out_batch(
    evaluator: Evaluator, position: Position, plans: Array, seed: int, first_world: int, stop_at: int, values: Array
) -> None:
    """As `roll_out_plans`. Without a critic of winning, games are played to their end."""
    batch = Batch(Options(actions=evaluator.actions, mask_repeats=True, auto_finish=True), values.size)
    positions, worlds, results = batch.positions, np.zeros(values.size, WORLD), values.ravel()
    positions[:], live = position, np.arange(values.size)
    for game, (plan, number) in enumerate(np.ndindex(values.shape)):
        imagine(position, seed, first_world + number, worlds[game])
        for action in plans[plan][plans[plan] >= 0]:
            play_in(worlds[game], positions[game], action)
    batch.start(live, deal=False)
    for _ in range(_LONGEST):
        results[live] = positions["bad"][live] == 0
        live = live[(results[live] == 0) & (batch.episodes["outcome"][live] == PLAYING)]
        if not len(live):
            break
        masks, actions = batch.masks(np.bool_)[live], np.zeros(values.size, np.int64)
        scores, chances = evaluator.on_positions(
            positions[live], masks, batch.plans[live] if batch.with_plans else None
        )
        actions[live] = np.where(masks, np.nan_to_num(scores), -np.inf).argmax(1)
        if evaluator.wins and stop_at > 0:
            there = positions["down"][live].sum(1) <= stop_at
            for game, chance in zip(live[there], chances[there], strict=True):
                results[game] = chance * (live_share(worlds[game], positions[game]) if evaluator.assumes_alive else 1)
            live = live[~there]
        for game in live:
            lay_next(worlds[game], positions[game], actions[game])
        batch.step(actions)
