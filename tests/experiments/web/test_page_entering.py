"""Positions from elsewhere: pasted or tapped in, with advice, and each card named as it is turned."""

import json

from page_helpers import (
    PHONE,
    assert_in_view,
    card,
    click,
    click_notice,
    expect,
    expect_moves,
    expect_notice,
    from_menu,
    nearly_won,
    play,
    press,
    record,
    reload,
    tally,
)

from yukon_env import Game, View
from yukon_env.text.notation import CARD_NAMES
from yukon_experiments.web import analysis

# The 10 of clubs, the Queen of hearts and the Queen of spades lie face down.
PASTED = "Foundations: C-9 D-J H-J S-J\n?? ?? kc\n## JC\nKD QC\nKS QD\nKH\n:\n:"


def paste(page, text):
    from_menu(page, "#open-position")
    page.fill("#position-text", text)
    click(page, "#read-position")


def key(pad, name):
    return f'#{pad}-pad [value="{name}"]'


def expect_offered(page, *names):
    expect(page.locator("#turned-pad button:visible")).to_have_count(len(names))
    assert page.eval_on_selector_all("#turned-pad button:enabled", "keys => keys.map(key => key.value)") == [*names]


def test_a_pasted_position_is_advised_on_and_asks_for_each_turned_card(visit):
    page = visit("", nearly_won(streak=3), **PHONE)
    paste(page, PASTED.replace("KH", "KS"))
    expect(page.locator("#position-error")).to_contain_text("not a whole Yukon position yet: K♠︎ is there twice")
    reload(page)
    from_menu(page, "#open-position")
    expect(page.locator("#position-text")).to_have_value(PASTED.replace("KH", "KS"))
    press(page, "Escape")
    paste(page, PASTED)
    expect(page.locator("#plans button").first).to_contain_text("%")
    expect(page.locator("#arrows .advised")).not_to_have_count(0)
    assert_in_view(page, "#advice button, nav button, .card")

    play(page, "JC>QD")
    page.reload()
    expect_offered(page, "TC", "QH", "QS")
    assert_in_view(page, "#turned button, nav button, .card")
    other_tab = visit("", beside=page)
    click(other_tab, key("turned", "QS"))
    expect(page.locator(card("QS"))).to_have_attribute("data-pile", "2")
    click_notice(other_tab, "Not that card")
    click(other_tab, key("correction", "TC"))
    other_tab.close()
    expect(page.locator(card("TC"))).to_have_attribute("data-pile", "2")
    press(page, "u", "r")  # the card's name is remembered
    expect(page.locator(card("TC"))).to_have_attribute("data-pile", "2")
    from_menu(page, "#open-review")
    expect(page.locator("#verdict")).to_contain_text("some face-down ones are still unknown, so no move is named")
    press(page, "Escape")

    while not record(page)["won"]:
        page.locator("#plans button:visible, #turned-pad button:visible").first.dispatch_event("click")
    expect_notice(page, "Outside the statistics")
    assert tally(page) == (4, 3, 3)


def entered(board, moves=(), turned=()):
    game = {"format": 2, "id": "1", "board": View.of(board).text(), "moves": moves, "turned": turned}
    return {"yukon.game": json.dumps(game)}


def test_a_card_that_is_home_or_placed_is_corrected_in_plain_words(visit, monkeypatch):
    monkeypatch.setattr(analysis, "advise", lambda game: ())
    page = visit("", entered(PASTED, ["QD>F"]))
    from_menu(page, "#open-correction")
    for selector in [card("KH"), key("correction", "KD")]:
        click(page, selector)
    expect_notice(page, "King of diamonds lay in column 3, so King of hearts now lies there")

    from_menu(page, "#open-correction")
    for selector in [card("QD"), card("QD"), key("correction", "TC")]:
        click(page, selector)
    expect_notice(page, "Jack of diamonds is home already")
    for selector in [card("9C"), key("entry", "TC"), "#start-entry"]:
        click(page, selector)
    expect_notice(page, "A position has 52 cards, and this one has 53")
    for selector in [card("KC"), "#fewer-down", "#start-entry"]:
        click(page, selector)
    game = record(page)
    assert "C-T" in game["board"] and game["moves"] == ["QD>F"]


def test_the_start_is_edited_and_the_moves_are_played_again(visit, monkeypatch):
    monkeypatch.setattr(analysis, "advise", lambda game: ())
    board = "Foundations: C-9 D-J H-J S-J\n<TC> <QH> KC\n<QS> JC\nKD QC\nKS QD\nKH\n:\n:"
    page = visit("", {"yukon.game": json.dumps({"board": board, "moves": ["JC>QD", "QS>F"]})}, **PHONE)
    from_menu(page, "#edit-start")
    # The Queen of clubs lay in column 5, and the 10 of clubs was home already.
    for selector in [card("QC"), card("KH"), card("9C"), key("entry", "TC"), card("KC"), "#fewer-down", "#start-entry"]:
        click(page, selector)
    expect_notice(page, "Corrected.")
    game = record(page)
    assert "C-T" in game["board"] and "KH QC" in game["board"] and game["moves"] == ["JC>QD", "QS>F"]
    assert game["named"][:2] == [["QH"], ["QS"]]


def test_a_position_is_tapped_in_and_a_wrong_card_corrected(visit, monkeypatch):
    monkeypatch.setattr(analysis, "advise", lambda game: ())  # which takes seconds on a fresh deal
    page = visit("?deal=1", **PHONE)
    from_menu(page, "#open-position")
    click(page, "#open-entry")
    for selector in ['.place[data-pile="S"]', key("entry", "3S")]:
        click(page, selector)
    expect(page.locator("#start-entry")).to_have_text("24 of 52")
    expect(page.locator(key("entry", "4H"))).to_be_disabled()
    for selector in [*["#delete-card"] * 3, '.place[data-pile="1"]', key("entry", "9C"), "#more-down", "#fewer-down"]:
        click(page, selector)
    click(page, "#start-entry")
    expect_notice(page, "Column 2 needs a face-up card")

    reload(page)
    from_menu(page, "#open-position")
    click(page, "#open-entry")
    for selector in [card("9C"), key("entry", "8D")]:
        click(page, selector)
    for column in Game(2).view().columns[1:]:
        taps = ["#next-pile", *(key("entry", CARD_NAMES[number]) for number in column)]
        page.evaluate("taps => taps.forEach(tap => document.querySelector(tap).click())", taps)
    assert_in_view(page, "#entry button, .card")
    click(page, "#start-entry")
    assert record(page)["board"] == Game(2).view().text()

    play(page, "AS>F")
    from_menu(page, "#open-correction")
    for selector in [card("AS"), key("correction", "9C")]:
        click(page, selector)
    expect_notice(page, "went back 1 move")
    expect_moves(page, 0)
    expect(page.locator(card("9C"))).to_be_visible()
    click_notice(page, "Back to that game")
    expect_moves(page, 1)
    assert tally(page) == (0, 0, 0)
