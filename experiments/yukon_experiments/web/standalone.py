"""The page's review and its watching with no server: as one file, or as a frame in a notebook."""

import html
from typing import Any

import jinja2

from yukon_agents import Review
from yukon_env import Game
from yukon_experiments.web.analysis import review_content
from yukon_experiments.web.scripts import PAGE, joined

_FRAME = (
    '<iframe title="{}" sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0" srcdoc="{}"></iframe>'
)


def page(title: str, panel: str, content: dict[str, Any]) -> str:
    """A whole page with the table and one panel, "review" or "watch", which is opened on the content."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(PAGE.parent / "templates"), autoescape=True)
    style = "".join((PAGE / name).read_text("utf-8") for name in ("style.css", "panels.css"))
    parts = {"title": title, "panel": panel, "content": content, "style": style}
    text = templates.get_template("standalone.html").render(parts, script=joined("standalone"))
    return text.encode(errors="backslashreplace").decode()


def frame(title: str, panel: str, content: dict[str, Any]) -> str:
    """That page in a frame, which keeps its style and script apart from the notebook's."""
    return _FRAME.format(f"Yukon {panel}", html.escape(page(title, panel, content)))


def review_page(title: str, game: Game, found: Review) -> str:
    """It holds only what was face up, so it gives away no card that was never turned."""
    return page(title, "review", review_content(game, found))


def review_frame(found: Review) -> str:
    return frame("Review", "review", review_content(found.game, found))
