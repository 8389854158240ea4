import json
import random
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from helpers import NEARLY_WON, assert_same
from plain import Plain
from yukon_agents import PolicyAgent, Rules, load
from yukon_agents.names import split_options
from yukon_agents.networks.runs import SHIPPED
from yukon_env import Game, Simulator, YukonError, action_name
from yukon_experiments.games.playing import play_game, view

EVERY_AGENT = pytest.mark.parametrize(
    "name",
    [
        "random",
        "greedy",
        "ppo",
        "mc@budget=24",
        "mcts@budget=40",
        "gumbel@budget=16",
        "hindsight@budget=8",
        "search@budget=4",
        "ppo-search",
    ],
)


@EVERY_AGENT
@pytest.mark.parametrize("returns", [True, False])
def test_games_are_legal_and_repeat_whatever_came_before(name, returns):
    agent = load(name)
    games = [play_game(agent, Game(deal, returns), seed=3) for deal in (1, 3)]
    for deal, played in zip((1, 3), games, strict=True):
        assert played.outcome in ("won", "stuck", "hopeless", "truncated")
        assert Plain.parse(Game(deal).text(), returns).after(played.moves).won == (played.outcome == "won")
    assert play_game(load(name), Game(3, returns), seed=3).moves == games[1].moves


@EVERY_AGENT
def test_a_decision_does_not_depend_on_how_the_unseen_cards_are_filled_in(name):
    agent = load(name)
    for deal in range(1, 6):
        plain, decisions = Plain.parse(Game(deal).text()), []
        for game in (Game(plain.text()), Game(plain.reshuffled(random.Random(deal)).text())):
            agent.reset(0, Rules())
            plan, explain = agent.decide(game, game.action_mask())  # unlike `act`, this is handed the real cards
            decisions.append((plan, explain()))
        assert decisions[0] == decisions[1]


@EVERY_AGENT
def test_analysis_names_the_move_and_changes_nothing(name):
    agent, game = load(name), Game(2)
    unasked = play_game(agent, game).moves[:30]
    agent.reset(0, Rules())
    for move in unasked:
        analysis = agent.analyse(*view(game))
        assert agent.analyse(*view(game)) == analysis
        assert sum(analysis.preferences.values()) == pytest.approx(1) and 0 <= (analysis.win_chance or 0) <= 1
        assert action_name(next(iter(analysis.preferences))) == move == action_name(agent.act(*view(game)))
        preferences = [candidate.preference for candidate in analysis.candidates]
        ordered = (
            preferences[1:] if name.startswith(("gumbel", "mcts")) else preferences
        )  # its choice need not be its favourite
        assert analysis.candidates[0].moves[0] == move and ordered == sorted(ordered, reverse=True)
        for candidate in analysis.candidates:
            Plain.parse(game.text()).after(candidate.moves)
        game.play(move)


@EVERY_AGENT
def test_agents_keep_to_a_narrower_mask(name):
    env, agent = gym.make("Yukon-v1", mask_repeats=True, strict=True), load(name)
    observation, info = env.reset(options={"deal": 4})
    agent.reset(0, Rules())
    for _ in range(50):
        if not info["outcome"]:
            action = agent.act(observation, info["action_mask"])
            assert info["action_mask"][action]
            observation, *_, info = env.step(action)


def test_skill_shows():
    wins = {
        n: sum(play_game(a, Game(d)).outcome == "won" for d in range(1, 41))
        for n in ("random", "greedy", "ppo@version=1")
        for a in [load(n)]
    }
    assert wins["random"] < wins["greedy"] < wins["ppo@version=1"]


@pytest.mark.parametrize("observation", ["board", "cards", "moves", "plans", "plans-v2"])
def test_a_policy_agent_is_shown_what_training_showed(observation):
    options = {"actions": observation} if "plans" in observation else {"mask_repeats": True}
    env = gym.make("Yukon-v1", observation=observation, auto_finish=True, **options)
    seen, info = env.reset(options={"deal": 2})
    steps = []
    while not info["outcome"] and len(steps) < 40:
        steps.append((seen, info["action_mask"].astype(bool)))
        seen, *_, info = env.step(steps[-1][1].nonzero()[0][-1])
    shown = []

    def last_move(observation, mask):
        shown.append((observation, mask))
        return np.arange(152.0)

    play_game(PolicyAgent(last_move, observation=observation), Game(2))
    assert_same(shown[: len(steps)], steps)


def test_a_policy_agent_sends_the_last_cards_home_itself():
    game = Game(NEARLY_WON)
    game.play("KS>E")
    game.play("QH>KS")
    played = play_game(PolicyAgent(lambda observation, mask: 1 / 0), game)
    assert played.outcome == "won" and len(played.moves) == 2 + 8


def test_nan_is_an_error_and_infinity_the_best_score():
    last = Game(2).legal_actions()[-1]
    assert "NaN" in play_game(PolicyAgent(lambda *_: np.full(152, np.nan)), Game(2)).error
    scores = np.where(Game(2).action_mask(), 0, np.nan)  # outside the mask, anything goes
    scores[last] = np.inf
    assert PolicyAgent(lambda *_: scores).act(*view(Game(2))) == last
    assert play_game(PolicyAgent(lambda *_: 51), Game(2)).outcome == "illegal"


def test_a_policy_with_no_usable_score_is_an_error():
    assert "no usable score" in play_game(PolicyAgent(lambda *_: np.full(152, -np.inf)), Game(2)).error
    last = Game(2).legal_actions()[-1]
    assert PolicyAgent(lambda *_: np.where(np.arange(152) == last, -1e30, -np.inf)).act(*view(Game(2))) == last


def test_the_chance_of_winning_is_worked_out_only_when_asked_for(monkeypatch):
    agent, calls = load("ppo@version=1"), []
    monkeypatch.setattr(Simulator, "alive_chance", lambda *_: calls.append(1) or [0.0])
    play_game(agent, Game(2))
    assert not calls
    assert agent.analyse(*view(Game(2))).win_chance == 0 and calls == [1]


def test_options_follow_the_name():
    assert split_options("a@b/run@budget=5@weights=latest,x=True") == (
        "a@b/run",
        {"budget": 5, "weights": "latest", "x": True},
    )
    assert load("search@budget=5", horizon=2).budget == 5


@pytest.mark.parametrize(
    ("option", "value"),
    [("budget=1e3", 1000), ("budget=2k", 2000), ("budget=2.5e3", 2500), ("budget=1_000", 1000), ("seconds=.01", 0.01)],
)
def test_numbers_in_options_are_read_as_elsewhere(option, value):
    assert getattr(load(f"mc@{option}"), option.partition("=")[0]) == value


def test_a_users_module_in_the_current_folder(here):
    Path("my_agents.py").write_text(
        "from yukon_agents import load\ndef make(budget):\n    return load('search', budget=budget)\nN = 1\n"
    )
    assert load("my_agents:make@budget=7").budget == 7
    for name, cause in {
        "my_agents:make": "budget",
        "my_agents:N": "class or function",
        "my_agents:no": "no",
        "builtins:object": "not a valid agent",
    }.items():
        with pytest.raises(YukonError, match=cause):
            load(name)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gredy", "no agent or run folder"),
        ("", "no agent"),
        ("search@budget=0", "budget"),
        ("greedy@depth=2", "depth"),
        ("ppo@version=9", "no version 9, only 1, 2"),
        ("search@budget=" + "9" * 300, "budget"),
        ("x" * 300, "no agent"),
        (".", "no config.json"),
    ],
)
def test_a_wrong_name(name, cause, here):
    with pytest.raises(YukonError, match=cause):
        load(name)


def change_config(**changes):
    return lambda content: json.dumps(json.loads(content) | changes).encode()


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("config.json", lambda content: content[:50], "config.json is damaged"),
        ("config.json", change_config(format=99), "upgrade"),
        ("config.json", change_config(settings={}), "observation"),
        ("best.safetensors", lambda content: content[:-9], "best.safetensors is damaged"),
        ("best.safetensors", lambda content: content[:-4] + b"\xff" * 4, "not finite"),
        ("best.safetensors", lambda _: (SHIPPED / "linear/best.safetensors").read_bytes(), "does not fit"),
    ],
)
def test_a_damaged_run(file, damage, cause, tmp_path):
    run = shutil.copytree(SHIPPED / "ppo", tmp_path / "run")
    (run / file).write_bytes(damage((run / file).read_bytes()))
    with pytest.raises(YukonError, match=cause):
        load(run)
