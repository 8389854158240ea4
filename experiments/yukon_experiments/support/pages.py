"""Self-contained HTML reports."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from yukon_experiments.support.storage import write_atomically

REPORT_FILE = "report.html"


def write_page(out: Path, template: str, picture: bytes, **content: Any) -> None:
    """`template` is a path within the package, to one that extends support/report.html.jinja."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parents[1]), autoescape=True)
    page = templates.get_template(template).render(picture=base64.b64encode(picture).decode(), **content)
    write_atomically(out / REPORT_FILE, page)
