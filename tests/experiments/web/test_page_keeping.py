"""The page loses no game and counts each once: through New, Restart, links, reloads and other tabs."""

import json

from page_helpers import (
    HALF,
    PHONE,
    HeldRequest,
    click,
    click_notice,
    drag,
    ends,
    expect,
    expect_moves,
    expect_notice,
    figures,
    from_menu,
    half_won,
    nearly_won,
    open_deal,
    play,
    press,
    record,
    records,
    reload,
    sample,
    saved,
    skip_to,
    solution,
    tally,
    view,
)

from yukon_env import Game


def test_a_game_left_by_any_slip_comes_back_with_its_streak(visit, address):
    page, moves = visit("", nearly_won(streak=3)), len(solution(2)) - 2
    for slip in [
        lambda: click(page, "#new"),
        lambda: from_menu(page, "#restart"),
        lambda: open_deal(page, 580),
        lambda: (press(page, "n", "n"), page.goto(f"{address}?deal=580")),
    ]:
        slip()
        expect_moves(page, 0)
        expect_notice(page, f"Your game of deal 2 is kept, at move {moves}")
        page.get_by_text("Back to that game").dispatch_event("click")
        expect_moves(page, moves)
    page.evaluate("for (let n = 0; n < 32; n++) document.getElementById('new').click()")  # more than are kept
    assert len(records(page)) == 1 + 30
    press(page, "Tab")
    page.get_by_text("Back to that game").focus()
    press(page, "Enter")
    expect_moves(page, moves)
    expect(page.locator("#table :focus-visible")).to_have_count(1)
    press(page, "a")
    assert tally(page) == (4, 4, 4)


def test_only_moves_change_the_streak_and_a_typed_deal_goes_on(visit):
    page = visit("", half_won(streak=3))
    open_deal(page, 17)
    assert tally(page) == (4, 3, 3)
    play(page, "AD>F")
    assert tally(page) == (5, 3, 0)
    open_deal(page, 2)
    expect_moves(page, HALF)
    assert tally(page) == (5, 3, 0)
    play(page, solution(2)[HALF])
    assert tally(page) == (5, 3, 3)
    skip_to(page, solution(2)[:-1])
    press(page, "a")
    assert tally(page) == (5, 4, 4)
    open_deal(page, 2)
    expect_notice(page, "deal 17 is kept")
    play(page, "AS>F")
    assert tally(page) == (6, 4, 0)
    assert figures(page)[5] == "4"


def test_looking_at_an_abandoned_game_changes_no_statistic(visit):
    streak = {"yukon.statistics": json.dumps({"format": 2, "played": 12, "won": 7, "streak": 3})}
    page = visit("", sample(2) | streak)
    for name in "Deal 2 ·", "Deal 17 ·":
        click(page, "#open-deal")
        page.get_by_text(name).dispatch_event("click")
        assert tally(page) == (12, 7, 3)
    play(page, "AC>2D")
    assert tally(page) == (12, 7, 3)


def test_a_game_that_is_as_good_as_won_is_offered_its_end_and_never_lost(visit):
    page = visit("", saved(2, solution(2)[:-6], streak=3), **PHONE)
    expect_notice(page, "As good as won")
    click_notice(page, "Finish it")
    assert tally(page) == (4, 4, 4)
    page = visit("", saved(2, solution(2)[:-6], streak=3), **PHONE)
    open_deal(page, 17)
    play(page, "AD>F")
    assert tally(page) == (5, 4, 4)
    click(page, "#open-deal")
    page.get_by_text("Deal 2 ·").dispatch_event("click")
    press(page, "a")
    assert tally(page) == (5, 4, 4)


def test_a_win_has_one_time_in_every_tab(visit):
    page = visit(still=True)
    page.clock.run_for(9000)  # the clock waits for the first move
    play(page, "AS>F")
    page.clock.run_for(3500)
    from_menu(page, "#open-help")
    page.clock.run_for(9000)
    press(page, "Escape", "u")
    skip_to(page, solution(2)[:-2])
    other_tab = visit("", beside=page)
    play(page, *solution(2)[-2:])
    press(page, "u", "u")
    page.clock.run_for(7500)
    press(page, "r", "r")
    for tab in page, other_tab:
        expect_notice(tab, "Won in 0:03")
    assert tally(page) == (1, 1, 1) and figures(page)[2] == "0:03"


def test_a_tab_that_is_behind_follows_and_overwrites_nothing(visit):
    first = visit(routed=True)
    second = visit("", beside=first)
    request = HeldRequest(first, "position")
    drag(first, *ends(first, "7S>8D"))
    request.wait()
    play(second, "AS>F", "AD>F")
    press(second, "m")
    expect(first.locator("#mute")).to_have_attribute("aria-pressed", "true")  # so the moves have arrived too
    request.release()
    expect_moves(first, 2)
    reload(first)
    assert record(first)["moves"] == ["AS>F", "AD>F"] and tally(first) == (1, 0, 0)


def test_each_tab_and_each_entry_of_the_history_keeps_its_view(visit):
    first = visit("?deal=8")
    second = visit("?deal=21&return=no", beside=first)
    reload(first)
    assert (view(first)["deal"], view(second)["deal"]) == ("8", "21") and record(second)["noReturn"]
    second.close()
    open_deal(first, 2)
    play(first, "AS>F")
    from_menu(first, "#restart")
    for go, deal, moves in [(first.go_back, "2", 1), (first.go_back, "8", 0), (first.go_forward, "2", 1)]:
        go()
        expect(first.locator("#deal")).to_have_text(deal)
        expect_moves(first, moves)
    shared = visit(f"?deal=2&game={view(first)['game']}", **PHONE)  # in another browser, the link opens the deal
    assert record(shared)["deal"] == "2" and record(shared)["moves"] == []


def test_a_tab_that_still_writes_format_1_undoes_no_later_play(visit):
    storage = saved(2, ["AS>F"], streak=0)
    page = visit("", storage)
    play(page, "AD>F")
    page.evaluate("game => localStorage['yukon.game'] = game", storage["yukon.game"])
    reload(page)
    assert record(page)["moves"] == ["AS>F", "AD>F"] and tally(page) == (1, 0, 0)


def test_a_game_outlasts_a_server_that_is_down(visit):
    page = visit("", saved(2, ["AS>F", "AD>F"]), still=True, routed=True)
    last_answer = HeldRequest(page, "alive")
    page.clock.run_for(5500)
    last_answer.wait()
    page.route("**/api/*", lambda route: route.abort("connectionrefused"))
    page.clock.run_for(600)
    expect_notice(page, "does not answer. Start yukon play again")
    with page.expect_response("**/api/alive"):
        last_answer.release()  # too late to mean that the server is back
    page.clock.run_for(9000)
    expect(page.locator("#clock")).to_have_text("0:06")
    press(page, "u")
    expect_notice(page, "does not answer")
    page.reload()
    expect_notice(page, "does not answer")
    page.unroute("**/api/*")
    page.clock.run_for(3000)  # the page comes back by itself
    expect_moves(page, 2)
    expect(page.locator("#notice")).to_be_hidden()
    expect(page.locator("#clock")).to_have_text("0:06")
    from_menu(page, "#restart")
    expect_moves(page, 0)
    expect(page.locator("#deal")).to_have_text("2")


def test_damaged_storage(visit):
    damage = {"statistics": '{"played": 5, "won": "<b>"}', "settings": "[[", "streaks": '{"ended": [null]}'}
    for game in ["{", '{"deal": "2", "moves": ["KH>F"]}', '{"deal": 7, "moves": 1}', '{"board": "AS AS"}']:
        items = damage | {"game": game, "game/1": game, "games": '{"games": [null, 3, {"id": "x"}]}', "result/1": "3"}
        page = visit("", {f"yukon.{key}": text for key, text in items.items()})
        expect(page.locator(".card")).to_have_count(52)
        assert record(page)["moves"] == [] and figures(page) == ["5", "0 (0%)", "–", "–", "0", "0", "0"]


def test_a_deal_opens_by_number_or_by_link(visit, address):
    page = visit("?deal=nonsense")
    expect_notice(page, "names no deal")
    for typed, deal in [("#ms580", 580), ("# 987-654", 987654), (" MS32000", 32000), (10**20 - 1, 10**20 - 1)]:
        open_deal(page, typed)
        expect(page.locator("#deal")).to_have_text(str(deal))
    expect(page.locator('.card[data-pile="1"]')).to_have_attribute("data-card", Game(10**20 - 1).text()[:2])
    open_deal(page, "ms32001")  # which is not deal 32001
    expect(page.locator("#deal-error")).to_contain_text("ms32000")
    for link, deal in [("?deal=#ms580", 580), ("#ms7", 7), ("?deal=#987654", 987654), ("?deal=%23ms8#top", 8)]:
        page.goto(address + link)
        expect(page.locator("#deal")).to_have_text(str(deal))
        assert view(page)["deal"] == str(deal)
