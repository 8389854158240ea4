"""Completing the settings that a user gave, from defaults and from earlier runs, and checking them as a whole."""

from contextlib import suppress
from os import PathLike
from pathlib import Path

from yukon_agents.networks.modules import is_class_name
from yukon_agents.networks.runs import read_settings
from yukon_env.errors import YukonError
from yukon_env.observations.registry import registered
from yukon_experiments.games.recordings import read_header
from yukon_experiments.support.differences import require_same
from yukon_experiments.support.typed import user_path
from yukon_experiments.training.config import Settings, TrainConfig, make_config, overridden

HARDWARE_SETTINGS = ("device", "threads")
NEW_RUN_ADVICE = "To train on with other settings, start a new run with --start-from"
_FREE_ON_RESUME = (*HARDWARE_SETTINGS, "minutes", "steps", "evaluations")
_PPO_SETTINGS = ("face_down", "end_dead_ends", "epochs", "overlap", "gamma", "gae_lambda", "clip_range", "entropy")


def _inherited(parent: Path, settings: Settings) -> Settings:
    """Return the values that settings which are not given take from the `start_from` run."""
    earlier = read_settings(parent)
    given = {name: value for name, value in settings.items() if value != "auto"}
    kept = ["ranks"]
    if given.get("observation", earlier.observation) in (earlier.observation, earlier.observation.removesuffix("-v1")):
        kept += ["observation", "actions"]
        if given.get("policy", earlier.policy) == earlier.policy:
            kept += ["policy", "hidden"]
            if earlier.policy not in ("scorer", "mlp") and not given.get("imitate"):
                kept.append("reward")  # which decides whether the critic's output goes through a sigmoid
    return {name: getattr(earlier, name) for name in kept if name not in given}


def _folder(settings: Settings, name: str) -> Path | None:
    value = settings.get(name)
    return user_path(value) if isinstance(value, str | PathLike) else None


def _explicit(settings: Settings) -> TrainConfig:
    config = make_config(settings)
    return make_config(config.settled() | {"out": config.out})


def _with_inherited(settings: Settings) -> Settings:
    with suppress(YukonError, OSError):  # `train` reports what is wrong with a folder, once the settings are valid
        if "ranks" not in settings and (recording := _folder(settings, "imitate")):
            settings = settings | {"ranks": read_header(recording).rules.ranks}
        if parent := _folder(settings, "start_from"):
            settings = settings | _inherited(parent, settings)
    return settings


def complete(settings: Settings) -> TrainConfig:
    """Return the config of a new run, with no setting left to a default. Unlike `settle`, it allows idle settings.

    Raises:
        YukonError: If a setting is invalid.
    """
    return _explicit(_with_inherited(settings))


def idle_settings(config: TrainConfig) -> dict[str, str]:
    """Return the settings that have no effect in a run with this config, each with the reason."""
    idle = {}
    if config.rollout == 1:
        idle["gae_lambda"] = "a rollout has only one step"
    if is_class_name(config.policy):
        idle["hidden"] = f"{config.policy} makes its own layers; pass options to it as module:Class@option=value"
    if not registered(config.observation).rows:
        idle["guesses"] = f"the observation {config.observation} does not use guesses"
    if config.actions != "moves":
        idle["mask_repeats"] = "a plan never leads to an earlier position"
    if config.imitate:
        idle |= dict.fromkeys(_PPO_SETTINGS, "it is for PPO, and this run imitates")
    return idle


def _settle_new(settings: Settings) -> TrainConfig:
    """Refuse a setting that has no effect, since the run would be reported as a test of it.

    Its default value is allowed, and so is the value that the `start_from` run had.
    """
    settings = _with_inherited(settings)
    config = _explicit(settings)
    idle, values = idle_settings(config), config.settled()
    defaults = make_config({name: value for name, value in settings.items() if name not in idle}).settled()
    parent = read_settings(config.start_from).model_dump() if config.start_from else {}
    for name, reason in idle.items():
        if values[name] not in (defaults[name], parent.get(name)):
            raise YukonError(f"{name} would have no effect, so leave it out: {reason}")
    rollout_steps = config.games * config.rollout
    if config.batch_size > rollout_steps and not config.imitate:
        raise YukonError(
            f"batch_size {config.batch_size} is more than games times rollout, {rollout_steps}: "
            "lower it, or raise one of those"
        )
    return config


def settle(settings: Settings, resume: bool = False) -> TrainConfig:
    """Return the config that `train` will use, with no setting left to a default.

    Args:
        settings: The fields of `TrainConfig` that the user gave, by name.
        resume: Whether to take the other settings from the run in the folder `out`.

    Raises:
        YukonError: If a setting is invalid, would have no effect, or would change the run that is resumed.
    """
    folder = _folder(settings, "out")
    if not (resume and folder):
        return _settle_new(settings)
    stored = read_settings(folder).model_dump()
    given = {name: value for name, value in settings.items() if value != "auto" or name == "device"}
    config = _explicit(overridden(stored, given))
    fixed = {name: value for name, value in config.settled().items() if name not in _FREE_ON_RESUME}
    require_same(str(config.out), stored, fixed, NEW_RUN_ADVICE)
    return config
