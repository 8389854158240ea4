"""Writing a summary out: `summary.json`, `plot.png`, and one self-contained `report.html`."""

import base64
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2

from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.folder import GAMES_FILE
from yukon_experiments.benchmark.plots import plot
from yukon_experiments.benchmark.tables import notes, tables
from yukon_experiments.support.shell import command_line
from yukon_experiments.support.storage import write_atomically, write_json

REPORT_FILE = "report.html"


def _replay_command(deal: int | str, game: dict[str, Any]) -> str:
    file = Path(game["folder"]) / GAMES_FILE
    return command_line("watch", f"--replay={file}", f"--agent={game['stored_as']}", f"--deal={deal}")


def write_report(summary: Figures, out: Path) -> None:
    write_json(out / "summary.json", asdict(summary))
    picture = plot(summary)
    write_atomically(out / "plot.png", picture)
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    page = templates.get_template("report.html.jinja").render(
        summary=summary,
        tables=tables(summary),
        notes=notes(summary),
        picture=base64.b64encode(picture).decode(),
        replay_command=_replay_command,
    )
    write_atomically(out / REPORT_FILE, page.encode(errors="replace"))
