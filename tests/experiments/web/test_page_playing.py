"""Playing on the page: dragging, tapping and keys, and what it says in return."""

import json

import pytest
from page_helpers import (
    PHONE,
    STUCK_IN_39,
    TWO_TAPS,
    HeldRequest,
    boxes,
    card,
    click,
    double_tap,
    drag,
    ends,
    expect,
    expect_moves,
    expect_notice,
    expect_step,
    figures,
    from_menu,
    play,
    point,
    press,
    record,
    records,
    saved,
    settle,
    skip_to,
    solution,
    stored,
    tally,
    tap,
)

from yukon_env import Game

THREE_MOVES = "Foundations: C-J D-Q H-Q S-K\nQC\nKD\nKH\nKC\n:\n:\n:"  # for the Queen


def test_the_end_of_a_deal_is_won_by_dragging_and_tapping(visit):
    game, moves = Game(59), solution(59)
    for move in moves:
        if game.bad_links > 4:
            game.play(move)
    page = visit("", saved(59, game.moves) | TWO_TAPS, **PHONE)
    for number, move in enumerate(moves[len(game.moves) :], len(game.moves) + 1):
        if not game.bad_links:
            break
        empty_column = game.text().splitlines()[-7:].index(":") + 1 if move.endswith(">E") else None
        (drag, tap)[number % 2](page, *ends(page, move, empty_column))
        game.play(move)
        expect_moves(page, number)
    skip_to(page, moves[:-1])
    press(page, "a")
    expect_notice(page, "fewest moves")
    press(page, "u", "a")
    assert tally(page) == (1, 1, 1)
    assert figures(page)[3] == str(len(moves))
    press(page, "Space")
    expect_moves(page, 0)


def test_one_tap_plays_a_card_that_has_just_one_move(visit):
    page = visit(still=True, **PHONE)

    def moves_after(*spots, pause):
        for spot in spots:
            page.touchscreen.tap(*(point(page, card(spot)) if isinstance(spot, str) else spot))
            settle(page)
            page.clock.run_for(pause)
        moves = record(page)["moves"]
        press(page, "Escape", *"u" * len(moves))
        page.clock.run_for(6000)
        return moves

    assert moves_after("TC", "TC", pause=0) == ["TC>JH"]
    assert moves_after("KH", "TC", pause=500) == ["TC>JH"]  # the King has no move
    # From habit, the destination is tapped too. The 8 of diamonds then has a move of its own.
    [eight] = boxes(page, card("8D"))
    for destination in "8D", (eight["x"] + 9, eight["y"] + eight["height"] / 2):
        assert moves_after("7S", destination, pause=1000) == ["7S>8D"]
    assert moves_after("7S", "8D", "8D", pause=500) == ["7S>8D", "8D>9C"]
    assert moves_after("TC", "5H", pause=100) == ["TC>JH", "5H>6S"]  # in the column just played to
    from_menu(page, "#one-tap")
    page.touchscreen.tap(*point(page, card("7S")))
    expect(page.locator(".selected")).to_have_count(5)
    page = visit("", {"yukon.game": json.dumps({"board": THREE_MOVES})}, still=True, **PHONE)
    page.touchscreen.tap(*point(page, card("QC")))
    expect(page.locator(".target")).to_have_count(3)


def test_the_second_tap_of_a_double_tap_does_nothing_on_another_screen(visit):
    page = visit("?deal=2&mode=watch&move=1", still=True, **PHONE)
    expect_step(page, 1)
    double_tap(page, "#take-over")  # over Undo
    game = record(page)
    assert game["moves"] == ["AS>F"]
    double_tap(page, "#open-menu")
    assert page.is_visible("#menu")
    [restart] = boxes(page, "#restart")
    assert any(box["x"] < restart["x"] + restart["width"] / 2 < box["right"] for box in boxes(page, "[data-card]"))
    double_tap(page, "#restart")
    assert not page.locator(".selected").count()
    assert record(page)["moves"] == [] and record(page)["id"] != game["id"]
    count = len(records(page))
    double_tap(page, "#new")
    assert len(records(page)) == count + 1
    page.go_back()
    page.go_back()
    expect_moves(page, 1)
    play(page, "AD>F")
    double_tap(page, "#undo")  # a button that stays can be pressed as fast as one likes
    expect_moves(page, 0)


def test_every_key(visit):
    page = visit(stored=TWO_TAPS)
    click(page, card("7S"))
    expect(page.locator(".selected")).to_have_count(5)
    expect(page.locator(".target")).to_have_attribute("data-card", "8D")
    press(page, "Escape")
    expect(page.locator(".selected, .target")).to_have_count(0)
    press(page, "a")
    assert record(page)["moves"] == ["AS>F", "AD>F"]
    for keys, moves in ("u Control+z r", 1), ("Control+y Control+z", 1), ("Control+Shift+Z", 2), ("u", 1):
        press(page, *keys.split())
        expect_moves(page, moves)
    press(page, "h")
    expect_notice(page, "Hint from ppo-search: Ace of diamonds home")
    press(page, "m")
    assert stored(page, "settings")["muted"] and record(page)["helped"]
    press(page, "Enter")
    assert record(page)["deal"] == "2"
    press(page, "n")
    expect_moves(page, 0)
    assert not record(page)["helped"]


def test_playing_by_keyboard_alone(visit):
    page = visit()
    press(page, "ArrowDown", *["ArrowRight"] * 4, *["ArrowUp"] * 4)
    expect(page.locator(":focus-visible")).to_have_attribute(
        "aria-label", "7 of spades, column 5, under 4, on 4 face down"
    )
    press(page, "Enter", *["ArrowLeft"] * 4, "Space")
    assert record(page)["moves"] == ["7S>8D"]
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
    assert record(page)["deal"] == "39"
    click(page, card("KH"))
    press(page, "Enter")
    assert record(page)["deal"] == "39"
    press(page, "Escape")
    press(page, "Enter")
    assert record(page)["moves"] == []


def test_fast_double_clicks_then_undo_and_a_return(visit):
    page = visit(still=True)
    for spot in [point(page, card(name)) for name in ("AS", "AD", "2S")]:
        page.mouse.dblclick(*spot)
    press(page, "u")
    assert record(page)["moves"] == ["AS>F", "AD>F"]
    click(page, card("AS"))
    expect(page.locator(".target")).to_have_count(0)
    drag(page, *ends(page, "AD>2S"))
    expect_moves(page, 3)


def test_a_double_tap_sends_a_card_home_though_the_held_one_could_land_on_it(visit):
    page = visit("", saved(17, ["AD>F"]) | TWO_TAPS, still=True, **PHONE)
    ace, two = ends(page, "AC>2D")
    page.touchscreen.tap(*ace)
    tap(page, two, two)
    assert record(page)["moves"] == ["AD>F", "2D>F"]
    press(page, "u")
    tap(page, ace, two)
    page.clock.run_for(1000)
    assert record(page)["moves"] == ["AD>F", "AC>2D"]


def test_a_refused_move_is_explained(visit):
    page = visit(stored=TWO_TAPS, still=True, **PHONE)
    for gesture, move, reason in [
        (tap, "7S>KH", "is never a move: a card goes onto one of the next rank and the other colour."),
        (tap, "7S>8H", "8♥︎ is not exposed"),
        (tap, "5S>F", "5♠︎ is not next on its foundation"),
        (drag, "AH>F", "A♥︎ is covered"),
    ]:
        gesture(page, *ends(page, move))
        expect_notice(page, reason)
        press(page, "Escape")
        page.clock.run_for(1000)
    expect_moves(page, 0)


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
    expect_notice(page, "took too long")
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
    assert record(page)["moves"] == ["AS>F", "7S>8D"]
