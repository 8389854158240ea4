"""The best fair play, against expectimax over every legal move and every card, by the plain rules."""

import functools
import random
from collections import defaultdict
from contextlib import suppress

import pytest

from plain import Plain, small_position
from yukon_agents import OptimalPlay, best_play, load, solve
from yukon_agents.solver.abstract_games import problems_of
from yukon_agents.solver.cores import PARTS, union
from yukon_agents.solver.fair import determinizations
from yukon_agents.solver.information_sets import InformationSetSearch
from yukon_agents.solver.refinement import Solver
from yukon_env import Game, YukonError
from yukon_env.text.board import Board
from yukon_experiments.games.playing import play_game

BOTH_RULES = pytest.mark.parametrize("returns", [True, False])
# Deals whose few openings force a guess between WORLDS games. Endings hardly ever do.
GUESSES, WORLDS = (55104, 57275, 73667, 75601, 86050), 6
OPEN_ENDING = """\
Foundations: C-2 D-2 H-A
KH QS 5H 4S 3H
KD
AS
KC QD JS TD 9S 8D 7S 6H 8C 7H 6C 5S 4H
<9D> JD TC 9H 8S 7D 6S 5D 4C 3D 2S
KS QH JC TH 9C 8H 7C 6D 5C 4D 3C 2H
<3S> <QC> <JH> TS
"""


class TooLarge(Exception):
    pass


def brute_force(worlds, limit):
    """How many of these positions, which look alike, one player can win."""
    if len(worlds) == 1:  # nothing is left to guess, and the solver has its own tests
        return int(solve(Game(worlds[0].text(), worlds[0].returns)).verdict == "won")
    found, seen, waiting = 0, {worlds[0].key()}, [(worlds[0], [])]
    while waiting and found < len(worlds):
        here, moves = waiting.pop()
        if len(seen) > limit:
            raise TooLarge
        for move, there in here.successors().items():
            if there.hidden != here.hidden:
                found = max(found, wins_after(worlds, [*moves, move], limit))
            elif there.key() not in seen:
                seen.add(there.key())
                waiting.append((there, [*moves, move]))
    return found


def wins_after(worlds, moves, limit):
    groups = defaultdict(list)
    for world in worlds:
        groups[(after := world.after(moves)).shown].append(after)
    return sum(brute_force(group, limit) for group in groups.values())


def ending(seed, returns):
    """A small position with at most four cards face down."""
    position, rng = small_position(seed, returns), random.Random(seed)
    hidden, shown, most = list(position.hidden), list(position.shown), rng.randint(2, 4)
    while sum(map(len, hidden)) > most:
        column = rng.choice([column for column in range(7) if hidden[column]])
        hidden[column], shown[column] = hidden[column][:-1], hidden[column][-1:] + shown[column]
    return Game(Plain(tuple(hidden), tuple(shown)).text(), returns)


def plain_worlds(game, sample):
    return [
        Plain.parse(Game(Board.of(world)).text(), game.foundation_return) for world in determinizations(game, sample)
    ]


@functools.cache
def valued(returns):
    """Games, the size of their sample of worlds, those worlds, and how many can be won."""
    games = [(ending(seed, returns), None) for seed in range(40)]
    found = []
    for game, sample in games + [(Game(10**9 + deal, returns), WORLDS) for deal in GUESSES]:
        with suppress(TooLarge):
            found.append((game, sample, worlds := plain_worlds(game, sample), brute_force(worlds, 100)))
    return found


@BOTH_RULES
def test_the_value_is_exact_and_the_moves_reach_it(returns):
    guesses = 0
    for game, sample, worlds, wins in valued(returns):
        best = best_play(game, worlds=sample)
        assert best.least == best.most == wins / len(worlds), game.text()
        assert bool(best.moves) == (wins > 0) and wins_after(worlds, best.moves, 10**4) == wins, game.text()
        assert best == best_play(Game(worlds[-1].text(), returns), worlds=sample)
        guesses += best.most < best.seeing
    assert len(valued(returns)) > 15 and guesses >= len(GUESSES)


@BOTH_RULES
def test_little_effort_and_relaxed_cards_still_give_true_bounds(returns):
    rng, solver, loose = random.Random(0), Solver(1), 0
    for game, sample, worlds, wins in valued(returns):
        hurried, problems = best_play(game, rng.randint(1, 60), sample), problems_of(determinizations(game, sample))
        assert hurried.least <= wins / len(worlds) <= hurried.most, game.text()
        loose += hurried.least < hurried.most
        for share in (0, 0.5, 0.9):
            core = union(part for part in PARTS if rng.random() < share)
            search = InformationSetSearch(problems, core, solver, 2000, rng.choice([1, 100]), rng.random() < 0.5)
            assert search.bounds(rng.randint(1, len(worlds))).upper >= wins, game.text()
    assert loose > 3


@BOTH_RULES
def test_optimal_play_agrees_on_small_endings_of_the_full_game(returns):
    optimal = OptimalPlay()
    small = [(game, wins / len(worlds)) for game, _, worlds, wins in valued(returns) if sum(game.view().home) >= 28]
    for game, value in small:
        plan = optimal.best_plan(game)
        assert optimal.value(game) == value == (plan.value if plan else 0), game.text()
    assert len(small) > 5


def test_the_search_wins_as_many_orders_of_an_ending_as_can_be_won():
    agent, game = load("ppo-search"), Game(OPEN_ENDING)
    wins = [play_game(agent, Game(world.text())).outcome == "won" for world in plain_worlds(game, None)]
    assert 0 < sum(wins) / len(wins) == best_play(game).most < 1


def test_a_whole_deal_needs_a_sample_of_worlds():
    for call, cause in [
        (lambda: best_play(Game(1)), "at most 7 face-down cards, got 21"),
        (lambda: best_play(Game(1), worlds=0), "worlds"),
        (lambda: best_play(Game(1), 0, 2), "effort"),
        (lambda: best_play(1), "Game"),
    ]:
        with pytest.raises(YukonError, match=cause):
            call()
