from itertools import pairwise

import numpy as np
import pytest

from helpers import CIRCLE, NEARLY_WON
from plain import small_position
from yukon_agents import load, review, solve
from yukon_agents.analysis import fatal
from yukon_agents.analysis.fatal import find_fatal_move, lasting_moves, positions_of
from yukon_env import Game, YukonError
from yukon_experiments.games.playing import play_game

# Move 4 is a blunder. Move 8 is sound, and turns a bad card.
SLOPPY = "7C>8D 3D>4S 9S>TH TC>JH 6S>7D 9H>TS 4S>5D 5D>6S"


def played(start, moves, foundation_return=True):
    game = Game(start, foundation_return)
    for move in moves.split() if isinstance(moves, str) else moves:
        game.play(move)
    return game


def random_game(seed, foundation_return=True):
    start = Game(small_position(seed).text() if seed % 2 else 10**9 + seed, foundation_return)
    return played(start.text(), play_game(load("random"), start, seed).moves[:60], foundation_return)


@pytest.fixture(scope="module")
def sloppy():
    return review(played(2, SLOPPY))


def test_a_mistake_is_kept_apart_from_bad_luck(sloppy):
    blunder, unlucky = sloppy.moves[3], sloppy.moves[7]
    assert (blunder.kind, blunder.luck, blunder.turned, sloppy.fatal) == ("mistake", 0, None, 4) and blunder.cost > 0.1
    assert (unlucky.kind, unlucky.cost, unlucky.turned, unlucky.better) == ("unlucky", 0, "KD", ())
    assert unlucky.luck < -0.1 and played(2, [*SLOPPY.split()[:3], *blunder.better]).bad_links


def test_costs_and_luck_account_for_every_change_of_the_chance(sloppy):
    chances = [sloppy.start_chance, *(move.win_chance for move in sloppy.moves)]
    assert np.diff(chances) == pytest.approx([move.luck - move.cost for move in sloppy.moves], abs=3e-4)
    assert all(move.cost >= 0 and (move.turned or not move.luck) for move in sloppy.moves)
    assert [move["move"] for move in sloppy.as_dict()["moves"]] == SLOPPY.split()


def test_without_the_solver_nothing_depends_on_a_card_that_stayed_face_down(sloppy, monkeypatch):
    monkeypatch.setattr(fatal, "solve", None)
    swapped = Game(2).text().replace("<KC>", "<?>").replace("<3C>", "<KC>").replace("<?>", "<3C>")
    blind = review(played(swapped, SLOPPY), solver=False)
    assert swapped != Game(2).text() and (blind.start_chance, blind.moves) == (sloppy.start_chance, sloppy.moves)
    assert blind.fatal is blind.verdict is None


def test_a_move_costs_the_same_whatever_card_it_turns():
    other = Game.from_observation(Game(3).observe(), np.random.default_rng(0)).text()
    first, second = (review(played(start, "4H>5C"), solver=False).moves[-1] for start in (3, other))
    assert first.cost == second.cost > 0 and first.turned != second.turned and first.luck != second.luck


def test_games_that_are_won_lost_from_the_start_or_not_begun():
    won = review(played(NEARLY_WON, solve(Game(NEARLY_WON)).moves))
    assert (won.verdict, won.fatal) == ("won", None) and {(m.win_chance, m.cost, m.luck) for m in won.moves} == {
        (1, 0, 0)
    }
    lost = review(played(CIRCLE, "2H>3S 2H>3C " * 2000))
    assert (lost.verdict, lost.fatal, lost.start_chance, len(lost.moves)) == ("never winnable", None, 0, 4000)
    assert review(Game(NEARLY_WON)).as_dict() == {
        "start_chance": 1,
        "moves": [],
        "fatal": None,
        "verdict": "still winnable",
    }
    with pytest.raises(YukonError, match="limit is 10,000 moves"):
        review(played(CIRCLE, "2H>3S 2H>3C " * 5001))


def test_an_agent_supplies_the_rival_plans():
    assert len(review(played(2, SLOPPY.split()[:4]), "greedy", solver=False).moves[3].better) == 1


def test_progress_counts_up_and_can_cancel():
    calls = []
    review(game := played(2, SLOPPY.split()[:2]), progress=lambda *call: calls.append(call))
    assert calls == sorted(calls) and calls[0][0] == 0 and calls[-1][0] == calls[-1][1] and len(calls) > 2
    with pytest.raises(ZeroDivisionError):
        review(game, progress=lambda done, total: 1 / (done - 1))


@pytest.mark.parametrize("foundation_return", [True, False])
def test_the_fatal_move_is_the_one_that_solving_every_position_finds(foundation_return):
    proved = 0
    for seed in range(12):
        games = positions_of(random_game(seed, foundation_return))
        verdicts = [solve(game).verdict for game in games]
        turns = [number for number, pair in enumerate(pairwise(verdicts), 1) if pair == ("won", "lost")]
        assert [find_fatal_move(games, 100_000).fatal] == (turns or [None]) and set(turns) <= set(lasting_moves(games))
        proved += len(turns)
    assert proved >= 2


def test_a_search_that_gave_up_names_no_move_until_it_gets_more():
    games = positions_of(played(2, SLOPPY))
    assert find_fatal_move(games, 1)[:2] == ("undecided", None)
    assert find_fatal_move(games[:5], 1_000, 200_000).fatal == 4
