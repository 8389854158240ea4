"""The page's own code with no server: a review in a file, and a review and a watched game in a notebook."""

import json
from pathlib import Path

from page_helpers import PHONE, assert_in_view, click, expect, press

from helpers import NEARLY_WON
from yukon_agents import review
from yukon_env import Game
from yukon_experiments import watch
from yukon_experiments.web.standalone import review_frame

MOVES = "7C>8D 3D>4S 9S>TH TC>JH 6S>7D 9H>TS 4S>5D"
ODD = "</script></iframe><b id=odd>{{ 1 }}\"'&amp;"


def in_a_notebook(visit, html):
    Path("notebook.html").write_text(f'<meta charset="utf-8">{html}', "utf-8")
    page = visit("", at=Path("notebook.html").absolute().as_uri())
    return page.frame_locator("iframe")


def test_a_review_in_a_file_keeps_apart_what_the_solver_knows(visit, yukon, here):
    (here / "games.jsonl").write_text(json.dumps({"agent": ODD, "deal": 2, "moves": MOVES.split()}) + "\n")
    yukon("review --replay . --html page.html")
    page = visit("", at=(here / "page.html").absolute().as_uri(), **PHONE)
    remarks = page.locator("#remarks")
    expect(page.locator("h1")).to_have_text(f"Deal 2, played by {ODD}")
    expect(remarks.locator("p")).to_contain_text(["Move 4: 10♣︎ on J♥︎", "A mistake", "Seeing every card"])
    for kind in "played", "advised", "fatal":
        expect(page.locator(f"#arrows .{kind}")).not_to_have_count(0)
        expect(page.locator(f".key .{kind}")).to_be_visible()
    assert_in_view(page, "#review .row button, #graph, .card")
    press(page, "ArrowRight")
    expect(remarks).to_contain_text("Move 5: 6♠︎ on 7♦︎. Chance on what could be seen")
    expect(remarks).to_contain_text("the solver knows that the game is lost since move 4")
    click(page, "#next-mistake")
    page.locator("#moments button").first.click()
    expect(remarks).to_contain_text("Move 4")


def test_a_notebook_steps_through_a_game_up_to_the_agents_fault(visit, here):
    def act(self, observation, mask):
        if observation["foundations"].sum() == 2:
            raise ValueError(ODD)
        return mask.argmax()

    watched = watch(type(ODD, (), {"reset": lambda *_: None, "act": act})(), 2)
    assert watched.game.moves == ["AS>F", "AD>F"] and "failed at move 3" in watched.ending
    assert "failed at move 3" in watched._repr_html_().partition("<iframe")[0]  # for an untrusted notebook
    frame = in_a_notebook(visit, watched._repr_html_())
    expect(frame.locator(".deed")).to_contain_text(f"{ODD} plays A♠︎ home")
    frame.locator("#watch-on").click()
    expect(frame.locator('[data-card="AS"]')).to_have_attribute("data-pile", "S")
    expect(frame.locator("#watch-fault")).to_contain_text(f"ValueError: {ODD}")


def test_a_notebook_shows_two_agents_and_a_review(visit, here):
    frame = in_a_notebook(visit, watch("greedy", 2, against="ppo")._repr_html_())
    expect(frame.locator(".deed")).to_contain_text(["greedy plays", "ppo plays"])
    frame = in_a_notebook(visit, review_frame(review(watch("solver", Game(NEARLY_WON)).game)))
    expect(frame.locator("#verdict")).to_contain_text("Won after")
