import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from yukon_agents.loading import BUILT_IN
from yukon_agents.networks.runs import read_settings
from yukon_experiments.support.intervals import rate_text
from yukon_experiments.support.shell import command_line
from yukon_experiments.support.typed import user_path
from yukon_experiments.training.config import TrainConfig, following, make_config, overridden, read_recipe

_FIELDS = TrainConfig.__pydantic_fields__  # type: ignore[attr-defined]


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument("--config", type=user_path, metavar="FILE", help="a TOML recipe; flags override it")
    for name, field in _FIELDS.items():
        default = ",".join(map(str, field.default)) if isinstance(field.default, tuple) else field.default
        text = field.description + (f" (default: {default})" if isinstance(default, str | int | float) else "")
        kind: dict[str, Any] = {"action": BooleanOptionalAction} if field.annotation is bool else {"metavar": "X"}
        parser.add_argument(f"--{name.replace('_', '-')}", default=SUPPRESS, help=text, **kind)


def given_settings(arguments: Namespace) -> dict[str, Any]:
    settings = read_recipe(arguments.config) if arguments.config else {}
    return overridden(settings, {name: value for name, value in vars(arguments).items() if name in _FIELDS})


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--resume", action="store_true", help="go on with the run in --out, for longer if you like")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    settings = given_settings(arguments)
    if arguments.resume and isinstance(settings.get("out"), str):
        settings = overridden(read_settings(user_path(settings["out"])).model_dump(), settings)
    elif isinstance(settings.get("start_from"), str):
        settings = following(user_path(settings["start_from"]), settings)
    config = make_config(settings)

    from yukon_experiments.training.run import train  # only now: torch takes seconds to import

    try:
        result = train(config, arguments.resume)
    except KeyboardInterrupt:
        print(f"To go on: {command_line('train', '--out', config.out, '--resume')}", file=sys.stderr)
        raise
    agent = f"./{config.out}" if str(config.out) in BUILT_IN else config.out
    print(f"Trained for {result.steps:,} steps in {result.seconds / 60:.1f} minutes.")
    print(f"It wins {rate_text(result.wins, result.games)} of {result.games:,} fresh shuffles.")
    print(f"Watch it play: {command_line('watch', '--agent', agent)}")
