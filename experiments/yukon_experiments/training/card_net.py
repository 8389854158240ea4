"""card-net, a graph neural network whose nodes are the 52 cards."""

from collections.abc import Sequence
from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor, nn
from torch.nn.functional import pad

from yukon_agents.networks.card_graph import FACTS, NOBODY, RELATIONS, describe
from yukon_agents.networks.cards import MASKED_SCORE, MOVE_CARDS, MOVE_KINDS, NEAR_A_MOVE, checked_width
from yukon_agents.networks.messages import HEARD, MESSAGE
from yukon_env.constants import CARDS
from yukon_experiments.training.card_layers import CompiledLayers
from yukon_experiments.training.defaults import CARD_NET_HIDDEN

_PADDED_FACTS = len(FACTS) + -len(FACTS) % MESSAGE


class CardNet(nn.Module):
    """A graph neural network for the "board" observation, which `policy="card-net"` trains.

    Each card has a state, which every layer updates from the states of related cards. Each move in the mask then gets a
    score and a value from the cards that it touches. The value of a position is the mean of its moves' values under
    the policy.

    Args:
        observation_space: Ignored. It is accepted so that a subclass can be trained as a network of your own.
        hidden: The width of each layer. All must be the same multiple of 16.

    Raises:
        ValueError: If `hidden` is not like that.
    """

    move_cards: Tensor
    move_kinds: Tensor
    threads = 1  # on a CPU, so many threads share the games of a batch

    def __init__(self, observation_space: spaces.Dict | None = None, hidden: Sequence[int] = CARD_NET_HIDDEN) -> None:
        super().__init__()
        width = checked_width(hidden)
        self.embed = nn.Linear(len(FACTS), width)
        self.layers = nn.ModuleList(nn.Linear(width + HEARD, width) for _ in hidden)
        self.move, self.table = nn.Linear((2 + len(NEAR_A_MOVE)) * width, 2 * width), nn.Linear(width, 2 * width)
        self.kind = nn.Embedding(MOVE_KINDS.max() + 1, 2 * width)
        self.mix, self.out = nn.Linear(2 * width, 2 * width), nn.Linear(2 * width, 2)
        nn.init.kaiming_normal_(self.embed.weight)
        nn.init.normal_(self.kind.weight, std=0.1)
        nn.init.normal_(self.out.weight, std=0.01)
        self.register_buffer("move_cards", torch.tensor(MOVE_CARDS), persistent=False)
        self.register_buffer("move_kinds", torch.tensor(MOVE_KINDS), persistent=False)

    def forward(self, observation: dict[str, Tensor], action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return scores of shape (n, 152) and values of shape (n,).

        Args:
            observation: A batch of n "board" observations.
            action_mask: Booleans of shape (n, 152). Only these moves are scored.
        """
        return self.score(*self.states(observation), action_mask)

    def states(self, boards: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Return the cards' final states, of shape (n, 52, width), and the links between the cards.

        Args:
            boards: A batch of n "board" observations.
        """
        facts, links = describe({name: part.cpu().numpy() for name, part in boards.items()}, _PADDED_FACTS)
        embedding, linked = self.embed.weight, torch.as_tensor(links, device=self.move_cards.device)
        if not embedding.is_cpu or embedding.dtype != torch.float32:
            return self.plain_states(embedding.new_tensor(facts[..., : len(FACTS)]), linked), linked
        layers: list[Any] = [self.embed, *self.layers]
        weights = pad(embedding, (0, _PADDED_FACTS - len(FACTS))), torch.stack([layer.weight for layer in layers[1:]])
        biases = torch.stack([layer.bias for layer in layers])
        return CompiledLayers.apply(facts, links, self.threads, *weights, biases), linked

    def plain_states(self, facts: Tensor, links: Tensor) -> Tensor:
        """Return the cards' final states, computed with ordinary torch operations on any device.

        Args:
            facts: The cards' features, of shape (n, 52, features).
            links: The links between the cards, of shape (n, 52, relations, 2).
        """
        games, relations = (torch.arange(size, device=facts.device) for size in (len(facts), len(RELATIONS)))
        states = self.embed(facts).relu()
        for layer in self.layers:
            blocks = pad(states, (0, 0, 0, 1)).unflatten(2, (-1, MESSAGE))  # a row of zeros for NOBODY
            messages = blocks[games[:, None, None, None], links.long(), relations[:, None] % blocks.shape[2]].sum(3)
            states = states + layer(torch.cat([states, messages.flatten(2)], 2)).relu()
        return states

    def describe_moves(self, states: Tensor, links: Tensor, games: Tensor, actions: Tensor) -> tuple[Tensor, ...]:
        """Return three tensors with a row for each move: the nearby cards' states, the mean state, and its own state.

        Args:
            states: The first result of `states`.
            links: The second result of `states`.
            games: For each move, the index of its board.
            actions: The moves.
        """
        cards = self.move_cards[actions]
        cards = torch.cat([cards, links[games, cards[:, 0], :, 0][:, NEAR_A_MOVE]], 1)
        near = states.flatten(0, 1).index_select(0, (games[:, None] * CARDS + cards % NOBODY).ravel())
        near = (near * (cards != NOBODY).view(-1, 1)).view(len(games), self.move.in_features)
        table = states.sum(1) / CARDS
        moves = self.move(near) + self.table(table).index_select(0, games) + self.kind(self.move_kinds[actions])
        return near, table.index_select(0, games), self.mix(moves.relu()).relu()

    def score(self, states: Tensor, links: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return the scores and values, as `forward` does.

        Args:
            states: The first result of `states`.
            links: The second result of `states`.
            action_mask: Booleans of shape (n, 152).
        """
        games, actions = action_mask.nonzero(as_tuple=True)
        score, value = self.out(self.describe_moves(states, links, games, actions)[-1]).unbind(1)
        scores = score.new_full(action_mask.shape, MASKED_SCORE).index_put((games, actions), score)
        probabilities = scores.detach().softmax(1)[games, actions]
        return scores, value.new_zeros(len(scores)).index_add(0, games, probabilities * value)
