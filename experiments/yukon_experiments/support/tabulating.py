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
    """Cells of text. The first `names` columns hold names, and the others figures."""

    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    names: int = 1


def printable(text: str) -> str:
    """With control characters spelled out, so that a name cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def seconds_text(seconds: float) -> str:
    """A time in the unit that suits it."""
    if seconds >= 90:
        return f"{seconds / 60:.1f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def rounded_text(number: float) -> str:
    """To two significant digits, such as `11,000` or `2.2`."""
    return f"{float(f'{number:.2g}'):,.12g}"


def as_markdown(tables: Iterable[Table]) -> str:
    """The tables without their titles, lined up for a terminal."""
    text = io.StringIO()
    console = rich.console.Console(file=text, width=1000, markup=False, emoji=False, highlight=False, color_system=None)
    for _, header, rows, names in tables:
        table = rich.table.Table(box=rich.box.MARKDOWN)
        for column, name in enumerate(header):
            table.add_column(printable(name), justify="left" if column < names else "right")
        for row in rows:
            table.add_row(*map(printable, row))
        console.print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines()).replace("\n\n\n", "\n\n").strip()


def as_latex(tables: Iterable[Table]) -> str:
    """A `tabular` for each table, in the style of booktabs."""

    def line(cells: tuple[str, ...], names: int) -> str:
        texts = [printable(cell).translate(_LATEX).replace("--", "-{}-") for cell in cells]
        return " & ".join([*texts[:names], *(re.sub(r"-(?=\d)", "$-$", text) for text in texts[names:])]) + r" \\"

    lines = [r"% Needs \usepackage{booktabs}."]
    for title, header, rows, names in tables:
        columns = "l" * names + "r" * (len(header) - names)
        lines += ["", f"% {title}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(header, names), r"\midrule"]
        lines += [*(line(row, names) for row in rows), r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def as_csv(rows: Sequence[dict[str, Any]]) -> bytes:
    """With the byte order mark that spreadsheets need. Text that one would run as a formula gets a quote before it."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return "'" * value.lstrip().startswith(tuple("=+-@")) + printable(value)
        return round(value, 6) if isinstance(value, float) else value

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows(map(cell, values) for values in (*rows[:1], *(row.values() for row in rows)))
    return text.getvalue().encode("utf-8-sig")


def with_interval(name: str, value: float | None, interval: Sequence[float] | None) -> dict[str, Any]:
    """Three columns of a CSV file."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), (value, *(interval or (None, None))), strict=True))
