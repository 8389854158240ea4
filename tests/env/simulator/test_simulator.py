import random
from collections import Counter

import numpy as np
import pytest

from helpers import LONG_WAYS_HOME, NEARLY_WON, assert_same, random_actions
from plain import Plain, small_position
from yukon_env import Game, IllegalMoveError, Rules, Simulator, View, YukonError, action_name, parse_action
from yukon_env.core.plans import find_choices
from yukon_env.simulator.dead_ends import chance_of_no_dead_end
from yukon_env.simulator.rollouts import score_plans
from yukon_env.simulator.states import as_positions
from yukon_env.text.board import Board
from yukon_env.text.board_text import format_board


def plain_of(states, returns=True):
    return [Plain.parse(format_board(Board.of(position)), returns) for position in as_positions(states)]


def seen(plain):
    return plain.shown, tuple(map(len, plain.hidden))


def positions(returns):
    rng = random.Random(0)
    yield from (Plain.parse(Game(10**6 + n).text(), returns).wander(4 * n, rng) for n in range(12))
    yield from (small_position(seed, returns).wander(seed % 9, rng) for seed in range(40))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("returns", [True, False])
def test_moves_and_their_outcomes_are_those_of_plain_yukon(returns, rng):
    simulator = Simulator(foundation_return=returns)
    for position in positions(returns):
        state = simulator.sample(View.of(position.text()), 1, rng)
        [made_up] = plain_of(state, returns)
        assert seen(made_up) == seen(position)
        successors, actions = made_up.successors(), simulator.mask(state)[0].nonzero()[0]
        assert sorted(map(action_name, actions)) == sorted(successors)
        states = state.repeat(len(actions))
        before, expected = states.copy(), [successors[action_name(action)] for action in actions]
        assert plain_of(simulator.step(states, actions), returns) == expected
        assert simulator.bad_links(simulator.step(states, actions)).tolist() == [p.bad_links() for p in expected]
        children, parents = simulator.outcomes(states, actions)
        unseen = {card for column in position.hidden for card in column}
        for parent, after in enumerate(expected):
            found = plain_of(children[parents == parent], returns)
            turned = [(unseen & {card for column in child.shown for card in column}) for child in found]
            assert after in found
            assert sorted(map(sorted, turned)) == (
                [[]] if after.hidden == made_up.hidden else sorted([c] for c in unseen)
            )
        assert states.tobytes() == before.tobytes()


@pytest.mark.parametrize("actions", ["plans", "plans-v2"])
def test_a_plan_is_its_moves(actions, rng):
    simulator = Simulator(actions)
    for text in [*(position.text() for position in positions(True)), *LONG_WAYS_HOME]:
        state = simulator.sample(text, 1, rng)
        [made_up], plans = plain_of(state), Game(text).plans(actions)
        assert simulator.mask(state)[0].nonzero()[0].tolist() == sorted(plan[-1] for plan in plans)
        after = simulator.step(state.repeat(len(plans)), [plan[-1] for plan in plans])
        assert plain_of(after) == [made_up.after(map(action_name, plan)) for plan in plans]


def test_samples_are_uniform_and_even_and_ignore_the_real_cards():
    text = "Foundations: C-J D-J H-J S-J\n<QC> <KD> QH\n<QD> <KH> QS\nKC\nKS\n:\n:\n:\n"
    simulator, other = Simulator(), Plain.parse(text).reshuffled(random.Random(1)).text()
    states, same = (simulator.sample(Game(board), 2400, np.random.default_rng(1)) for board in (text, other))
    assert text != other and states.tobytes() == same.tobytes()
    orders = [sum(plain.hidden, ()) for plain in plain_of(states)]
    assert len(Counter(orders)) == 24 and sum((n - 100) ** 2 / 100 for n in Counter(orders).values()) < 60
    assert all(len(set(cards)) == 4 for cards in zip(*orders[4:8], strict=True))


def test_a_deck_turns_up_the_same_cards_however_it_is_played(rng):
    simulator = Simulator("plans-v2")
    states = simulator.sample(Game(2), 1, rng).repeat(40)
    deck = [card for column in plain_of(states)[0].hidden for card in reversed(column)]
    for _ in range(12):
        states = states[simulator.mask(states).any(1)]
        states = simulator.step(states, (rng.random((len(states), 152)) * simulator.mask(states)).argmax(1), deck=True)
        for position, unseen in zip(plain_of(states), simulator.face_down(states), strict=True):
            assert [card for column in position.hidden for card in reversed(column)] == deck[21 - unseen :]
    assert len(set(map(seen, plain_of(states)))) > 1 and simulator.face_down(states).min() < 18


def test_observations_are_the_games(rng):
    simulator = Simulator()
    states = np.concatenate([simulator.sample(Game(deal).view(), 1, rng) for deal in (1, 2)])
    assert_same(simulator.observe(states, "cards")[1], Game(2).observe("cards"))
    assert_same(simulator.observe(states[::-1], "board")["tableau"][1], Game(1).observe()["tableau"])


def test_a_game_ends_when_every_card_is_home(rng):
    simulator = Simulator("plans-v2")
    state = simulator.sample(NEARLY_WON, 1, rng)
    for _ in range(9):
        if not simulator.won(state)[0]:
            state = simulator.step(state, simulator.mask(state).argmax(1))
    assert plain_of(state)[0].won and not Simulator().mask(state).any() and simulator.rollout(state, rng)[0]
    with pytest.raises(IllegalMoveError, match="the game is won"):
        Simulator().step(state, [parse_action("KC>E")])


@pytest.mark.parametrize("returns", [True, False])
def test_rollouts_win_only_what_can_be_won(returns, rng):
    simulator, results = Simulator(foundation_return=returns), Counter()
    for seed in range(150):
        state = simulator.sample(small_position(seed, returns).text(), 1, rng)
        if reachable := plain_of(state, returns)[0].reachable(60):
            wins = [simulator.rollout(state.repeat(4), rng, policy).any() for policy in ("heuristic", "random")]
            results[any(position.won for position in reachable), any(wins)] += 1
    assert results[False, False] > 10 and not results[False, True]


def test_the_heuristic_beats_chance_and_repeats_with_its_seed(rng):
    simulator = Simulator()
    states = np.concatenate([simulator.sample(Game(10**6 + deal), 10, rng) for deal in range(200)])
    wins, again = (simulator.rollout(states, np.random.default_rng(1)) for _ in range(2))
    assert (wins == again).all() and wins.mean() > 2 * simulator.rollout(states, rng, "random").mean() > 0


def test_several_sequences_are_played_as_the_plain_rules_play_each(rng):
    simulator = Simulator("plans-v2")
    for position in positions(True):
        states = simulator.sample(position.text(), 3, rng)
        plans = [*simulator.plans(states).moves(0), []]
        for start, results in zip(plain_of(states), simulator.play_each(states, plans), strict=True):
            assert plain_of(results) == [start.after(map(action_name, plan)) for plan in plans]
    assert simulator.play_each(states, []).shape == (3, 0)
    with pytest.raises(IllegalMoveError, match="is illegal in state 0"):
        simulator.play_each(simulator.sample(Game(1), 2, rng), [[], [Game(1).action_mask().argmin()]])


def test_the_heuristic_scores_no_face_down_card(rng):
    for position in positions(True):
        alike, scores = as_positions(Simulator().sample(position.text(), 6, rng)), np.zeros((6, 152))
        score_plans(alike, find_choices(alike, "plans-v2"), scores)
        assert (scores == scores[0]).all()


def test_the_chance_of_no_dead_end_is_a_share_of_the_shuffles():
    chances = {
        text: chance_of_no_dead_end(Game(text).state.positions, 8, 8)[0] for text in map(Plain.text, positions(True))
    }
    assert {0.0, 1.0} < set(chances.values())
    for text, chance in chances.items():
        other = Game(Plain.parse(text).reshuffled(random.Random(2)).text())
        assert chance_of_no_dead_end(other.state.positions, 8, 8)[0] == chance


def test_an_empty_batch_is_a_batch(rng):
    simulator = Simulator("plans-v2")
    states = simulator.step(simulator.sample(Game(1), 0, rng), [])
    assert simulator.mask(states).shape == (0, 152) and simulator.rollout(states, rng).shape == (0,)
    assert [len(part) for part in simulator.outcomes(states, [])] == [0, 0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda sim, states: sim.mask(np.zeros_like(states)), "state 0 was not made by a Simulator"),
        (lambda sim, states: sim.mask(np.zeros(3)), "got an array of float64"),
        (lambda sim, states: sim.won(list(states)), "must be an array"),
        (lambda sim, states: sim.won(states[0]), r"states\[\[i\]\]"),
        (lambda sim, states: sim.won(states[None]), r"not shape \(1, 2\)"),
        (lambda sim, states: Simulator(foundation_return=False).mask(states), "with foundation_return=False"),
        (lambda sim, states: sim.step(states, [0]), r"shape \(2,\)"),
        (lambda sim, states: sim.step(states, [0, [1]]), "an array of whole numbers"),
        (lambda sim, states: sim.step(states, [0.0, 1.0]), "whole numbers, not float64"),
        (lambda sim, states: sim.step(states, [-2, -1]), "from 0 to 151, or -1 for none, not -2"),
        (lambda sim, states: sim.outcomes(states, np.full(2, 2**64 - 1, np.uint64)), "from 0 to 151"),
        (lambda sim, states: sim.outcomes(states, [51, 51]), "KS>F is illegal in state 0: KS is"),
        (lambda sim, states: Simulator("plans").step(states, [51, 51]), "no plan leads to it"),
        (lambda sim, states: sim.rollout(states, None), "rng must be a NumPy generator"),
        (lambda sim, states: sim.rollout(states, np.random.default_rng(), "best"), "policy must be"),
        (lambda sim, states: sim.observe(states, "nothing"), "observation must be one of"),
        (lambda sim, states: sim.sample(Game(1), 10**12, np.random.default_rng()), "count must be"),
        (lambda sim, states: sim.sample(View(((),) * 7, (-1,) * 7, (0,) * 4), 1, np.random.default_rng()), "negative"),
        (lambda sim, states: sim.observe_after(states, [-1, -1], "plans-v2"), "no choices yet"),
        (lambda sim, states: sim.play(states, [51]), "KS>F is illegal in state 0"),
        (lambda sim, states: sim.sample(7, 1, np.random.default_rng()), "observation is needed"),
    ],
)
def test_bad_input_gets_its_cause(call, cause, rng):
    with pytest.raises(YukonError, match=cause):
        call(Simulator(), Simulator().sample(Game(1), 2, rng))


def test_states_of_mini_yukon_are_refused_by_a_simulator_of_the_full_game(rng):
    with pytest.raises(YukonError, match="ranks=13"):
        Simulator().mask(Simulator(ranks=4).deal(1, rng))


@pytest.mark.parametrize("rules", [Rules(), Rules(False, 2), Rules(ranks=4), Rules(ranks=6)])
def test_a_batch_is_dealt_and_played_to_its_end_with_finished_games_in_it(rules, rng):
    simulator, views = Simulator("plans-v2", rules=rules), {}
    states = simulator.deal(24, rng)
    assert {View.of(state).down for state in states} == {Game(1, rules=rules).view().down}
    assert len(set(simulator.keys(states).tolist())) == 24
    while not (done := simulator.done(states)).all():
        masks, others = simulator.mask(states), simulator.resample(states, rng)
        assert (done == ~masks.any(1)).all() and (masks == simulator.plans(states).mask()).all()
        assert (simulator.decided(states) == done | (simulator.bad_links(states) == 0)).all()
        assert (np.isfinite(simulator.heuristic_scores(states)) == masks).all()
        for key, state, other in zip(simulator.keys(others).tolist(), states, others, strict=True):
            assert views.setdefault(key, View.of(state)) == View.of(state) == View.of(other)
        actions = np.where(done, -1, random_actions(masks, rng))
        after = simulator.step(states, actions)
        children, parents = simulator.outcomes(states, actions)
        assert after[done].tobytes() == states[done].tobytes() == children[done[parents]].tobytes()
        states = after
    assert len(set(views.values())) == len(views) and len(views) > 0


def test_resampling_reaches_every_order_of_the_unseen_cards(rng):
    simulator = Simulator()
    state = simulator.from_games([Game("Foundations: C-J D-J H-J S-J\n<QC> <KD> QH\n<QD> QS\nKC KH\nKS\n:\n:\n:")])
    orders = Counter(plain.hidden for plain in plain_of(simulator.resample(state.repeat(600), rng)))
    assert len(orders) == 6 and min(orders.values()) > 70


def test_an_afterstate_is_the_next_board_with_the_turned_card_face_down(rng):
    simulator, turned = Simulator("plans-v2"), 0
    for position in positions(True):
        state = simulator.sample(position.text(), 1, rng)
        actions = simulator.mask(state)[0].nonzero()[0]
        states = state.repeat(len(actions))
        expected = simulator.observe(simulator.step(states, actions))["tableau"]
        is_new = np.isin(expected - 1, View.of(state[0]).unseen)
        assert_same(simulator.observe_after(states, actions)["tableau"], np.where(is_new, np.int8(53), expected))
        cards = [simulator.observe_after(each, actions, "cards") for each in (states, simulator.resample(states, rng))]
        assert_same(*cards)
        turned += is_new.sum()
    assert turned > 20


def test_playing_a_plans_moves_is_stepping_its_action(rng):
    simulator = Simulator("plans-v2")
    for position in positions(True):
        states = simulator.sample(position.text(), 3, rng)
        for moves in simulator.plans(states).moves(0):
            played, stepped = simulator.play(states, moves, True), simulator.step(states, [moves[-1]] * 3, True)
            assert plain_of(played) == plain_of(stepped)
