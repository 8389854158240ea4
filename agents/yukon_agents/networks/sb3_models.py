"""Models that Stable-Baselines3 or sb3-contrib saved, as evaluators.

A `model.zip` and its `VecNormalize` statistics hold pickles, which can run code when they are read. Only `read_model`
reads them, so call it only for a file that the user has named. The libraries are imported there too, as they are slow.
"""

import pickle
import re
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium import spaces

from yukon_agents.networks.evaluator import Evaluator
from yukon_env.arrays import BoolArray, FloatArray, IntArray
from yukon_env.constants import ACTIONS, MAX_MOVES
from yukon_env.envs.slots import slot_spaces
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.registry import OBSERVATIONS, Observations, observation_space, part, versioned
from yukon_env.observations.slots import SLOTS, could_be_slots, fill_slots

if TYPE_CHECKING:
    from stable_baselines3.common.policies import BasePolicy

_Q_PER_LOGIT = 0.02  # a DQN has no policy, so this much more Q-value makes an action e times as likely in its prior
_DROPPED_PLAN_PENALTY = 2.0  # in logits, below the lowest slot; a search can then still find a plan that has no slot
_SCHEDULES = ("learning_rate", "lr_schedule", "clip_range", "clip_range_vf", "exploration_schedule")

SavedData = dict[str, Any]  # the attributes of the algorithm that Stable-Baselines3 saves beside the weights
Normalize = Callable[[Observations], Observations]


class _Inputs(NamedTuple):
    """How a model sees the game."""

    observation: str
    slots: bool = False  # it was trained on YukonPlans-v0
    flattened: bool = False  # it was trained behind Gymnasium's FlattenObservation


def is_model(name: str) -> bool:
    """Return whether an agent's name, without options, stands for a saved model."""
    return name.lower().endswith(".zip") and not Path(name).expanduser().is_dir()


def model_files(name: str, options: Mapping[str, object]) -> list[Path]:
    """Return the files that `read_model` may read without being given their names. Nothing is opened.

    Args:
        name: An agent's name without options.
        options: Its options.

    Returns:
        The model, followed by the statistics that lie beside it if there are any. The list is empty for other agents.
    """
    if not is_model(name):
        return []
    path = Path(name).expanduser()
    statistics = None if "statistics" in options else _statistics_beside(path)
    return [path, statistics] if statistics else [path]


def read_model(
    path: str | PathLike[str],
    observation: str | None = None,
    actions: str | None = None,
    mask_repeats: bool = True,
    statistics: str | PathLike[str] | None = None,
) -> Evaluator:
    """Return a saved PPO, MaskablePPO, A2C or DQN model as an evaluator. This unpickles the file.

    Args:
        path: The file that `model.save` wrote.
        observation: The observation that the model was trained on. By default it is recognised from the model's spaces.
        actions: The environment's option `actions`, if it was not the default for that observation.
        mask_repeats: Whether a model of single moves is kept from going back to an earlier position.
        statistics: The file that `VecNormalize.save` wrote. By default it is looked for beside the model.

    Raises:
        YukonError: If the file is missing or damaged, was trained on another environment, or lacks its statistics.
    """
    path = Path(path).expanduser()
    data, policy = _read_policy(path)
    inputs = _recognise_inputs(path, policy, observation)
    if statistics is None and _saw_normalized_observations(data, inputs):
        statistics = _statistics_beside(path)
        if statistics is None:
            raise YukonError(
                f"{path} was trained on normalized observations, but their statistics were not found. Save them beside "
                f'it with VecNormalize.save("{path.stem}_vecnormalize.pkl"), or give the option statistics=FILE'
            )
    normalize = None if statistics is None else _read_statistics(Path(statistics).expanduser(), policy)
    network = _SavedNetwork(policy, inputs, normalize, wins=_critic_predicts_wins(data))
    evaluator = Evaluator(network, inputs.observation, mask_repeats, actions, wins=network.wins)
    evaluator.training = {"steps": int(data["num_timesteps"])}
    return evaluator


class _SavedNetwork:
    """The function of an `Evaluator`: it shows a batch to a policy just as its environment did."""

    def __init__(self, policy: "BasePolicy", inputs: _Inputs, normalize: Normalize | None, wins: bool) -> None:
        self.policy, self.inputs, self.normalize, self.wins = policy, inputs, normalize, wins
        self._space = observation_space(inputs.observation)

    def __call__(self, observations: Observations, masks: BoolArray) -> tuple[FloatArray, FloatArray | None]:
        if self.inputs.slots:
            summaries, rows = fill_slots(observations)
            scores, values = self._evaluate(summaries)
            return _by_row(scores, rows), values
        if self.inputs.flattened:
            observations = np.array([spaces.flatten(self._space, part(observations, i)) for i in range(len(masks))])
        return self._evaluate(observations)

    def _evaluate(self, observations: Observations) -> tuple[FloatArray, FloatArray | None]:
        import torch

        policy: Any = self.policy
        tensors = policy.obs_to_tensor(self.normalize(observations) if self.normalize else observations)[0]
        with torch.no_grad():
            if hasattr(policy, "q_net"):
                return policy.q_net(tensors).numpy() / _Q_PER_LOGIT, None
            logits = policy.get_distribution(tensors).distribution.logits.numpy()
            return logits, policy.predict_values(tensors).clamp(0, 1).numpy() if self.wins else None


def _by_row(scores: FloatArray, rows: IntArray) -> FloatArray:
    """Give each plan the score of its best slot, so that the agent plays what `predict(deterministic=True)` does."""
    by_row = np.repeat(scores.min(1, keepdims=True) - _DROPPED_PLAN_PENALTY, MAX_MOVES, axis=1)
    np.maximum.at(by_row, (np.arange(len(rows))[:, None], rows), scores)
    return by_row


def _read_policy(path: Path) -> tuple[SavedData, "BasePolicy"]:
    """Rebuild the policy alone. An algorithm's own `load` would also seed Python, NumPy and torch for the caller."""
    import torch
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
    from stable_baselines3.common.policies import ActorCriticPolicy
    from stable_baselines3.common.save_util import load_from_zip_file
    from stable_baselines3.dqn.policies import DQNPolicy

    if not path.is_file():
        raise YukonError(f"cannot read the model {path}: no such file")
    try:
        # Schedules are often pickled functions, which another Python version cannot read, and playing needs none.
        data, weights, _ = load_from_zip_file(path, custom_objects=dict.fromkeys(_SCHEDULES), device="cpu")
        if data is None or "policy" not in weights:
            raise ValueError("it holds no policy")
        kind = data["policy_class"]
        with torch.random.fork_rng(devices=[]):
            policy = kind(data["observation_space"], data["action_space"], lambda _: 0.0, **data["policy_kwargs"])
        policy.load_state_dict(weights["policy"])
    except ImportError as error:
        raise YukonError(f"{path} uses code that cannot be imported ({error}); add it to PYTHONPATH") from error
    except Exception as error:
        raise YukonError(
            f"{path} is damaged, or is not a model saved by Stable-Baselines3: {type(error).__name__}: {error}"
        ) from error
    supported = isinstance(policy, ActorCriticPolicy | MaskableActorCriticPolicy | DQNPolicy)
    if not supported or isinstance(policy, RecurrentActorCriticPolicy):
        raise YukonError(
            f"{path} holds a {kind.__name__}, but only PPO, MaskablePPO, A2C and DQN models can be loaded by name; "
            "wrap any other model in yukon_agents.PolicyAgent"
        )
    policy.set_training_mode(False)
    return data, policy


def _recognise_inputs(path: Path, policy: "BasePolicy", observation: str | None) -> _Inputs:
    seen, chosen = policy.observation_space, policy.action_space
    matches = [_Inputs("plans-v2", slots=True)] if (seen, chosen) == slot_spaces() else []
    if chosen == spaces.Discrete(ACTIONS):
        for name in OBSERVATIONS:
            if seen == observation_space(name):
                matches.append(_Inputs(name))
            elif seen == spaces.flatten_space(observation_space(name)):
                matches.append(_Inputs(name, flattened=True))
    if not matches:
        raise YukonError(
            f"{path} was trained on another environment: it has {excerpt(chosen)} actions and observations of shape "
            f"{seen.shape}, but Yukon-v1 has {ACTIONS} actions and YukonPlans-v0 has {SLOTS}, each with its own "
            "observations. If you changed them with a wrapper, use yukon_agents.PolicyAgent"
        )
    names = " or ".join(match.observation for match in matches)
    if observation is not None:
        matches = [match for match in matches if match.observation == versioned(observation)]
        if not matches:
            raise YukonError(f"{path} was not trained on observation={observation}; its spaces fit {names}")
    if len(matches) > 1:
        raise YukonError(f"the spaces of {path} fit {names}; say which, as in {path}@observation={names.split()[0]}")
    return matches[0]


def _saw_normalized_observations(data: SavedData, inputs: _Inputs) -> bool:
    """A model does not record its wrappers, but it keeps its last observation, which shows whether they changed it."""
    if data.get("_last_obs") is None:
        return False
    last = part(data["_last_obs"], 0)
    return not (could_be_slots(last) if inputs.slots else data["observation_space"].contains(last))


def _critic_predicts_wins(data: SavedData) -> bool:
    """The critic estimates a win probability only if the return was 1 for a win, undiscounted and not rescaled."""
    returns = {episode["r"] for episode in data.get("ep_info_buffer") or ()}
    rescaled_or_no_critic = data.get("_last_original_obs") is not None  # set by VecNormalize, and always by DQN
    return data["gamma"] == 1 and returns == {0, 1} and not rescaled_or_no_critic


def _statistics_beside(path: Path) -> Path | None:
    """Look under the names that `CheckpointCallback`, RL Zoo and the Stable-Baselines3 manual use, and our own."""
    checkpoint = re.sub(r"(\d+_steps)$", r"vecnormalize_\1", path.stem)
    names = [f"{path.stem}_vecnormalize.pkl", f"{path.stem}/vecnormalize.pkl", "vecnormalize.pkl", "vec_normalize.pkl"]
    if checkpoint != path.stem:
        names.insert(0, f"{checkpoint}.pkl")
    return next((path.parent / name for name in names if (path.parent / name).is_file()), None)


def _read_statistics(path: Path, policy: "BasePolicy") -> Normalize:
    from stable_baselines3.common.vec_env import VecNormalize

    try:
        normalizer = pickle.loads(path.read_bytes())
    except Exception as error:
        raise YukonError(f"cannot read the statistics {path}: {type(error).__name__}: {error}") from error
    if not isinstance(normalizer, VecNormalize) or normalizer.observation_space != policy.observation_space:
        raise YukonError(f"{path} does not hold VecNormalize statistics for this model's observations")
    return normalizer.normalize_obs
