"""What `bench` and `report` return."""

from typing import Any

from yukon_experiments.benchmark import findings, plots, tables
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.support.pages import Report
from yukon_experiments.support.tabulating import Table


class Summary(Figures, Report):
    """A benchmark's figures. Printing it gives the findings and tables, and a notebook shows the plot too."""

    picture_text = "Win rate against time a game, with a curve or point for each agent, under the ceiling"

    def findings(self) -> list[str]:
        return findings.findings(self)

    def tables(self) -> list[Table]:
        return tables.tables(self)

    def notes(self) -> list[str]:
        return findings.notes(self)

    def rows(self) -> list[dict[str, Any]]:
        return tables.agent_rows(self)

    def picture(self) -> dict[str, bytes]:
        return plots.plot(self)
