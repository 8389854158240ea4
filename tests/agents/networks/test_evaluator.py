import gymnasium as gym
import numpy as np
import pytest

from yukon_agents import Evaluator, EvaluatorAgent, SearchAgent, load_evaluator
from yukon_agents.agent import softmax
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_env import Game, YukonError, row_actions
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
    ends = [Game(10**9 + deal, face_down=3) for deal in range(20, 28)]
    alone, searching = (
        sum(play_game(agent, game).outcome == "won" for game in ends)
        for agent in (EvaluatorAgent(evaluator), SearchAgent(evaluator, budget=24))
    )
    assert 0 < alone < searching


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(np.zeros(152), "shape"), ((np.zeros((1, 152)), [1, 2]), "one value"), ((np.zeros((1, 152)), [np.nan]), "NaN")],
)
def test_a_wrong_answer_is_named(answer, cause):
    with pytest.raises(YukonError, match=cause):
        Evaluator(lambda *_: answer, wins=True).evaluate(Game(1))
