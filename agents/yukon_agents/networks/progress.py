"""Reading how far a training run has come. Its checkpoint holds this, and `result.json` marks a finished run."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, BaseModel, Field, FiniteFloat, NonNegativeInt, ValidationError
from safetensors import SafetensorError, safe_open

from yukon_agents.stored import damaged
from yukon_env.errors import YukonError

CHECKPOINT_FILE, RESULT_FILE = "checkpoint.safetensors", "result.json"
LOG_COLUMNS = (
    *("steps", "seconds", "train_win_rate", "evaluation_win_rate", "episode_length"),
    *("learning_rate", "entropy", "approx_kl", "value_loss", "explained_variance"),
)
Seconds = Annotated[FiniteFloat, Field(ge=0)]
Row = dict[str, int | float]  # of the log, by column


def _checked_row(row: Row) -> Row:
    if not {"steps", "seconds"} <= row.keys() <= set(LOG_COLUMNS):
        raise ValueError("not a row of the log")
    return row


class Trained(BaseModel):
    """The cost of some training.

    Attributes:
        steps: The number of environment steps or, in imitation, of examples.
        seconds: The wall-clock time.
        cpu_seconds: The CPU time of all threads. It is unknown for a run that began before format 3.
        finished: Whether the run has reached the end of its budget.
    """

    steps: NonNegativeInt = 0
    seconds: Seconds = 0.0
    cpu_seconds: Seconds | None = None
    finished: bool = False


class Progress(Trained):
    """Everything that the training loop needs to resume, apart from the weights and the optimizer.

    Attributes:
        starts: How often the run was started or resumed.
        evaluations: How many of its scheduled evaluations are done.
        best_wins: The wins of the best evaluation, or -1 before the first.
        callbacks: The names of its callbacks.
        curriculum: Whether a callback has changed the training games.
        log: The rows of `progress.csv`.
    """

    starts: NonNegativeInt = Field(default=0, validation_alias=AliasChoices("starts", "sittings"))
    evaluations: NonNegativeInt = 0
    best_wins: int = -1
    callbacks: list[str] = []
    curriculum: bool = False
    log: list[Annotated[Row, AfterValidator(_checked_row)]] = []


def read_note(file: Path, name: str) -> str | None:
    """Return the metadata entry `name` from the header of a safetensors file, or None if it has no such entry.

    Raises:
        YukonError: If the file is missing or damaged.
    """
    if not file.is_file():
        raise YukonError(f"{file} is missing")
    try:
        with safe_open(file, "numpy") as stored:
            return (stored.metadata() or {}).get(name)
    except SafetensorError as error:
        raise damaged(file, error) from None


def read_progress(folder: Path) -> Progress:
    """Return the progress in the checkpoint of a run. Without a checkpoint, the run has not begun.

    Raises:
        YukonError: If the checkpoint is damaged.
    """
    file = folder / CHECKPOINT_FILE
    if not file.exists():
        return Progress(cpu_seconds=0)
    try:
        progress = Progress.model_validate_json(read_note(file, "progress") or "")
    except ValidationError as error:
        raise damaged(file, error) from None
    if any(row["steps"] > progress.steps for row in progress.log):  # with no steps, a resume would start afresh
        raise damaged(file, ValueError("it counts fewer steps than its log"))
    return progress


def read_training(folder: Path) -> Trained | None:
    """Return what the run in a folder has cost by itself, or None if the folder holds only weights.

    Raises:
        YukonError: If its result or checkpoint is damaged.
    """
    file = folder / RESULT_FILE
    if not file.exists():
        return Trained(**read_progress(folder).model_dump()) if (folder / CHECKPOINT_FILE).exists() else None
    try:
        return Trained.model_validate_json(file.read_bytes()).model_copy(update={"finished": True})
    except ValidationError as error:
        raise damaged(file, error) from None


def unfinished(weights: Path) -> str | None:
    """Return a warning that says from which step a file of weights is, if its run is unfinished, and otherwise None."""
    if (weights.parent / RESULT_FILE).exists() or not (weights.parent / CHECKPOINT_FILE).exists():
        return None
    try:
        progress = read_progress(weights.parent)
    except YukonError as error:  # the weights can play without the checkpoint
        return f"{weights.parent} is unfinished, and {error}"
    # Before format 3, the weights did not store their step, so it must be taken from the log.
    rates = [(row["evaluation_win_rate"], row["steps"]) for row in progress.log if "evaluation_win_rate" in row]
    by_log = max(rates)[1] if rates and weights.stem == "best" else progress.steps
    noted = read_note(weights, "steps")
    step = int(noted if noted and noted.isdecimal() else by_log)
    return (
        f"{weights.parent} is unfinished: it has trained for {max(progress.steps, step):,} steps, "
        f"and its {weights.stem} weights are from step {step:,}"
    )
