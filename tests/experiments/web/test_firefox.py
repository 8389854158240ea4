"""The end of a game and its review in Firefox, which Playwright cannot drive as Debian builds it."""

import json
import shutil
import socket
import subprocess

import pytest

from helpers import wait_for
from yukon_agents import solve
from yukon_env import Game

PREFERENCES = {"marionette.port": 0, "ui.prefersReducedMotion": 1, "dom.ipc.processPrelaunch.enabled": False}
SHOWS = """const [selector, text, done] = arguments;
const look = () => document.body.ariaBusy == "false" && document.querySelector(selector).textContent.match(text);
const timer = setInterval(() => look() && done(clearInterval(timer)), 20);"""
SPOTS = """const [selectors, done] = arguments;
document.body.dispatchEvent(new PointerEvent("pointerdown", { clientX: -99 })); // ends any double tap
const spot = (box) => ({ type: "pointerMove", x: Math.round(box.x + box.width / 2), y: Math.round(box.y + 7) });
const spots = () => selectors.map((selector) => spot(document.querySelector(selector).getBoundingClientRect()));
new ResizeObserver((_, self) => done(spots(), self.disconnect())).observe(document.body); // once the cards are laid"""


class Firefox:
    """Marionette, Firefox's own protocol for WebDriver: each message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self._receive()
        self.call("NewSession", timeouts={"script": 60_000})

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error
        return (result or {}).get("value")

    def shows(self, selector, pattern):
        self.call("ExecuteAsyncScript", script=SHOWS, args=[selector, pattern])

    def drag(self, *selectors):
        """With one selector, it is a click."""
        start, *end = self.call("ExecuteAsyncScript", script=SPOTS, args=[selectors])
        actions = [start, {"type": "pointerDown", "button": 0}, *end, {"type": "pointerUp", "button": 0}]
        self.call("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("no firefox-esr on PATH")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (tmp_path / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--profile", tmp_path, "--window-size", "760,640", "about:blank"]
    with subprocess.Popen(command) as process:
        try:
            port = tmp_path / "MarionetteActivePort"
            wait_for(lambda: port.exists() and port.read_text(), process)
            with socket.create_connection(("127.0.0.1", int(port.read_text()))) as line, line.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.kill()


def test_the_end_of_a_game_and_its_review(firefox, address):
    game, moves = Game(59), iter(solve(Game(59)).moves)
    while game.bad_links > 3:
        game.play(next(moves))
    # The review of a whole game takes seconds, so this one starts here.
    start = json.dumps({"format": 2, "id": "1", "board": game.text()})
    game = Game(game.text())
    firefox.call("Navigate", url=f"{address}icon.svg")
    firefox.call("ExecuteScript", script="localStorage['yukon.game'] = arguments[0]", args=[start])
    firefox.call("Navigate", url=address)
    firefox.shows("#title", "entered")
    firefox.call("ExecuteScript", script="document.getElementById('close-advice').click()", args=[])
    while game.bad_links:
        move = next(moves)
        card, target = move.split(">")
        pile = card[1] if target == "F" else game.view().columns.index(()) + 1 if target == "E" else None
        firefox.drag(f'[data-card="{card}"]', f'.place[data-pile="{pile}"]' if pile else f'[data-card="{target}"]')
        game.play(move)
        firefox.shows("#moves", f"^{len(game.moves)}$")
    firefox.shows("#notice", "As good as won")
    firefox.drag("#notice button")
    firefox.shows("#notice", "Won in")
    firefox.drag("#notice button:last-child")
    firefox.shows("#verdict", "Won after")
    firefox.drag("#step")
    middle = (len(game.moves) + 52 - sum(game.view().home)) // 2
    in_the_middle = f"^Move ({middle}|{middle + 1}|{middle + 2}):"
    firefox.shows("#remarks", in_the_middle)
    firefox.call("Refresh")
    firefox.shows("#remarks", in_the_middle)
    firefox.drag("#close-review")
    firefox.shows("#notice", "Won in")
