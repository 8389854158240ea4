"""Training, benchmarks, the viewer, the browser game and the `yukon` command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from yukon_experiments.benchmark.run import bench, report
    from yukon_experiments.games.imitation import demonstration
    from yukon_experiments.games.recordings import record, recorded_games
    from yukon_experiments.integrations.minari_export import export_minari
    from yukon_experiments.integrations.stable_baselines import SB3VecEnv
    from yukon_experiments.sweeps.run import sweep
    from yukon_experiments.training.card_net import CardNet
    from yukon_experiments.training.card_policy import CardNetPolicy
    from yukon_experiments.training.config import TrainConfig
    from yukon_experiments.training.run import Training, train
    from yukon_experiments.web.notebook import watch

__all__ = [
    "CardNet",
    "CardNetPolicy",
    "SB3VecEnv",
    "TrainConfig",
    "Training",
    "bench",
    "demonstration",
    "export_minari",
    "record",
    "recorded_games",
    "report",
    "sweep",
    "train",
    "watch",
]

# Imported on first use: torch alone takes seconds, and `yukon --help` needs none of this.
_HOMES = {
    "CardNet": "training.card_net",
    "CardNetPolicy": "training.card_policy",
    "SB3VecEnv": "integrations.stable_baselines",
    "TrainConfig": "training.config",
    "Training": "training.run",
    "bench": "benchmark.run",
    "demonstration": "games.imitation",
    "export_minari": "integrations.minari_export",
    "record": "games.recordings",
    "recorded_games": "games.recordings",
    "report": "benchmark.run",
    "sweep": "sweeps.run",
    "train": "training.run",
    "watch": "web.notebook",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
