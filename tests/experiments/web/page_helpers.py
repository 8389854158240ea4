"""What the tests of the page do to it, and ask of it."""

import functools
import json
from urllib.parse import parse_qsl

import pytest

from helpers import PROJECT
from yukon_agents import solve
from yukon_env import Game

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

HALF = 20
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
SIDEWAYS = PHONE | {"viewport": {"width": 640, "height": 360}}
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


def view(page):
    """The parameters of the page's address."""
    settle(page)
    return dict(parse_qsl(page.evaluate("location.search")[1:]))


def record(page):
    """The stored record of the game on the table."""
    return stored(page, f"game/{view(page)['game']}")


def records(page):
    """All stored games, by id."""
    settle(page)
    items = page.evaluate("Object.entries(localStorage).filter(([key]) => key.startsWith('yukon.game/'))")
    return {key.removeprefix("yukon.game/"): json.loads(text) for key, text in items}


def figures(page, selector="#statistics dd"):
    """The texts of the statistics, as the dialog shows them."""
    settle(page)
    script = """(selector) => {
        const dialog = document.getElementById("statistics-dialog"), wasOpen = dialog.open;
        document.getElementById("open-statistics").click();
        if (!wasOpen) document.activeElement.blur();
        if (!wasOpen) dialog.close();
        return [...document.querySelectorAll(selector)].map((cell) => cell.textContent);
    }"""
    return page.evaluate(script, selector)


def tally(page):
    """Games played, games won and the streak."""
    played, won, _, _, streak, *_ = figures(page)
    return int(played), int(won.split()[0]), int(streak)


def export(page):
    """The text of an exported file."""
    with page.expect_download() as download:
        page.dispatch_event("#save-file", "click")
    return download.value.path().read_text()


def import_file(page, text):
    """Imports a file, and returns what the page says about it."""
    page.evaluate("document.getElementById('transfer-result').textContent = ''")
    page.set_input_files("#saved-file", {"name": "<i>.json", "mimeType": "text/plain", "buffer": text.encode()})
    page.wait_for_function("() => document.getElementById('transfer-result').textContent")
    settle(page)
    return page.text_content("#transfer-result")


def reload(page):
    page.reload()
    page.wait_for_function("() => document.body.ariaBusy == 'false'")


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
    """A single click, however soon it follows another. Unlike Playwright's, it does not wait for stillness."""
    page.mouse.click(*point(page, selector))
    settle(page)


def double_tap(page, selector):
    """The second tap comes after the first has had its whole effect. It needs a page whose clock stands still."""
    spot = point(page, selector)
    for _ in range(2):
        page.touchscreen.tap(*spot)
        settle(page)


def step_on(page, count=1):
    """Steps through so many moves of a watched game, waiting for the agent at each."""
    for _ in range(count):
        page.wait_for_function("() => !opinions.textContent.includes('is thinking')")
        page.keyboard.press("ArrowRight")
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
    game = record(page) | {"moves": moves}
    page.evaluate("game => localStorage[`yukon.game/${game.id}`] = JSON.stringify(game)", game)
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
        document.body.dispatchEvent(new PointerEvent("pointerdown", { clientX: -99 })); // ends any double tap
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
