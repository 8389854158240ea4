"""Gumbel AlphaZero for one player with chance, trained from scratch.

The agent plays games with a small search that its own network guides. The network then learns to predict the search's
improved policy and the result of the game, which makes the next searches better. The search is the package's `gumbel`.
The network sees the "plans-v2" observation, as the package's PPO does.

Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel", ICLR, 2022.

From this folder:

    python gumbel_alphazero.py --seconds 1800 --out zero.pt
    yukon bench --agents gumbel_alphazero:load@path=zero.pt,greedy --deals 1-500 --luck quick --out results/zero

Add `--ranks 4` to both commands for Mini Yukon, where the report gives the exact regret. The agent plays by its policy
alone, and `gumbel_alphazero:load@path=zero.pt,budget=32` searches as well.
"""

import argparse
import functools
import math
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

from yukon_agents import Evaluator, EvaluatorAgent, SearchAgent, gumbel
from yukon_env import PLANS_V2_FEATURES, parse_action

SIMULATIONS = 16  # for each decision in self-play
VALUE_SCALE = 0.3  # the paper's c_scale: how far the search's values move the policy
LEARNING_RATE = 3e-3  # at the start; it falls to zero
BATCH, REPLAYS, REPLAY_BUFFER = 64, 8, 4000  # each position is drawn REPLAYS times on average
LAMBDA = 0.8  # the value target mixes the game's result with later searches' values, which have less noise


class Network(nn.Module):
    """One small network gives each plan a logit and a win probability. The value is their mean under the policy."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(len(PLANS_V2_FEATURES), 32), nn.ReLU(), nn.Linear(32, 2))

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Turn `(n, 20, features)` observations into `(n, 20)` log-probabilities and `(n,)` values."""
        logits, wins = self.layers(rows).unbind(2)
        log_policy = logits.masked_fill(rows[:, :, 0] == 0, -1e9).log_softmax(1)
        return log_policy, (log_policy.detach().exp() * wins.sigmoid()).sum(1)


class Example(NamedTuple):
    """A position from self-play, with the two targets."""

    rows: np.ndarray
    policy: np.ndarray
    value: float


def as_evaluator(network: Network) -> Evaluator:
    """Wrap the network so that agents and searches can use it. It follows the network as that is trained."""

    @torch.inference_mode()
    def evaluate(rows: np.ndarray, _masks: np.ndarray) -> tuple[Tensor, Tensor]:
        return network(torch.from_numpy(rows))

    return Evaluator(evaluate, "plans-v2", guesses=32, wins=True)


def self_play(env: gym.Env, agent: SearchAgent, seed: int) -> tuple[list[Example], int, bool]:
    """Play one fresh shuffle. Return the examples, the number of steps, and whether the game was won."""
    rows, info = env.reset(seed=seed)
    game, searched, steps, over = env.unwrapped.game, [], 0, False
    agent.reset(seed, game.rules)
    while not over:
        actions = info["row_actions"].tolist()
        action = actions[0]
        if actions[1] >= 0:  # a sole plan needs no search
            analysis, policy = agent.analyse(game.observe(), game.action_mask()), np.zeros(len(actions), np.float32)
            for candidate in analysis.candidates:  # a plan's action is its last move
                policy[actions.index(parse_action(candidate.moves[-1]))] = candidate.preference
            searched.append(Example(rows, policy, analysis.win_chance))
            action = parse_action(analysis.candidates[0].moves[-1])
        rows, reward, terminated, truncated, info = env.step(action)
        steps, over = steps + 1, terminated or truncated
    examples, target = [], reward
    for example in reversed(searched):
        target = LAMBDA * target + (1 - LAMBDA) * example.value
        examples.append(example._replace(value=target))
    return examples, steps, reward > 0


def learn(network: Network, optimizer: torch.optim.Optimizer, batch: list[Example]) -> None:
    """Take one gradient step on the cross-entropy of both predictions."""
    rows, policies, targets = (torch.tensor(np.array(part), dtype=torch.float32) for part in zip(*batch, strict=True))
    log_policy, values = network(rows)
    policy_loss = -(policies * log_policy).sum(1).mean()
    value_loss = nn.functional.binary_cross_entropy(values.clamp(1e-6, 1 - 1e-6), targets)
    optimizer.zero_grad()
    (policy_loss + value_loss).backward()
    optimizer.step()


def train(out: str | Path, seconds: float = math.inf, steps: float = math.inf, ranks: int = 13, seed: int = 0) -> float:
    """Train until the CPU time or the steps are used up, save the network, and return its recent win rate."""
    torch.manual_seed(seed)
    network, rng = Network(), np.random.default_rng(seed)
    env = gym.make("Yukon-v1", observation="plans-v2", actions="plans-v2", auto_finish=True, ranks=ranks)
    search = functools.partial(gumbel, noise=1.0, value_scale=VALUE_SCALE)
    agent = SearchAgent(as_evaluator(network), SIMULATIONS, search=search)
    optimizer = torch.optim.Adam(network.parameters())
    replay, results = deque[Example](maxlen=REPLAY_BUFFER), deque[bool](maxlen=200)
    self_play(env, agent, seed)  # compiles
    taken, start, tenths = 0, time.process_time(), 0
    while (progress := max((time.process_time() - start) / seconds, taken / steps)) < 1:
        examples, length, won = self_play(env, agent, int(rng.integers(2**63)))
        replay.extend(examples)
        results.append(won)
        taken += length
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
        for _ in range(math.ceil(REPLAYS * len(examples) / BATCH)):
            learn(network, optimizer, [replay[index] for index in rng.integers(len(replay), size=BATCH)])
        if int(10 * progress) > tenths:
            tenths = int(10 * progress)
            print(f"{taken:,} steps: winning {np.mean(results):.1%}")
    training = {"steps": taken, "seconds": time.process_time() - start}
    torch.save({"weights": network.state_dict(), "training": training}, out)
    return float(np.mean(results))


def load(path: str, budget: int = 0) -> EvaluatorAgent:
    """Return the agent that `train` saved. It searches if it has a budget of simulations for each decision."""
    saved, network = torch.load(path, weights_only=True), Network()
    network.load_state_dict(saved["weights"])
    evaluator = as_evaluator(network)
    evaluator.training = saved["training"]
    if not budget:
        return EvaluatorAgent(evaluator)
    return SearchAgent(evaluator, budget, search=functools.partial(gumbel, value_scale=VALUE_SCALE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Learn Yukon from scratch with Gumbel AlphaZero.")
    parser.add_argument("--out", default="zero.pt", help="the file to write")
    parser.add_argument("--seconds", type=float, default=300, help="CPU time to train for")
    parser.add_argument("--ranks", type=int, default=13, help="4, 5 or 6 for Mini Yukon")
    parser.add_argument("--seed", type=int, default=0)
    torch.set_num_threads(1)
    print(f"It won {train(**vars(parser.parse_args())):.1%} of its last training games.")
