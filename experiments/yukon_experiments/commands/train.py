"""`yukon train`: train an agent by PPO or by imitation."""

import inspect
import re
import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace

from yukon_agents.loading import BUILT_IN
from yukon_agents.networks.runs import read_settings
from yukon_env import YukonError
from yukon_experiments.support.differences import differences
from yukon_experiments.support.shell import command_line
from yukon_experiments.support.typed import user_path
from yukon_experiments.training.config import Settings, TrainConfig, overridden, read_recipe
from yukon_experiments.training.settling import settle

_FIELDS = TrainConfig.__pydantic_fields__  # type: ignore[attr-defined]


def _descriptions() -> dict[str, str]:
    """Return the text for each setting from the docstring of `TrainConfig`, so that it is written only once."""
    entries = re.findall(r"^ {4}(\w+): (.+(?:\n {8}.+)*)", inspect.getdoc(TrainConfig) or "", re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}


def add_settings(parser: ArgumentParser) -> None:
    """Add a flag for each field of `TrainConfig`, and `--config` for a recipe."""
    parser.add_argument("--config", type=user_path, metavar="FILE", help="A TOML file of settings. Flags override it.")
    descriptions = _descriptions()
    for name, field in _FIELDS.items():
        flag, text = f"--{name.replace('_', '-')}", descriptions.get(name, "")
        default = ",".join(map(str, field.default)) if isinstance(field.default, tuple) else field.default
        if isinstance(default, str | int | float):
            text += f" Default: {default}."
        if field.annotation is bool:
            parser.add_argument(flag, default=SUPPRESS, help=text, action=BooleanOptionalAction)
        else:
            parser.add_argument(flag, default=SUPPRESS, help=text, metavar="X")
    text = "The same as --no-foundation-return."
    parser.add_argument("--no-return", dest="foundation_return", default=SUPPRESS, action="store_false", help=text)


def given_settings(arguments: Namespace) -> Settings:
    """Return the settings of the recipe and the flags, which are not checked yet."""
    settings = read_recipe(arguments.config) if arguments.config else {}
    return overridden(settings, {name: value for name, value in vars(arguments).items() if name in _FIELDS})


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    text = "Continue the run in --out. You may give it another budget, with --minutes or --steps."
    parser.add_argument("--resume", action="store_true", help=text)
    add_settings(parser)


def _has_begun(config: TrainConfig) -> bool:
    """Return whether the run's folder stores these settings, so that a plain `--resume` would continue with them."""
    try:
        return not differences(read_settings(config.out).model_dump(), config.settled())
    except YukonError:
        return False


def run(arguments: Namespace) -> None:
    """Train, and print the result and the command that shows the agent playing."""
    config = settle(given_settings(arguments), arguments.resume)
    try:
        from yukon_experiments.training.run import train  # only now, because torch takes seconds to import

        result = train(config, arguments.resume)
    except KeyboardInterrupt:
        if _has_begun(config):
            print(f"To continue: {command_line('train', '--out', config.out, '--resume')}", file=sys.stderr)
        else:
            print("Training had not begun. To start it, run the same command again.", file=sys.stderr)
        raise
    watch = ["watch", "--agent", f"./{config.out}" if str(config.out) in BUILT_IN else config.out]
    if config.rules.is_mini:
        watch += ["--ranks", str(config.ranks)]
    if not config.foundation_return:
        watch.append("--no-return")
    print(result)
    print(f"Watch it play: {command_line(*watch)}")
