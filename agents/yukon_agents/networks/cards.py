"""card-net's forward pass in NumPy, so that playing needs no torch. Training has its twin, `CardNet`."""

from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from yukon_agents.networks.card_graph import COLUMN_TOP, NOBODY, UNDER, describe
from yukon_agents.networks.messages import HEARD, MESSAGE, gather
from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, ACTION_TARGET, CARDS, HOME

CARD_NET = "card-net"
MOVE_CARDS = np.stack([ACTION_CARD, np.minimum(ACTION_TARGET, NOBODY)], 1).astype(np.int64)
MOVE_KINDS = (ACTION_TARGET >= CARDS).astype(np.int64) + (ACTION_TARGET == HOME)  # to a card, a gap or a foundation
NEAR_A_MOVE = [UNDER, COLUMN_TOP]  # of the card that moves
NEVER = -1e9  # the score of a move that is not offered
# NumPy's threads gain nothing on products this small, and stall for long when a core is taken.
on_one_thread = ThreadpoolController().wrap(limits=1, user_api="blas")


def checked_width(hidden: Any) -> int:
    if len(set(hidden)) != 1 or hidden[0] % MESSAGE:
        raise ValueError(f"card-net's hidden layers must all have one width, a multiple of {MESSAGE}, as in 32x32x32")
    return hidden[0]


def linear(tensors: dict[str, Array], name: str, inputs: Array) -> Array:
    return inputs @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]


def describe_moves(
    tensors: dict[str, Array], hidden: list[int], boards: Any, games: Array, actions: Array
) -> tuple[Array, Array, Array]:
    """For an action in each of these games: the states of the cards near it, the mean of all, and its own state."""
    (facts, links), width = describe(boards), checked_width(hidden)
    # The kernel trusts this shape and type.
    states = np.maximum(linear(tensors, "embed", facts), 0).astype(np.float32).reshape(len(links), CARDS, width)
    heard = np.empty((len(links), CARDS, width + HEARD), np.float32)
    for layer in range(len(hidden)):
        gather(states, links, heard)
        states += np.maximum(linear(tensors, f"layers.{layer}", heard), 0)

    cards = np.hstack([MOVE_CARDS[actions], links[games, MOVE_CARDS[actions, 0], :, 0][:, NEAR_A_MOVE]])
    near = states[games[:, None], cards % NOBODY] * (cards != NOBODY)[..., None]
    near, table = near.reshape(len(games), cards.shape[1] * width), states.mean(1)
    moves = linear(tensors, "move", near) + linear(tensors, "table", table)[games]
    moves = linear(tensors, "mix", np.maximum(moves + tensors["kind.weight"][MOVE_KINDS[actions]], 0))
    return near, table[games], np.maximum(moves, 0)


@on_one_thread
def card_net(tensors: dict[str, Array], hidden: list[int], boards: Any, masks: Array) -> tuple[Array, Array]:
    *_, moves = describe_moves(tensors, hidden, boards, *masks.nonzero())
    scores, values = np.full(masks.shape, NEVER, np.float32), np.zeros(masks.shape, np.float32)
    scores[masks], values[masks] = linear(tensors, "out", moves).T
    chances = np.exp(scores - scores.max(1, keepdims=True))
    return scores, (chances * values).sum(1) / chances.sum(1)
