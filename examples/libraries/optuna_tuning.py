"""Tune Stable-Baselines3's A2C on YukonPlans-v0 with Optuna.

Trials are scored on fresh shuffles, so the numbered deals stay unseen until the final benchmark. Every trial gets the
same shuffles, which takes some of the luck out of comparing them.
"""

import argparse

import gymnasium as gym
import optuna
import torch
from stable_baselines3 import A2C
from stable_baselines3.common.evaluation import evaluate_policy

from yukon_experiments import SB3VecEnv

VALIDATION_SEED = 1_000_000  # game i of a vector environment gets seed + i, so this is far from the training seeds


def make_envs(games: int) -> SB3VecEnv:
    """Return the vector environment in the form that Stable-Baselines3 expects."""
    return SB3VecEnv(gym.make_vec("YukonPlans-v0", games, autoreset_mode="same-step"))


def win_rate(trial: optuna.Trial, steps: int, games: int) -> float:
    """Train with the trial's settings, and return the win rate in one validation game for each environment."""
    model = A2C(
        "MlpPolicy",
        make_envs(16),
        learning_rate=trial.suggest_float("learning_rate", 1e-4, 1e-2, log=True),
        ent_coef=trial.suggest_float("ent_coef", 1e-4, 1e-1, log=True),
        seed=0,
    ).learn(steps)
    validation = make_envs(games)
    validation.seed(VALIDATION_SEED)
    return evaluate_policy(model, validation, n_eval_episodes=games)[0]


def main(words: list[str] | None = None) -> optuna.Study:
    """Run the command line, and return the study."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--steps", type=int, default=50_000, help="the number of steps that each trial trains for")
    parser.add_argument("--games", type=int, default=1000, help="the number of validation games")
    arguments = parser.parse_args(words)
    torch.set_num_threads(1)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(lambda trial: win_rate(trial, arguments.steps, arguments.games), n_trials=arguments.trials)
    print(f"Best settings: {study.best_params}")
    print(f"They won {study.best_value:.1%}. The best of many trials is partly lucky, so benchmark them afresh.")
    return study


if __name__ == "__main__":
    main()
