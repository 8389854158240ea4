import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from yukon_agents.loading import BUILT_IN
from yukon_experiments.support.shell import command_line
from yukon_experiments.support.typed import user_path
from yukon_experiments.training.config import TrainConfig, overridden, read_recipe
from yukon_experiments.training.settling import settle

_FIELDS = TrainConfig.__pydantic_fields__  # type: ignore[attr-defined]


def add_settings(parser: ArgumentParser) -> None:
    """A flag for each field of `TrainConfig`, and one for a recipe."""
    parser.add_argument("--config", type=user_path, metavar="FILE", help="a TOML recipe; flags override it")
    for name, field in _FIELDS.items():
        default = ",".join(map(str, field.default)) if isinstance(field.default, tuple) else field.default
        text = field.description + (f" (default: {default})" if isinstance(default, str | int | float) else "")
        kind: dict[str, Any] = {"action": BooleanOptionalAction} if field.annotation is bool else {"metavar": "X"}
        parser.add_argument(f"--{name.replace('_', '-')}", default=SUPPRESS, help=text, **kind)


def given_settings(arguments: Namespace) -> dict[str, Any]:
    """Those of the recipe and the flags, not checked yet."""
    settings = read_recipe(arguments.config) if arguments.config else {}
    return overridden(settings, {name: value for name, value in vars(arguments).items() if name in _FIELDS})


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--resume", action="store_true", help="go on with the run in --out, for longer if you like")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    config = settle(given_settings(arguments), arguments.resume)

    from yukon_experiments.training.run import train  # only now: torch takes seconds to import

    try:
        result = train(config, arguments.resume)
    except KeyboardInterrupt:
        print(f"To go on: {command_line('train', '--out', config.out, '--resume')}", file=sys.stderr)
        raise
    agent = f"./{config.out}" if str(config.out) in BUILT_IN else config.out
    print(result)
    print(f"Watch it play: {command_line('watch', '--agent', agent)}")
