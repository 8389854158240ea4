"""The review on the page, and long work that leaves the table playable."""

import threading
import time

from page_helpers import (
    PHONE,
    assert_in_view,
    boxes,
    card,
    click,
    click_notice,
    expect,
    expect_moves,
    expect_notice,
    from_menu,
    play,
    press,
    record,
    reload,
    saved,
    tally,
    view,
)

from yukon_agents.cancelling import check_cancelled
from yukon_experiments.web import analysis

DEAL, MOVES, FATAL, BETTER = 8, ["9S>TH", "AD>F"], 1, "QS>KH"


def test_a_review_shows_the_better_move_and_plays_again_from_there(visit):
    page = visit("", saved(DEAL, MOVES, streak=3), **PHONE)
    from_menu(page, "#open-review")
    expect(page.locator("#verdict")).to_contain_text(f"face-down cards, proves that move {FATAL}, 9♠︎ on 10♥︎, lost")
    expect(page.locator("#remarks")).to_contain_text(f"Move {FATAL}:")
    expect(page.locator("#remarks")).to_contain_text("better")
    expect(page.locator("#arrows .played")).to_have_count(1)
    [[arrow], [queen], [king]] = [boxes(page, one)[-1:] for one in ("#arrows .advised", card("QS"), card("KH"))]
    assert arrow["left"] < min(queen["right"], king["right"]) and arrow["right"] > max(queen["left"], king["left"])
    assert_in_view(page, "#review .row button, #graph, .card")
    assert record(page)["helped"]

    [graph] = boxes(page, "#graph")
    page.touchscreen.tap(graph["right"] - 2, graph["top"] + 20)
    expect(page.locator("#remarks")).to_contain_text("After the last move")
    press(page, "ArrowLeft", "u", "n")
    expect(page.locator("#remarks")).to_contain_text(f"Move {len(MOVES)}:")
    assert view(page)["mode"] == "review"
    reload(page)
    expect(page.locator("#remarks")).to_contain_text(f"Move {len(MOVES)}:")
    page.locator("#moments button").last.click()
    expect(page.locator("#remarks p").first).to_be_in_viewport(ratio=1)
    [close] = boxes(page, "#close-review")
    page.mouse.click(graph["right"] - 1, close["y"] + close["height"] / 2)  # above the slider's thumb
    expect(page.locator("#review")).to_be_hidden()
    from_menu(page, "#open-review")
    expect(page.locator("#review")).to_be_visible()

    click(page, "#play-from-here")
    expect_moves(page, FATAL - 1)
    play(page, BETTER)
    assert tally(page) == (4, 3, 3)
    click(page, "#open-deal")
    page.get_by_text(f"Deal {DEAL} ·").dispatch_event("click")
    assert record(page)["moves"] == MOVES


def test_a_slow_review_can_be_cancelled_and_never_takes_the_table_from_the_player(visit, monkeypatch):
    real, cancelled, finish = analysis.review, threading.Event(), threading.Event()

    def slow_review(game, progress, solver):
        try:
            while not finish.is_set():
                progress(2, 5)
                check_cancelled()
                time.sleep(0.05)
        except Exception:
            cancelled.set()
            raise
        return real(game, solver=False)

    monkeypatch.setattr(analysis, "review", slow_review)
    page = visit("", saved(2, ["AS>F"]))
    from_menu(page, "#open-review")
    expect_notice(page, "Reviewing the game… 40%")
    click_notice(page, "Cancel")
    assert cancelled.wait(30)
    expect(page.locator("#notice")).to_be_hidden()

    from_menu(page, "#open-review")
    expect_notice(page, "Reviewing")
    play(page, "AD>F")
    expect_moves(page, 2)
    finish.set()
    expect_notice(page, "The review is ready")
    click_notice(page, "Show it")
    expect(page.locator("#remarks")).to_contain_text("Move 1: A♠")
    press(page, "Escape")
    expect_moves(page, 2)
    expect(page.locator(card("AD"))).to_have_attribute("data-pile", "D")
