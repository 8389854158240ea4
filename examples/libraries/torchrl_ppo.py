"""Masked PPO with TorchRL, on the "plans-v2" observation. The trained agent then plays in a benchmark."""

import argparse

import gymnasium as gym
import torch
from tensordict.nn import TensorDictModule
from torch import Tensor, nn
from torchrl.collectors import Collector
from torchrl.envs import ActionMask, GymEnv, SerialEnv, TransformedEnv
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from yukon_agents import PolicyAgent
from yukon_env import PLANS_V2_FEATURES, MaskInObservation, row_actions
from yukon_experiments import bench

GAMES, ROLLOUT, BATCH, EPOCHS, LEARNING_RATE = 16, 32, 128, 3, 3e-3
ACTIONS = 152

# GymEnv makes an environment from its id, and TorchRL looks for the mask in the observation.
gym.register("MaskedYukon-v1", lambda **options: MaskInObservation(gym.make("Yukon-v1", **options)))


class RowNetwork(nn.Module):
    """Computes one number from the features of each plan."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(len(PLANS_V2_FEATURES), 32), nn.ReLU(), nn.Linear(32, 1))


class Actor(RowNetwork):
    """The policy, which computes a logit for each plan."""

    def forward(self, rows: Tensor) -> Tensor:
        """Turn `(..., 20, features)` rows into `(..., 152)` logits. Unused rows go to an extra, dropped column."""
        places = torch.as_tensor(row_actions(rows)) % (ACTIONS + 1)
        return rows.new_zeros(*rows.shape[:-2], ACTIONS + 1).scatter(-1, places, self.layers(rows)[..., 0])[..., :-1]


class Critic(RowNetwork):
    """The value function, which computes a win probability for each plan."""

    def forward(self, rows: Tensor) -> Tensor:
        """Return the `(..., 1)` win probability of the best plan."""
        return (self.layers(rows).sigmoid() * rows.any(-1, keepdim=True)).amax(-2)


def make_env() -> GymEnv:
    """Return one game as a TorchRL environment."""
    options = {"observation": "plans-v2", "actions": "plans-v2", "auto_finish": True, "strict": True}
    return GymEnv("MaskedYukon-v1", categorical_action_encoding=True, **options)


def train(steps: int, seed: int) -> Actor:
    """Train for this many steps, and return the policy's network."""
    torch.manual_seed(seed)
    env, network = TransformedEnv(SerialEnv(GAMES, make_env), ActionMask()), Actor()
    env.set_seed(seed)
    actor = ProbabilisticActor(
        TensorDictModule(network, in_keys=["observation"], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(Critic(), in_keys=["observation"])
    advantages = GAE(gamma=1.0, lmbda=0.9, value_network=critic, deactivate_vmap=True)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.02, normalize_advantage=True, loss_critic_type="l2")
    optimizer = torch.optim.Adam(ppo.parameters(), LEARNING_RATE)

    collector = Collector(
        env, actor, frames_per_batch=GAMES * ROLLOUT, total_frames=steps, auto_register_policy_transforms=False
    )
    for rollout in collector:
        with torch.no_grad():
            rollout = advantages(rollout).reshape(-1)
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(rollout)).split(BATCH):
                losses = ppo(rollout[batch])
                optimizer.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
                optimizer.step()
    collector.shutdown()
    return network


def main(words: list[str] | None = None) -> object:
    """Run the command line, and return the benchmark's summary."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=51_200, help="the number of steps to train for")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--deals", default="1-500")
    arguments = parser.parse_args(words)
    torch.set_num_threads(1)
    network = train(arguments.steps, arguments.seed).requires_grad_(False)
    agent = PolicyAgent(lambda rows, _mask: network(torch.as_tensor(rows)), observation="plans-v2")
    summary = bench({"torchrl-ppo": agent, "greedy": "greedy"}, arguments.deals, luck="quick")
    print(summary)
    return summary


if __name__ == "__main__":
    main()
