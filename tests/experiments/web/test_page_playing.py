"""Playing on the page: dragging, tapping and keys, and what it says in return."""

import pytest
from page_helpers import (
    PHONE,
    STUCK_IN_39,
    HeldRequest,
    card,
    click,
    drag,
    ends,
    expect,
    expect_moves,
    expect_notice,
    nearly_won,
    play,
    point,
    press,
    saved,
    settle,
    solution,
    stored,
    tally,
    tap,
)

from yukon_env import Game


def test_winning_a_deal_by_dragging_and_tapping(visit):
    page, game = visit("?deal=59", **PHONE), Game(59)
    for number, move in enumerate(solution(59), 1):
        empty_column = game.text().splitlines()[-7:].index(":") + 1 if move.endswith(">E") else None
        (drag, tap)[number % 2](page, *ends(page, move, empty_column))
        game.play(move)
        expect_moves(page, number)
    expect_notice(page, "fewest moves")
    press(page, "u", "a")
    assert tally(page) == (1, 1, 1)
    assert stored(page, "statistics")["fewestMoves"] == len(game.moves)
    press(page, "Space")
    expect_moves(page, 0)


def test_every_key(visit):
    page = visit()
    click(page, card("7S"))
    expect(page.locator(".selected")).to_have_count(5)
    expect(page.locator(".target")).to_have_attribute("data-card", "8D")
    press(page, "Escape")
    expect(page.locator(".selected, .target")).to_have_count(0)
    press(page, "a")
    assert stored(page, "game")["moves"] == ["AS>F", "AD>F"]
    press(page, "u")
    expect_moves(page, 1)
    press(page, "h")
    expect_notice(page, "Hint: Ace of diamonds home")
    press(page, "m")
    assert stored(page, "settings")["muted"] and stored(page, "game")["helped"]
    press(page, "Enter")
    assert stored(page, "game")["deal"] == "2"
    press(page, "n")
    expect_moves(page, 0)
    assert not stored(page, "game")["helped"]


def test_playing_by_keyboard_alone(visit):
    page = visit()
    press(page, "ArrowDown", *["ArrowRight"] * 4, *["ArrowUp"] * 4)
    expect(page.locator(":focus-visible")).to_have_attribute(
        "aria-label", "7 of spades, column 5, under 4, on 4 face down"
    )
    press(page, "Enter", *["ArrowLeft"] * 4, "Space")
    assert stored(page, "game")["moves"] == ["7S>8D"]
    expect(page.locator("#spoken")).to_contain_text("turned 9 of clubs")


def test_when_stuck_enter_deals_but_never_on_a_card_or_button(visit):
    page = visit("", saved(39, [*STUCK_IN_39, "AH>2C"]))
    expect_notice(page, "Stuck")
    page.locator("#notice").get_by_text("Undo").focus()
    press(page, "Enter")
    expect_notice(page, "Stuck")
    expect(page.locator(":focus")).to_have_text("Undo")
    press(page, "ArrowDown", "Enter")
    expect(page.locator(".selected")).not_to_have_count(0)
    press(page, "Space")
    assert stored(page, "game")["deal"] == "39"
    click(page, card("KH"))
    press(page, "Enter")
    assert stored(page, "game")["deal"] == "39"
    press(page, "Escape")
    press(page, "Enter")
    assert stored(page, "game")["moves"] == []


@pytest.mark.parametrize("device", [{}, PHONE], ids=["mouse", "touch"])
def test_fast_double_clicks_then_undo_and_a_return(visit, device):
    page = visit(still=True, **device)
    for spot in [point(page, card(name)) for name in ("AS", "AD", "2S")]:
        tap(page, spot, spot) if device else page.mouse.dblclick(*spot)
    press(page, "u")
    assert stored(page, "game")["moves"] == ["AS>F", "AD>F"]
    click(page, card("AS"))
    expect(page.locator(".target")).to_have_count(0)
    drag(page, *ends(page, "AD>2S"))
    expect_moves(page, 3)


def test_a_double_tap_sends_a_card_home_though_the_held_one_could_land_on_it(visit):
    page = visit("", saved(17, ["AD>F"]), still=True, **PHONE)
    ace, two = ends(page, "AC>2D")
    page.touchscreen.tap(*ace)
    tap(page, two, two)
    assert stored(page, "game")["moves"] == ["AD>F", "2D>F"]
    press(page, "u")
    tap(page, ace, two)
    page.clock.run_for(1000)
    assert stored(page, "game")["moves"] == ["AD>F", "AC>2D"]


def test_a_refused_move_is_explained(visit):
    page = visit(still=True, **PHONE)
    for gesture, move, reason in [
        (tap, "7S>KH", "7 of spades cannot go onto King of hearts: it needs a red 8."),
        (tap, "7S>8H", "that card is covered"),
        (tap, "KS>7D", "a King goes only to an empty column"),
        (tap, "5S>F", "Ace of spades must go first"),
        (drag, "AH>F", "other cards lie on it"),
        (drag, "7D>JH", "it needs a black 8"),
    ]:
        gesture(page, *ends(page, move))
        expect_notice(page, reason)
        press(page, "Escape")
        page.clock.run_for(1000)
    expect_moves(page, 0)


def test_the_clock_stops_at_a_win_and_runs_after_an_undo(visit):
    page = visit("", nearly_won(), still=True)
    last_moves = solution(2)[-2:]
    play(page, *last_moves)
    page.clock.run_for(5000)
    expect(page.locator("#clock")).to_have_text("0:00")
    press(page, "u", "u")
    page.clock.run_for(7500)
    play(page, *last_moves)
    expect_notice(page, "Won in 0:07")
    assert tally(page) == (1, 1, 1)


def test_a_slow_server_is_told_of_and_a_silent_one_given_up(visit):
    page = visit(still=True, routed=True)
    request = HeldRequest(page, "position")
    drag(page, *ends(page, "7S>8D"))
    request.wait()
    page.clock.run_for(4000)
    expect_notice(page, "Waiting for the server")
    expect(page.locator(".dragged")).to_have_count(0)
    request.release()
    expect_moves(page, 1)
    expect(page.locator("#notice")).to_be_hidden()

    request = HeldRequest(page, "position")
    page.keyboard.press("u")
    request.wait()
    page.clock.fast_forward(20_000)
    expect_notice(page, "does not answer")
    expect_moves(page, 1)
    press(page, "u")
    expect_moves(page, 0)


def test_a_move_that_arrives_late_leaves_the_next_card_in_the_hand(visit):
    page = visit(still=True, routed=True)
    request = HeldRequest(page, "position")
    start, end = ends(page, "7S>8D")
    drag(page, *ends(page, "AS>F"))
    request.wait()
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    request.release()
    expect_moves(page, 1)
    assert point(page, card("7S")) == pytest.approx(end, abs=1)
    page.mouse.up()
    settle(page)
    assert stored(page, "game")["moves"] == ["AS>F", "7S>8D"]
