"""Training, benchmarks, the viewer, the browser game and the `yukon` command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from yukon_experiments.benchmark.run import bench, report
    from yukon_experiments.games.imitation import demonstration
    from yukon_experiments.sweeps.run import sweep
    from yukon_experiments.training.adapter import SB3VecEnv
    from yukon_experiments.training.config import TrainConfig
    from yukon_experiments.training.run import train

__all__ = ["SB3VecEnv", "TrainConfig", "bench", "demonstration", "report", "sweep", "train"]

# Imported on first use: torch alone takes seconds, and `yukon --help` needs none of this.
_HOMES = {
    "SB3VecEnv": "training.adapter",
    "TrainConfig": "training.config",
    "bench": "benchmark.run",
    "demonstration": "games.imitation",
    "report": "benchmark.run",
    "sweep": "sweeps.run",
    "train": "training.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
