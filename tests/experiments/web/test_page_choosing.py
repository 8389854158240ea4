"""Choosing a winnable deal by its grade."""

from page_helpers import (
    PHONE,
    assert_in_view,
    click,
    expect,
    expect_moves,
    expect_notice,
    from_menu,
    nearly_won,
    play,
    press,
    skip_to,
    solution,
    stored,
    tally,
)

from yukon_experiments.games import grading


def test_a_winnable_deal_is_counted_apart(visit, monkeypatch):
    monkeypatch.setattr(grading, "DEALS", [2, 6])  # medium and easy
    page = visit("", nearly_won(streak=3), **PHONE)
    from_menu(page, "#new-easy")
    expect(page.locator("#deal")).to_have_text("6")
    expect(page.locator("#title")).to_contain_text("easy")
    expect_notice(page, "deal 2 is kept")
    play(page, solution(6)[0])
    skip_to(page, solution(6)[:-1])
    press(page, "a")
    expect(page.locator("#notice button")).to_have_text(["New deal", "Review"])
    assert tally(page) == (4, 3, 3)
    from_menu(page, "#open-statistics")
    expect(page.locator("#graded-statistics tr:nth-child(3) td")).to_have_text(["1 (100%)", "0", "0"])
    assert_in_view(page, "#graded-statistics th")
    press(page, "Escape", "n")
    expect_moves(page, 0)
    assert stored(page, "game")["grade"] == "easy"


def test_a_hard_deal_without_a_move_can_be_had_back(visit, monkeypatch):
    deals = iter([61, 62, 63])
    monkeypatch.setattr(grading, "find_deal", lambda grade, tick: next(deals))
    page = visit()
    from_menu(page, "#new-hard")
    for deal in 61, 62:
        expect(page.locator("#deal")).to_have_text(str(deal))
        press(page, "n")
        expect_notice(page, f"Your hard deal {deal} is kept")
    click(page, "#open-deal")
    page.get_by_text("Deal 61 · hard").click()
    expect(page.locator("#title")).to_contain_text("hard")
    expect(page.locator("#deal")).to_have_text("61")
    assert page.evaluate("localStorage['yukon.statistics.hard']") is None
