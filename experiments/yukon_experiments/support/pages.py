"""What the reports of benchmarks and of sweeps share: they print, show in a notebook, and are written as files."""

import base64
from abc import ABC, abstractmethod
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2

from yukon_experiments.support.storage import write_atomically, write_if_possible, write_json
from yukon_experiments.support.tabulating import Table, as_csv, as_latex, as_markdown, printable

REPORT_FILE = "report.html"
SHARED_FILES = ("summary.json", "results.csv", "results.tex", REPORT_FILE)


def rendered(template: str, **content: Any) -> str:
    """A template's HTML, in which all `content` stays text. `template` is a path within the package."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parents[1]), autoescape=True)
    return templates.get_template(template).render(**content)


def code_text(versions: dict[str, str]) -> str:
    """Such as `yukon 0.3.0 (commit 1a2b3c4)`, from what `provenance.versions` gave."""
    commit, dash, dirty = versions.get("commit", "").partition("-")
    return f"yukon {versions.get('yukon', '?')}" + f" (commit {commit[:7]}{dash}{dirty})" * bool(commit)


def together_text(comparisons: int) -> list[str]:
    """The sentence that follows joint intervals, if there are several."""
    line = f"Those intervals of leads are widened, so that all {comparisons:,} comparisons hold together at 95%."
    return [line] * (comparisons > 1)


class Report(ABC):
    """The base of a dataclass of figures."""

    picture_text = ""  # for readers who cannot see the picture

    @abstractmethod
    def findings(self) -> list[str]:
        """The sentences that open the report."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The tables for people."""

    @abstractmethod
    def notes(self) -> list[str]:
        """The sentences that close it."""

    @abstractmethod
    def rows(self) -> list[dict[str, Any]]:
        """The rows of `results.csv`."""

    @abstractmethod
    def picture(self) -> dict[str, bytes]:
        """The picture, as "png" and "pdf"."""

    def __str__(self) -> str:
        opening, closing = ("\n".join(map(printable, lines)) for lines in (self.findings(), self.notes()))
        return "\n\n".join(filter(None, (opening, as_markdown(self.tables()), closing)))

    def _html(self, template: str, png: bytes, **content: Any) -> str:
        return rendered(template, summary=self, picture=base64.b64encode(png).decode(), **content)

    def _repr_html_(self) -> str:
        return self._html("support/summary.html.jinja", self.picture()["png"])

    def write(self: Any, out: Path, picture_name: str, template: str, **content: Any) -> None:
        """Write `SHARED_FILES` and the picture. The template extends support/report.html.jinja, and gets `content`."""
        write_json(out / "summary.json", asdict(self))
        for kind, picture in (pictures := self.picture()).items():
            write_if_possible(out / f"{picture_name}.{kind}", picture)
        write_if_possible(out / "results.csv", as_csv(self.rows()))
        write_if_possible(out / "results.tex", as_latex(self.tables()))
        write_atomically(out / REPORT_FILE, self._html(template, pictures["png"], **content))
