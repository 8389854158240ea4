"""card-net: each of the 52 cards has a state, and in each layer hears from the cards that it is related to."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from yukon_agents.networks.card_graph import FACTS, NOBODY, describe
from yukon_agents.networks.cards import MOVE_CARDS, MOVE_KINDS, NEAR_A_MOVE, NEVER, checked_width
from yukon_agents.networks.messages import HEARD
from yukon_env.core.cards import CARDS
from yukon_experiments.training.card_layers import card_states
from yukon_experiments.training.defaults import CARD_NET_HIDDEN


class CardNet(nn.Module):
    """Scores only the moves in the mask. Each also gets a value, and the position's is their mean under the policy."""

    move_cards: Tensor
    move_kinds: Tensor

    def __init__(self, observation_space: Any = None, hidden: Sequence[int] = CARD_NET_HIDDEN) -> None:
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

    @staticmethod
    def prepare(boards: Any) -> dict[str, Any]:
        """From NumPy's boards, what `forward` would have to work out on the CPU each time that it saw them."""
        return dict(zip(("facts", "links"), describe(boards), strict=True))

    def forward(self, observation: dict[str, Tensor], action_mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.judge(*self.states(observation), action_mask)

    def states(self, boards: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """The cards' last states, and their links, from boards as they are or prepared."""
        if "links" not in boards:
            prepared = self.prepare({name: part.cpu().numpy() for name, part in boards.items()})
            boards = {name: torch.as_tensor(part, device=self.move_cards.device) for name, part in prepared.items()}
        weights = *self.embed.parameters(), *self.layers.parameters()
        return card_states(boards["facts"], boards["links"], *weights), boards["links"]

    def describe_moves(self, states: Tensor, links: Tensor, games: Tensor, actions: Tensor) -> tuple[Tensor, ...]:
        """For an action in each of these games: the states of the cards near it, the mean of all, and its own state."""
        cards = self.move_cards[actions]
        cards = torch.cat([cards, links[games, cards[:, 0], :, 0][:, NEAR_A_MOVE]], 1)
        near = states.flatten(0, 1).index_select(0, (games[:, None] * CARDS + cards % NOBODY).ravel())
        near = (near * (cards != NOBODY).view(-1, 1)).view(len(games), self.move.in_features)
        table = states.sum(1) / CARDS
        moves = self.move(near) + self.table(table).index_select(0, games) + self.kind(self.move_kinds[actions])
        return near, table.index_select(0, games), self.mix(moves.relu()).relu()

    def judge(self, states: Tensor, links: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        games, actions = action_mask.nonzero(as_tuple=True)
        score, value = self.out(self.describe_moves(states, links, games, actions)[-1]).unbind(1)
        scores = score.new_full(action_mask.shape, NEVER).index_put((games, actions), score)
        chances = scores.detach().softmax(1)[games, actions]
        return scores, value.new_zeros(len(scores)).index_add(0, games, chances * value)
