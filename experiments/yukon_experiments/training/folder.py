"""A run's folder: what training writes, and how it is picked up again.

`checkpoint.safetensors` alone holds all that a resume needs, so that one atomic write keeps it consistent. The
weights and logs beside it are for reading.
"""

import csv
import io
import json
import time
from pathlib import Path
from typing import Annotated, Any

import torch
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, NonNegativeInt, ValidationError
from safetensors import safe_open
from safetensors.torch import save
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from yukon_agents.networks.runs import CONFIG_FILE, RUN_FORMAT, Run, read_settings, read_tensors
from yukon_agents.stored import damaged
from yukon_env import YukonError
from yukon_experiments.support.storage import is_unused, versions, write_atomically, write_if_possible, write_json
from yukon_experiments.training.config import MAY_CHANGE, TrainConfig
from yukon_experiments.training.learner import Learner

CHECKPOINT_FILE = "checkpoint.safetensors"
LOG_COLUMNS = (
    *("steps", "seconds", "train_win_rate", "evaluation_win_rate", "episode_length"),
    *("learning_rate", "entropy", "approx_kl", "value_loss", "explained_variance"),
)


def _checked_row(row: dict[str, int | float]) -> dict[str, int | float]:
    if not {"steps", "seconds"} <= row.keys() <= set(LOG_COLUMNS):
        raise ValueError("not a row of the log")
    return row


class Progress(BaseModel):
    steps: NonNegativeInt = 0
    seconds: Annotated[FiniteFloat, Field(ge=0)] = 0.0
    sittings: NonNegativeInt = 0
    evaluations: NonNegativeInt = 0
    best_wins: int = -1
    log: list[Annotated[dict[str, int | float], AfterValidator(_checked_row)]] = []


def _is_longer(config: TrainConfig, stored: dict[str, Any]) -> bool:
    """Than the run's budget or, in the other unit, than what it has used."""
    progress = read_progress(config.out)
    if config.steps:
        return config.steps > (stored.get("steps") or progress.steps)
    return (config.minutes or 0) > (stored.get("minutes") or progress.seconds / 60)


def check_folder(config: TrainConfig, resume: bool) -> bool:
    """Gives whether the run gets a new budget: its first, or a longer one."""
    if not resume:
        if not is_unused(config.out):
            raise YukonError(f"{config.out} exists already: go on with --resume, or choose another --out")
        return True
    stored = {"imitate": None} | read_settings(config.out).model_dump()
    longer = _is_longer(config, stored)
    for name, value in config.settled().items():
        if name not in (*MAY_CHANGE, *("minutes", "steps") * longer) and stored.get(name, value) != value:
            raise YukonError(
                f"cannot resume {config.out} with {name} = {value}: the run has {name} = {stored[name]}. "
                "Its budget may only grow; to train on under other settings, start a new run with --start-from"
            )
    return longer


def write_config(config: TrainConfig) -> None:
    content = {"format": RUN_FORMAT, "environment": "Yukon-v0", "settings": config.settled(), "versions": versions()}
    write_json(config.out / CONFIG_FILE, content)


def _serialised(tensors: dict[str, torch.Tensor], metadata: dict[str, str] | None = None) -> bytes:
    return save({name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}, metadata)


def write_weights(folder: Path, name: str, policy: torch.nn.Module) -> None:
    write_atomically(folder / f"{name}.safetensors", _serialised(policy.state_dict()))


def write_checkpoint(folder: Path, learner: Learner, progress: Progress, first_new_row: int) -> None:
    tensors = {f"policy.{name}": tensor for name, tensor in learner.network.state_dict().items()} | learner.state()
    _write_events(folder, progress.log, first_new_row)  # first, as a resume overwrites it if the checkpoint fails
    write_atomically(folder / CHECKPOINT_FILE, _serialised(tensors, {"progress": progress.model_dump_json()}))
    write_weights(folder, "latest", learner.network)
    if progress.best_wins < 0:
        write_weights(folder, "best", learner.network)
    table = io.StringIO()
    writer = csv.DictWriter(table, LOG_COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(progress.log)
    write_if_possible(folder / "progress.csv", table.getvalue())


def read_progress(folder: Path) -> Progress:
    file = folder / CHECKPOINT_FILE
    if not file.exists() and not (folder / "latest.safetensors").exists():
        return Progress()  # stopped before its first checkpoint
    read_tensors(file)
    try:
        with safe_open(file, "numpy") as stored:
            return Progress.model_validate(json.loads((stored.metadata() or {})["progress"]))
    except (KeyError, ValidationError, ValueError) as error:
        raise damaged(file, error) from None


def _load_weights(policy: torch.nn.Module, tensors: dict[str, Any], source: object) -> None:
    try:
        policy.load_state_dict({name: torch.from_numpy(tensor) for name, tensor in tensors.items()})
    except RuntimeError:
        raise YukonError(f"{source} does not fit the network of this run's observation, policy and hidden") from None


def load_best(folder: Path, config: TrainConfig, policy: torch.nn.Module) -> None:
    run = Run.read(folder)
    if run.settings.observation != config.observation:
        raise YukonError(f"cannot start from {folder}, which learned on the observation {run.settings.observation}")
    _load_weights(policy, run.tensors, run.file)


def restore(folder: Path, learner: Learner) -> None:
    tensors = read_tensors(file := folder / CHECKPOINT_FILE)
    weights = {key.removeprefix("policy."): tensors.pop(key) for key in list(tensors) if key.startswith("policy.")}
    _load_weights(learner.network, weights, f"{file} is damaged: it")
    try:
        learner.restore({key: torch.from_numpy(tensor) for key, tensor in tensors.items()})
    except ValueError as error:
        raise damaged(file, error) from None


def _write_events(folder: Path, log: list[dict[str, int | float]], first: int) -> None:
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


def write_curve(folder: Path, progress: Progress) -> None:
    figure = Figure((7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for column, label, style in (
        ("train_win_rate", "training (sampled moves)", "-"),
        ("evaluation_win_rate", "evaluation (best moves, held-out shuffles)", "o-"),
    ):
        rows = [row for row in progress.log if column in row]
        axes.plot([row["steps"] for row in rows], [row[column] for row in rows], style, label=label)
    axes.set(xlabel="steps", ylabel="games won", title=f"{progress.seconds / 60:.1f} minutes of training")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    write_if_possible(folder / "curve.png", picture.getvalue())
