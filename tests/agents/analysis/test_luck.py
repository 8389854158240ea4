import random
import zlib
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from plain import Plain
from yukon_agents import load
from yukon_agents.analysis.judge import JUDGES
from yukon_agents.analysis.luck import adjusted_score, card_lucks
from yukon_env import Game, Simulator, View
from yukon_env.simulator.states import as_positions
from yukon_experiments.games.playing import play_game

# Five unseen cards, under three columns. Some orders are won, and some lost.
ENDING = Plain.parse("""\
Foundations: C-9 D-8 H-T S-9
<KH> <TC> <TS> QC
<KC> JD JH QD
JC
<JS> KS QH
KD QS
9D
TD
""")


def every_order():
    for order in permutations(card for column in ENDING.hidden for card in column):
        cards = iter(order)
        yield Game(replace(ENDING, hidden=tuple(tuple(next(cards) for _ in column) for column in ENDING.hidden)).text())


class WrongJudge:
    """Arbitrary numbers from 0 to 9, by what a player sees."""

    def values(self, states):
        positions = as_positions(states)
        return np.array([zlib.crc32(View.of(position).text().encode()) % 10 for position in positions], float)

    def deal_luck(self, start):
        return 0.0  # every order starts with the same view


@pytest.mark.parametrize("name", ["greedy", "random"])
def test_over_every_order_of_the_unseen_cards_luck_adds_up_to_nothing(name):
    agent = load(name)
    games = [(game, play_game(agent, game)) for game in every_order()]
    wins = [played.outcome == "won" for _, played in games]
    scores = [adjusted_score(game, played.moves, WrongJudge()) for game, played in games]
    assert len(games) == 120 and 0 < sum(wins) < 120 and np.std(scores) > 1
    assert sum(scores) == pytest.approx(sum(wins), abs=1e-9)
    for judge in (WrongJudge(), *JUDGES.values()):  # also for a player who stops short, as in a crash
        assert sum(sum(card_lucks(game, played.moves[:6], judge)) for game, played in games) == pytest.approx(
            0, abs=1e-9
        )


def test_a_player_who_peeks_breaks_it():
    def peeking(game):
        openings = [[move] for move in game.legal_moves()]
        return max(sum(card_lucks(game, opening, WrongJudge())) for opening in openings)

    assert np.mean([peeking(game) for game in every_order()]) > 0.5


@pytest.mark.parametrize("name", JUDGES)
def test_a_judge_sees_no_face_down_card(name):
    plain = Plain.parse(Game(3).text())
    games = Game(plain.text()), Game(plain.reshuffled(random.Random(0)).text())
    first, second = (JUDGES[name].deal_luck(game) for game in games)
    assert first == second != 0


def test_each_judges_own_mean_is_its_stated_one():
    """The deep judge is slow, but near the quick one, so a small sample gives the gap between them."""
    quick, deep, states = JUDGES["quick-1"], JUDGES["deep-1"], Simulator().deal(4000, np.random.default_rng(0))
    values = quick.values(states)
    gaps = deep.values(states[:300]) - values[:300]
    for sample, stated in ((values, quick.mean_start), (gaps, deep.mean_start - quick.mean_start)):
        assert 0 < abs(sample.mean() - stated) < 3 * sample.std() / len(sample) ** 0.5 < 0.012
