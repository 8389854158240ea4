"""`yukon sweep`: train and compare settings over several seeds."""

import sys
from argparse import ArgumentParser, Namespace

from yukon_env import YukonError
from yukon_experiments.commands import add_luck_argument, add_worker_arguments, whole
from yukon_experiments.commands.train import add_settings, given_settings
from yukon_experiments.support.typed import parse_vary, user_path


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    text = "a setting of train and the values to try; with several settings, every combination is run"
    parser.add_argument("--vary", nargs="+", action="extend", default=[], metavar="NAME=A,B", help=text)
    text = "the number of runs for each combination, with seeds counting up from --seed (default: %(default)s)"
    parser.add_argument("--seeds", type=whole, default=3, metavar="N", help=text)
    text = "the deals that every trained agent plays (default: %(default)s)"
    parser.add_argument("--deals", default="1-1000", metavar="FIRST-LAST", help=text)
    add_luck_argument(parser, "the folder's setting, or else quick")
    add_worker_arguments(parser)
    parser.add_argument("--resume", action="store_true", help="has no effect, because a sweep always resumes")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    """Run the sweep and print its comparison. Raise `YukonError` afterwards if any run failed."""
    from yukon_experiments.support.pages import REPORT_FILE
    from yukon_experiments.sweeps.run import sweep

    settings = given_settings(arguments)
    if not isinstance(settings.get("out"), str):
        raise YukonError("out is required: give --out")
    own = {name: getattr(arguments, name) for name in ("deals", "seeds", "luck", "workers", "scheduler")}
    if clash := own.keys() & settings.keys():
        raise YukonError(f"{clash.pop()} cannot be set in a recipe: give it as a flag")
    print(summary := sweep(parse_vary(arguments.vary), **own, **settings))
    print(f"Report: {user_path(settings['out']) / REPORT_FILE}", file=sys.stderr)
    if summary.failures:
        runs = len(summary.failures) + sum(len(setting["runs"]) for setting in summary.settings.values())
        raise YukonError(f"{len(summary.failures)} of {runs} runs failed; the report has the others")
