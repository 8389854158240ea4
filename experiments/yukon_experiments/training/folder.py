"""A run's folder: what training writes, and how it is picked up again.

`checkpoint.safetensors` alone holds all that a resume needs, so that one atomic write keeps it consistent. The
weights and logs beside it are for reading.
"""

import csv
import io
import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from yukon_agents.networks.modules import script_name
from yukon_agents.networks.progress import CHECKPOINT_FILE, LOG_COLUMNS, Progress, Row
from yukon_agents.networks.runs import CONFIG_FILE, RUN_FORMAT, Run, RunConfig, read_config, read_tensors
from yukon_agents.stored import damaged
from yukon_env import YukonError
from yukon_env.observations.registry import registered
from yukon_experiments.support.folders import FolderKind, is_unused
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.storage import write_atomically, write_if_possible
from yukon_experiments.support.users_code import UsersCode
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.curve import curve_png
from yukon_experiments.training.learner import Learner

LOG_FILE, CURVE_FILE = "progress.csv", "curve.png"
RUN_FOLDER = FolderKind("run", read_config, (LOG_FILE, CURVE_FILE))


def require_unused(folder: Path) -> None:
    """A new run shares its folder with nothing."""
    if (folder / CONFIG_FILE).exists():
        raise YukonError(f"{folder} exists already: go on with --resume, or choose another --out")
    if not is_unused(folder):
        raise YukonError(f"{folder} holds other files: choose another --out")


def _observation_module(observation: str) -> str | None:
    """The module of a user's observation. A script counts only if importing it would not run it again."""
    kernel: Any = registered(observation).kernel
    module = getattr(getattr(kernel, "py_func", kernel), "__module__", None) or "yukon_env"
    if module != "__main__":
        return None if module.startswith("yukon_env") else module
    script = Path(getattr(sys.modules[module], "__file__", None) or "")
    return script_name() if script.is_file() and b"__main__" in script.read_bytes() else None


def described(config: TrainConfig, environment: dict[str, Any], earlier: RunConfig | None) -> dict[str, Any]:
    """What config.json is to hold. `earlier` is what it holds, if the run is resumed."""
    before = [*earlier.earlier_versions, earlier.versions] if earlier else []
    return {
        "format": RUN_FORMAT,
        "environment": "Yukon-v1",
        "environment_options": json.loads(json.dumps(environment, default=lambda value: value.tolist())),
        "observation_module": _observation_module(config.observation),
        "settings": config.settled(),
        "code": UsersCode.of(config.policy, config.observation).digests(),
        "versions": (now := versions()),
        "earlier_versions": before[:-1] if before[-1:] == [now] else before,
    }


def _serialised(tensors: dict[str, torch.Tensor], **notes: str) -> bytes:
    return save({name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}, notes)


def write_weights(folder: Path, name: str, network: torch.nn.Module, steps: int) -> None:
    """`name` is "best" or "latest". The file notes after how many steps it was written."""
    write_atomically(folder / f"{name}.safetensors", _serialised(network.state_dict(), steps=str(steps)))


def write_checkpoint(folder: Path, learner: Learner, progress: Progress, first_new_row: int) -> None:
    """And the weights and logs beside it. TensorBoard has the log's rows before `first_new_row` already."""
    network = learner.policy.network
    tensors = {f"policy.{name}": tensor for name, tensor in network.state_dict().items()} | learner.optimizer.state()
    _write_events(folder, progress.log, first_new_row)  # first, as a resume overwrites it if the checkpoint fails
    write_atomically(folder / CHECKPOINT_FILE, _serialised(tensors, progress=progress.model_dump_json()))
    write_weights(folder, "latest", network, progress.steps)
    if progress.best_wins < 0:
        write_weights(folder, "best", network, progress.steps)
    table = io.StringIO()
    writer = csv.DictWriter(table, LOG_COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(progress.log)
    write_if_possible(folder / LOG_FILE, table.getvalue())


def write_curve(folder: Path, progress: Progress) -> None:
    write_if_possible(folder / CURVE_FILE, curve_png(progress.log))


def _load_weights(network: torch.nn.Module, tensors: dict[str, Any], source: object) -> None:
    try:
        network.load_state_dict({name: torch.from_numpy(tensor) for name, tensor in tensors.items()})
    except RuntimeError:
        raise YukonError(f"{source} does not fit the network of this run's observation, policy and hidden") from None


def load_best(folder: Path, config: TrainConfig, network: torch.nn.Module) -> None:
    """Give the network the best weights of the run in this folder."""
    run = Run.read(folder)
    if run.settings.observation != config.observation:
        raise YukonError(f"cannot start from {folder}, which learned on the observation {run.settings.observation}")
    _load_weights(network, run.tensors, run.file)


def restore(folder: Path, learner: Learner) -> None:
    """Give the learner the weights and the optimiser's state of the checkpoint."""
    tensors = read_tensors(file := folder / CHECKPOINT_FILE)
    weights = {key.removeprefix("policy."): tensors.pop(key) for key in list(tensors) if key.startswith("policy.")}
    _load_weights(learner.policy.network, weights, f"{file} is damaged: it")
    try:
        learner.optimizer.restore({key: torch.from_numpy(tensor) for key, tensor in tensors.items()})
    except ValueError as error:
        raise damaged(file, error) from None


def _write_events(folder: Path, log: list[Row], first: int) -> None:
    """TensorBoard's files, one for each checkpoint. Its own writer would append from a thread, not atomically."""
    if first == len(log):
        return
    content = io.BytesIO()
    records = RecordWriter(content)
    records.write(Event(wall_time=time.time(), file_version="brain.Event:2").SerializeToString())
    for row in log[first:]:
        event: Any = Event(wall_time=time.time() - log[-1]["seconds"] + row["seconds"], step=int(row["steps"]))
        for name in row.keys() - {"steps", "seconds"}:
            event.summary.value.add(tag=name, simple_value=row[name])
        records.write(event.SerializeToString())
    write_if_possible(folder / "tensorboard" / f"events.out.tfevents.{first:06}", content.getvalue())
