"""Seeded random sequences of all that a player does. After each step no move is lost, and no game is counted twice.

To try more sequences, list their seeds: YUKON_PAGE_SEEDS="2 3 4" pytest tests/experiments/web/test_page_at_random.py
"""

import os
import random
from dataclasses import dataclass, field

import pytest
from page_helpers import (
    PHONE,
    export,
    import_file,
    open_deal,
    press,
    record,
    records,
    reload,
    settle,
    step_on,
    tally,
    view,
)
from page_servers import serving

from yukon_env import Game

MOVE_BY_KEYBOARD = """(selectors) => {
    for (const selector of selectors) document.querySelector(selector).click();
}"""
SHOWN_MOVES = """() => Number((document.getElementById("watch").hidden ? moves : document.getElementById("watch-moves"))
    .textContent.match(/[0-9]+/))"""


@dataclass
class Model:
    """What the test expects of one game."""

    deal: int
    moves: list[str] = field(default_factory=list)
    undone: list[str] = field(default_factory=list)
    counts: bool | None = None  # None until the first move, and False if the agent made that

    def game(self):
        game = Game(self.deal)
        for move in self.moves:
            game.play(move)
        return game


class Player:
    """Each method without an underscore is one step, which is skipped where it does not apply."""

    def __init__(self, visit, address, rng):
        self.visit, self.address, self.rng = visit, address, rng
        self.page = self.first_tab = visit("?deal=2", at=address, still=True)
        self.other_browser = visit("?deal=1", at=address, still=True, **PHONE)
        self.games, self.files = {view(self.page)["game"]: Model(2)}, []

    @property
    def _model(self):
        return self.games[view(self.page)["game"]]

    @property
    def _watching(self):
        return view(self.page).get("mode") == "watch"

    def move(self):
        model = self._model
        moves = [move for move in model.game().legal_moves() if not move.endswith("E")]
        if self._watching or not moves:
            return
        move = self.rng.choice(moves)
        card, target = move.split(">")
        place = f'.place[data-pile="{card[1]}"]' if target == "F" else f'[data-card="{target}"]'
        self.page.evaluate(MOVE_BY_KEYBOARD, [f'[data-card="{card}"]', place])
        model.undone = model.undone[1:] if model.undone[:1] == [move] else []
        model.moves.append(move)
        model.counts = model.counts is not False

    def undo(self):
        model = self._model
        if model.moves:
            press(self.page, "ArrowLeft" if self._watching else "u")
            model.undone.insert(0, model.moves.pop())
            if self._watching:  # the agent's line has replaced what the player had undone before
                model.undone[1:] = record(self.page)["undone"][1:]

    def redo(self):
        model = self._model
        if model.undone and not self._watching:
            press(self.page, "r")
            model.moves.append(model.undone.pop(0))

    def let_the_agent_play(self):
        model = self._model
        if not self._watching:
            self.page.dispatch_event("#agent", "click")
        for _ in range(self.rng.randint(1, 4)):
            if model.game().hopeless():
                return
            settle(self.page)
            step_on(self.page)
            game = record(self.page)
            model.moves.append(game["moves"][-1])
            model.undone, model.counts = game["undone"], bool(model.counts)

    def take_over(self):
        press(self.page, "t")

    def reload(self):
        reload(self.page)

    def switch_tab(self):
        """The new tab takes over the play, and the one before stays open and has to follow."""
        last, address = self.page, self.page.evaluate("location.search")
        if last is not self.first_tab:
            self._wait_for_storage(self.first_tab)
            self.page = self.first_tab
            self.page.goto(self.address + address)
            self.page.wait_for_function("() => document.body.ariaBusy == 'false'")
            last.close()
        else:
            self.page = self.visit(address, beside=last, at=self.address)

    def _wait_for_storage(self, page):
        """One tab's writes reach another a moment later."""
        game = record(self.page)
        script = "([id, time]) => JSON.parse(localStorage[`yukon.game/${id}`] ?? '{}').touched >= time"
        page.wait_for_function(script, arg=[game["id"], game["touched"]])

    def open_another_deal(self):
        if not self._watching:
            deal = self.rng.choice([3, 4, 5])
            open_deal(self.page, deal)
            self.games.setdefault(view(self.page)["game"], Model(deal))

    def export(self):
        self.files.append(export(self.page))
        import_file(self.other_browser, self.files[-1])
        assert tally(self.other_browser)[0] == self._played()

    def import_(self):
        import_file(self.page, self.rng.choice([*self.files, export(self.other_browser)]))

    def _played(self):
        return sum(bool(model.counts) for model in self.games.values())

    def _check(self):
        stored = records(self.page)
        for key, model in self.games.items():
            assert (stored[key]["moves"], stored[key]["undone"]) == (model.moves, model.undone)
        assert self.page.evaluate(SHOWN_MOVES) == len(self._model.moves)
        assert tally(self.page)[:2] == (self._played(), 0)


@pytest.fixture(scope="module")
def with_greedy():
    with serving("play --agent greedy") as address:
        yield address


@pytest.mark.parametrize("seed", os.environ.get("YUKON_PAGE_SEEDS", "1").split())
def test_no_move_is_lost_and_no_game_is_counted_twice(visit, with_greedy, seed):
    player, done = Player(visit, with_greedy, random.Random(int(seed))), []
    steps = [name for name in vars(Player) if not name.startswith("_")] + ["move"] * 4 + ["take_over"]
    for step in player.rng.sample(steps * 2, 2 * len(steps)):
        done.append(step)
        print(done)  # pytest shows it if the test fails
        getattr(player, step)()
        player._check()
