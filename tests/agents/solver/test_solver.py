"""The solver and each of its pruning rules, against a search that prunes nothing."""

import functools
import random
from collections import Counter
from contextlib import suppress

import numba
import numpy as np
import pytest

from plain import Plain, small_position
from yukon_agents import solve, winnable
from yukon_agents.solver import refinement
from yukon_agents.solver.abstract_games import problems_of
from yukon_agents.solver.cores import PARTS, SearchOver, union
from yukon_agents.solver.depth_first import LOST
from yukon_env import Game, YukonError
from yukon_env.core.cards import DECK
from yukon_env.core.plans import worthwhile
from yukon_env.core.reach import reach
from yukon_env.core.rules import POSITION, legal, movers, play_unchecked, pop

BOTH_RULES = pytest.mark.parametrize("returns", [True, False])
HARD = 10**9 + 449
LIMIT = 8000
STACK = np.empty(LIMIT + 32, POSITION)


@numba.njit
def exhaust(start, prune, stack):
    """1 if the position can be won, 0 if not, -1 if too large. Depth first, over every legal move."""
    stack[0], top, seen = start, 1, {(start.bad, start.layout)}
    while top and len(seen) < LIMIT:
        top -= 1
        stack[-1] = stack[top]
        if stack[-1].bad == 0:
            return 1
        moves = worthwhile(stack[-1]) if prune else legal(stack[-1])
        while movers(moves):
            action, moves = pop(moves)
            stack[top] = stack[-1]
            play_unchecked(stack[top], action)
            if (stack[top].bad, stack[top].layout) not in seen:
                seen.add((stack[top].bad, stack[top].layout))
                top += 1
    return -1 if top else 0


def late_position(seed, returns):
    """A real deal after some random progress: crowded columns make rivals far commoner than in a small ending."""
    rng, game = np.random.default_rng(seed), Game(10**9 + seed, returns)
    for _ in range(rng.integers(8, 36)):
        for action in (plans := game.plans() or [[]])[rng.integers(len(plans))]:
            game.play(action)
    return Game(game.text(), returns)


@functools.cache
def decided(returns):
    games = [Game(small_position(seed).text(), returns) for seed in range(700)]
    games += [late_position(seed, returns) for seed in range(700)]
    truths = [(game, exhaust(game.position, False, STACK)) for game in games]
    return [(game, bool(truth)) for game, truth in truths if truth >= 0]


@BOTH_RULES
def test_the_exhaustive_search_agrees_with_the_plain_rules(returns):
    checked = Counter()
    for game, can_be_won in decided(returns)[::12]:
        if reachable := Plain.parse(game.text(), returns).reachable(150):
            assert can_be_won == any(position.won for position in reachable), game.text()
            checked[can_be_won] += 1
    assert checked.total() > 20


@BOTH_RULES
def test_verdicts_are_right_and_wins_replay(returns):
    truths = Counter(can_be_won for _, can_be_won in decided(returns))
    assert min(truths[True], truths[False]) > 250
    for number, (game, can_be_won) in enumerate(decided(returns)):
        solution = solve(game)
        assert solution.verdict == ("won" if can_be_won else "lost"), game.text()
        if can_be_won and number % 20 == 0:
            assert Plain.parse(game.text(), returns).after(solution.moves).won


@BOTH_RULES
def test_sending_safe_cards_home_loses_no_win(returns):
    for game, can_be_won in decided(returns):
        assert exhaust(game.position, True, STACK) in (can_be_won, -1), game.text()


@BOTH_RULES
def test_a_dead_end_is_never_a_win(returns):
    dead_ends = Counter(can_be_won for game, can_be_won in decided(returns) if reach(game.position, True)[2] != DECK)
    assert dead_ends[True] == 0 and dead_ends[False] > 150


def condemns(game, rng):
    """Whether a search proves a loss, with a random share of the cards and pairs relaxed."""
    share, solver = rng.choice([0, 0.3, 0.6, 0.9, 1]), refinement.Solver(1)
    solver.search["problem"], solver.budget = problems_of(game.state.positions)[0], 2000
    with suppress(SearchOver):
        solver.wins(union(part for part in PARTS if rng.random() < share), 2000, rng.random() < 0.7)
    return solver.verdict == LOST


@BOTH_RULES
def test_relaxing_cards_loses_no_win(returns):
    rng = random.Random(0)
    proofs = Counter(can_be_won for game, can_be_won in decided(returns) for _ in range(3) if condemns(game, rng))
    assert proofs[True] == 0 and proofs[False] > 750


@BOTH_RULES
def test_no_position_on_the_way_to_a_win_is_condemned(returns):
    rng = random.Random(0)
    for deal in range(10**9, 10**9 + 40):
        game = Game(deal, returns)
        for move in solve(game, 20_000).moves:
            assert reach(game.position, True)[2] == DECK
            assert not condemns(game, rng), game.text()
            game.play(move)


def test_deal_580_is_won_though_klondikes_autoplay_loses_it():
    assert Plain.parse(Game(580).text(), False).after(solve(Game(580, False)).moves).won


def test_a_spent_budget_is_unknown_and_never_lost():
    solution = solve(Game(1), nodes=5)
    assert (solution.verdict, solution.moves, solution.nodes) == ("unknown", [], 5)
    starved = solve(Game(HARD), megabytes=1)
    assert starved.verdict == "unknown" and starved.nodes < 500_000


def test_it_solves_from_mid_game_and_leaves_the_game_alone():
    game = Game(2)
    game.play("AS>F")
    before, solution = game.text(), solve(game)
    assert game.text() == before and solution == solve(game)
    assert Plain.parse(before).after(solution.moves).won


@BOTH_RULES
def test_shipped_verdicts_agree_with_the_solver(returns):
    for deal in [*range(1, 40), *range(9990, 10_001), 6955]:
        if (verdict := solve(Game(deal, returns), 20_000).verdict) != "unknown":
            assert winnable(deal, returns) == (verdict == "won")
    assert winnable(10**6, returns) is None


def test_bad_input():
    for call, cause in [
        (lambda: solve(1), "Game"),
        (lambda: solve(Game(1), 0), "nodes"),
        (lambda: winnable(0), "deal"),
    ]:
        with pytest.raises(YukonError, match=cause):
            call()


def test_verdicts_survive_many_cores(monkeypatch):
    monkeypatch.setattr(refinement, "_FIRST_LENGTH", 2)
    monkeypatch.setattr(refinement.Solver, "CORE_LENGTH_FACTOR", 1)
    solutions = [(solve(game), can_be_won) for game, can_be_won in decided(True)[::4]]
    assert all(solution.verdict == ("won" if can_be_won else "lost") for solution, can_be_won in solutions)
    assert sum(solution.nodes > 100 for solution, _ in solutions) > 10
