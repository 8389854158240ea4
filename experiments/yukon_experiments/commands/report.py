import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from yukon_experiments.support.storage import claimed

_JOINT_REPORT = Path("results/report")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="folders that `yukon bench` wrote")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help=f"default: the one folder, or {_JOINT_REPORT} for several"
    )


def run(arguments: Namespace) -> None:
    from yukon_experiments.benchmark.report import REPORT_FILE, write_report
    from yukon_experiments.benchmark.summary import Summary

    summary = Summary.read(arguments.folders)
    out = arguments.out or (arguments.folders[0] if len(arguments.folders) == 1 else _JOINT_REPORT)
    print(summary)
    with claimed(out):
        write_report(summary, out)
    print(f"Report: {out / REPORT_FILE}", file=sys.stderr)
