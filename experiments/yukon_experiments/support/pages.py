"""Self-contained HTML reports."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from yukon_experiments.support.storage import write_atomically

REPORT_FILE = "report.html"


def rendered(template: str, **content: Any) -> str:
    """`template` is a path within the package."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parents[1]), autoescape=True)
    return templates.get_template(template).render(**content)


def write_page(out: Path, template: str, picture: bytes, **content: Any) -> None:
    """The template extends support/report.html.jinja."""
    write_atomically(out / REPORT_FILE, rendered(template, picture=base64.b64encode(picture).decode(), **content))
