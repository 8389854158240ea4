"""The page that `yukon review --html` writes."""

import json

import pytest

MOVES = "7C>8D 3D>4S 9S>TH TC>JH 6S>7D 9H>TS 4S>5D"
ODD = "</script><b id=odd>{{ 1 }}"


def test_the_page_steps_through_the_game_on_a_desktop_and_a_phone(browser, yukon, here):
    (here / "games.jsonl").write_text(json.dumps({"agent": ODD, "deal": 2, "moves": MOVES.split()}) + "\n")
    yukon("review --replay . --html page.html")
    for width in 1100, 360:
        with browser.new_page(viewport={"width": width, "height": 700}) as page:
            page.on("pageerror", lambda error: pytest.fail(str(error)))
            page.goto((here / "page.html").absolute().as_uri())
            move, face_down = page.locator("#move"), page.locator('#table [fill="#26488c"]')
            assert page.locator("h1").inner_text() == f"Deal 2, played by {ODD}"
            assert all(
                words in move.inner_text() for words in ("Move 4: TC>JH", "A mistake", "lost the game", "Instead")
            )
            assert page.locator("#table path.better").count() == min(page.locator("#table rect.better").count(), 2) > 0
            assert page.locator("#table path.played").count() == 1
            assert page.evaluate("document.documentElement.scrollWidth") <= width and face_down.count() == 21
            page.keyboard.press("ArrowRight")
            assert "Move 5" in move.inner_text()
            page.locator("#graph").click(position={"x": 45, "y": 60})
            assert "Move 1" in move.inner_text()
            page.locator("#moments button").last.click()
            assert "Move 6" in move.inner_text()
            page.get_by_role("button", name="End", exact=True).click()
            assert "The end" in move.inner_text() and face_down.count() == 20
