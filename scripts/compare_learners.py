"""Train six learners with three seeds each, and print the table of docs/learners.md.

Each learner is measured after a fixed number of steps and after a fixed CPU time on one thread. Runs that have finished
are kept, so the same command goes on after an interruption.
"""

import argparse
import functools
import importlib
import json
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple, TypedDict

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm

from yukon_agents import load
from yukon_experiments import SB3VecEnv, TrainConfig, bench, train

EXAMPLES = Path(__file__).parents[1] / "examples"
STOCK_GAMES = 16
MAX_OVERTIME = 4  # an example is not trained to the step limit if that would take this many times the time limit


class Limits(NamedTuple):
    """The two points at which every learner is measured."""

    steps: int
    seconds: float


class Trained(TypedDict):
    """An agent's name for `bench`, and what its training cost."""

    agent: str
    steps: int
    seconds: float


Run = dict[str, Trained]  # by the name of the limit that ended the training


def train_stock(algorithm: Callable[..., BaseAlgorithm], folder: Path, seed: int, limits: Limits) -> Run:
    """Train an algorithm of Stable-Baselines3, and save the model as it passes each limit."""
    envs = SB3VecEnv(gym.make_vec("YukonPlans-v0", STOCK_GAMES, autoreset_mode="same-step"))
    envs.reset()
    envs.step(np.zeros(STOCK_GAMES, np.int64))  # loads the compiled code before the clock starts
    model, run, start = algorithm("MlpPolicy", envs, seed=seed * STOCK_GAMES), Run(), time.process_time()

    def save_at_limits(*_: object) -> bool:
        spent = Limits(model.num_timesteps, time.process_time() - start)
        for name, used, limit in zip(Limits._fields, spent, limits, strict=True):
            if used >= limit and name not in run:
                model.save(folder / name)
                run[name] = Trained(agent=str(folder / f"{name}.zip"), steps=spent.steps, seconds=spent.seconds)
        return len(run) < len(limits)

    while len(run) < len(limits):
        model.learn(limits.steps, save_at_limits, reset_num_timesteps=False)
    return run


def train_example(name: str, folder: Path, seed: int, limits: Limits) -> Run:
    """Train one of the programs in examples/ once for each limit, since its learning rate depends on the limit."""
    example = importlib.import_module(name)

    def trained(limit: str) -> Trained:
        path = folder / f"{limit}.weights"
        example.train(path, seed=seed, **{limit: getattr(limits, limit)})
        cost = example.load(path).training
        return Trained(agent=f"{name}:load@path={path}", steps=cost["steps"], seconds=cost["seconds"])

    run = {"seconds": trained("seconds")}
    if limits.steps <= MAX_OVERTIME * run["seconds"]["steps"]:
        run["steps"] = trained("steps")
    return run


def train_our_ppo(folder: Path, seed: int, limits: Limits) -> Run:
    """Run `yukon train` on one thread. Its own time limit is by the clock, so the CPU time is turned into steps."""

    def trained(limit: str, steps: int) -> Trained:
        out = folder / limit
        shutil.rmtree(out, ignore_errors=True)
        config = TrainConfig(out=out, steps=steps, seed=seed, threads=1, evaluations=1, evaluation_games=1)
        taken = train(config).steps
        return Trained(
            agent=str(out), steps=taken, seconds=json.loads((out / "result.json").read_text())["cpu_seconds"]
        )

    trained("warm-up", 1)  # loads the compiled code
    by_steps = trained("steps", limits.steps)
    by_time = trained("seconds", round(limits.seconds * by_steps["steps"] / by_steps["seconds"]))
    return {"steps": by_steps, "seconds": by_time}


# With 16 games, these two settings keep the default number of steps per rollout and of updates per step.
LEARNERS: dict[str, Callable[[Path, int, Limits], Run]] = {
    "sb3-ppo": functools.partial(train_stock, functools.partial(PPO, n_steps=2048 // STOCK_GAMES)),
    "sb3-dqn": functools.partial(train_stock, functools.partial(DQN, gradient_steps=STOCK_GAMES)),
    "sb3-a2c": functools.partial(train_stock, A2C),
    "td": functools.partial(train_example, "td_afterstates"),
    "gumbel-alphazero": functools.partial(train_example, "gumbel_alphazero"),
    "our-ppo": train_our_ppo,
}


def finished_run(learner: str, seed: int, limits: Limits, out: Path) -> Run:
    """Return one run of a learner, and train it first unless an earlier call did."""
    folder = out / f"{learner}-{seed}"
    record = folder / "run.json"
    if not record.exists():
        print(f"Training {learner} with seed {seed}")
        folder.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(LEARNERS[learner](folder, seed, limits)))
    return json.loads(record.read_text())


def cells(runs: list[Trained], label: str, other_cost: str, deals: str, out: Path) -> list[str]:
    """Return two cells of the table: the win rate of one learner's seeds, and their mean steps or seconds."""
    agents = {f"{label}-{seed}": load(run["agent"]) for seed, run in enumerate(runs)}
    summary = bench(agents, deals, out=out / "games" / label, luck="quick", losses=0, groups={label: f"{label}-*"})
    score = summary.agents[label]["score"]
    low, high = score["interval"] or (0.0, 1.0)
    cost = statistics.mean(run["steps"] if other_cost == "steps" else run["seconds"] for run in runs)
    return [f"{score['mean']:.1%} ({100 * low:.1f}–{100 * high:.1f})", f"{cost:,.0f}"]


def main() -> None:
    """Train and benchmark every learner that is asked for, and print its row."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000, help="the step limit")
    parser.add_argument("--seconds", type=int, default=30, help="the limit on CPU time")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--deals", default="1-200")
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--out", type=Path, default=Path("results/learners"))
    arguments = parser.parse_args()
    limits = Limits(arguments.steps, arguments.seconds)
    out = arguments.out / f"{limits.steps}-steps-{limits.seconds}-seconds"
    torch.set_num_threads(1)
    sys.path.append(str(EXAMPLES))
    print(f"| Learner | After {limits.steps:,} steps | CPU seconds | After {limits.seconds} CPU seconds | Steps |")
    print("| --- | --- | --- | --- | --- |")
    for learner in arguments.learners:
        with redirect_stdout(sys.stderr):
            runs, row = [finished_run(learner, seed, limits, out) for seed in range(arguments.seeds)], [learner]
            for limit, other_cost in ("steps", "seconds"), ("seconds", "steps"):
                if all(limit in run for run in runs):
                    row += cells([run[limit] for run in runs], f"{learner}-{limit}", other_cost, arguments.deals, out)
                else:
                    row += ["not run", ""]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
