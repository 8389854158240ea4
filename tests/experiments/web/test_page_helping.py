"""Hints, the solver and the agent on the page. The player's hand always wins over the agent's."""

import json

import pytest
from page_helpers import (
    STUCK_IN_39,
    HeldRequest,
    card,
    click,
    ends,
    expect,
    expect_moves,
    expect_notice,
    from_menu,
    nearly_won,
    open_deal,
    play,
    point,
    press,
    saved,
    settle,
    solution,
    stored,
    tally,
)

from yukon_agents import solve
from yukon_env import Game


def expect_agent(page, playing):
    expect(page.locator("#agent")).to_have_attribute("aria-pressed", str(playing).lower())


def test_the_agent_takes_over_and_sets_no_record(visit):
    page = visit("", nearly_won())
    from_menu(page, "#agent")
    expect_notice(page, "With help")
    assert (stored(page, "statistics")["won"], stored(page, "statistics")["fewestMoves"]) == (1, None)


@pytest.mark.parametrize("route", ["hint", "position"], ids=["while it thinks", "with its move on the way"])
def test_a_drag_stops_the_agent_and_is_played(visit, route):
    page = visit(still=True, routed=True)
    start, end = ends(page, "TC>JH")
    request = HeldRequest(page, route)
    from_menu(page, "#agent")
    request.wait(clock_step=100)
    page.mouse.move(*start)
    page.mouse.down()
    expect_agent(page, playing=False)
    page.mouse.move(*end)
    request.release()
    page.clock.run_for(1000)
    settle(page)
    assert point(page, card("TC")) == pytest.approx(end, abs=1)
    page.mouse.up()
    assert stored(page, "game")["moves"] == ["TC>JH"]


def test_any_touch_stops_the_agent_but_mute_does_not(visit):
    page = visit(still=True, routed=True)
    page.route("**/api/hint", lambda route: route.fulfill(json={"plan": ["AS>F"]}))
    other_tab = visit("", beside=page)
    for touch in [
        lambda: press(page, "Escape"),
        lambda: press(page, "h"),
        lambda: click(page, "#hint"),
        lambda: click(other_tab, card("7S")),
        lambda: click(page, "#open-menu"),
    ]:
        from_menu(page, "#agent")
        press(page, "m")
        expect_agent(page, playing=True)
        touch()
        expect_agent(page, playing=False)
    page.clock.run_for(1000)
    assert stored(page, "game")["moves"] == []


def test_help_is_remembered_by_deal(visit):
    page = visit("?deal=13")
    press(page, "h")
    expect_notice(page, "Hint:")
    open_deal(page, 14)
    assert not stored(page, "game")["helped"]
    open_deal(page, 13)
    game = stored(page, "game")
    assert game["helped"]
    page.evaluate("game => localStorage['yukon.game'] = game", json.dumps(game | {"moves": solution(13)[:-1]}))
    page.reload()
    expect_moves(page, len(solution(13)) - 1)
    play(page, solution(13)[-1])
    expect_notice(page, "With help")
    assert tally(page) == (1, 1, 1) and stored(page, "statistics")["fewestMoves"] is None


def test_help_noted_in_format_1_is_remembered(visit):
    page = visit("?deal=14", {"yukon.game": json.dumps({"format": 1, "deal": "13", "moves": [], "helped": True})})
    open_deal(page, 13)
    assert stored(page, "game")["helped"]


def test_a_hint_or_a_refusal_leaves_the_stuck_notice_and_its_buttons(visit):
    page = visit("", saved(39, STUCK_IN_39))
    for act, answer in [(lambda: click(page, "#hint"), "agent sees no way"), (lambda: play(page, "AH>F"), "cannot go")]:
        act()
        expect_notice(page, answer)
        expect_notice(page, "Stuck")
        expect(page.locator("#notice button")).to_have_text(["New deal", "Undo", "Review"])


def test_the_solver_offers_a_way_back(visit):
    game = Game(1)
    while solve(game).verdict == "won":
        game.play(game.plans()[-1][0])
    page = visit("", saved(1, game.moves))
    from_menu(page, "#winnable")
    page.get_by_text("Undo 1 move,").click()
    expect_moves(page, len(game.moves) - 1)
    from_menu(page, "#winnable")
    expect_notice(page, "Yes")
