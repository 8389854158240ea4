"""From the settings that a user gave to all those of a run: what an earlier run decides, and what is refused."""

from os import PathLike
from pathlib import Path
from typing import Any

from yukon_agents.networks.modules import is_class_name
from yukon_agents.networks.progress import read_progress
from yukon_agents.networks.runs import read_settings
from yukon_env.errors import YukonError
from yukon_env.observations.registry import registered
from yukon_experiments.support.sameness import require_same
from yukon_experiments.support.typed import user_path
from yukon_experiments.training.config import TrainConfig, make_config, overridden

MAY_CHANGE = ("device", "threads")  # on a resume


def _following(earlier_run: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """With the network of a run that is started from, in all that the settings leave unsaid."""
    try:
        earlier = read_settings(earlier_run)
    except (YukonError, OSError):  # `train` says what is wrong with the folder
        return settings
    given = {name: value for name, value in settings.items() if value != "auto"}
    names = earlier.observation, earlier.observation.removesuffix("-v1")
    if given.get("observation", earlier.observation) not in names:
        return settings
    kept = ["observation", "actions"]
    if given.get("policy", earlier.policy) == earlier.policy:
        kept += ["policy", "hidden"]
        if earlier.policy not in ("scorer", "mlp") and not given.get("imitate"):
            kept.append("reward")  # which decides whether the critic is squashed
    return settings | {name: getattr(earlier, name) for name in kept if name not in given}


def idle_settings(config: TrainConfig) -> dict[str, str]:
    """The settings that would do nothing, each with the reason."""
    idle = {}
    if config.rollout == 1:
        idle["gae_lambda"] = "a rollout has one step"
    if is_class_name(config.policy):
        idle["hidden"] = f"{config.policy} makes its own layers; give it options as module:Class@option=value"
    if not registered(config.observation).rows:
        idle["guesses"] = f"the observation {config.observation} has no features from guesses"
    if config.actions != "moves":
        idle["mask_repeats"] = "a plan never leads to an earlier position"
    if config.imitate:
        of_ppo = "face_down", "end_dead_ends", "epochs", "gamma", "gae_lambda", "clip_range", "entropy"
        idle |= dict.fromkeys(of_ppo, "it is for PPO, and this run imitates")
    return idle


def _require_no_idle(config: TrainConfig, asked: dict[str, Any]) -> None:
    """A default does no harm, nor does what the run that is started from had."""
    idle, given = idle_settings(config), config.settled()
    usual = make_config({name: value for name, value in asked.items() if name not in idle}).settled()
    earlier = read_settings(config.start_from).model_dump() if config.start_from else {}
    for name, reason in idle.items():
        if given[name] not in (usual[name], earlier.get(name)):
            raise YukonError(f"{name} would do nothing: {reason}")
    if config.batch_size > (steps := config.games * config.rollout):
        raise YukonError(f"batch_size {config.batch_size} is more than games times rollout, {steps}")


def _require_same_run(config: TrainConfig, stored: dict[str, Any]) -> None:
    """Its budget may grow beyond the stored one or, in the other unit, beyond what the run has used."""
    progress = read_progress(config.out)
    if config.steps:
        longer = config.steps > (stored.get("steps") or progress.steps)
    else:
        longer = (config.minutes or 0) > (stored.get("minutes") or progress.seconds / 60)
    free = *MAY_CHANGE, *("minutes", "steps") * longer
    asked = {name: value for name, value in config.settled().items() if name not in free}
    advice = "Its budget may only grow; to train on under other settings, start a new run with --start-from"
    require_same(str(config.out), stored, asked, advice)


def settle(settings: dict[str, Any], resume: bool = False) -> TrainConfig:
    """The config that `train` will use, with nothing left to a default. It raises for whatever `train` would refuse.

    With `resume`, whatever is unsaid is as the run in `out` has it, and nothing else may differ.
    """
    earlier, stored = settings.get("out" if resume else "start_from"), dict[str, Any]()
    if isinstance(earlier, str | PathLike) and resume:
        stored = read_settings(user_path(earlier)).model_dump()
        settings = overridden(
            stored, {name: value for name, value in settings.items() if value != "auto" or name == "device"}
        )
    elif isinstance(earlier, str | PathLike):
        settings = _following(user_path(earlier), settings)
    config = make_config(settings)
    config = make_config(config.settled() | {"out": config.out})
    if resume:
        _require_same_run(config, stored)
    else:
        _require_no_idle(config, settings)
    return config
