"""`yukon compile`: compile every kernel ahead of time, so that no later command waits for the compiler.

Numba compiles a kernel when it is first called, so each job here simply uses one part of the library briefly.
"""

import multiprocessing
import os
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import redirect_stderr
from pathlib import Path

import gymnasium as gym
import numpy as np
from tqdm import tqdm

from yukon_agents import advise, best_play, game_regret, load, review, solve
from yukon_agents.analysis.judge import JUDGES
from yukon_agents.analysis.luck import adjusted_score
from yukon_env import OBSERVATIONS, Game, Simulator, YukonError
from yukon_env.errors import whole_number
from yukon_env.native.cache import cache_is_writable, cache_root
from yukon_env.observations.registry import usual_actions
from yukon_experiments.commands import whole
from yukon_experiments.games.playing import play_game


def _play(*agents: str, ranks: int = 13) -> Game:
    """Let each agent play a deal that reaches an ending, and return the last game."""
    game = Game(1 if ranks < 13 else 3, ranks=ranks)
    for name in agents:
        played = play_game(load(name), game)
        if played.error:
            raise YukonError(f"{name} failed: {played.error}")
    for move in played.moves:
        game.play(move)
    return game


def _rollouts_of_networks() -> None:
    game = _play("greedy")
    adjusted_score(game.after(0), game.moves[:3], JUDGES["quick-1"])


def _solver() -> None:
    solve(Game(1))
    best_play(Game(1), effort=10, worlds=2)
    _play("hindsight@budget=4")


def _observations() -> None:
    for name in OBSERVATIONS:
        env = gym.make_vec("Yukon-v1", 2, observation=name, actions=usual_actions(name))
        env.step(env.reset(seed=0)[1]["action_mask"].argmax(1))
    _play("ppo-board", "ppo@version=1,guesses=32")


def _environments() -> None:
    single = gym.make("Yukon-v1", mask_repeats=True)
    single.step(int(single.reset(seed=0)[1]["action_mask"].argmax()))
    single.get_wrapper_attr("game").undo()
    single.get_wrapper_attr("action_masks")()
    single.get_wrapper_attr("game").safe_moves()
    for copy in True, False:
        vector = gym.make_vec("Yukon-v1", 2, copy=copy)
        vector.step(vector.reset(seed=0)[1]["action_mask"].argmax(1))
    vector.unwrapped.dead_ends()  # type: ignore[attr-defined]


def _searches() -> None:
    simulator = Simulator()
    simulator.observe_after(simulator.deal(1, np.random.default_rng(0)), [-1])
    _play("random", "mc@budget=8", "mcts@budget=8", "gumbel@budget=8")


def _mini_yukon() -> None:
    game = _play("optimal", ranks=4)
    game_regret(game.after(0), game.moves)
    review(game, solver=False)


def _training() -> None:
    from yukon_experiments import TrainConfig, train  # importing torch takes seconds

    for policy in "card-net", "scorer":
        with tempfile.TemporaryDirectory() as folder:
            small = {"steps": 1, "games": 8, "rollout": 4, "batch_size": 32, "evaluation_games": 1, "threads": 1}
            train(TrainConfig(out=Path(folder), policy=policy, **small))  # type: ignore[arg-type]


def _analysis() -> None:
    advise(Game(2))
    review(_play("ppo-search").after(2))


# The longest come first, and the last mostly load what the others have compiled.
_JOBS = _rollouts_of_networks, _solver, _environments, _observations, _searches, _mini_yukon, _training, _analysis


def _run_quietly(index: int) -> None:
    with Path(os.devnull).open("w") as nowhere, redirect_stderr(nowhere):  # their own progress bars
        _JOBS[index]()


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    text = "how many processes compile at once (default: one per core, up to 6)"
    parser.add_argument("--workers", type=whole, default=min(os.cpu_count() or 1, 6), metavar="N", help=text)


def run(arguments: Namespace) -> None:
    """Run all jobs in parallel, and print where the kernels are."""
    workers = min(whole_number("workers", arguments.workers, 1), len(_JOBS))
    if not cache_is_writable():
        raise YukonError(f"cannot write to {cache_root()}; set NUMBA_CACHE_DIR to a folder that can be written")
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        jobs = [pool.submit(_run_quietly, index) for index in range(len(_JOBS))]
        try:
            for job in tqdm(as_completed(jobs), "compiling", len(jobs), unit="part", file=sys.stderr):
                job.result()
        finally:
            pool.shutdown(cancel_futures=True)
    print(f"All kernels are compiled. They are cached in {cache_root()}")
