"""Fit the joined network to the dataset of `roll_out_plans.py`. Its layers over the cards start as `ppo-board`'s."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor, nn
from tqdm import tqdm

from yukon_agents.networks.joined import CARD_LAYERS, MAX_COMPARED, score_worth
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_env.arrays import Array
from yukon_env.observations.moves import V2_WIDTH
from yukon_experiments.training.card_net import CardNet

BATCH, CARDS_RATE, HEAD_RATE, DECAY, WARM_UP = 128, 5e-4, 1e-3, 0.1, 50
HELD_OUT_FILES = 2
OF_CARDS = 7 * CARD_LAYERS[0]  # of the head's inputs


class Batch(NamedTuple):
    """Positions for one step of fitting, with a row for each plan. `present` lays the rows out by position."""

    boards: dict[str, Tensor]
    games: Tensor
    actions: Tensor
    facts: Tensor
    results: Tensor
    present: Tensor

    def centred(self, rows: Tensor) -> Tensor:
        """Return the rows by position and plan, minus each position's mean, since only the differences count."""
        table = rows.new_zeros(self.present.shape).masked_scatter(self.present, rows)
        return (table - table.sum(1, keepdim=True) / self.present.sum(1, keepdim=True)) * self.present


class Dataset:
    """The files that `roll_out_plans.py` wrote."""

    def __init__(self, files: list[Path]) -> None:
        parts = [load_file(file) for file in files]
        self.data = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
        plans, tableaus = self.data["plans"], self.data["tableau"]
        self.count, self.first = len(plans), plans.cumsum() - plans
        # Most plans share their board with another, and the layers over the cards take nearly all of the time.
        self.board = np.arange(len(tableaus))
        for back in range(1, MAX_COMPARED):
            same = np.flatnonzero((tableaus[back:] == tableaus[:-back]).all((1, 2)))
            self.board[same + back] = same

    def batch(self, positions: Array) -> Batch:
        """Return the positions with these indices."""
        data, first = self.data, self.first[positions]
        present = np.arange(MAX_COMPARED) < data["plans"][positions, None]
        rows, owners = (first[:, None] + np.arange(MAX_COMPARED))[present], present.nonzero()[0]
        distinct, games = np.unique(self.board[rows], return_inverse=True)
        boards = {name: torch.tensor(data[name][distinct]) for name in ("tableau", "foundations")}
        gaps, values = data["scores"][rows] - data["scores"][first][owners], data["values"][positions][owners]
        facts = np.column_stack([data["features"][rows], gaps, values]).astype(np.float32)
        results = data["results"][rows].astype(np.float32)
        return Batch(boards, *map(torch.tensor, (games, data["actions"][rows], facts, results, present)))


class JoinedNet(nn.Module):
    """The joined network in torch."""

    shift: Tensor
    scale: Tensor

    def __init__(self, sample: Batch) -> None:
        super().__init__()
        self.cards, inputs = CardNet(hidden=CARD_LAYERS), OF_CARDS + V2_WIDTH + 2
        start = Run.read(SHIPPED / "ppo-board").tensors
        self.cards.load_state_dict({name: torch.tensor(tensor) for name, tensor in start.items()})
        layers = {"first": (inputs, 128), "second": (128, 64), "deep": (64, 1), "direct": (inputs, 1)}
        self.head = nn.ModuleDict({name: nn.Linear(*shape) for name, shape in layers.items()})
        for weight in (*self.head["deep"].parameters(), *self.head["direct"].parameters()):
            nn.init.zeros_(weight)
        known = self.inputs(sample).detach()
        self.register_buffer("shift", known.mean(0))
        self.register_buffer("scale", 1 / (known.std(0) + torch.where(torch.arange(inputs) < OF_CARDS, 0.6, 0.1)))

    def inputs(self, batch: Batch) -> Tensor:
        """Return the card network's view of each plan, followed by the plan's features."""
        moves = self.cards.describe_moves(*self.cards.states(batch.boards), batch.games, batch.actions)
        return torch.cat([*moves, batch.facts], 1)

    def forward(self, batch: Batch) -> Tensor:
        """Return each plan's win probability, up to a constant for each position."""
        inputs, head, (gaps, values) = (self.inputs(batch) - self.shift) * self.scale, self.head, batch.facts.T[-2:]
        corrections = head["deep"](head["second"](head["first"](inputs).relu()).relu()) + head["direct"](inputs)
        return score_worth(values) * (gaps + corrections[:, 0])


def fit(dataset: Dataset, epochs: int) -> JoinedNet:
    """Return a network fitted to the differences between the rollouts of each position."""
    torch.manual_seed(0)
    random, steps = np.random.default_rng(0), dataset.count // BATCH
    network = JoinedNet(dataset.batch(random.choice(dataset.count, 2000)))
    head = network.head
    rates = [(network.cards, CARDS_RATE), (head["first"], HEAD_RATE), (head["second"], HEAD_RATE)]
    rates += [(head["deep"], 3 * HEAD_RATE), (head["direct"], HEAD_RATE / 3)]
    groups = [{"params": part.parameters(), "lr": rate} for part, rate in rates]
    groups[0]["weight_decay"] = 0
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.995), weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / WARM_UP, 1 - n / steps / epochs))
    orders = [random.permutation(dataset.count)[: steps * BATCH].reshape(steps, BATCH) for _ in range(epochs)]
    for positions in tqdm(np.concatenate(orders)):
        batch = dataset.batch(positions)
        optimizer.zero_grad()
        batch.centred(10 * (network(batch) - batch.results)).square().sum(1).mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return network


@torch.no_grad()
def gains(network: JoinedNet, dataset: Dataset) -> Tensor:
    """Return what the network's choice gains over the scorer's in each position, according to the rollouts."""
    found = []
    for batch in map(dataset.batch, np.array_split(np.arange(dataset.count), 1 + dataset.count // BATCH)):
        chosen = batch.centred(network(batch)).masked_fill(~batch.present, -1).argmax(1, keepdim=True)
        results = batch.centred(batch.results)
        found.append(results.gather(1, chosen)[:, 0] - results[:, 0])
    return torch.cat(found)


def main() -> None:
    """Fit the network, save it, and print its gain on the files that were held out."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", type=Path, default=Path("runs/rollouts"))
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path("runs/joined.safetensors"))
    arguments = parser.parse_args()
    if len(files := sorted(arguments.dataset.glob("*.safetensors"))) <= HELD_OUT_FILES:
        parser.error(f"{arguments.dataset} must hold more than {HELD_OUT_FILES} files of rollouts")
    network = fit(Dataset(files[HELD_OUT_FILES:]), arguments.epochs)
    tensors = {name.split(".", 1)[-1]: tensor.numpy() for name, tensor in network.state_dict().items()}
    save_file(tensors, arguments.out)
    points = 100 * gains(network, Dataset(files[:HELD_OUT_FILES]))
    print(f"held out: {points.mean():+.3f} points a decision, give or take {2 * points.std() / len(points) ** 0.5:.3f}")


if __name__ == "__main__":
    main()
