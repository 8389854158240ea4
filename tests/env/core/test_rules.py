"""`Game` against the plain rules."""

import copy
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import CIRCLE, NEARLY_WON, assert_same
from plain import DECK, Plain, small_position
from yukon_env import Game, IllegalMoveError, NotationError, YukonError, action_name, parse_action
from yukon_env.core.stuck import CIRCLE_BOUND
from yukon_env.envs.single import YukonEnv

seeds = st.integers(0, 2**32)


def start(seed, returns):
    ranks = (13, 4, 13, 5, 6)[seed % 5]
    return small_position(seed, returns) if seed % 3 == 0 else Plain.parse(Game(seed + 1, ranks=ranks).text(), returns)


@given(seeds, st.booleans())
def test_random_games_agree_with_the_plain_rules(seed, returns):
    plain, rng = start(seed, returns), random.Random(seed)
    game, keys, layouts = Game(plain.text(), returns), {}, {}
    for _ in range(120):
        successors = plain.successors()
        assert sorted(game.legal_moves()) == sorted(successors)
        assert (game.text(), game.won, game.bad_links) == (plain.text(), plain.won, plain.bad_links())
        assert keys.setdefault(game.key(), plain.key()) == plain.key()
        assert layouts.setdefault((game.position["bad"], game.position["layout"]), plain.key()) == plain.key()
        if successors:
            game.play(move := rng.choice(sorted(successors)))
            plain = successors[move]
    assert len(keys) == len(layouts) == len(set(keys.values()))


@given(seeds, st.booleans())
def test_stuck_means_a_small_circle_without_progress(seed, returns):
    plain = start(seed, returns).wander(60, random.Random(seed))
    around = plain.reachable(CIRCLE_BOUND)
    circles = around is not None and plain.bad_links() > 0 and all(p.bad_links() == plain.bad_links() for p in around)
    assert Game(plain.text(), returns).stuck == circles


@given(seeds, st.booleans())
def test_plans_are_legal_and_only_their_last_move_mends(seed, returns):
    plain = start(seed, returns).wander(seed % 30, random.Random(seed))
    game = Game(plain.text(), returns)
    for *quiet, last in ([action_name(action) for action in plan] for plan in game.plans()):
        assert plain.after(quiet).bad_links() == plain.bad_links()
        assert plain.after([*quiet, last]).bad_links() < plain.bad_links() or not plain.bad_links()


def test_hopeless_means_that_no_link_can_ever_be_mended():
    checked = Counter()
    for deal in range(1, 150):
        game, rng = Game(deal, returns := deal % 2 == 0), random.Random(deal)
        while game.bad_links and (plans := game.plans()):
            before = game.copy()
            for action in rng.choice(plans):
                game.play(action)
        if game.hopeless() and (around := Plain.parse(game.text(), returns).reachable(150)):
            assert {position.bad_links() for position in around} == {game.bad_links} and not before.hopeless()
            checked[game.stuck] += 1
    assert checked[False] >= 3 and checked[True] >= 30  # beyond the search of `stuck` too


def perft(game, depth):
    if depth == 0:
        return 1
    total = 0
    for action in game.legal_actions():
        game.play(action)
        total += perft(game, depth - 1)
        game.undo()
    return total


def plain_perft(plain, depth):
    return sum(plain_perft(p, depth - 1) for p in plain.successors().values()) if depth else 1


@pytest.mark.parametrize("source", [1, 2, NEARLY_WON, CIRCLE])
@pytest.mark.parametrize("returns", [True, False])
def test_move_trees_have_the_plain_size(source, returns):
    game = Game(source, returns)
    assert perft(game, 4) == plain_perft(Plain.parse(game.text(), returns), 4) > 0
    assert game.text() == Game(source).text()


def test_every_illegal_move_raises_and_changes_nothing():
    for game in (Game(1), Game(NEARLY_WON), Game(NEARLY_WON, False)):
        before = game.text()
        for action in set(range(152)) - set(game.legal_actions()):
            with pytest.raises(IllegalMoveError, match=f"{action_name(action)} is illegal: ."):
                game.play(action)
        assert game.text() == before and game.moves == []


@pytest.mark.parametrize(
    ("source", "move", "reason"),
    [
        (1, "JD>QS", "JD is not face up"),
        (1, "AS>F", "AS is covered"),
        (1, "3D>F", "not next on its foundation"),
        (1, "7D>8C", "8C lies on 7D"),
        (NEARLY_WON, "KC>E", "at the base"),
        (NEARLY_WON, "KS>E1", "column 1 is not empty"),
    ],
)
def test_reasons(source, move, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        Game(source).play(move)


def test_a_king_may_name_its_column_and_the_key_ignores_that():
    left, right = Game(NEARLY_WON), Game(NEARLY_WON)
    left.play("KS>E")
    right.play("ks > e7")
    assert right.text().endswith(":\nKS\n") and left.text() != right.text() and left.key() == right.key()
    right.play("QH>F")
    right.undo()
    assert right.moves == ["KS>E7"] and right.text().endswith(":\nKS\n")


@pytest.mark.parametrize("duplicate", [Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))])
def test_a_copy_is_independent_and_can_undo(duplicate):
    game = Game(2)
    game.play("AS>F")
    twin = duplicate(game)
    twin.undo()
    assert twin.text() == Game(2).text() and game.moves == ["AS>F"] and game.text() != twin.text()
    with pytest.raises(YukonError, match="no move to undo"):
        twin.undo()


@given(seeds)
def test_undo_goes_back_through_plays_steps_and_copies(seed):
    env, rng = YukonEnv(), random.Random(seed)
    env.reset(seed=seed)
    texts = [env.game.text()]
    for _ in range(80):
        what, actions = rng.choice(["play", "step", "undo", "copy"]), env.game.legal_actions()
        if what == "copy":
            env = copy.deepcopy(env) if rng.random() < 0.1 else env
        elif what == "undo" and len(texts) > 1:
            env.game.undo()
            texts.pop()
        elif actions:
            (env.step if what == "step" else env.game.play)(rng.choice(actions))
            texts.append(env.game.text())
        assert env.game.text() == texts[-1]
    for text in reversed(texts[:-1]):
        env.game.undo()
        assert env.game.text() == text


@given(seeds)
def test_a_guessed_game_looks_the_same(seed):
    game = Game(start(seed, True).wander(seed % 40, random.Random(seed)).text())
    guess = Game.from_observation(game.observe(), np.random.default_rng(seed), rules=game.rules)
    for encoding in ("board", "cards", "moves", "plans", "plans-v2"):
        assert_same(guess.observe(encoding), game.observe(encoding))


def test_guesses_differ():
    rng = np.random.default_rng(0)
    assert len({Game.from_observation(Game(1).observe(), rng).key() for _ in range(20)}) == 20


@pytest.mark.parametrize(("row", "depth", "code"), [(0, 0, 0), (0, 1, 53), (1, 2, 0), (0, 0, 60), (0, 0, 4), (0, 5, 1)])
def test_an_impossible_observation_is_refused(row, depth, code):
    observation = Game(1).observe()
    observation["tableau"][row, depth] = code
    with pytest.raises(YukonError):
        Game.from_observation(observation, np.random.default_rng(0))


def test_card_and_action_numbers_are_pinned():
    assert [action_name(card) for card in range(52)] == [f"{card}>F" for card in DECK]
    named = {52: "AC>2D", 53: "AD>2C", 99: "QS>KH", 100: "KC>E", 103: "KS>E", 104: "AC>2H", 151: "QS>KD"}
    assert {action: action_name(action) for action in named} == named
    assert [parse_action(action_name(action)) for action in range(152)] == list(range(152))
    assert Game(1).observe()["tableau"][1, :7].tolist() == [53, 4, 47, 38, 26, 29, 0]


@pytest.mark.parametrize("text", ["", "6H", "6H>7H", "QD>E", "KD>E8", "KD>E5", "1H>F", None, 5])
def test_malformed_actions(text):
    with pytest.raises(NotationError):
        parse_action(text)


@pytest.mark.parametrize("number", [0, -1, 10**20 + 1, 1.0, True, None])
def test_bad_deal_numbers(number):
    with pytest.raises(YukonError, match="deal number"):
        Game(number)
