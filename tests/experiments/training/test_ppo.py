"""The two forms of PPO, and the threads that they use."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest
import torch

from yukon_agents.networks.progress import read_training
from yukon_experiments import TrainConfig, train
from yukon_experiments.training import speed
from yukon_experiments.training.ppo import PPO, Actor, advantages
from yukon_experiments.training.settling import settle

TINY = {"games": 8, "rollout": 8, "batch_size": 64, "evaluations": 1, "evaluation_games": 1}


def learner(starts=0, **settings):
    return PPO(settle(TINY | {"out": "unused"} | settings), starts, {})


def test_advantages_stop_at_the_end_of_a_game():
    rewards, values, ended = np.array([[0.0, 1, 0], [0.5, 0.8, 0.3], [0, 1, 0]])[..., None]
    estimates = advantages(rewards, values, ended > 0, np.array([0.6]), gamma=0.5, decay=0.5)
    assert estimates.ravel().tolist() == pytest.approx([0.4 - 0.5 + 0.25 * 0.2, 0.2, 0])


@pytest.mark.parametrize("overlap", [False, True])
def test_without_overlap_the_data_comes_from_the_policy_that_learns(overlap):
    """With one minibatch, the divergence is measured before the update's only gradient step."""
    ppo = learner(overlap=overlap, optimizer="adam")
    divergences = [ppo.update(1)[1]["approx_kl"] for _ in range(3)]
    assert [divergence > 1e-6 for divergence in divergences] == [False, overlap, overlap]


def test_a_resumed_run_gets_new_deals():
    first, again, resumed = (
        learner(starts, observation="cards", rollout=1, batch_size=8)._actor.roll_out().inputs.observations
        for starts in (0, 0, 1)
    )
    assert (first == again).all() and not {game.tobytes() for game in first} & {game.tobytes() for game in resumed}


@pytest.mark.parametrize(
    ("device", "in_main_thread", "selected"), [("cpu", False, [-1]), ("mps", True, []), ("cuda:1", False, [1])]
)
def test_the_thread_that_learns_suits_the_device(device, in_main_thread, selected, monkeypatch):
    """No GPU is used: the device is only a name here."""
    ppo, threads, gpus = learner(overlap=True, threads=2), [], []

    @contextmanager
    def select_gpu(index):
        assert threading.current_thread() is not threading.main_thread()
        gpus.append(index)
        yield

    ppo.policy.device = torch.device(device)
    monkeypatch.setattr(torch.cuda, "device", select_gpu)
    monkeypatch.setattr(ppo, "_learn", lambda *_: threads.append(threading.current_thread()) or {})
    ppo.update(1)
    assert (threads == [threading.main_thread()], gpus) == (in_main_thread, selected)


def test_ctrl_c_does_not_wait_for_the_thread_that_learns(here, monkeypatch):
    def roll_out(actor, first=[], roll_out=Actor.roll_out):  # noqa: B006
        if first:
            raise KeyboardInterrupt
        first.append(roll_out(actor))
        return first[0]

    monkeypatch.setattr(Actor, "roll_out", roll_out)
    with pytest.raises(KeyboardInterrupt):
        train(TrainConfig(out="run", steps=64, overlap=True, threads=2, epochs=10**9, **TINY))
    assert read_training(here / "run").steps == 0


def test_the_speed_of_training_is_steps_over_time_without_the_first_update(here, monkeypatch):
    durations, clock = iter([60, 0.5, 0.5, 1.5]), [0]

    def update(*_):
        clock[0] += next(durations)
        return 1000, {}

    monkeypatch.setattr(PPO, "update", update)
    monkeypatch.setattr(speed.time, "perf_counter", lambda: clock[0])
    assert speed.steps_per_second(seconds=2) == 3000 / 2.5 and not list(here.iterdir())
