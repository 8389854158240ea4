"""Training a network of your own with our trainer. Run it with `python own_network.py`.

From this folder, the commands can also find the network by its name:

    yukon train --policy own_network:PlanAttention@width=64 --out runs/wide
    yukon bench --agents runs/wide,runs/wide@budget=50 --deals 1-100 --out results/wide
"""

from gymnasium.spaces import Box
from torch import Tensor, nn

from yukon_experiments import TrainConfig, train


class PlanAttention(nn.Module):
    """Scores each plan after one layer of self-attention over all plans."""

    def __init__(self, observation_space: Box, width: int = 32) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(observation_space.shape[1], width), nn.ReLU())
        self.attend = nn.MultiheadAttention(width, num_heads=2, batch_first=True)
        self.score, self.value = nn.Linear(width, 1), nn.Linear(width, 1)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return a score for each of the 20 rows, and a value, for a batch of observations."""
        used = observation.any(2)  # (batch, 20): the rows beyond the last plan are zeros
        used[:, 0] = True  # attention needs a row, even where no plan is left
        rows = self.embed(observation)
        rows = rows + self.attend(rows, rows, rows, key_padding_mask=~used, need_weights=False)[0]
        mean = (rows * used[..., None]).sum(1) / used.sum(1, keepdim=True)
        return self.score(rows)[..., 0], self.value(mean)[:, 0]


def main(out: str = "runs/attention", steps: int = 400_000, games: int = 256, evaluation_games: int = 500) -> None:
    """Train the network, and print its win rate."""
    config = TrainConfig(out=out, policy=PlanAttention, steps=steps, games=games, evaluation_games=evaluation_games)
    print(f"It wins {train(config).win_rate:.1%}.")


if __name__ == "__main__":
    main()
