"""The page, in Chromium, against a real `yukon play`."""

import json
import shutil
import subprocess

import pytest

from helpers import PROJECT, YUKON
from yukon_agents import solve
from yukon_env import Game

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


class Server:
    def __init__(self):
        self.start(0)

    def start(self, port):
        self.process = subprocess.Popen(
            [*YUKON, "play", "--no-browser", "--port", str(port)], stdout=subprocess.PIPE, text=True
        )
        self.address = self.process.stdout.readline().strip()

    def stop(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="module")
def server():
    yield (running := Server())
    running.stop()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(server, browser):
    """Opens the page, with `stored` in the browser's storage. No page may throw, or fetch from elsewhere."""
    contexts, faults = [], []

    def open_page(query="?deal=2", stored=None, **device):
        items = [{"name": name, "value": value} for name, value in (stored or {}).items()]
        storage = {"cookies": [], "origins": [{"origin": server.address.rstrip("/"), "localStorage": items}]}
        contexts.append(browser.new_context(storage_state=storage, reduced_motion="reduce", **device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(server.address) or faults.append(request.url))
        page.goto(server.address + query)
        expect(page.locator(".place")).to_have_count(11)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def saved(deal, moves):
    return {"yukon.game": json.dumps({"format": 1, "deal": str(deal), "moves": moves})}


def stored(page, key):
    page.wait_for_selector("body[aria-busy=false]")
    return json.loads(page.evaluate(f"localStorage['yukon.{key}']"))


def expect_moves(page, count):
    page.wait_for_function("n => moves.textContent == n && document.body.ariaBusy == 'false'", arg=count)


def point(page, selector):
    """A spot on the strip of a card that shows."""
    box = page.eval_on_selector(selector, "element => element.getBoundingClientRect().toJSON()")
    return box["x"] + box["width"] / 2, box["y"] + 7


def ends(page, game, move):
    card, target = move.split(">")
    empty = game.text().splitlines()[-7:].index(":") + 1 if target == "E" else None
    place = f'[data-card="{target}"]' if len(target) == 2 else f'.place[data-pile="{empty or card[1]}"]'
    return point(page, f'[data-card="{card}"]'), point(page, place)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def tap(page, start, end):
    page.touchscreen.tap(*start)
    page.touchscreen.tap(*end)


@pytest.mark.parametrize(("gesture", "device"), [(drag, {}), (tap, PHONE)], ids=["dragging", "tapping on a phone"])
def test_winning_a_deal(visit, gesture, device):
    page, game = visit(**device), Game(2)
    for move in solve(game).moves:
        gesture(page, *ends(page, game, move))
        game.play(move)
        expect_moves(page, len(game.moves))
    expect(page.locator("#notice")).to_contain_text("fewest moves")
    page.keyboard.press("u")
    page.keyboard.press("a")
    figures = stored(page, "statistics")
    assert (figures["played"], figures["won"], figures["streak"], figures["fewestMoves"]) == (1, 1, 1, len(game.moves))
    page.keyboard.press("Space")
    expect_moves(page, 0)


def test_every_key(visit):
    page = visit()
    page.mouse.click(*point(page, '[data-card="7S"]'))
    expect(page.locator(".selected")).to_have_count(5)
    expect(page.locator(".target")).to_have_attribute("data-card", "8D")
    page.keyboard.press("Escape")
    expect(page.locator(".selected, .target")).to_have_count(0)
    page.keyboard.press("a")
    assert stored(page, "game")["moves"] == ["AS>F", "AD>F"]
    page.keyboard.press("u")
    expect_moves(page, 1)
    page.keyboard.press("h")
    expect(page.locator("#notice")).to_contain_text("Hint: Ace of diamonds home")
    page.keyboard.press("m")
    assert stored(page, "settings")["muted"] and stored(page, "game")["helped"]
    page.keyboard.press("Enter")
    assert stored(page, "game")["deal"] == "2"
    page.keyboard.press("n")
    expect_moves(page, 0)
    assert not stored(page, "game")["helped"]
    stuck = visit("?deal=6955")
    expect(stuck.locator("#notice")).to_contain_text("Stuck")
    stuck.keyboard.press("Enter")
    expect(stuck.locator("#deal")).not_to_have_text("6955")


def test_playing_by_keyboard_alone(visit):
    page = visit()
    for key in ["ArrowDown", *["ArrowRight"] * 4, *["ArrowUp"] * 4]:
        page.keyboard.press(key)
    expect(page.locator(":focus-visible")).to_have_attribute(
        "aria-label", "7 of spades, column 5, under 4, on 4 face down"
    )
    for key in ["Enter", *["ArrowLeft"] * 4, "Space"]:
        page.keyboard.press(key)
    assert stored(page, "game")["moves"] == ["7S>8D"]
    expect(page.locator("#spoken")).to_contain_text("turned 9 of clubs")


@pytest.mark.parametrize("device", [{}, PHONE], ids=["mouse", "touch"])
def test_fast_double_clicks_then_undo_and_a_return(visit, device):
    page = visit(**device)
    spots = [point(page, f'[data-card="{card}"]') for card in ("AS", "AD", "2S")]
    for spot in spots:
        tap(page, spot, spot) if device else page.mouse.dblclick(*spot)
    page.keyboard.press("u")
    assert stored(page, "game")["moves"] == ["AS>F", "AD>F"]
    page.mouse.click(*point(page, '[data-card="AS"]'))
    expect(page.locator(".target")).to_have_count(0)
    drag(page, point(page, '[data-card="AD"]'), point(page, '[data-card="2S"]'))
    expect_moves(page, 3)


def test_a_reload_and_a_restart_of_the_server_keep_the_game(visit, server):
    page = visit()
    page.keyboard.press("a")
    before = stored(page, "game")
    server.stop()
    page.keyboard.press("u")
    expect(page.locator("#notice")).to_contain_text("does not answer")
    server.start(server.address.rstrip("/").rsplit(":", 1)[1])
    page.reload()
    expect_moves(page, 2)
    assert stored(page, "game")["seconds"] >= before["seconds"]
    page.click("#restart")
    expect_moves(page, 0)
    expect(page.locator("#deal")).to_have_text("2")


@pytest.mark.parametrize("game", ["{", "null", '{"deal": "2", "moves": ["KH>F"]}', '{"deal": 7, "moves": 1}'])
def test_damaged_storage(visit, game):
    page = visit("", {"yukon.game": game, "yukon.statistics": '{"played": 5, "won": "<b>"}', "yukon.settings": "[["})
    expect(page.locator(".card")).to_have_count(52)
    page.click("#open-statistics")
    expect(page.locator("#statistics dd")).to_have_text(["5", "0 (0%)", "–", "–", "0", "0"])


def test_storage_of_format_1_opens_whole_and_can_be_reset(visit):
    items = json.loads((PROJECT / "tests/formats/browser-1.json").read_text())
    page = visit("", {key: json.dumps(value) for key, value in items.items()})
    expect_moves(page, 2)
    expect(page.locator("#mute")).to_have_attribute("aria-pressed", "true")
    page.click("#open-statistics")
    expect(page.locator("#statistics dd")).to_have_text(["8", "4 (50%)", "3:05", "97", "1", "3"])
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("#reset-statistics")
    assert stored(page, "statistics")["played"] == 0


def test_a_deal_opens_by_number(visit):
    page = visit("?deal=nonsense")
    expect(page.locator("#notice")).to_contain_text("names no deal")
    page.click("#open-deal")
    page.fill("#deal-number", str(10**20 - 1))
    page.keyboard.press("Enter")
    expect(page.locator("#deal")).to_have_text(str(10**20 - 1))
    expect(page.locator('.card[data-pile="1"]')).to_have_attribute("data-card", Game(10**20 - 1).text()[:2])


def test_the_agent_takes_over_and_sets_no_record(visit):
    page = visit("", saved(2, solve(Game(2)).moves[:-5]))
    page.click("#agent")
    expect(page.locator("#notice")).to_contain_text("With help")
    assert (stored(page, "statistics")["won"], stored(page, "statistics")["fewestMoves"]) == (1, None)


def test_the_solver_offers_a_way_back(visit):
    game = Game(1)
    while solve(game).verdict == "won":
        game.play(game.plans()[-1][0])
    page = visit("", saved(1, game.moves))
    page.click("#winnable")
    page.get_by_text("Undo 1 move,").click()
    expect_moves(page, len(game.moves) - 1)
    page.click("#winnable")
    expect(page.locator("#notice")).to_contain_text("Yes")


def longest_column(deal):
    """The size of the longest column on the solver's way, and the moves that lead to it."""
    game, sizes = Game(deal), [(0, [])]
    for move in solve(game, 5000).moves:
        game.play(move)
        sizes.append((max(len(line.split()) for line in game.text().splitlines()), game.moves))
    return max(sizes)


def test_a_long_column_fits_a_small_phone(visit):
    deal = next(deal for deal in range(1, 200) if longest_column(deal)[0] in (28, 29))
    page = visit("", saved(deal, longest_column(deal)[1]), **PHONE)
    boxes = page.eval_on_selector_all(
        ".index, .place, nav button", "all => all.map(e => e.getBoundingClientRect().toJSON())"
    )
    assert all(
        box["left"] >= 0 and box["right"] <= 360 and box["bottom"] <= 640 and box["height"] >= 13 for box in boxes
    )
