"""The page's review and watching panels without a server: as one file, or as a frame in a notebook."""

import html

import jinja2

from yukon_agents import Review
from yukon_experiments.viewer.account import findings
from yukon_experiments.web.analysis import review_content
from yukon_experiments.web.scripts import PAGE, joined
from yukon_experiments.web.table import Json

_FRAME = (
    "<p>{} <small>If no table shows below, trust this notebook or run the cell again.</small></p>"
    '<iframe title="{}" sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0" srcdoc="{}"></iframe>'
)


def page(title: str, panel: str, content: Json) -> str:
    """Return a whole HTML page with the table and one panel.

    Args:
        title: The page's title.
        panel: "review" or "watch".
        content: What the panel is opened on. It holds only cards that were face up.
    """
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(PAGE.parent / "templates"), autoescape=True)
    style = "".join((PAGE / name).read_text("utf-8") for name in ("style.css", "panels.css"))
    parts = {"title": title, "panel": panel, "content": content, "style": style}
    text = templates.get_template("standalone.html").render(parts, script=joined("standalone"))
    return text.encode(errors="backslashreplace").decode()


def frame(summary: str, title: str, panel: str, content: Json) -> str:
    """Return a `page` in a frame, which keeps its style and script apart from the notebook's.

    The summary stands above it as text, because an untrusted notebook removes frames.
    """
    summary = html.escape(summary.encode(errors="backslashreplace").decode())
    return _FRAME.format(summary, f"Yukon {panel}", html.escape(page(title, panel, content)))


def review_frame(found: Review) -> str:
    """Return a review as HTML for a notebook. `Review` finds this function through the entry point "review_html"."""
    return frame(" ".join(findings(found)), "Review", "review", review_content(found))
