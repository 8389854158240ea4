import json
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from helpers import PROJECT, random_actions
from yukon_agents import load, load_evaluator
from yukon_agents.networks.card_graph import FACTS, NOBODY, RELATIONS, describe
from yukon_agents.networks.runs import RUN_FORMAT, read_settings
from yukon_env import Game, YukonError
from yukon_env.text.notation import CARD_NAMES, CARD_NUMBERS
from yukon_experiments import CardNet, CardNetPolicy, SB3VecEnv, TrainConfig, train
from yukon_experiments.games.playing import play_game
from yukon_experiments.training import folder

SMALL = {"games": 8, "rollout": 8, "batch_size": 32, "evaluations": 1, "evaluation_games": 2, "threads": 1}


def midgames(games=21):
    env, rng = gym.make_vec("Yukon-v1", games), np.random.default_rng(0)
    boards, info = env.reset(seed=0)
    for _ in range(25):
        boards, *_, info = env.step(random_actions(info["action_mask"], rng))
    return boards, info["action_mask"] != 0


def tensors(boards):
    return {name: torch.tensor(part) for name, part in boards.items()}


def test_facts_and_relations_of_a_board():
    game = Game("Foundations: C-9 D-9 H-9 S-9\n<KS> <TC> QD JC KC\nKD QC JD\nKH TD\nQH JH\nQS JS TH\nTS\n:\n")
    [facts], [links] = describe({name: part[None] for name, part in game.observe().items()})

    def known(card):
        return {
            name: round(float(value), 2) for name, value in zip(FACTS, facts[CARD_NUMBERS[card]], strict=True) if value
        }

    table = {"empty_columns": 0.5, "face_down_cards": 0.1}
    assert known("TC") == table | {"unseen": 1, "rank": 0.75, "next_home": 1, "parent_exposed": 1}
    assert known("9C") == table | {"home": 1, "rank": 0.67, "top_of_foundation": 1, "parent_exposed": 1}
    assert known("QD") == table | {
        **{"rank": 0.92, "steps_from_home": 0.25, "parent_exposed": 1, "face_up": 1, "bad_link": 1, "on_face_down": 1},
        **{
            "face_down_below": 0.5,
            "cards_above": 0.25,
            "bad_links_above": 0.25,
            "parents_above": 1,
            "children_above": 1,
        },
    }
    heard = [{CARD_NAMES[card] for card in pair if card != NOBODY} for pair in links[CARD_NUMBERS["JC"]]]
    assert dict(zip(RELATIONS, heard, strict=True)) == {
        **{"under": {"QD"}, "over": {"KC"}, "column_top": {"KC"}, "column_bottom": {"QD"}, "twin": {"JS"}},
        **{"lower_in_suit": {"TC"}, "higher_in_suit": {"QC"}, "parents": {"QD", "QH"}, "children": {"TD", "TH"}},
        **{"over_parents": {"JC", "JH"}, "children_of_under": {"JC", "JS"}},
    }


@pytest.mark.parametrize(("width", "games", "threads"), [(16, 3, 1), (48, 70, 2)])
def test_the_compiled_layers_are_the_plain_ones(width, games, threads):
    torch.manual_seed(0)
    network, boards = CardNet(hidden=(width, width)), midgames(games)[0]
    network.threads, weights = threads, [*network.embed.parameters(), *network.layers.parameters()]
    compiled, plain = network.states(tensors(boards))[0], network.plain_states(*map(torch.tensor, describe(boards)))
    torch.testing.assert_close(compiled, plain)
    pull = torch.randn(games, 52, width)
    for ours, theirs in zip(*(torch.autograd.grad(states, weights, pull) for states in (compiled, plain)), strict=True):
        assert (ours - theirs).norm() < 0.02 * theirs.norm()  # rounding may put a unit on the other side of 0


def test_suits_and_columns_make_no_difference():
    network, text = CardNet(), Game(3).text()
    swapped = "\n".join(reversed(text.translate(str.maketrans("CDHS", "DCSH")).strip().splitlines()[-7:]))
    judged = []
    for game in map(Game, (text, swapped)):
        mask = torch.tensor(game.action_mask()[None])
        scores, values = network(tensors({name: part[None] for name, part in game.observe().items()}), mask)
        judged.append((scores[mask].sort().values, values))
    torch.testing.assert_close(*judged)
    assert len(judged[0][0].unique()) > 1


def test_a_run_plays_without_torch_as_it_was_trained(here):
    train(TrainConfig(out="run", policy="card-net", reward="win", steps=128, **SMALL))
    settings = json.loads(Path("run/config.json").read_text())["settings"]
    assert (settings["observation"], settings["actions"]) == ("board-v1", "moves")
    folder.load_best(
        Path("run"), TrainConfig(out="run", policy="card-net"), network := CardNet(hidden=settings["hidden"])
    )
    boards, masks = midgames()
    (scores, values), (trained, logits) = (
        load_evaluator("run")(boards, masks),
        network(tensors(boards), torch.tensor(masks)),
    )
    assert scores[masks] == pytest.approx(trained.detach().numpy()[masks], abs=1e-5)
    assert values == pytest.approx(logits.sigmoid().detach().numpy(), abs=1e-5)
    program = "import sys, yukon_agents; yukon_agents.load('run'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.filterwarnings("ignore:run is unfinished")
def test_a_run_of_format_2_plays_resumes_and_is_started_from(yukon):
    shutil.copytree(PROJECT / "tests/formats/run-2", "run")
    assert " ".join(play_game(load("run"), Game(1)).moves[:8]) == "2C>3D AC>2H 6H>7S 2H>3C JH>QS"
    assert "192 steps" in yukon("train --out run --resume --steps 192")
    assert json.loads(Path("run/config.json").read_text())["format"] == RUN_FORMAT
    yukon("train --out next --start-from run --steps 1 --games 8 --evaluation-games 1")
    settings = read_settings(Path("next"))
    assert (settings.policy, settings.hidden, settings.reward) == ("card-net", [16], "win")
    assert settings.gamma == TrainConfig(out="x", policy="card-net").gamma != TrainConfig(out="x").gamma


def test_ppo_board_wins_from_the_plain_board():
    agent = load("ppo-board@version=1")
    assert (agent.evaluator.observation, agent.evaluator.actions) == ("board-v1", "moves")
    assert sum(play_game(agent, Game(deal)).outcome == "won" for deal in range(1, 21)) >= 9


def test_as_a_policy_of_stock_maskable_ppo(here):
    env = SB3VecEnv(gym.make_vec("Yukon-v1", 4, max_episode_steps=5, reward="shaped", autoreset_mode="same-step"))
    model = MaskablePPO(CardNetPolicy, env, n_steps=8, batch_size=16, n_epochs=1, policy_kwargs={"hidden": [16]})
    before = model.policy.cards.embed.weight.clone()
    model.learn(64).save("model")
    assert not torch.equal(before, model.policy.cards.embed.weight)
    game = Game(1)
    asked = {"observation": game.observe(), "action_masks": game.action_mask(), "deterministic": True}
    assert model.predict(**asked)[0] == MaskablePPO.load("model").predict(**asked)[0] in game.legal_actions()
    with pytest.raises(YukonError, match="board"):
        MaskablePPO(CardNetPolicy, gym.make("Yukon-v1", observation="cards"))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_card_net_from_a_gpu_plays_anywhere(here):
    train(TrainConfig(out="run", policy="card-net", steps=128, device="cuda", **SMALL))
    assert play_game(load("run"), Game(1)).error is None
