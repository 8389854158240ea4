"""Choosing a winnable deal by its grade, and the agent that plays and gives the hints."""

import subprocess

import psutil
import pytest
from page_helpers import (
    BOTH_SIZES,
    assert_in_view,
    click,
    click_notice,
    expect,
    expect_moves,
    expect_notice,
    from_menu,
    nearly_won,
    play,
    press,
    solution,
    stored,
    tally,
)

from helpers import YUKON, wait_for
from yukon_experiments.games import grading

MOODY = '''
import os, pathlib, time

class Agent:
    """Does as the file `mood` says."""

    def reset(self, seed, rules):
        pass

    def act(self, observation, mask):
        return eval(pathlib.Path("mood").read_text())
'''


@BOTH_SIZES
def test_a_winnable_deal_is_counted_apart(visit, device, monkeypatch):
    monkeypatch.setattr(grading, "DEALS", [2, 6])  # medium and easy
    page = visit("", nearly_won(streak=3), **device)
    from_menu(page, "#new-easy")
    expect(page.locator("#deal")).to_have_text("6")
    expect(page.locator("#title")).to_contain_text("easy")
    expect_notice(page, "deal 2 is kept")
    play(page, solution(6)[0])
    page.evaluate(
        "moves => localStorage['yukon.game'] = JSON.stringify({...JSON.parse(localStorage['yukon.game']), moves})",
        solution(6)[:-1],
    )
    page.reload()
    press(page, "a")
    expect(page.locator("#notice button")).to_have_text(["New deal", "Review"])
    assert tally(page) == (4, 3, 3)
    from_menu(page, "#open-statistics")
    expect(page.locator("#graded-statistics tr:nth-child(3) td")).to_have_text(["1 (100%)", "0", "0"])
    assert_in_view(page, "#graded-statistics th")
    press(page, "Escape", "n")
    expect_moves(page, 0)
    assert stored(page, "game")["grade"] == "easy"


@pytest.fixture(scope="module")
def moody(tmp_path_factory):
    """The address of a real `yukon play` with a user's agent, and the file that steers that."""
    folder = tmp_path_factory.mktemp("agent")
    (folder / "moody.py").write_text(MOODY)
    command = [*YUKON, "play", "--no-browser", "--port", "0", "--agent", "moody:Agent"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder) as server:
        try:
            yield server.stdout.readline().strip(), folder / "mood"
        finally:
            server.kill()


@BOTH_SIZES
def test_a_users_agent_hints_and_plays_and_its_faults_leave_the_table_playable(visit, moody, device):
    address, mood = moody
    page = visit("", nearly_won(), at=address, **device)
    assert_in_view(page, "nav button")
    for code, cause in [("int('<b>')", "ValueError: invalid literal for int() with base 10: '<b>'"), ("0", "illegal")]:
        mood.write_text(code)
        click(page, "#agent" if code == "0" else "#hint")
        expect_notice(page, "The agent moody:Agent failed")
        expect_notice(page, cause)
    mood.write_text("mask.argmax()")
    press(page, "h")
    expect_notice(page, "Hint from moody:Agent: King of")
    click(page, "#agent")
    expect_notice(page, "With help")


def test_an_agent_that_hangs_is_ended_by_cancel_and_one_that_crashes_is_named(visit, moody):
    address, mood = moody
    page, pid = visit(at=address), mood.with_name("pid")
    mood.write_text("(pathlib.Path('pid').write_text(str(os.getpid())), time.sleep(999))")
    press(page, "h")
    expect_notice(page, "Asking moody:Agent")
    wait_for(lambda: pid.exists() and pid.read_text())
    click_notice(page, "Cancel")
    play(page, "AS>F")
    expect_moves(page, 1)
    wait_for(lambda: not psutil.pid_exists(int(pid.read_text())))
    mood.write_text("os._exit(3)")
    press(page, "h")
    expect_notice(page, "exited with status 3")
