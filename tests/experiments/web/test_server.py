import json
import socket
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from page_servers import serving

from yukon_agents import load, solve
from yukon_agents.analysis.regret import game_regret
from yukon_env import Game
from yukon_experiments.games.playing import play_game
from yukon_experiments.web import server
from yukon_experiments.web.players import Player, Players
from yukon_experiments.web.server import make_app

SEEN = Game(2).view().text()
ENDGAME = "Foundations: C-J D-J H-J S-J\n<QS> <QH> KC\nKD QC\nKS QD\nKH\n:\n:\n:\n"


def last_line(answer):
    return json.loads(answer.text.splitlines()[-1])


@pytest.fixture(scope="module")
def client():
    return make_app().test_client()


def test_a_position_hides_the_face_down_cards(client):
    answer = client.post("/api/position", json={"deal": "2", "moves": ["AS>F"]})
    assert answer.json["columns"][1] == [None, "4S", "7C", "9S", "2H", "KH"] and "QD" not in answer.text
    assert answer.json["safe"] == ["AD>F"]  # and not the 2 of spades: the Ace of hearts may need it


def test_a_king_is_offered_every_empty_column(client):
    game = Game(2)
    for move in solve(game).moves:
        if game.text().count(":\n") > 1 and (kings := [king for king in game.legal_moves() if king.endswith("E")]):
            break
        game.play(move)
    answer = client.post("/api/position", json={"deal": 2, "moves": game.moves}).json
    empty = [str(number) for number, cards in enumerate(answer["columns"], 1) if not cards]
    assert [m["move"] for m in answer["moves"] if m["move"].startswith(kings[0])] == [kings[0] + n for n in empty]


def test_the_solver_finds_the_last_position_that_could_be_won(client):
    game = Game(1)
    while solve(game).verdict == "won":
        keep = len(game.moves)
        game.play(game.plans()[-1][0])
    for action in (game.plans() or [[]])[0]:
        game.play(action)
    assert client.post("/api/winnable", json={"deal": 1, "moves": game.moves}).json == {"verdict": "lost", "keep": keep}
    assert client.post("/api/winnable", json={"deal": 6955}).json["deal"] == "lost"


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"json": {"deal": 0}}, 400, "deal number"),
        ({"json": {"deal": True}}, 400, "deal"),
        ({"json": {"moves": []}}, 400, "deal"),
        ({"json": {"deal": 1, "moves": ["AS>F"]}}, 400, "move 1: AS>F is illegal"),
        ({"json": {"deal": 1, "board": ""}}, 400, "either"),
        ({"json": {"board": SEEN.replace("8D", "KH")}}, 400, "KH"),
        ({"json": {"board": SEEN, "moves": ["7S>8D", "AS>F"]}}, 400, "must be named"),
        ({"json": {"board": SEEN, "moves": ["7S>8D"], "turned": ["KH"]}}, 400, "cannot have turned 'KH'"),
        ({"json": {"deal": 1, "moves": [3]}}, 400, "moves"),
        ({"data": "[" * 9999, "content_type": "application/json"}, 400, "JSON"),
        ({"data": "deal=1"}, 415, "JSON"),
        ({"json": {"deal": "1" * 10**5}}, 413, "limit"),
        ({"json": {"deal": 1}, "headers": {"Host": "elsewhere.example"}}, 403, "Host"),
        ({"json": {"deal": 1}, "headers": {"Origin": "http://elsewhere.example"}}, 403, "Origin"),
        ({"json": {"deal": 1}, "headers": {"Origin": "http://localhost:9"}}, 403, "Origin"),
    ],
    ids=range(15),
)
def test_a_bad_request_names_the_cause(client, request_, status, cause):
    answer = client.post("/api/position", **request_)
    assert answer.status_code == status and cause in answer.json["error"]


def test_only_an_open_server_answers_to_other_addresses(client):
    phone, rebound = {"Host": "192.0.2.7:8052"}, {"Host": "elsewhere.example:8052"}
    opened = make_app("0.0.0.0").test_client()
    answers = client.get("/", headers=phone), opened.get("/", headers=phone), opened.get("/", headers=rebound)
    assert [answer.status_code for answer in answers] == [403, 200, 403]


def test_a_port_in_use(yukon):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in yukon("play --no-browser --port", taken.getsockname()[1], fails=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--browser --agent greedy@no=1", "its options"),
        ("--browser --deal 0", "deal number"),
        ("--browser --text", "do not go with"),
        ("--browser --timeout 0", "positive number"),
        ("--against ppo-search", "another agent"),
        ("--replay games --against b --deal 2", "holds no game by b on deal 2"),
        ("--replay games --against b", "no stored game on the same deal"),
        ("--replay games --agent c --against b", "by other rules"),
    ],
)
def test_what_cannot_be_watched_is_refused_before_serving(options, cause, yukon, here):
    games = [("a", 2, True), ("b", 3, True), ("c", 3, False)]
    lines = [{"agent": agent, "deal": deal, "foundation_return": rule, "moves": []} for agent, deal, rule in games]
    (here / "games").write_text("".join(json.dumps(line) + "\n" for line in lines[: 3 if " c " in options else 2]))
    assert cause in yukon(f"watch {options}", fails=True)


def test_a_hint_comes_with_the_agents_own_opinion_and_the_page_can_name_no_other_agent(client):
    game, hint = Game(1), client.post("/api/hint", json={"deal": 1}).json
    analysis = load("ppo-search").analyse(game.observe(), game.action_mask())
    assert hint["win_chance"] == pytest.approx(analysis.win_chance, abs=1e-4)
    assert [one["moves"] for one in hint["candidates"]] == [list(one.moves) for one in analysis.candidates[:5]]
    assert hint["plan"] == hint["candidates"][0]["moves"]
    assert client.post("/api/thoughts", json={"deal": 1, "agent": "greedy"}).status_code == 404


def test_an_agent_in_an_entered_game_stops_at_the_card_that_it_turns(client):
    question = {"board": SEEN, "moves": ["AS>F", "AD>F"], "script": ["7S>8D"]}
    answer = client.post("/api/thoughts", json=question).json
    assert answer["positions"][-1]["asks"]["column"] == 5 and answer["positions"][-1]["columns"][4][-1] is None


def test_the_page_is_given_the_game_that_the_agent_plays_in_a_benchmark():
    client, moves = make_app(players=Players("ppo")).test_client(), []
    while True:
        answer = client.post("/api/thoughts", json={"deal": 5, "moves": moves}).json
        moves += [thought["move"] for thought in answer["thoughts"]]
        if answer["ending"]:
            break
    assert moves == play_game(load("ppo"), Game(5)).moves


def test_an_agents_error_leaves_its_traceback_in_the_terminal(client, monkeypatch, capsys):
    monkeypatch.setattr("yukon_experiments.web.players.decide", lambda *_: {}["lost key"])
    assert "KeyError" in client.post("/api/thoughts", json={"deal": 1}).json["fault"]
    assert "in <lambda>" in capsys.readouterr().err


def test_mini_positions_have_their_exact_values(client):
    moves = play_game(load("random"), Game(4, ranks=4)).moves
    exact = game_regret(Game(4, ranks=4), moves)
    first, *later = client.post("/api/positions", json={"deal": 4, "ranks": 4, "moves": moves}).json["positions"]
    assert len(first["columns"]) == 3 and first["value"] == exact.optimum
    assert [(one["value"], one["cost"]) for one in later] == [(move.value, move.cost) for move in exact.moves]
    assert client.post("/api/position", json={"deal": 4, "ranks": 7}).status_code == 400


def test_a_deal_may_be_named_as_pysolfc_shows_it(client):
    first, second = (client.post("/api/position", json={"deal": deal}).json for deal in ("#ms580", 580))
    assert first == second and first["columns"]


def test_slow_questions_leave_room_for_moves(monkeypatch):
    app, thinking, release = make_app(), threading.Barrier(4), threading.Event()
    monkeypatch.setattr(Player, "hint", lambda *_: [thinking.wait(60), release.wait(60)])

    def ask(route):
        return app.test_client().post(f"/api/{route}", json={"deal": 1}).status_code

    with ThreadPoolExecutor(3) as threads:
        slow = threads.map(ask, ["hint"] * 3)
        thinking.wait(60)
        meanwhile = ask("winnable"), ask("position")
        release.set()
    assert (meanwhile, list(slow), ask("winnable")) == ((429, 200), [200] * 3, 200)


def test_an_entered_game_with_its_cards_named_is_the_dealt_one(client):
    game, turned = Game(2), []
    for move in solve(game).moves:
        before = game.view()
        game.play(move)
        question = {"board": SEEN, "moves": game.moves, "turned": turned}
        answer = client.post("/api/position", json=question).json
        dealt = client.post("/api/position", json={"deal": 2, "moves": game.moves}).json
        assert ("asks" in answer) == (before.down != game.view().down and game.face_down > 0)
        if asks := answer.get("asks"):
            assert len(asks["cards"]) == game.face_down + 1 and not answer["moves"]
            assert answer["columns"][asks["column"] - 1][-1] is None
            assert "Name the turned card" in client.post("/api/hint", json=question).json["error"]
            turned.append(dealt["columns"][asks["column"] - 1][-1])
            answer = client.post("/api/position", json=question).json
        assert answer == dealt | {"board": SEEN, "turned": turned, "named": answer["named"], "ranks": 13}
    assert game.won and len(turned) == 20
    remembered = client.post("/api/position", json={"board": SEEN, "moves": game.moves, "named": answer["named"]})
    assert remembered.json == answer


def test_a_card_that_was_named_before_an_undo_can_turn_up_elsewhere(client):
    question = {"board": SEEN, "moves": ["7S>8D"], "named": [[], ["9C"]]}
    assert "9C" in client.post("/api/position", json=question).json["asks"]["cards"]
    assert client.post("/api/position", json=question | {"turned": ["9C"]}).json["named"][:5] == [[]] * 4 + [["9C"]]


def test_the_solver_is_asked_only_about_real_cards(client):
    assert "21 are still unknown" in client.post("/api/winnable", json={"board": SEEN}).json["error"]
    assert client.post("/api/winnable", json={"board": Game(2).text()}).json["verdict"] == "won"
    boards = ENDGAME, Game(ENDGAME).view().text()
    verdicts = [last_line(client.post("/api/review", json={"board": board}))["verdict"] for board in boards]
    assert verdicts == ["still winnable", None]


def test_long_work_is_bounded(client, monkeypatch):
    circling = {"deal": 2, "moves": ["AS>F", "AD>F", *["AD>2S", "AD>F"] * 500]}
    assert "limit is 1,000 moves" in last_line(client.post("/api/review", json=circling))["error"]
    assert "easy, medium, hard" in client.post("/api/deal", json={"grade": "gentle"}).json["error"]
    monkeypatch.setitem(server._SECONDS, "deal", 0)
    monkeypatch.setattr("yukon_experiments.games.grading.DEALS", [6])
    assert "gave up" in last_line(client.post("/api/deal", json={"grade": "hard"}))["error"]


def test_idle_connections_are_dropped(monkeypatch):
    monkeypatch.setitem(server._SERVER_OPTIONS, "channel_timeout", 1)
    with ExitStack() as stack:
        address = stack.enter_context(serving("play"))
        idle = [
            stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(address).port), 30)) for _ in range(210)
        ]
        assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=30).status == 200
        assert idle[0].recv(1) == b""
