"""Optimal play of Mini Yukon, against an expectimax that uses the plain rules and prunes nothing."""

import random
from dataclasses import replace

import pytest

from plain import Plain
from yukon_agents import best_play, load, solve
from yukon_agents.analysis.exact import exact_candidates, exact_review
from yukon_agents.analysis.regret import game_regret
from yukon_agents.cancelling import Cancelled, cancellable
from yukon_agents.solver import optimal as optimal_module
from yukon_agents.solver.optimal import OptimalPlay, optimal_value
from yukon_env import Game, YukonError
from yukon_env.text.notation import parse_action

BOTH_RULES = pytest.mark.parametrize("returns", [True, False])
LARGE = 4  # a deal of six ranks that needs several slices, and more than the smallest table
# From random play. In each, the move matters and so does luck, and the plain expectimax is quick.
ENDINGS = [
    "C-9 D-T H-J S-T / KS QH QS JD TC KH QC / <JS> <KC> QD JC / KD",
    "C-9 D-Q H-J S-T / : / <TC> <KS> KD QS KH KC QH JC / <JS> QC",
    "C-9 D-J H-T S-J / KC / <TC> <KS> QS QH KH QC JH / KD QD JC",
    "C-T D-Q H-9 S-T / KS QH JS QS / <KC> <JC> KH QC JH / <TH> KD",
    "C-K D-T H-T S-9 / : / KH QS JD TS KS QD JS / <JH> <QH> KD",
    "C-T D-T H-Q S-9 / KS QD JS / <JC> <KD> QS JD TS KH / <KC> QC",
    "C-T D-T H-J S-9 / : / KH QC KD QS JD TS KC QD JS / <KS> <JC> QH",
    "C-9 D-T H-Q S-9 / <JS> KD QC QS JD TS KC QD / KS / <JC> <TC> KH",
    "C-K D-9 H-9 S-T / <JH> QH QD JS TD KH QS JD / <TH> KD / KS",
]
VALUES = {}


def as_seen(position):
    """The same for all positions that look alike."""
    columns = frozenset(zip(map(len, position.hidden), position.shown, strict=True))
    return position.returns, columns, frozenset(card for column in position.hidden for card in column)


def with_each_card(position):
    """Positions that look the same, and between them have each unseen card in each place once."""
    cards = [card for column in position.hidden for card in column]
    for shift in range(len(cards)):
        rotated = iter(cards[shift:] + cards[:shift])
        yield replace(position, hidden=tuple(tuple(next(rotated) for _ in column) for column in position.hidden))


def plain_move_value(position, move):
    if (after := position.after([move])).hidden == position.hidden:
        return plain_value(after)
    values = [plain_value(other.after([move])) for other in with_each_card(position)]
    return sum(values) / len(values)


def plain_value(position):
    """The best move that removes a bad link, from any position that the other moves lead to."""
    if as_seen(position) not in VALUES:
        bad_links, seen, waiting = position.bad_links(), {as_seen(position)}, [position]
        best = int(bad_links == 0)
        while waiting and best < 1:
            here = waiting.pop()
            for move, there in here.successors().items():
                if there.bad_links() < bad_links:
                    best = max(best, plain_move_value(here, move))
                elif as_seen(there) not in seen:
                    seen.add(as_seen(there))
                    waiting.append(there)
        # With returns, each of those other moves can be taken back, so all these positions have the same value.
        VALUES.update(dict.fromkeys(seen if position.returns else [as_seen(position)], best))
    return VALUES[as_seen(position)]


def endings(returns):
    texts = ["Ranks: 4\nFoundations: " + ending.replace(" / ", "\n") for ending in ENDINGS]
    return [(Game(text, returns), Plain.parse(text, returns)) for text in texts]


def played_by(name, start):
    agent, game = load(name), start.copy()
    agent.reset(0, game.rules)
    while not (game.won or game.hopeless()) and len(game.moves) < 300:
        game.play(agent.act(game.observe(), game.action_mask()))
    return game


@BOTH_RULES
def test_values_of_positions_and_moves_are_those_of_plain_expectimax(returns):
    optimal = OptimalPlay()
    for game, plain in endings(returns):
        assert optimal.value(game) == pytest.approx(plain_value(plain)), game.text()
        for move in game.legal_moves():
            move_value = optimal.move_value(game, parse_action(move))
            assert move_value == pytest.approx(plain_move_value(plain, move)), (game.text(), move)


@BOTH_RULES
def test_the_solver_and_best_play_are_right_on_mini_yukon(returns):
    for game, plain in endings(returns):
        best = best_play(game)
        assert best.least == best.most == pytest.approx(plain_value(plain)), game.text()
    verdicts = set()
    for deal in range(1, 60):
        game = Game(deal, returns, ranks=4)
        plain, solution = Plain.parse(game.text(), returns), solve(game)
        if solution.verdict == "won":
            assert plain.after(solution.moves).won
        else:
            assert not any(position.won for position in plain.reachable(10_000)), game.text()
        verdicts.add(solution.verdict)
    assert verdicts == {"won", "lost"}


def test_values_of_whole_deals():
    assert [optimal_value(Game(deal, ranks=4)) for deal in (1, 2, 3, 4)] == [0, 2 / 3, 1 / 2, 608 / 720]


def test_pauses_and_earlier_questions_change_no_value(monkeypatch):
    games = [Game(deal, deal % 2 == 0, ranks=5) for deal in range(1, 13)]
    values = [optimal_value(game) for game in games]
    monkeypatch.setattr(optimal_module, "_STEPS_PER_SLICE", 100)
    for megabytes in (4, 100):  # the small table has to be emptied, and the large one grows
        optimal = OptimalPlay(megabytes)
        assert [optimal.value(game) for game in games] == values


def test_a_cancelled_search_can_be_asked_again():
    optimal, game, checks = OptimalPlay(), Game(LARGE, ranks=6), iter(range(2))

    def check():
        if next(checks, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled), cancellable(check):
        optimal.value(game)
    assert optimal.value(game) == optimal_value(game)


def test_what_is_too_large_is_refused():
    for call, cause in [
        (lambda: optimal_value(Game(1)), "at most 24 cards .* has 52 and 21"),
        (lambda: played_by("optimal", Game(1)), "Mini Yukon"),
        (lambda: optimal_value(Game(LARGE, ranks=6), megabytes=4), "more than megabytes=4"),
        (lambda: optimal_value(1), "expected a Game"),
        (lambda: game_regret(Game(2, ranks=4), ["AS>F"]), "illegal"),
    ]:
        with pytest.raises(YukonError, match=cause):
            call()


@BOTH_RULES
def test_the_agent_has_no_regret_and_its_analysis_is_exact_and_fair(returns):
    for deal in range(1, 30):
        start = Game(deal, returns, ranks=4)
        game = played_by("optimal", start)
        assert (game.won or game.hopeless()) and game_regret(start, game.moves).regret == 0
    agent = load("optimal")
    for game, plain in endings(returns):
        agent.reset(0, game.rules)
        analysis = agent.analyse(game.observe(), game.action_mask())
        assert analysis.win_chance == analysis.candidates[0].win_chance == pytest.approx(plain_value(plain))
        assert analysis.candidates == exact_candidates(Game(plain.reshuffled(random.Random(0)).text(), returns))
        for *quiet, last, chance in ((*candidate.moves, candidate.win_chance) for candidate in analysis.candidates):
            assert chance == pytest.approx(plain_move_value(plain.after(quiet), last))


@BOTH_RULES
def test_optimum_regret_and_luck_add_up_to_the_result(returns):
    costly_quiet_moves = 0
    for deal in range(1, 50):
        game = played_by("random", Game(deal, returns, ranks=4))
        result, better = exact_review(game)
        assert result.optimum - result.regret + sum(move.luck for move in result.moves) == pytest.approx(int(game.won))
        for number, (move, plan) in enumerate(zip(result.moves, better, strict=True)):
            assert move.cost >= 0 and bool(plan) == (move.cost > 0)
            costly_quiet_moves += move.cost > 0 and game.after(number).bad_links == game.after(number + 1).bad_links
    assert bool(costly_quiet_moves) != returns


def test_an_unfinished_game_gives_up_what_was_left():
    start = Game(4, ranks=4)
    result = game_regret(start, played_by("optimal", start).moves[:3])
    assert result.regret == result.abandoned == result.moves[-1].value > 0
