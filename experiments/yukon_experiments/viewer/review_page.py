"""A review as one page: a graph of the chance of winning, which steps through the board."""

from dataclasses import asdict
from pathlib import Path

from yukon_agents import Review, in_words
from yukon_agents.analysis.fatal import positions_of
from yukon_env import Game
from yukon_env.text.notation import CARD_NAMES
from yukon_experiments.support.pages import rendered
from yukon_experiments.support.storage import write_atomically
from yukon_experiments.viewer.account import chances, findings, key_moments, percent, remark


def write_review(file: Path, title: str, game: Game, found: Review) -> None:
    """It holds views alone, so it gives away no card that was never turned."""
    views = [position.view() for position in positions_of(game)]
    moves = [
        asdict(move)
        | {"words": in_words(view, [move.move]), "remark": remark(move), "advice": in_words(view, move.better)}
        for move, view in zip(found.moves, views[:-1], strict=True)
    ]
    data = {
        "names": CARD_NAMES,
        "views": [*map(asdict, views)],
        "moves": moves,
        "chances": chances(found),
        "percents": [*map(percent, chances(found))],
        "fatal": found.fatal,
        "moments": key_moments(found),
    }
    write_atomically(file, rendered("viewer/review.html.jinja", title=title, findings=findings(game, found), data=data))
