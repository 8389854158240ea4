import sys
from argparse import ArgumentParser, Namespace

from yukon_experiments.commands import add_losses_argument, add_luck_argument, add_worker_arguments
from yukon_experiments.support.typed import user_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=user_path, metavar="DIR", help="folders that `yukon bench` wrote")
    text = "default: the one folder; results/report for several, or for a frozen one"
    parser.add_argument("--out", type=user_path, metavar="DIR", help=text)
    parser.add_argument(
        "--label", nargs=2, action="append", metavar=("OLD", "NEW"), help="rename an agent in this report"
    )
    add_losses_argument(parser)
    add_luck_argument(parser, "show what is stored")
    add_worker_arguments(parser)


def run(arguments: Namespace) -> None:
    from yukon_experiments.benchmark.report import REPORT_FILE
    from yukon_experiments.benchmark.run import report, report_folder

    labels = dict(vars(arguments).pop("label") or ())
    print(report(**vars(arguments), labels=labels))
    print(f"Report: {report_folder(arguments.folders, arguments.out) / REPORT_FILE}", file=sys.stderr)
