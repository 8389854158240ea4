"""Writing a run's folder, and reading it back to resume.

`checkpoint.safetensors` holds everything that a resume needs, so that one atomic write keeps it consistent. The weights
and logs beside it are for users.
"""

import csv
import io
import json
import sys
import time
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import save
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from yukon_agents.networks.fingerprints import FINGERPRINT_NOTE, check_fingerprint, take_fingerprint
from yukon_agents.networks.modules import is_class_name, observation_module, script_name
from yukon_agents.networks.progress import CHECKPOINT_FILE, LOG_COLUMNS, Progress, Row, Trained
from yukon_agents.networks.runs import RUN_FORMAT, Run, RunConfig, read_tensors
from yukon_agents.stored import damaged
from yukon_env import YukonError
from yukon_env.arrays import Array
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.storage import write_atomically, write_if_possible
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.curve import curve_png
from yukon_experiments.training.files import BEST_FILE, CURVE_FILE, LATEST_FILE, LOG_FILE
from yukon_experiments.training.games import EnvironmentOptions
from yukon_experiments.training.learner import Learner


def _importable_module(observation: str) -> str | None:
    """Return the module of a user's observation. A script counts only if it has a guard, so that importing is safe."""
    module = observation_module(observation)
    if module != "__main__":
        return module
    script = Path(getattr(sys.modules[module], "__file__", None) or "")
    return script_name() if script.is_file() and b"__main__" in script.read_bytes() else None


def describe_run(
    config: TrainConfig, environment: EnvironmentOptions, parent_training: Trained | None, earlier: RunConfig | None
) -> dict[str, object]:
    """Return the content for `config.json`.

    Args:
        config: The run's settings.
        environment: The further options of its training games.
        parent_training: The cost of the weights that it started from, if any.
        earlier: The present content of the file, if the run is being resumed.
    """
    before, now = [*earlier.earlier_versions, earlier.versions] if earlier else [], versions()
    return {
        "format": RUN_FORMAT,
        "environment": "Yukon-v1",
        "rules": asdict(config.rules),
        "environment_options": json.loads(json.dumps(environment, default=lambda value: value.tolist())),
        "observation_module": _importable_module(config.observation),
        "settings": config.settled(),
        "parent_training": parent_training.model_dump() if parent_training else None,
        "versions": now,
        "earlier_versions": before[:-1] if before[-1:] == [now] else before,
    }


def _serialized(tensors: dict[str, torch.Tensor], notes: dict[str, str]) -> bytes:
    return save({name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}, notes)


def _fingerprint_note(config: TrainConfig, weights: dict[str, torch.Tensor]) -> dict[str, str]:
    arrays = {name: tensor.cpu().numpy() for name, tensor in weights.items()}
    with torch.random.fork_rng([]):  # the moment of a checkpoint must not change the training's random numbers
        fingerprint = take_fingerprint(config, arrays, config.out / CHECKPOINT_FILE)
    return {FINGERPRINT_NOTE: json.dumps(fingerprint)} if fingerprint else {}


def write_best(learner: Learner, steps: int) -> None:
    """Store the learner's present weights as the run's best, with the number of steps that they have trained."""
    config, weights = learner.config, learner.policy.network.state_dict()
    notes = _fingerprint_note(config, weights) | {"steps": str(steps)}
    write_atomically(config.out / BEST_FILE, _serialized(weights, notes))


def write_checkpoint(learner: Learner, progress: Progress, first_new_row: int) -> None:
    """Write the checkpoint, the latest weights and the logs. Before the first evaluation, also write the best weights.

    Args:
        learner: The learner whose weights and optimizer are stored.
        progress: How far the run has come.
        first_new_row: The first row of the log that TensorBoard's files do not have yet.
    """
    folder, weights = learner.config.out, learner.policy.network.state_dict()
    notes = _fingerprint_note(learner.config, weights)
    tensors = {f"policy.{name}": tensor for name, tensor in weights.items()} | learner.optimizer.state()
    _write_events(folder, progress.log, first_new_row)  # first, because a resume rewrites it if the checkpoint fails
    write_atomically(folder / CHECKPOINT_FILE, _serialized(tensors, notes | {"progress": progress.model_dump_json()}))
    latest = _serialized(weights, notes | {"steps": str(progress.steps)})
    write_atomically(folder / LATEST_FILE, latest)
    if progress.best_wins < 0:
        write_atomically(folder / BEST_FILE, latest)
    table = io.StringIO()
    writer = csv.DictWriter(table, LOG_COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(progress.log)
    write_if_possible(folder / LOG_FILE, table.getvalue())


def write_curve(folder: Path, progress: Progress) -> None:
    """Draw the learning curve into the run's folder."""
    write_if_possible(folder / CURVE_FILE, curve_png(progress.log))


def _load_weights(network: torch.nn.Module, tensors: dict[str, Array], complaint: str) -> None:
    try:
        network.load_state_dict({name: torch.from_numpy(tensor) for name, tensor in tensors.items()})
    except RuntimeError:
        raise YukonError(complaint) from None


def load_best(folder: Path, config: TrainConfig, network: torch.nn.Module) -> Run:
    """Load the best weights of the run in a folder into a network that was made for `config`, and return that run.

    Raises:
        YukonError: If the run has another observation, or its weights do not fit.
    """
    run = Run.read(folder)
    if run.settings.observation != config.observation:
        raise YukonError(f"cannot start from {folder}, which was trained on the observation {run.settings.observation}")
    _load_weights(network, run.tensors, f"{run.file} does not fit this run's network: use the same policy and hidden")
    return run


def restore(learner: Learner) -> None:
    """Load the weights and the optimizer's state from the checkpoint of the learner's run.

    Raises:
        YukonError: If the checkpoint is damaged, or the user's network or observation has changed.
    """
    config = learner.config
    file = config.out / CHECKPOINT_FILE
    tensors = read_tensors(file)
    weights = {key.removeprefix("policy."): tensors.pop(key) for key in list(tensors) if key.startswith("policy.")}
    check_fingerprint(config, weights, file)
    if is_class_name(config.policy):
        complaint = f"{file} does not fit {config.policy}, which may have changed since"
    else:
        complaint = f"{file} is damaged: its weights do not fit the network"
    _load_weights(learner.policy.network, weights, complaint)
    try:
        learner.optimizer.restore({key: torch.from_numpy(tensor) for key, tensor in tensors.items()})
    except ValueError as error:
        raise damaged(file, error) from None


def _write_events(folder: Path, log: list[Row], first: int) -> None:
    """Write one TensorBoard file for each checkpoint. TensorBoard's own writer appends, which is not atomic."""
    if first == len(log):
        return
    content = io.BytesIO()
    records = RecordWriter(content)
    records.write(Event(wall_time=time.time(), file_version="brain.Event:2").SerializeToString())
    for row in log[first:]:
        event = Event(wall_time=time.time() - log[-1]["seconds"] + row["seconds"], step=int(row["steps"]))
        for name in row.keys() - {"steps", "seconds"}:
            event.summary.value.add(tag=name, simple_value=row[name])
        records.write(event.SerializeToString())
    write_if_possible(folder / "tensorboard" / f"events.out.tfevents.{first:06}", content.getvalue())
