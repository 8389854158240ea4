"""Exporting a recording as a Minari dataset, the format of many libraries for offline reinforcement learning."""

import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from yukon_env import YukonError, parse_action
from yukon_env.observations.registry import Observations
from yukon_experiments.games.recordings import PIECE_GAMES, read_header, recorded_games
from yukon_experiments.games.records import Record, moves_of, start_of
from yukon_experiments.support.provenance import version_line
from yukon_experiments.support.typed import user_path


def dataset_path(dataset_id: str) -> Path:
    """Return the folder in which Minari will keep a new dataset.

    Raises:
        YukonError: If Minari is not installed, the id is not valid, or the dataset already exists.
    """
    try:
        import h5py  # noqa: F401
        from minari.dataset.minari_dataset import parse_dataset_id
        from minari.storage import get_dataset_path
    except ImportError:
        raise YukonError('this needs Minari: in the project\'s folder, run pip install ".[minari]"') from None
    try:
        parse_dataset_id(dataset_id)
    except (TypeError, ValueError):
        raise YukonError(f"{dataset_id!r} is not a valid Minari dataset id: write one like yukon/ppo-v0") from None
    path = get_dataset_path(dataset_id)
    if path.exists():
        raise YukonError(f"the Minari dataset {dataset_id} already exists, in {path}: choose another id")
    return path


def _stacked(steps: tuple[Observations, ...]) -> Observations:
    if isinstance(steps[0], dict):
        return {name: np.stack([step[name] for step in steps]) for name in steps[0]}
    return np.stack(steps)


def _episode(env: gym.Env[Any, Any], game: Record) -> dict[str, Any]:
    """Replay a game in the environment, and return the fields of Minari's `EpisodeBuffer`."""
    options, actions = {"board": start_of(game).text()}, [parse_action(move) for move in moves_of(game)]
    first_observation, first_info = env.reset(options=options)
    observations, rewards, terminations, truncations, infos = zip(*map(env.step, actions), strict=True)
    if any(info["illegal"] for info in infos) or any(terminations[:-1] + truncations[:-1]):
        raise YukonError(f"the recording is damaged: the moves of {game.get('deal')} are not those of one game")
    return {
        "options": options,
        "observations": _stacked((first_observation, *observations)),
        "actions": np.array(actions),
        "rewards": np.array(rewards),
        "terminations": np.array(terminations),
        # Minari marks an episode that was given up as truncated. A recording gives up a game that is proved lost.
        "truncations": np.array([*truncations[:-1], truncations[-1] or not terminations[-1]]),
        "infos": _stacked((first_info, *infos)),
    }


def _with_moves(games: Iterator[Record], left_out: Counter[str]) -> Iterator[Record]:
    """Yield the games that have a move, as Minari has no empty episodes. Count the others in `left_out`, by outcome."""
    for game in games:
        if moves_of(game):
            yield game
        else:
            left_out[str(game.get("outcome"))] += 1


def export_minari(recording: str | PathLike[str], dataset_id: str, observation: str = "board") -> Path:
    """Write a recording's games as a Minari dataset of single moves, with the rules of the recording.

    An episode can be replayed in `recover_environment()` from the `options` in its metadata. Games without a move, such
    as the solver's lost deals, are left out; a warning, the description and the metadata's `left_out` say how many.
    The dataset appears only once it is complete.

    Args:
        recording: A folder that `yukon record` wrote.
        dataset_id: The id of the new dataset, such as "yukon/ppo-v0".
        observation: The name of the observation to store.

    Returns:
        The folder of the dataset.

    Raises:
        YukonError: If Minari is not installed, the id is invalid or taken, or the recording is damaged or has no move.
    """
    path, header = dataset_path(dataset_id), read_header(user_path(recording))

    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

    env = gym.make("Yukon-v1", observation=observation, **asdict(header.rules))  # Minari stores keywords as JSON
    variant = f"Mini Yukon with {header.rules.ranks} ranks" if header.rules.is_mini else "Yukon solitaire"
    left_out = Counter[str]()
    games = _with_moves(recorded_games(recording), left_out)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=get_dataset_path().absolute()) as partial:
        data = Path(partial, "dataset", "data")
        data.mkdir(parents=True)
        storage = MinariStorage.new(data, env.observation_space, env.action_space, env.spec)
        while episodes := [EpisodeBuffer(**_episode(env, game)) for game in islice(games, PIECE_GAMES)]:
            storage.update_episodes(episodes)
        if not storage.total_episodes:
            raise YukonError(f"no game of the recording {recording} has a move")
        omission = "No game is left out."
        if left_out:
            outcomes = ", ".join(f"{count} {outcome}" for outcome, count in left_out.most_common())
            omission = (
                f"It leaves out {left_out.total()} of {left_out.total() + storage.total_episodes} games, which have no "
                f"move ({outcomes}), so its win rate is higher than the agent's."
            )
        storage.update_metadata(
            {
                "dataset_id": dataset_id,
                "algorithm_name": header.agent,
                "minari_version": minari.__version__,
                "left_out": dict(left_out),
                "description": f"{variant} on fresh shuffles, exported by {version_line()}. {omission} "
                "A game that was given up, once it was proved lost, ends as truncated.",
            }
        )
        namespace = dataset_id.rpartition("/")[0]
        if namespace and namespace not in list_local_namespaces():
            create_namespace(namespace)
        data.parent.rename(path)
    if left_out:
        warnings.warn(f"{dataset_id} is exported. {omission}", stacklevel=2)
    return path
