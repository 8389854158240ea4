"""The tutorial notebook runs, with brief settings."""

import ast
import json
import re

from helpers import PROJECT

CELLS = json.loads((PROJECT / "examples/tutorial.ipynb").read_text("utf-8"))["cells"]
BRIEF = {"TRAINING": {"steps": 512, "games": 16, "evaluation_games": 4}, "DEALS": "1-3", "BUDGETS": [4, 8]}


def test_each_cell_shows_its_result(no_sandbox):
    settings, *cells = ("".join(cell["source"]) for cell in CELLS if cell["cell_type"] == "code")
    exec(settings, {}, defaults := {})
    assert defaults.keys() == BRIEF.keys()
    variables, results = dict(BRIEF), []
    for cell in cells:
        *statements, last = map(ast.unparse, ast.parse(cell).body)
        exec("\n".join(statements), variables)
        results.append(eval(last, variables))
    game, *shown = results
    run, benchmark, watched, review = (result._repr_html_() for result in shown)
    assert game._repr_png_().startswith(b"\x89PNG") and re.search("<img|<svg", run)
    assert "<table" in benchmark and list(shown[1].agents) == ["mine", "greedy", "ppo", "mc@budget=4", "mc@budget=8"]
    assert "<iframe" in watched and "<iframe" in review


def test_its_links_lead_somewhere():
    links = re.findall(r"\]\((.*?)\)", "".join(line for cell in CELLS for line in cell["source"]))
    assert links and all((PROJECT / "examples" / link).exists() for link in links)
