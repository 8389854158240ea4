"""How far a training run has come. Its checkpoint holds this, and `result.json` marks a run that is finished."""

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
Row = dict[str, int | float]


def _checked_row(row: Row) -> Row:
    if not {"steps", "seconds"} <= row.keys() <= set(LOG_COLUMNS):
        raise ValueError("not a row of the log")
    return row


class Trained(BaseModel):
    """What a run has cost: itself, without its teacher or a run that it started from."""

    steps: NonNegativeInt = 0
    seconds: Seconds = 0.0  # by the clock
    cpu_seconds: Seconds | None = None  # of all threads; a run that began before format 3 does not know
    finished: bool = False


class Progress(Trained):
    """All that the training loop needs to go on, besides the weights and the optimiser."""

    # The first start, and each resume.
    starts: NonNegativeInt = Field(default=0, validation_alias=AliasChoices("starts", "sittings"))
    evaluations: NonNegativeInt = 0
    best_wins: int = -1
    callbacks: list[str] = []  # their names
    curriculum: bool = False  # whether they have changed the training games
    log: list[Annotated[Row, AfterValidator(_checked_row)]] = []


def _note(file: Path, name: str) -> str | None:
    """From the header of a safetensors file."""
    if not file.is_file():
        raise YukonError(f"{file} is missing")
    try:
        with safe_open(file, "numpy") as stored:
            return (stored.metadata() or {}).get(name)
    except SafetensorError as error:
        raise damaged(file, error) from None


def read_progress(folder: Path) -> Progress:
    """From the checkpoint of the run in this folder."""
    if not (file := folder / CHECKPOINT_FILE).exists() and not (folder / "latest.safetensors").exists():
        return Progress(cpu_seconds=0)  # stopped before its first checkpoint
    try:
        progress = Progress.model_validate_json(_note(file, "progress") or "")
    except ValidationError as error:
        raise damaged(file, error) from None
    if any(row["steps"] > progress.steps for row in progress.log):  # with no steps, a resume would start afresh
        raise damaged(file, ValueError("it counts fewer steps than its log"))
    return progress


def read_training(folder: Path) -> Trained | None:
    """None if the folder holds weights alone, as a shipped agent's does."""
    if not (file := folder / RESULT_FILE).exists():
        return Trained(**read_progress(folder).model_dump()) if (folder / CHECKPOINT_FILE).exists() else None
    try:
        return Trained.model_validate_json(file.read_bytes()).model_copy(update={"finished": True})
    except ValidationError as error:
        raise damaged(file, error) from None


def unfinished(weights: Path) -> str | None:
    """For a file of weights from a run that is not finished: a sentence that says so, and how old they are."""
    if (weights.parent / RESULT_FILE).exists() or not (weights.parent / CHECKPOINT_FILE).exists():
        return None
    try:
        progress = read_progress(weights.parent)
    except YukonError as error:  # the weights play without it
        return f"{weights.parent} is unfinished, and {error}"
    # Before format 3, only the log tells the step.
    rates = [(row["evaluation_win_rate"], row["steps"]) for row in progress.log if "evaluation_win_rate" in row]
    by_log, noted = max(rates)[1] if rates and weights.stem == "best" else progress.steps, _note(weights, "steps")
    step = int(noted if noted and noted.isdecimal() else by_log)
    return (
        f"{weights.parent} is unfinished: it has trained for {max(progress.steps, step):,} steps, "
        f"and its {weights.stem} weights are from step {step:,}"
    )
