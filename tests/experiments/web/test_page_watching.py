"""Watching agents and stored games, taking over and handing back, and a user's agent that fails."""

import json
from pathlib import Path

import psutil
import pytest
from page_helpers import (
    PHONE,
    assert_in_view,
    card,
    click,
    click_notice,
    expect,
    expect_moves,
    expect_notice,
    expect_step,
    figures,
    from_menu,
    play,
    press,
    record,
    reload,
    saved,
    solution,
    step_on,
    stored,
    tally,
    view,
)
from page_servers import serving

from helpers import wait_for
from yukon_agents import load
from yukon_env import Game
from yukon_experiments import bench
from yukon_experiments.games.playing import play_game

MOODY = '''
import os, pathlib, time
from yukon_agents import Analysis, Candidate

HERE = pathlib.Path(__file__).parent

class Agent:
    """Does as the file `mood` says."""

    def reset(self, seed, rules):
        pass

    def analyse(self, observation, mask):
        return eval((HERE / "opinion").read_text())

    def act(self, observation, mask):
        return eval((HERE / "mood").read_text())
'''


def moves_of(agent, deal):
    return play_game(load(agent), Game(deal)).moves


@pytest.fixture(scope="module")
def watched():
    with serving("watch --browser --agent ppo --deal 2 --no-return") as address:
        yield address


@pytest.fixture(scope="module")
def moody(tmp_path_factory):
    """The address of `yukon play` with a user's agent, and the file that steers that."""
    folder = tmp_path_factory.mktemp("agent")
    for name, text in {"moody.py": MOODY, "mood": "mask.argmax()", "opinion": "None"}.items():
        (folder / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        with serving("play --agent moody:Agent --timeout 3") as address:
            yield address, folder / "mood"


def test_an_agent_is_watched_with_its_own_opinions(visit, watched):
    page = visit("", at=watched, still=True, **PHONE)
    analysis = load("ppo").analyse(Game(2).observe(), Game(2).action_mask())
    expect(page.locator(".deed")).to_contain_text(f"ppo plays A♠︎ home. Its chance: {analysis.win_chance:.0%}")
    expect(page.locator("#opinions tbody td:nth-child(2)").first).to_have_text(
        f"{analysis.candidates[0].preference:.0%}"
    )
    expect(page.locator("#arrows .first")).to_have_count(1)
    assert_in_view(page, "#watch button, #watch-graph, .deed, .card")
    page.clock.run_for(900)
    expect_step(page, 1)
    click(page, "#watch-play")
    page.clock.run_for(5000)
    click(page, "#watch-on")
    expect_step(page, 2)
    assert len(page.get_attribute("#watch-graph polyline", "points").split()) >= 3
    press(page, "ArrowLeft", *["ArrowUp"] * 3, "ArrowDown", "Space")
    page.clock.run_for(250)
    expect_step(page, 2)
    press(page, "n")
    step_on(page, 3)
    for _ in range(2):  # after a reload, and in a browser that has only the link
        reload(page)
        expect(page.locator("#watch-title")).to_have_text("Deal 3 · no return")
        expect_step(page, 3)
        page.evaluate("localStorage.clear()")
    page.go_back()
    expect(page.locator("#watch-title")).to_contain_text("Deal 2")
    expect_step(page, 2)


def test_the_player_takes_over_at_any_move_and_hands_back(visit, watched):
    page = visit("", saved(17, ["AD>F"], streak=3), at=watched, still=True)
    step_on(page, 2)
    press(page, "ArrowLeft", "t")
    assert (record(page)["moves"], record(page)["undone"]) == (["AS>F"], ["AD>F"])
    play(page, "TC>JH")
    reload(page)
    click_notice(page, "Hand back to ppo")
    expect_step(page, 2)
    press(page, "ArrowLeft")
    expect(page.locator(".deed")).to_contain_text("Played before ppo had the game: 10♣︎ on J♥︎")
    step_on(page, 2)
    game = record(page)
    assert game["moves"][:2] == ["AS>F", "TC>JH"] and len(game["moves"]) == 3 and game["practice"]
    press(page, "n")
    assert view(page).items() >= {"deal": "3", "return": "no", "agent": "ppo", "mode": "watch"}.items()
    press(page, "Escape")
    assert record(page)["id"] == game["id"] and tally(page) == (4, 3, 3) and "2" in stored(page, "helped")["deals"]


def test_the_agents_moves_in_the_players_game_are_saved_as_they_are_shown(visit, watched):
    page = visit("?deal=2&return=yes", saved(2, ["AS>F"]), at=watched, still=True, routed=True)
    click(page, "#agent")
    step_on(page, 5)
    moves = record(page)["moves"]
    reload(page)
    expect_step(page, 6)
    page.route("**/api/*", lambda route: route.abort("connectionrefused"))
    press(page, "t", "u")
    expect_notice(page, "Start yukon watch again")
    expect_moves(page, 6)
    assert record(page)["moves"] == moves and record(page)["agentFrom"] == 1


def test_a_move_in_mid_plan_shows_the_decision_that_it_belongs_to(visit, watched):
    agent, game = load("ppo"), Game(2, foundation_return=False)
    agent.reset(0, game.rules)
    while True:
        candidates = agent.analyse(game.observe(), game.action_mask()).candidates
        if len(candidates) > 1 and len(candidates[0].moves) > 1:
            break
        game.play(agent.act(game.observe(), game.action_mask()))
    page = visit(f"?deal=2&mode=watch&agent=ppo&move={len(game.moves) + 1}", at=watched, still=True)
    expect(page.locator("#opinions")).to_contain_text(f"move 2 of the plan that it chose at move {len(game.moves) + 1}")
    assert page.locator("#opinions tbody tr").count() == min(5, len(candidates))


def test_a_search_shows_its_work_and_a_touch_pauses_it(visit):
    page = visit("", saved(2, ["AS>F", "AD>F"]), still=True)
    from_menu(page, "#agent")
    expect(page.locator("#opinions")).to_contain_text("ppo-search plays")
    expect(page.locator("#opinions")).to_contain_text("Its work:")
    click(page, card("KH"))
    page.clock.run_for(3000)
    expect_step(page, 2)
    press(page, "Escape")
    game = record(page)
    assert game["moves"] == ["AS>F", "AD>F"] and game["helped"]


def test_in_an_entered_game_the_agent_waits_for_the_card_that_it_turns(visit, watched, monkeypatch):
    monkeypatch.setattr("yukon_experiments.web.analysis.advise", lambda game: ())
    board = "Foundations: C-9 D-J H-J S-J\n?? ?? KC\n?? JC\nKD QC\nKS QD\nKH\n:\n:"
    page = visit("?game=", {"yukon.game": json.dumps({"board": board, "noReturn": True})}, at=watched)
    click(page, "#agent")
    press(page, *["ArrowUp"] * 4)
    expect_notice(page, "A card has turned that only you can see")
    expect(page.locator("#turned-pad button:visible")).to_have_count(3)


@pytest.mark.parametrize("practice", [False, True])
def test_a_win_by_the_agent_is_counted_apart_or_not_at_all(visit, practice):
    game = {"deal": "2", "moves": solution(2)[:-2], "practice": practice}
    page = visit("", {"yukon.game": json.dumps(game)}, still=True)
    from_menu(page, "#agent")
    step_on(page, 2)
    expect(page.locator(".deed.ending")).to_have_text("ppo-search: Won.")
    press(page, "Escape")
    expect_notice(page, "Outside the statistics" if practice else "counted apart")
    assert figures(page) == ["0", "0", "–", "–", "0", "0", "0" if practice else "1"]


def test_two_stored_games_open_where_they_part(visit, no_sandbox, no_reports):
    bench({"<b>g": "greedy", "p": "ppo"}, "2-3", out="both")
    first, second = moves_of("greedy", 2), moves_of("ppo", 2)
    fork = next(step for step, moves in enumerate(zip(first, second, strict=False)) if len({*moves}) == 2)
    with serving("watch --replay both --agent <b>g --against p --deal 2") as address:
        page = visit("", at=address, **PHONE)
        expect_step(page, fork)
        expect(page.locator(".deed")).to_contain_text(["<b>g plays", "p plays"])
        expect(page.locator(".opinion").last).to_contain_text("Prefers")
        expect(page.locator("#arrows .second")).not_to_have_count(0)
        assert_in_view(page, "#watch button, .deed, .card")
        for side, moves in enumerate([first, second]):
            click(page, f"#side-{side}")
            press(page, "End")
            expect_step(page, len(moves))
            expect(page.locator(f"#side-{side}")).to_contain_text(f"{len(moves)} moves")
        click(page, "#fork")
        expect_step(page, fork)
        press(page, "t")
        click_notice(page, "Hand back to p")
        press(page, "n")
        reload(page)
        expect(page.locator("#watch-title")).to_have_text("Deal 3")
        expect(page.locator("#sides")).to_be_visible()
        press(page, "n")
        expect_notice(page, "no more games")


def test_two_agents_play_one_deal_and_the_solver_says_that_it_looks(visit, no_sandbox):
    with serving("watch --agent greedy --against solver --deal 2 --no-return") as address:
        page = visit("", at=address)
        expect(page.locator("#side-1")).to_contain_text("solverWon")
        expect(page.locator("#fork")).to_contain_text("They part at move")
        press(page, "s")
        expect(page.locator("#watch-note")).to_contain_text("sees the face-down cards")
        press(page, "t")
        assert record(page)["noReturn"]


def test_a_stored_game_shows_its_fault_and_can_be_played_on(visit, here):
    game = {"agent": "mine:make", "deal": 2, "moves": solution(2)[:2], "outcome": "error", "error": "KeyError: 1"}
    Path("games.jsonl").write_text(json.dumps(game) + "\n")
    with serving("play --replay games.jsonl") as address:
        page = visit("", at=address)
        assert record(page)["moves"] == game["moves"] and tally(page) == (0, 0, 0)
        page = visit("?mode=watch&list=1&move=2", at=address)
        expect(page.locator(".deed")).to_have_text("mine:make: Lost: the agent failed (KeyError: 1).")
        expect(page.locator("#watch-note")).to_contain_text("--trust mine:make")


def test_a_users_agent_is_named_with_its_fault_and_the_game_stays(visit, moody):
    address, mood = moody
    page = visit("", saved(2, ["AS>F"]), at=address, still=True, **PHONE)
    assert_in_view(page, "nav button")
    mood.write_text("int('<b>')")
    click(page, "#hint")
    expect_notice(
        page, "The agent moody:Agent failed at move 2: ValueError: invalid literal for int() with base 10: '<b>'"
    )
    click(page, "#agent")
    for code, cause in [("0", "AC>F is illegal"), ("os._exit(3)", "exited with status 3")]:
        expect(page.locator("#watch-fault")).to_contain_text("The agent moody:Agent failed at move 2")
        mood.write_text(code)
        click(page, "#watch-play")
        expect(page.locator("#watch-fault")).to_contain_text(cause)
    mood.write_text("mask.argmax()")
    click(page, "#watch-play")
    expect(page.locator("#opinions")).to_have_text("moody:Agent plays A♦︎ home.")  # and no more, with no analysis
    press(page, "ArrowRight", "Escape")
    assert record(page)["moves"] == ["AS>F", "AD>F"]

    mood.with_name("opinion").write_text("Analysis({mask.argmax(): 1}, float('nan'))")
    answer = page.request.post(f"{address}api/hint", data={"deal": 2}).json()
    assert answer["win_chance"] is None and answer["candidates"][0]["moves"] == answer["plan"] == ["AS>F"]


def test_an_agent_that_hangs_is_ended_by_cancel_or_named(visit, moody):
    address, mood = moody
    page, pid = visit(at=address), mood.with_name("pid")
    mood.write_text("((HERE / 'pid').write_text(str(os.getpid())), time.sleep(999))")
    press(page, "h")
    expect_notice(page, "Asking moody:Agent")
    wait_for(lambda: pid.exists() and pid.read_text())
    click_notice(page, "Cancel")
    play(page, "AS>F")
    expect_moves(page, 1)
    wait_for(lambda: not psutil.pid_exists(int(pid.read_text())))
    click(page, "#agent")
    expect(page.locator("#watch-fault")).to_contain_text("moody:Agent failed at move 2: timed out after 3 s")
