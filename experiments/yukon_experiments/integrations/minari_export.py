"""A recording as a Minari dataset, for libraries of offline learning."""

import tempfile
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from yukon_env import YukonError, parse_action
from yukon_experiments.games.recordings import PIECE_GAMES, read_header, recorded_games
from yukon_experiments.games.records import Record, moves_of, start_of
from yukon_experiments.support.typed import user_path


def dataset_path(dataset_id: str) -> Path:
    """Where Minari will keep a new dataset of this id."""
    try:
        from minari.dataset.minari_dataset import parse_dataset_id
        from minari.storage import get_dataset_path
    except ImportError:
        raise YukonError('this needs Minari: in the project\'s folder, run pip install ".[minari]"') from None
    try:
        parse_dataset_id(dataset_id)
    except (TypeError, ValueError):
        raise YukonError(f"{dataset_id!r} is no id of a Minari dataset: write one like yukon/ppo-v0") from None
    if (path := get_dataset_path(dataset_id)).exists():
        raise YukonError(f"the Minari dataset {dataset_id} exists already, in {path}")
    return path


def _episode(env: gym.Env[Any, Any], record: Record) -> dict[str, Any]:
    options, actions = {"board": start_of(record).text()}, [parse_action(move) for move in moves_of(record)]
    first, info = env.reset(options=options)
    seen, rewards, _, _, infos = zip(*map(env.step, actions), strict=True)
    seen, last = (first, *seen), np.arange(len(actions)) == len(actions) - 1
    stacked = {name: np.stack([each[name] for each in seen]) for name in first} if isinstance(first, dict) else None
    return {
        "options": options,
        "observations": stacked or np.stack(seen),
        "actions": np.array(actions),
        "rewards": np.array(rewards),
        "terminations": last & (record["outcome"] != "truncated"),
        "truncations": last & (record["outcome"] == "truncated"),
        "infos": {"action_mask": np.stack([each["action_mask"] for each in (info, *infos)])},
    }


def export_minari(recording: str | PathLike[str], dataset_id: str, observation: str = "board") -> Path:
    """An episode of single moves for each game that has any. The dataset appears only once it is whole."""
    path, header = dataset_path(dataset_id), read_header(user_path(recording))

    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

    env = gym.make("Yukon-v0", observation=observation, foundation_return=header.foundation_return, strict=True)
    episodes = (EpisodeBuffer(**_episode(env, game)) for game in recorded_games(recording) if moves_of(game))
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as partial:
        (data := Path(partial, "dataset", "data")).mkdir(parents=True)
        storage = MinariStorage.new(data, env.observation_space, env.action_space, env.spec)
        storage.update_metadata(
            {"dataset_id": dataset_id, "algorithm_name": header.agent, "minari_version": minari.__version__}
        )
        while some := list(islice(episodes, PIECE_GAMES)):
            storage.update_episodes(some)
        data.parent.rename(path)
    return path
