"""Masked PPO in one file, on the vector environment. It needs only Gymnasium, torch and `yukon_env`.

Schulman, Wolski, Dhariwal, Radford and Klimov, "Proximal policy optimization algorithms", 2017.
"""

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

import yukon_env

GAMES, ROLLOUT, BATCH = 64, 16, 128
LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY = 3e-3, 0.9, 0.2, 0.02


def evaluate(network: nn.Module, rows: Tensor, used: Tensor) -> tuple[torch.distributions.Categorical, Tensor]:
    """Return the policy and the value. One small network gives each plan a logit and a win probability."""
    scores, chances = network(rows).unbind(2)
    policy = torch.distributions.Categorical(logits=scores.masked_fill(~used, -1e9))
    return policy, (policy.probs.detach() * chances.sigmoid()).sum(1)


def main(updates: int = 200) -> float:
    """Train, and return the win rate in the last 500 training games."""
    torch.manual_seed(0)
    options = {"observation": "plans-v2", "actions": "plans-v2", "auto_finish": True, "autoreset_mode": "same-step"}
    env = gym.make_vec("Yukon-v1", GAMES, **options)  # type: ignore[arg-type]
    network = nn.Sequential(nn.Linear(len(yukon_env.PLANS_V2_FEATURES), 32), nn.ReLU(), nn.Linear(32, 2))
    optimizer, results = torch.optim.Adam(network.parameters(), LEARNING_RATE), list[bool]()
    observations, info = env.reset(seed=0)

    def position() -> tuple[Tensor, Tensor]:
        return torch.tensor(observations), torch.tensor(info["row_actions"] >= 0)

    for update in range(1, updates + 1):
        steps = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                rows, used = position()
                policy, value = evaluate(network, rows, used)
                row = policy.sample()
                actions = info["row_actions"][np.arange(GAMES), row.numpy()].clip(0)
                observations, reward, terminated, truncated, info = env.step(actions)
                ended = terminated | truncated
                results += list(reward[ended] > 0)
                steps.append((rows, used, row, policy.log_prob(row), value, torch.tensor(reward), torch.tensor(ended)))
            rows, used, row, before, values, rewards, ends = map(torch.stack, zip(*steps, strict=True))
            returns, later = torch.empty_like(values), evaluate(network, *position())[1]
            for step in reversed(range(ROLLOUT)):
                returns[step] = rewards[step] + later * ~ends[step]
                later = GAE_LAMBDA * returns[step] + (1 - GAE_LAMBDA) * values[step]

        columns = [column.flatten(0, 1) for column in (rows, used, row, before, returns, returns - values)]
        for batch in torch.randperm(GAMES * ROLLOUT).split(BATCH):
            rows, used, row, before, returns, advantage = (column[batch] for column in columns)
            policy, value = evaluate(network, rows, used)
            ratio, advantage = (policy.log_prob(row) - before).exp(), (advantage - advantage.mean()) / advantage.std()
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            optimizer.zero_grad()
            ((value - returns).square() - gain - ENTROPY * policy.entropy()).mean().backward()
            optimizer.step()
        if update % 20 == 0:
            print(f"{update * GAMES * ROLLOUT:,} steps: winning {np.mean(results[-500:]):.1%}")
    return float(np.mean(results[-500:]))


if __name__ == "__main__":
    main()
