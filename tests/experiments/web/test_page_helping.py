"""Hints, the best plans and the solver on the page."""

import json

from page_helpers import (
    PHONE,
    STUCK_IN_39,
    HeldRequest,
    assert_in_view,
    assert_inside,
    boxes,
    click,
    expect,
    expect_moves,
    expect_notice,
    figures,
    from_menu,
    open_deal,
    play,
    press,
    record,
    saved,
    skip_to,
    solution,
    tally,
)

from yukon_agents import solve
from yukon_env import Game


def test_a_long_plan_can_be_read_whole_and_says_whose_it_is(visit):
    page = visit("", saved(2, solution(2)[:-12]), **PHONE)
    from_menu(page, "#open-advice")
    expect(page.locator("#advice-title")).to_contain_text("ppo-search")
    assert page.inner_text("#plans button").count("home") == 12
    assert_inside(boxes(page, "#plans span"), boxes(page, "#plans button")[0])
    assert_in_view(page, "#plans button, nav button")


def test_help_is_remembered_by_deal(visit):
    page = visit("?deal=14", {"yukon.game": json.dumps({"format": 1, "deal": "12", "moves": [], "helped": True})})
    assert not record(page)["helped"]
    open_deal(page, 12)
    assert record(page)["helped"]
    open_deal(page, 13)
    press(page, "h")
    expect_notice(page, "Hint from ppo-search:")
    open_deal(page, 14)
    open_deal(page, 13)
    assert record(page)["helped"]
    skip_to(page, solution(13)[:-1])
    play(page, solution(13)[-1])
    expect_notice(page, "With help")
    assert tally(page) == (1, 1, 1) and figures(page)[3] == "–"
    for button, answer in ("#open-advice", "no plan left"), ("#winnable", "won already"):
        from_menu(page, button)
        expect_notice(page, answer)


def test_a_hint_or_a_refusal_leaves_the_stuck_notice_and_its_buttons(visit):
    page = visit("", saved(39, STUCK_IN_39))
    for act, answer in [
        (lambda: click(page, "#hint"), "ppo-search sees no way"),
        (lambda: play(page, "AH>F"), "is covered"),
    ]:
        act()
        expect_notice(page, answer)
        expect_notice(page, "Stuck")
        expect(page.locator("#notice button")).to_have_text(["New deal", "Undo", "Review"])


def test_the_solver_offers_a_way_back(visit):
    game = Game(1)
    while solve(game).verdict == "won":
        game.play(game.plans()[-1][0])
    page = visit("", saved(1, game.moves), routed=True, still=True)
    from_menu(page, "#winnable")
    page.get_by_text("Undo 1 move,").dispatch_event("click")
    expect_moves(page, len(game.moves) - 1)
    from_menu(page, "#winnable")
    expect_notice(page, "Yes")

    late = HeldRequest(page, "winnable")
    from_menu(page, "#winnable")
    late.wait()
    with page.expect_event("requestfailed", lambda request: request.url.endswith("winnable")):
        from_menu(page, "#agent")  # which withdraws the question
