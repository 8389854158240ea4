"""Choosing a kind of game: a winnable deal by its grade, or Mini Yukon."""

from page_helpers import (
    PHONE,
    assert_in_view,
    click,
    expect,
    expect_moves,
    expect_notice,
    figures,
    from_menu,
    nearly_won,
    play,
    press,
    record,
    saved,
    skip_to,
    solution,
    tally,
)

from yukon_agents.solver.optimal import optimal_value
from yukon_env import Game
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
    assert record(page)["grade"] == "easy"


def test_a_hard_deal_without_a_move_can_be_had_back(visit, monkeypatch):
    deals = iter([17, 62, 63])
    monkeypatch.setattr(grading, "find_deal", lambda grade: next(deals))
    page = visit()
    from_menu(page, "#new-hard")
    expect(page.locator("#deal")).to_have_text("17")
    play(page, "AD>F")
    for deal in "62", "63":
        press(page, "n")
        expect(page.locator("#deal")).to_have_text(deal)
    expect_notice(page, "Your hard deal 62 is kept")
    press(page, "u")  # to the game just left, and not to the earlier one that is at stake
    assert record(page)["deal"] == "62" and record(page)["grade"] == "hard"
    assert figures(page, "#graded-statistics td:last-child")[0] == "1"


def test_mini_yukon_has_three_columns_exact_values_and_its_own_statistics(visit):
    page = visit("?deal=2&ranks=4", saved(2, ["AS>F"], streak=0), **PHONE)
    expect(page.locator("#title")).to_contain_text("4 ranks")
    assert page.locator(".place").count() == 3 + 4 and record(page)["moves"] == []
    press(page, "h")
    expect_notice(page, "Hint from optimal")
    from_menu(page, "#open-advice")
    expect(page.locator("#advice-title")).to_contain_text("exact")
    click(page, "#plans button")
    assert figures(page, "#mini-statistics tr:nth-child(2) td") == ["1", "0", "0"] and tally(page) == (1, 0, 0)
    press(page, "n")
    assert record(page)["ranks"] == 4

    page = visit("?deal=2&ranks=4&mode=watch", still=True, **PHONE)
    expect(page.locator("#opinions")).to_contain_text(f"Optimal play wins {optimal_value(Game(2, ranks=4)):.0%}")
    expect(page.locator("#opinions th").last).to_have_text("Exact")
