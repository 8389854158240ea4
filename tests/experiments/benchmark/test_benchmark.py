import asyncio
import json
import os
import sys
import time
from pathlib import Path

import gymnasium as gym

from helpers import CIRCLE, NEARLY_WON, Scripted, assert_same, games_in
from plain import Plain
from yukon_agents import solve, winnable
from yukon_env import Game
from yukon_env.observations.registry import part
from yukon_experiments import bench, demonstration


def test_the_summary_is_that_of_the_games(yukon):
    table = yukon("bench --agents random,greedy,solver@nodes=20000 --deals 1-20,6955 --no-return --out b --luck quick")
    games, summary = games_in("b"), json.loads(Path("b/summary.json").read_text())
    won = {name: {g["deal"] for g in games if g["agent"] == name and g["won"]} for name in ("random", "greedy")}
    for game in games:
        end = Plain.parse(Game(game["deal"]).text(), False).after(game["moves"])
        assert (end.won, 21 - sum(map(len, end.hidden))) == (game["won"], game["turned"])
    assert len(games) == 63 and not any(game["moves"] for game in games if game["deal"] == 6955)
    assert list(summary["agents"]) == ["random", "greedy"] and summary["agents"]["greedy"]["wins"] == len(won["greedy"])
    assert summary["ceiling"]["won"] == sum(bool(winnable(deal, False)) for deal in range(1, 21))
    assert summary["agents"]["greedy"]["share_of_winnable"] == len(won["greedy"]) / summary["ceiling"]["won"]
    assert summary["pairs"][0]["only_first"] == len(won["greedy"] - won["random"])
    assert "greedy: the deals look picked by hand" in table and "solver@nodes=20000: it sees the face-down" in table
    assert yukon("report b") == table and f"{len(won['greedy']) / 21:.1%}" in table


class Unspeakable(Exception):
    def __str__(self):
        raise TypeError


def raising(error):
    def act(*_):
        raise error

    return act


def test_an_objects_faults_lose_the_game_and_are_reported(here):
    def spin(*_):
        while True:
            pass

    acts = {
        "raises": lambda *_: 1 / 0,
        "exits": lambda *_: sys.exit(),
        "cancelled": raising(asyncio.CancelledError()),
        "surrogate \udcff": raising(ValueError("\ud800")),
        "unspeakable": raising(Unspeakable()),
        "moves house": lambda _, mask: os.chdir("/") or mask.argmax(),
        "illegal": lambda *_: 51,
        "text": lambda *_: "AS>F",
    }
    acts |= {"sleeps": lambda *_: time.sleep(3), "spins": spin}
    summary = bench({name: Scripted(act) for name, act in acts.items()}, [1], timeout=1, out="b")
    outcomes = [next(iter(agent["outcomes"])) for agent in summary.agents.values()]
    assert outcomes == [*["error"] * 6, "illegal", "illegal", "timeout", "timeout"]
    assert "ZeroDivisionError" in str(summary) and "1 by timeout" in str(summary) and len(games_in("b")) == 10


def test_boards_and_imitation(yukon):
    for name, text in {"a/x.txt": NEARLY_WON, "b/x.txt": CIRCLE, "two.txt": Game(2).text()}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    table = yukon("bench --agents greedy --boards a/x.txt b/x.txt two.txt --out out --luck quick")
    games = games_in("out")
    assert [(Path(g["deal"]).as_posix(), g["outcome"]) for g in games[:2]] == [("a/x.txt", "won"), ("b/x.txt", "stuck")]
    Path("b/x.txt").rename("moved.txt")
    for board, ending in {"./a/x.txt": "Won", "moved.txt": "Stuck", "b/x.txt": "Stuck"}.items():
        assert yukon("watch --replay out --text --board", board).splitlines()[-1].startswith(ending)
    assert "boards are picked by hand" in table and not any("adjusted" in game for game in games)
    lesson, env = demonstration(games[2], "cards"), gym.make("Yukon-v0", observation="cards")
    observation, info = env.reset(options={"deal": 2})
    assert len(lesson.actions) == len(games[2]["moves"]) > 0
    for seen, mask, action in zip(*lesson, strict=True):
        assert_same((seen, mask), (observation, info["action_mask"].astype(bool)))
        observation, *_, info = env.step(action)
    assert_same(part(demonstration(solve(Game(2)), start=Game(2)).observations, 0), Game(2).observe())
