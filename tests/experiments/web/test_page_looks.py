"""What shows on a desktop, and on a phone held either way."""

import pytest
from page_helpers import (
    PHONE,
    SIDEWAYS,
    assert_in_view,
    assert_inside,
    boxes,
    card,
    click,
    expect,
    expect_notice,
    play,
    press,
    saved,
)

# In deal 1, these make a column of 28 cards.
LONG_COLUMN = """5C>6H 9D>TC 2S>3D 8C>9D AH>2S JH>QC 2H>3S AS>2H TS>JD JD>QS 7D>8C TD>JS
JS>QH 6D>7C 9C>TD 7C>8D AC>2D 2D>3C 8H>9C 3C>4D 4H>5S AH>F JS>QD 6C>7D"""


def assert_all_in_view(page):
    assert_inside(boxes(page, ".card, .place"), boxes(page, "#table")[0])
    assert_inside(boxes(page, "#table, #score, nav button"), boxes(page, "body")[0])


def test_a_long_column_fits_a_small_phone_as_it_is_turned(visit):
    page = visit("", saved(1, LONG_COLUMN.split()), **PHONE)
    assert max(len(boxes(page, f'.card[data-pile="{column}"]')) for column in range(1, 8)) == 28
    assert_all_in_view(page)
    assert min(box["height"] for box in boxes(page, ".index")) >= 13
    page.set_viewport_size(SIDEWAYS["viewport"])
    page.wait_for_function("() => document.querySelector('.place').getBoundingClientRect().left < 20")
    assert_all_in_view(page)
    assert min(box["height"] for box in boxes(page, ".index")) >= 9


def test_a_phone_on_its_side_shows_every_exposed_card_and_uses_its_width(visit):
    page = visit("?deal=62", **SIDEWAYS)
    play(page, "QD>KC", "3C>4H")
    expect(page.locator("#moves")).to_have_text("2")
    assert_all_in_view(page)
    assert boxes(page, card("QD"))[0]["width"] >= 55
    press(page, "h")
    expect_notice(page, "Hint")
    page.wait_for_function(
        """() => [...document.querySelectorAll(".card")]
            .every((card) => card.getBoundingClientRect().bottom <= notice.offsetTop)"""
    )


@pytest.mark.parametrize("device", [{}, PHONE, SIDEWAYS], ids=["desktop", "phone", "sideways"])
def test_a_first_visit_and_the_help_suit_the_screen(visit, device):
    page = visit(f"?deal={10**20}", **device)
    expect(page.get_by_role("heading", name="Yukon")).to_be_in_viewport(ratio=1)
    expect_notice(page, "Drag or tap")
    assert_all_in_view(page)
    assert_inside(boxes(page, "#deal"), boxes(page, "#open-deal")[0])
    assert_inside(boxes(page, "#score > *"), boxes(page, "#score")[0])

    shown = page.locator("button:visible:not([data-pile])").all_inner_texts()
    assert [text.split()[0] for text in shown] == ["Deal", "Undo", "Redo", "Hint", "Home", "More", "New"]
    undo, new = boxes(page, "#undo, #new")
    assert max(new["left"] - undo["right"], new["top"] - undo["bottom"]) >= 40

    click(page, "#open-menu")
    assert_in_view(page, "#menu button")
    click(page, "#open-help")
    expect(page.locator("#help-title")).to_be_in_viewport(ratio=1)
    assert page.eval_on_selector("#help-dialog", "dialog => dialog.scrollTop") == 0
    keys = page.locator("#help-dialog kbd:visible").all_inner_texts()
    assert set(keys) == (set() if device else {*"←↑→↓URHANM", "Ctrl+Z", "Ctrl+Y", "Enter", "Space", "Esc"})
