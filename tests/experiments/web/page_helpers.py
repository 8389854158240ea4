"""What the tests of the page do to it, and ask of it."""

import functools
import json

import pytest

from helpers import PROJECT
from yukon_agents import solve
from yukon_env import Game

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

HALF = 20
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
SIDEWAYS = PHONE | {"viewport": {"width": 640, "height": 360}}
BOTH_SIZES = pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
TWO_TAPS = {"yukon.settings": json.dumps({"format": 3, "oneTap": False})}
STUCK_IN_39 = ["JC>QD", "3C>4H", "4H>5C", "5D>6C", "AH>2S", "5C>6H", "TC>JD", "AC>2H", "7H>8C"]


@functools.cache
def solution(deal):
    return solve(Game(deal)).moves


def saved(deal, moves, streak=None):
    """Storage of format 1 with a game in it; with `streak`, one that follows so many wins."""
    items = {"game": {"deal": str(deal), "moves": moves, "counted": streak is not None}}
    if streak is not None:
        items["statistics"] = {"played": streak + 1, "won": streak, "streak": streak, "longestStreak": streak}
    return {f"yukon.{key}": json.dumps({"format": 1} | item) for key, item in items.items()}


def sample(number):
    """Storage as a release wrote it, in this format."""
    items = json.loads((PROJECT / f"tests/formats/browser-{number}.json").read_text())
    return {key: json.dumps(value) for key, value in items.items()}


def half_won(streak=None):
    """Deal 2 after HALF of its moves, with bad links left."""
    return saved(2, solution(2)[:HALF], streak)


def nearly_won(streak=None):
    """Deal 2, which Home wins in two moves."""
    return saved(2, solution(2)[:-2], streak)


def settle(page):
    page.wait_for_function("() => document.body.ariaBusy != 'true'")


def stored(page, key):
    settle(page)
    return json.loads(page.evaluate(f"localStorage['yukon.{key}']"))


def tally(page):
    """Games played, games won and the streak."""
    figures = stored(page, "statistics")
    return figures["played"], figures["won"], figures["streak"]


def expect_moves(page, count):
    page.wait_for_function("n => moves.textContent == n && document.body.ariaBusy == 'false'", arg=count)


def expect_step(page, count):
    """The watched game stands after so many moves, and its agent has said what it does there."""
    expect(page.locator("#watch-moves")).to_have_text(f"after {count} move{'s' * (count != 1)}")
    expect(page.locator("#opinions")).not_to_contain_text("is thinking")


def expect_notice(page, text):
    expect(page.locator("#notice")).to_be_visible()
    expect(page.locator("#notice")).to_contain_text(text)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def click(page, selector):
    """Quicker than Playwright's click, which first watches the element stand still."""
    page.mouse.click(*point(page, selector))
    settle(page)


def from_menu(page, selector):
    click(page, "#open-menu")
    click(page, selector)


def click_notice(page, label):
    page.locator("#notice").get_by_text(label, exact=True).dispatch_event("click")
    settle(page)


def assert_in_view(page, selector):
    """Each element that is drawn lies within the screen."""
    [screen], drawn = boxes(page, "body"), [box for box in boxes(page, selector) if box["width"]]
    assert_inside(drawn, screen)


def assert_inside(inner_boxes, outer):
    assert inner_boxes
    for box in inner_boxes:
        assert outer["left"] <= box["left"] + 0.5 and box["right"] - 0.5 <= outer["right"]
        assert outer["top"] <= box["top"] + 0.5 and box["bottom"] - 0.5 <= outer["bottom"]


def skip_to(page, moves):
    """Puts the stored game where these moves lead, as if they had been played."""
    script = "moves => localStorage['yukon.game'] = JSON.stringify({...JSON.parse(localStorage['yukon.game']), moves})"
    page.evaluate(script, moves)
    page.reload()
    expect_moves(page, len(moves))


def open_deal(page, text):
    click(page, "#open-deal")
    page.fill("#deal-number", str(text))
    press(page, "Enter")


def boxes(page, selector):
    """Where the next frame draws them: when the notice comes or goes, the cards make way only then."""
    # A new ResizeObserver is called after the table's own, and unlike requestAnimationFrame, under a still clock too.
    script = """async (selector) => {
        await new Promise((laid) => new ResizeObserver((_, self) => laid(self.disconnect())).observe(document.body));
        return [...document.querySelectorAll(selector)].map((one) => one.getBoundingClientRect().toJSON());
    }"""
    return page.evaluate(script, selector)


def card(name):
    return f'[data-card="{name}"]'


def point(page, selector):
    """A spot near the top of an element, which shows even of a covered card."""
    box = boxes(page, selector)[0]
    return box["x"] + box["width"] / 2, box["y"] + 7


def ends(page, move, empty_column=None):
    moved, target = move.split(">")
    place = card(target) if len(target) == 2 else f'.place[data-pile="{empty_column or moved[1]}"]'
    return point(page, card(moved)), point(page, place)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()


def tap(page, start, end):
    page.touchscreen.tap(*start)
    page.touchscreen.tap(*end)


def play(page, *moves):
    for move in moves:
        drag(page, *ends(page, move))
        settle(page)


class HeldRequest:
    """Holds back the page's next request to a route of the server."""

    def __init__(self, page, route):
        self.page, self.held = page, []
        page.route(f"**/api/{route}", self._hold)

    def _hold(self, route):
        if self.held:
            route.continue_()
        else:
            self.held.append(route)

    def wait(self, clock_step=0):
        """Waits for it to come. A page whose clock stands still may need `clock_step` milliseconds at a time."""
        for _ in range(3000):
            if self.held:
                return
            if clock_step:
                self.page.clock.run_for(clock_step)
            self.page.wait_for_timeout(10)
        pytest.fail("the request never came")

    def release(self):
        self.held[0].continue_()
