import numpy as np
import pytest

from yukon_agents import load
from yukon_agents.race import race
from yukon_agents.rollouts import SEARCH_ROOM, _imagine
from yukon_env import Game
from yukon_env.board import Board
from yukon_experiments.playing import play_game

# Every plan within reach loses, but a longer preparation wins.
TRAP = """\
Foundations: C-3 D-2 H-2 S-A
KS QH JS TH
KD QC JH TC 9H 8C 7D 6C 5H 4C 3H
<KH> <KC> QS JD TS 9D 8S 7H 6S 5D 4S 3D 2S 7C 6D 5S 4H 3S
9C 8H QD JC TD 9S 8D 7S 6H 5C 4D
:
:
:
"""


def run_race(chances, budget, seed):
    """Gives the winner, and the number of rollouts that it took."""
    luck, used = np.random.default_rng(seed).random((len(chances), budget)), []

    def roll_out(plans, first_world, worlds):
        used.append(len(plans) * worlds)
        return 1.0 * (luck[plans, first_world : first_world + worlds] < np.array(chances)[plans, None])

    return race(roll_out, -np.arange(len(chances), dtype=float), budget)[0].argmax(), sum(used)


def test_a_race_keeps_to_its_budget_and_more_finds_the_best_plan_more_often():
    found = []
    for budget in (3, 100, 3000):
        winners, used = zip(*(run_race([0.5, 0.4, 0.6], budget, seed) for seed in range(100)), strict=True)
        assert max(used) <= budget
        found.append(winners.count(2))
    assert found[0] < found[1] < found[2] > 85


def test_a_race_between_equals_ends_early_and_goes_to_the_favourite():
    winner, used = run_race([1.0, 1.0, 1.0], 3000, seed=0)
    assert winner == 0 and used < 300


def test_a_run_of_worlds_has_every_unseen_card_once_in_every_place():
    game, rooms, places = Game(1), np.zeros(1, SEARCH_ROOM), []
    for world in range(21, 42):
        _imagine(game.position, 5, world, rooms[0])
        board = Board.of(rooms[0]["positions"][0])
        places.append([card for column, down in zip(board.columns, board.down, strict=True) for card in column[:down]])
    assert all(len(set(cards)) == 21 for cards in [*places, *zip(*places, strict=True)])


@pytest.mark.parametrize("name", ["search@budget=12", "ppo-search@budget=12"])
def test_the_solver_finds_a_way_out_when_every_plan_loses(name, monkeypatch):
    agent = load(name)
    assert play_game(agent, Game(TRAP)).outcome == "won"
    monkeypatch.setattr(agent, "_ways_out", lambda game, mask: [])
    assert play_game(agent, Game(TRAP)).outcome == "hopeless"
