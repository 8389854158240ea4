"""`Summary`: the result of `bench` and `report`."""

from typing import TYPE_CHECKING

from yukon_experiments.benchmark import findings, tables
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.support.pages import Report
from yukon_experiments.support.tabulating import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Summary(Figures, Report):
    """The results of a benchmark, with the fields of `Figures`.

    Printing it shows the headline and the tables. A notebook also shows the plot.
    """

    plot_description = "Win rate against cost, with a curve or point for each agent, and 95% intervals"

    def findings(self) -> list[str]:
        """Return the headline: which agents search, which learned, and which scores highest at each budget."""
        return findings.findings(self)

    def tables(self) -> list[Table]:
        """Return the tables of win rates, differences, costs and losses."""
        return tables.tables(self)

    def notes(self) -> list[str]:
        """Return the notes on ceilings, faults, rules and versions."""
        return findings.notes(self)

    def rows(self) -> list[Row]:
        """Return the rows of `results.csv`, one for each agent or group."""
        return tables.agent_rows(self)

    def draw(self, figure: "Figure", narrow: bool = False) -> None:
        """Draw the plot on an empty Matplotlib `figure`. With `narrow`, lay it out for a phone."""
        from yukon_experiments.benchmark import plots

        plots.draw(self, figure, narrow)
