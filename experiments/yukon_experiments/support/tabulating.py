"""Tables for the terminal, a spreadsheet and a paper. In each, a user's name stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import rich.box
import rich.console
import rich.table

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"}
)


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]  # a name, then figures


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def seconds_text(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def as_markdown(tables: Iterable[Table]) -> str:
    text = io.StringIO()
    console = rich.console.Console(file=text, width=1000, markup=False, emoji=False, highlight=False, color_system=None)
    for _, (first, *others), rows in tables:
        columns = (rich.table.Column(name, justify="right") for name in others)
        table = rich.table.Table(first, *columns, box=rich.box.MARKDOWN)
        for name, *figures in rows:
            table.add_row(printable(name), *figures)
        console.print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines()).replace("\n\n\n", "\n\n").strip()


def as_latex(tables: Iterable[Table]) -> str:
    def line(cells: tuple[str, ...]) -> str:
        name, *figures = (printable(cell).translate(_LATEX) for cell in cells)
        return " & ".join([name.replace("--", "-{}-"), *(re.sub(r"-(?=\d)", "$-$", cell) for cell in figures)]) + r" \\"

    lines = [r"% Needs \usepackage{booktabs}."]
    for title, header, rows in tables:
        lines += ["", f"% {title}", rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}", r"\toprule", line(header)]
        lines += [r"\midrule", *map(line, rows), r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def as_csv(rows: Sequence[dict[str, Any]]) -> bytes:
    """With the byte order mark that spreadsheets need. Text that one would run as a formula gets a quote before it."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return "'" * value.lstrip().startswith(tuple("=+-@")) + printable(value)
        return round(value, 6) if isinstance(value, float) else value

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows([*map(list, rows[:1]), *([cell(value) for value in row.values()] for row in rows)])
    return text.getvalue().encode("utf-8-sig")


def with_interval(name: str, value: float | None, interval: Sequence[float] | None) -> dict[str, Any]:
    """Three columns of a CSV file."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), (value, *(interval or (None, None))), strict=True))
