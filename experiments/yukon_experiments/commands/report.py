"""`yukon report`: summarise stored games."""

import sys
from argparse import ArgumentParser, Namespace

from yukon_experiments.benchmark.options import X_AXES
from yukon_experiments.commands import add_luck_argument, add_worker_arguments, whole
from yukon_experiments.support.typed import user_path


def add_report_arguments(parser: ArgumentParser) -> None:
    """Add the options that `bench` and `report` share, under the names of their Python keywords."""
    add = parser.add_argument_group("report options").add_argument
    text = "treat the agents whose labels match the glob pattern as training seeds of one method; may be repeated"
    add("--group", dest="groups", nargs=2, action="append", metavar=("NAME", "PATTERN"), help=text)
    text = "report only the agents and groups that match these glob patterns"
    add("--only", nargs="+", action="extend", metavar="PATTERN", help=text)
    add("--baseline", metavar="NAME", help="compare every agent with this one, instead of comparing all pairs")
    text = "the cost to plot win rates against; only time depends on the machine (default: time)"
    add("--x-axis", choices=X_AXES, default="time", help=text)
    text = "analyse this many lost games of each agent for their cause; 0 for none (default: up to 30)"
    add("--losses", type=whole, metavar="N", help=text)


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    parser.add_argument("folders", nargs="+", type=user_path, metavar="DIR", help="folders that `yukon bench` wrote")
    text = "where to write (default: the benchmark's folder, or results/report for several folders or a frozen one)"
    parser.add_argument("--out", type=user_path, metavar="DIR", help=text)
    parser.add_argument(
        "--label", nargs=2, action="append", metavar=("OLD", "NEW"), help="rename an agent in this report"
    )
    add_luck_argument(parser, "show what is stored")
    add_worker_arguments(parser)
    add_report_arguments(parser)


def run(arguments: Namespace) -> None:
    """Write the report and print it."""
    from yukon_experiments.benchmark.report import REPORT_FILE
    from yukon_experiments.benchmark.run import report, report_folder

    labels = dict(vars(arguments).pop("label") or ())
    print(report(**vars(arguments), labels=labels))
    print(f"Report: {report_folder(arguments.folders, arguments.out) / REPORT_FILE}", file=sys.stderr)
