"""Tables for the terminal, a spreadsheet and a paper. In each format, a user's label stays plain text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import rich.box
import rich.console
import rich.table

Row = dict[str, object]  # a line of a CSV file, by column

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"}
)
_EMS_PER_CHARACTER, _EMS_BETWEEN_COLUMNS = 0.53, 0.8


class Table(NamedTuple):
    """A table of text cells.

    Attributes:
        title: The table's heading.
        header: The column headings.
        rows: The cells of each row.
        names: How many leading columns hold names. The other columns hold figures.
        note: Text that is shown under the table.
        paper_columns: How many leading columns go into the LaTeX version, which has little room. 0 omits the table.
    """

    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    names: int = 1
    note: str = ""
    paper_columns: int = 0

    @classmethod
    def of(cls, title: str, rows: Sequence[Mapping[str, str]], note: str = "", paper_columns: int = 0) -> "Table":
        """Build a table from cells by column heading, leaving out the columns that are empty in every row."""
        header = tuple(name for name in (rows[0] if rows else ()) if any(row[name] for row in rows))
        return cls(title, header, [tuple(row[name] for name in header) for row in rows], 1, note, paper_columns)


def printable(text: str) -> str:
    """Spell out control characters, so that a label cannot send commands to a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def seconds_text(seconds: float) -> str:
    """Format a duration in a suitable unit."""
    if seconds >= 90:
        return f"{seconds / 60:.1f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def rounded_text(number: float) -> str:
    """Format a number with two significant digits, as in `11,000` or `2.2`."""
    return f"{float(f'{number:.2g}'):,.12g}"


def as_markdown(tables: Iterable[Table]) -> str:
    """Return the tables and their notes as Markdown, with the columns aligned for a terminal."""
    text = io.StringIO()
    console = rich.console.Console(file=text, width=1000, markup=False, emoji=False, highlight=False, color_system=None)
    for table in tables:
        aligned = rich.table.Table(box=rich.box.MARKDOWN)
        for column, name in enumerate(table.header):
            aligned.add_column(printable(name), justify="left" if column < table.names else "right")
        for row in table.rows:
            aligned.add_row(*map(printable, row))
        console.print(aligned, printable(table.note))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.getvalue().splitlines())).strip()


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX).replace("--", "-{}-")


def _latex_name(name: str) -> str:
    """Escape a label. It may break across lines after punctuation, or inside a long word."""
    return r"\allowbreak{}".join(map(_latex, re.findall(r"[^\W_]{1,10}[\W_]?|[\W_]", name)))


def _compact(figure: str) -> str:
    """Shorten `61.0% (58.0% to 64.0%)` to `61.0% (58.0, 64.0)`."""
    return re.sub(r"%? to (.*?)%?\)", r", \1)", figure)


def _latex_table(table: Table) -> list[str]:
    """Give each column of figures the width of its longest cell. The labels get the rest of the line, and wrap."""
    header, rows = table.header[: table.paper_columns], [row[: table.paper_columns] for row in table.rows]
    widths = [
        _EMS_PER_CHARACTER * max(*(len(_compact(cell)) for cell in cells), *(len(word) + 1 for word in name.split()))
        for name, *cells in list(zip(header, *rows, strict=True))[1:]
    ]
    columns = rf"p{{\dimexpr\linewidth-{sum(widths) + _EMS_BETWEEN_COLUMNS * len(widths) + 0.1:.2f}em\relax}}"
    columns += "".join(f"p{{{width:.2f}em}}" for width in widths)

    def line(cells: tuple[str, ...]) -> str:
        figures = (re.sub(r"-(?=\d)", "$-$", _latex(_compact(cell))) for cell in cells[1:])
        return r" & \raggedleft ".join([rf"\raggedright {_latex_name(cells[0])}", *figures]) + r" \tabularnewline"

    return [
        f"% {table.title}",
        rf"{{\footnotesize\setlength{{\tabcolsep}}{{{_EMS_BETWEEN_COLUMNS / 2}em}}\noindent",
        rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
        *(r"\toprule", line(header), r"\midrule", *map(line, rows), r"\bottomrule"),
        r"\end{tabular}\par",
        rf"\smallskip\raggedright\noindent {_latex(table.note)}\par\medskip}}",
    ]


def as_latex(tables: Iterable[Table]) -> str:
    """Return a booktabs `tabular` for each table that has `paper_columns`, as wide as the line that it is set in."""
    parts = ["\n".join(_latex_table(table)) for table in tables if table.paper_columns]
    return "\n\n".join([r"% Needs \usepackage{booktabs}.", *parts]) + "\n"


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return ("'" if value.lstrip().startswith(tuple("=+-@")) else "") + printable(value)
    return round(value, 6) if isinstance(value, float) else value


def as_csv(rows: Sequence[Row]) -> bytes:
    """Return a CSV file with the byte order mark that spreadsheets need.

    Text that a spreadsheet would run as a formula gets a leading quote.
    """
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, values) for values in (*rows[:1], *(row.values() for row in rows)))
    return text.getvalue().encode("utf-8-sig")


def with_interval(name: str, value: float | None, interval: Sequence[float] | None) -> Row:
    """Return the CSV columns `name`, `name_low` and `name_high`."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), (value, *(interval or (None, None))), strict=True))
