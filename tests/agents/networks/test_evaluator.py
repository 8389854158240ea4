import gymnasium as gym
import numpy as np
import pytest

from yukon_agents import Evaluator, EvaluatorAgent, SearchAgent, load, load_evaluator
from yukon_agents.agent import softmax
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_env import Game, Simulator, View, YukonError, parse_action, row_actions
from yukon_experiments.games.playing import play_game


def plain_network(rows, masks):
    """The shipped network in NumPy, by row."""
    tensors, outputs = Run.read(SHIPPED / "ppo").tensors, rows
    for layer in range(3):
        outputs = (outputs.clip(0) if layer else rows) @ tensors[f"layers.{layer}.weight"].T + tensors[
            f"layers.{layer}.bias"
        ]
    scores = np.where(row_actions(rows) >= 0, outputs[..., 0], -np.inf)
    return scores, [
        softmax(row) @ (1 / (1 + np.exp(-values))) for row, values in zip(scores, outputs[..., 1], strict=True)
    ]


def test_a_shipped_evaluator_takes_the_environments_batches():
    observations, info = gym.make_vec("Yukon-v1", 6, observation="plans-v2", actions="plans-v2").reset(seed=0)
    evaluators = load_evaluator("ppo"), Evaluator(plain_network, "plans-v2", wins=True)
    (scores, values), (plain_scores, plain_values) = (each(observations, info["action_mask"]) for each in evaluators)
    assert (np.isfinite(scores) == info["action_mask"]).all()
    assert scores == pytest.approx(plain_scores, abs=1e-4) and values == pytest.approx(plain_values, abs=1e-5)


def test_any_function_plays_and_guides_a_search():
    evaluator = Evaluator(lambda _, masks: np.zeros(masks.shape), actions="plans-v2")  # the nearest plan
    ends = [Game(10**9 + deal, ranks=4) for deal in range(20, 32)]
    alone, searching = (
        sum(play_game(agent, game).outcome == "won" for game in ends)
        for agent in (EvaluatorAgent(evaluator), SearchAgent(evaluator, budget=12))
    )
    assert 0 < alone < searching


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((np.zeros(152), [0.5]), "shape"),
        ((np.zeros((1, 152)), [1, 2]), "one value"),
        ((np.zeros((1, 152)), [np.nan]), "NaN"),
        (np.zeros((1, 152)), "no values"),
        *(
            ((scores, [value]), "must be from 0 to 1")
            for value in (50, -1, np.inf)
            for scores in (None, np.zeros((1, 152)))
        ),
    ],
)
def test_a_wrong_answer_is_named(answer, cause):
    with pytest.raises(YukonError, match=cause):
        Evaluator(lambda *_: answer, wins=True).evaluate(Game(1))


@pytest.mark.parametrize("name", ["ppo", "ppo-board", "search"])
def test_every_call_of_an_evaluator_asks_the_same_network(name):
    evaluator, game, rng = load_evaluator(name), Game(2), np.random.default_rng(0)
    simulator = Simulator(evaluator.actions)
    states, (plans, scores, value) = simulator.sample(game, 2, rng), evaluator.evaluate(game)
    actions = [plan[-1] for plan in plans]
    called, values = evaluator(
        simulator.observe(states, evaluator.observation, evaluator.guesses), simulator.mask(states)
    )
    assert called[0, actions] == pytest.approx(scores, abs=1e-4) and values == pytest.approx(value, abs=1e-4)
    assert evaluator.prior(simulator, states)[1, actions] == pytest.approx(softmax(scores), abs=1e-4)
    assert evaluator.value(simulator, states, rng) == pytest.approx(evaluator.win_chance(game, value), abs=1e-4)


@pytest.mark.parametrize("name", ["mc", "ppo-joined"])
def test_an_evaluator_that_takes_no_observations_says_so(name):
    with pytest.raises(YukonError, match="prior"):
        load_evaluator(name)(Game(1).observe("plans-v2")[None], Game(1).action_mask()[None])


def test_a_network_of_moves_rates_each_plan_where_it_parts_from_the_others():
    evaluator, simulator, forks = Evaluator(lambda _, masks: masks * np.arange(152) / 50), Simulator("plans-v2"), set()
    for game in (Game(10**9 + deal) for deal in range(6)):
        for move in play_game(load("greedy"), game).moves:
            if len(plans := game.plans("plans-v2")) > 1:
                forks.add(fork := next(step for step in range(32) if len({plan[step] for plan in plans}) > 1))
                prior = evaluator.prior(simulator, simulator.from_games([game]))[0, [plan[-1] for plan in plans]]
                assert prior == pytest.approx(softmax(np.array([plan[fork] for plan in plans]) / 50))
            game.play(move)
    assert len(forks) > 1


@pytest.fixture(scope="module")
def scorer():
    return load_evaluator("ppo", guesses=32)


def test_a_compiled_scorer_plays_as_any_evaluator_does(scorer):
    wrapped = Evaluator(lambda *batch: scorer(*batch), "plans-v2", guesses=32, wins=True)
    simulator = Simulator("plans-v2")
    states = simulator.deal(12, np.random.default_rng(0))
    for _ in range(22):
        arguments = simulator, states, np.full(len(states), 32), np.ones(len(states), np.bool_)
        compiled, plain = scorer.play_to_turns(*arguments), wrapped.play_to_turns(*arguments)
        assert (compiled.states == plain.states).all() and (compiled.actions == plain.actions).all()
        assert compiled.values == pytest.approx(plain.values, abs=1e-6)
        states = simulator.step(plain.states[plain.actions >= 0], plain.actions[plain.actions >= 0])
    assert not len(states)


def plain_rollout(scorer, state, stop_at):
    """Return the values just before the last three turns, or the result if the game ends first."""
    simulator, values = Simulator("plans-v2"), []
    while len(values) < 3:
        game = Game(View.of(state[0]).filled())
        plans, scores, value = scorer.evaluate(game)
        if not game.bad_links or not plans:
            return values + [float(not game.bad_links)] * (3 - len(values))
        alive, state = (
            simulator.alive_chance(state, 1)[0],
            simulator.step(state, [plans[scores.argmax()][-1]], deck=True),
        )
        if simulator.face_down(state)[0] < game.face_down < stop_at + 3 and stop_at > 0:
            values.append(value * alive)
    return values


@pytest.mark.parametrize("horizon", [5, 52])
def test_rollouts_have_the_plain_values_and_end_equally_late(horizon, scorer):
    simulator, rng = Simulator("plans-v2"), np.random.default_rng(0)
    states = simulator.deal(8, rng)
    states[4:] = simulator.play(simulator.sample(Game(1), 4, rng), [parse_action("AS>2H")])
    plain = [plain_rollout(scorer, states[[n]], 21 - horizon) for n in range(8)]
    assert set(simulator.face_down(states)) == {20, 21} and np.std(plain) > 0.05
    assert scorer.rollouts(horizon).value(simulator, states, rng) == pytest.approx(np.mean(plain, 1), abs=1e-5)
