"""The files of a run's folder, and the check that training there would destroy nothing."""

from pathlib import Path

from yukon_agents.networks.progress import CHECKPOINT_FILE, RESULT_FILE, read_note, read_progress
from yukon_agents.networks.runs import CONFIG_FILE, read_config
from yukon_env import YukonError
from yukon_experiments.support.folders import FolderKind, check_folder

BEST_FILE, LATEST_FILE = "best.safetensors", "latest.safetensors"
LOG_FILE, CURVE_FILE = "progress.csv", "curve.png"
_EVENT_FILES = "tensorboard/events.out.tfevents." + 6 * "[0-9]"
RUN_FOLDER = FolderKind(
    "run",
    read_config,
    outputs=(LOG_FILE, CURVE_FILE),
    data=(CONFIG_FILE, CHECKPOINT_FILE, BEST_FILE, LATEST_FILE, _EVENT_FILES, RESULT_FILE),
)


def run_files(folder: Path) -> list[Path]:
    """Return the files in a folder that have the names of a run's files. Training leaves all others alone."""
    return [file for pattern in (*RUN_FOLDER.data, *RUN_FOLDER.outputs) for file in folder.glob(pattern)]


def _has_learned(folder: Path) -> bool:
    """Return whether the checkpoint or any weights in a folder are trained. If weights do not say, assume so."""
    weights = [file for file in (folder / BEST_FILE, folder / LATEST_FILE) if file.exists()]
    return read_progress(folder).steps > 0 or any(read_note(file, "steps") != "0" for file in weights)


def check_run_folder(folder: Path, resume: bool) -> None:
    """Check that training in a folder would replace neither trained weights nor a file of the user's.

    A new run may take the place of one that stopped before it had learned anything.

    Args:
        folder: The run's folder, which need not exist.
        resume: Whether the run in the folder is to be resumed.

    Raises:
        YukonError: If something would be lost.
    """
    names = [file.name for file in run_files(folder)]
    if names and not resume:
        try:
            read_config(folder)
        except YukonError:
            raise YukonError(f"a new run would replace {', '.join(names)} in {folder}: choose another --out") from None
    # The checkpoint is the first file that follows config.json, so a run with other files has had one.
    if CHECKPOINT_FILE not in names and set(names) - {CONFIG_FILE}:
        raise YukonError(
            f"the run in {folder} has no {CHECKPOINT_FILE}, so it cannot be resumed. "
            f"To train on from its weights, use --start-from {folder} with another --out"
        )
    if not resume and _has_learned(folder):
        raise YukonError(f"{folder} already holds a run: continue it with --resume, or choose another --out")
    check_folder(folder, RUN_FOLDER)
