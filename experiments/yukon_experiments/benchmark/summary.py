"""What `bench` returns."""

from yukon_experiments.benchmark.figures import SUMMARY_FORMAT as SUMMARY_FORMAT
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.tables import as_text


class Summary(Figures):
    """Printing it gives the tables."""

    def __str__(self) -> str:
        return as_text(self)
