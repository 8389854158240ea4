"""Roll out `ppo`'s likely plans in fresh shuffles, for `fit_joined.py`. It goes on where it was stopped.

The plans of a position meet the same cards, so most of the luck cancels in the differences between them.
"""

import argparse
import functools
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from tqdm import tqdm

from yukon_agents.networks.joined import prepared_boards, rivals
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.search.budget import Budget
from yukon_agents.search.rollouts import roll_out
from yukon_agents.search.root import Root
from yukon_env import Game
from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS, CARDS
from yukon_env.core.plans import find_choices, last_actions, plan_actions
from yukon_env.core.rules import POSITION, deal_shuffled
from yukon_env.core.state import GameState
from yukon_env.native.bits import stream_start
from yukon_env.observations.outlook.guesses import MAX_GUESSES
from yukon_env.observations.registry import encode
from yukon_experiments.support.storage import write_atomically
from yukon_experiments.support.workers import isolated, spread_over

GAMES_A_FILE, SEED = 500, 15_000
ROLLOUTS, HORIZON = 4, 5


def dataset(number: int) -> dict[str, Array]:
    """A row for each plan, the favourite first; `plans` counts the rows of each position."""
    scorer, found = Run.read(SHIPPED / "ppo").evaluator(MAX_GUESSES), list[dict[str, Array]]()
    deck, stream = np.zeros(CARDS, np.uint8), np.array([stream_start(SEED + number)], np.uint64)
    for _ in range(GAMES_A_FILE):
        deal_shuffled((positions := np.zeros(1, POSITION))[0], deck, stream, 6, True)
        game = Game(GameState(positions.tobytes()))
        while game.bad_links and (plans := find_choices(positions := game.state.positions, scorer.actions))["count"][0]:
            features = encode(scorer.observation, positions, None, plans, MAX_GUESSES)
            actions = last_actions(plans)
            by_action, values = scorer(features, np.ones((1, ACTIONS), np.bool_), actions)
            scores = by_action[0, actions[0, : plans["count"][0]]]
            if len(rows := rivals(positions, scores, values[0])) > 1:
                root = Root(game, [plan_actions(plans[0], row) for row in rows], scores[rows], len(found))
                sample = root.sample(ROLLOUTS)
                states = np.array([root.after(plan, sample, True) for plan in root.plans])
                results = roll_out(root, scorer, states, game.face_down, HORIZON, Budget())
                example = {"features": features[0, rows].astype(np.float16), "actions": actions[0, rows]}
                example |= {"scores": scores[rows], "results": results.mean(1), "values": values}
                found.append(example | prepared_boards(positions, plans, rows) | {"plans": np.array([len(rows)])})
            for action in plan_actions(plans[0], rows[0]):
                game.play(action)
    return {name: np.concatenate([example[name] for example in found]) for name in found[0]}


def write(file: Path) -> None:
    write_atomically(file, save(dataset(int(file.stem))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--out", type=Path, default=Path("runs/rollouts"))
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    files = [arguments.out / f"{number:04}.safetensors" for number in range(arguments.games // GAMES_A_FILE)]
    missing = [file for file in files if not file.exists()]
    with spread_over(arguments.workers) as spread:
        list(tqdm(spread(isolated(functools.partial(write, file)) for file in missing), total=len(missing)))


if __name__ == "__main__":
    main()
