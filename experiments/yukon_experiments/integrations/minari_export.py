"""A recording as a Minari dataset, for libraries of offline learning."""

import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from yukon_env import YukonError, parse_action
from yukon_experiments.games.recordings import PIECE_GAMES, read_header, recorded_games
from yukon_experiments.games.records import Record, moves_of, start_of
from yukon_experiments.support.provenance import version_line
from yukon_experiments.support.typed import user_path


def dataset_path(dataset_id: str) -> Path:
    """Where Minari will keep a new dataset of this id. Raises if it cannot be made."""
    try:
        import h5py  # noqa: F401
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


def _stacked(steps: tuple[Any, ...]) -> Any:
    if isinstance(steps[0], dict):
        return {name: np.stack([step[name] for step in steps]) for name in steps[0]}
    return np.stack(steps)


def _episode(env: gym.Env[Any, Any], game: Record) -> dict[str, Any]:
    """The fields of Minari's `EpisodeBuffer`, as the environment gives them for the game's moves."""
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
    """Minari has no empty episodes. The games without a move are counted in `left_out`, by their outcome."""
    for game in games:
        if moves_of(game):
            yield game
        else:
            left_out[str(game.get("outcome"))] += 1


def export_minari(recording: str | PathLike[str], dataset_id: str, observation: str = "board") -> Path:
    """Write a recording's games as a Minari dataset of single moves, with this observation. Gives its folder.

    An episode replays in `recover_environment()` from the `options` in its metadata. Games without a move, such as the
    solver's lost deals, are left out: a warning, the description and the metadata's `left_out` say how many.
    The dataset appears only once it is whole.
    """
    path, header = dataset_path(dataset_id), read_header(user_path(recording))

    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

    env = gym.make("Yukon-v1", observation=observation, foundation_return=header.foundation_return)
    left_out = Counter[str]()
    games = _with_moves(recorded_games(recording), left_out)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=get_dataset_path().absolute()) as partial:
        (data := Path(partial, "dataset", "data")).mkdir(parents=True)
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
                "description": f"Yukon solitaire on fresh shuffles, exported by {version_line()}. {omission} "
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
