import sys
from argparse import ArgumentParser, Namespace

from yukon_env import YukonError
from yukon_experiments.commands import add_luck_argument, add_worker_arguments, whole
from yukon_experiments.commands.train import add_settings, given_settings
from yukon_experiments.support.typed import parse_vary, user_path


def add_arguments(parser: ArgumentParser) -> None:
    text = "a flag of train, and its values; with several, every combination is run"
    parser.add_argument("--vary", nargs="+", action="extend", default=[], metavar="NAME=A,B", help=text)
    parser.add_argument("--seeds", type=whole, default=3, metavar="N", help="from --seed on (default: %(default)s)")
    parser.add_argument("--deals", default="1-1000", metavar="FIRST-LAST", help="for each run (default: %(default)s)")
    add_luck_argument(parser, "as the folder has it, else quick")
    add_worker_arguments(parser)
    parser.add_argument("--resume", action="store_true", help="changes nothing: a sweep always resumes")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    from yukon_experiments.support.pages import REPORT_FILE
    from yukon_experiments.sweeps.run import sweep

    settings = given_settings(arguments)
    if not isinstance(settings.get("out"), str):
        raise YukonError("out is required: give --out")
    own = {name: getattr(arguments, name) for name in ("deals", "seeds", "luck", "workers", "scheduler")}
    if clash := own.keys() & settings.keys():
        raise YukonError(f"{clash.pop()} is no setting of a recipe: give it as a flag")
    print(summary := sweep(parse_vary(arguments.vary), **own, **settings))
    print(f"Report: {user_path(settings['out']) / REPORT_FILE}", file=sys.stderr)
    if summary.failures:
        runs = len(summary.failures) + sum(len(setting["runs"]) for setting in summary.settings.values())
        raise YukonError(f"{len(summary.failures)} of {runs} runs failed; the report has the others")
