"""What the reports of benchmarks and sweeps share: they print, display in a notebook, and are written as files."""

import base64
import functools
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from yukon_env.rules import DEALT_FACE_DOWN, Rules
from yukon_experiments.support.storage import write_atomically, write_if_possible, write_json
from yukon_experiments.support.tabulating import Row, Table, as_csv, as_latex, as_markdown, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REPORT_FILE = "report.html"
SHARED_FILES = ("summary.json", "results.csv", "results.tex", REPORT_FILE)


def code_text(versions: dict[str, str]) -> str:
    """Format the result of `provenance.versions`, as in `yukon 0.3.0 (commit 1a2b3c4)`."""
    commit, dash, dirty = versions.get("commit", "").partition("-")
    release = f"yukon {versions.get('yukon', '?')}"
    return f"{release} (commit {commit[:7]}{dash}{dirty})" if commit else release


def rules_text(rules: Rules) -> str:
    """Describe the rules in words that can follow "Played"."""
    text = f"Mini Yukon ({rules.ranks} ranks) " if rules.is_mini else ""
    text += f"{'with' if rules.foundation_return else 'without'} returns from the foundations"
    if rules.face_down != DEALT_FACE_DOWN:
        text += f" and at most {rules.face_down} face-down cards per column"
    return text


class Report(ABC):
    """The base class of a dataclass of results, whose fields are written to `summary.json`."""

    plot_description = ""  # the plot's alternative text

    @abstractmethod
    def findings(self) -> list[str]:
        """Return the lines that open the report."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """Return the tables of the page, the terminal and `results.tex`."""

    @abstractmethod
    def notes(self) -> list[str]:
        """Return the lines that close the report."""

    @abstractmethod
    def rows(self) -> list[Row]:
        """Return the rows of `results.csv`."""

    @abstractmethod
    def draw(self, figure: "Figure", narrow: bool = False) -> None:
        """Draw the plot on an empty Matplotlib `figure`. With `narrow`, lay it out for a phone."""

    def __str__(self) -> str:
        opening, closing = ("\n".join(map(printable, lines)) for lines in (self.findings(), self.notes()))
        return "\n\n".join(filter(None, (opening, as_markdown(self.tables()), closing)))

    def _images(self, *formats: str, narrow: bool = False) -> dict[str, bytes]:
        from yukon_experiments.support.charts import images

        return images(functools.partial(self.draw, narrow=narrow), *formats)

    def _html(self, template: str, **content: object) -> str:
        """Render a template of this package. All `content` is escaped."""
        templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parents[1]), autoescape=True)
        templates.filters["as_url"] = lambda png: f"data:image/png;base64,{base64.b64encode(png).decode()}"
        return templates.get_template(template).render(summary=self, **content)

    def _repr_html_(self) -> str:
        return self._html("support/summary.html.jinja", plot=self._images("png")["png"])

    def write(self, out: Path, plot_name: str, template: str, **content: object) -> None:
        """Write `SHARED_FILES` and the plot.

        Args:
            out: The folder to write into.
            plot_name: The name of the plot's PNG and PDF files, without the suffix.
            template: The page's template, which extends `support/report.html.jinja`.
            **content: Further variables of the template.
        """
        write_json(out / "summary.json", vars(self))
        plots = self._images("png", "pdf")
        for kind, plot in plots.items():
            write_if_possible(out / f"{plot_name}.{kind}", plot)
        write_if_possible(out / "results.csv", as_csv(self.rows()))
        write_if_possible(out / "results.tex", as_latex(self.tables()))
        narrow_plot = self._images("png", narrow=True)["png"]
        write_atomically(out / REPORT_FILE, self._html(template, plot=plots["png"], narrow_plot=narrow_plot, **content))
