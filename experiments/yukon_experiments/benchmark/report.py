"""Writing a summary out: for programs, for a paper, and as one page."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.findings import findings, notes
from yukon_experiments.benchmark.folder import GAMES_FILE
from yukon_experiments.benchmark.plots import plot_files
from yukon_experiments.benchmark.tables import agent_rows, pair_rows, tables
from yukon_experiments.support.pages import REPORT_FILE as REPORT_FILE
from yukon_experiments.support.pages import write_page
from yukon_experiments.support.shell import command_line
from yukon_experiments.support.storage import write_if_possible, write_json
from yukon_experiments.support.tabulating import as_csv, as_latex

REPORT_FILES = ("summary.json", "plot.png", "plot.pdf", "results.csv", "pairs.csv", "results.tex", REPORT_FILE)


def _replay_command(deal: int | str, game: dict[str, Any], command: str = "watch") -> str:
    file = Path(game["folder"]) / GAMES_FILE
    return command_line(command, f"--replay={file}", f"--agent={game['stored_as']}", f"--deal={deal}")


def write_report(summary: Figures, out: Path) -> None:
    write_json(out / "summary.json", asdict(summary))
    pictures = plot_files(summary)
    for name, content in {
        "plot.png": pictures["png"],
        "plot.pdf": pictures["pdf"],
        "results.csv": as_csv(agent_rows(summary)),
        "pairs.csv": as_csv(pair_rows(summary)),
        "results.tex": as_latex(tables(summary)).encode(),
    }.items():
        write_if_possible(out / name, content)
    write_page(
        out,
        "benchmark/report.html.jinja",
        pictures["png"],
        title="Yukon benchmark",
        picture_text="Win rates under the ceiling, and strength against time",
        findings=findings(summary),
        tables=tables(summary),
        notes=notes(summary),
        summary=summary,
        replay_command=_replay_command,
    )
