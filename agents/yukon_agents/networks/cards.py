"""The forward pass of card-net in NumPy, so that playing needs no torch. `CardNet` is the same network in torch."""

from collections.abc import Mapping, Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from yukon_agents.networks.card_graph import COLUMN_TOP, NOBODY, UNDER, describe
from yukon_agents.networks.messages import HEARD, MESSAGE, gather
from yukon_env.arrays import Array, BoolArray, FloatArray, IntArray
from yukon_env.constants import ACTION_CARD, ACTION_TARGET, CARDS, HOME

CARD_NET = "card-net"
# For each action: the card that moves and the card that it lands on; and whether it goes to a card, a gap or home.
MOVE_CARDS = np.stack([ACTION_CARD, np.minimum(ACTION_TARGET, NOBODY)], 1).astype(np.int64)
MOVE_KINDS = (ACTION_TARGET >= CARDS).astype(np.int64) + (ACTION_TARGET == HOME)
NEAR_A_MOVE = [UNDER, COLUMN_TOP]  # the relations of the moving card whose states also describe a move
MASKED_SCORE = -1e9  # the score of a move that is not offered
# BLAS threads gain nothing on matrices this small, and stall for a long time when a core is busy.
on_one_thread = ThreadpoolController().wrap(limits=1, user_api="blas")


def checked_width(hidden: Sequence[int]) -> int:
    """Return the common width of card-net's layers, or raise `ValueError` if `hidden` does not suit it."""
    if len(set(hidden)) != 1 or hidden[0] % MESSAGE:
        raise ValueError(f"card-net's hidden layers must all have one width, a multiple of {MESSAGE}, as in 32x32x32")
    return hidden[0]


def linear(tensors: dict[str, Array], name: str, inputs: FloatArray) -> FloatArray:
    """Apply the linear layer whose weight and bias are stored under `name`."""
    return inputs @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]


def describe_moves(
    tensors: dict[str, Array], hidden: list[int], boards: Mapping[str, Array], games: IntArray, actions: IntArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Compute the network's hidden representations of m moves.

    Args:
        tensors: The weights, by name.
        hidden: The widths of the layers.
        boards: A batch of "board" observations.
        games: For each move, the index of its board. Shape (m,).
        actions: The moves, of shape (m,).

    Returns:
        For each move: the states of the four cards near it, of shape (m, 4 * width); the mean state of all cards, of
        shape (m, width); and the move's own state, of shape (m, 2 * width).
    """
    (facts, links), width = describe(boards), checked_width(hidden)
    # The kernel does not check this shape and dtype.
    states = np.maximum(linear(tensors, "embed", facts), 0).astype(np.float32).reshape(len(links), CARDS, width)
    heard = np.empty((len(links), CARDS, width + HEARD), np.float32)
    for layer in range(len(hidden)):
        gather(states, links, heard)
        states += np.maximum(linear(tensors, f"layers.{layer}", heard), 0)

    cards = np.hstack([MOVE_CARDS[actions], links[games, MOVE_CARDS[actions, 0], :, 0][:, NEAR_A_MOVE]])
    near = states[games[:, None], cards % NOBODY] * (cards != NOBODY)[..., None]
    near, table = near.reshape(len(games), cards.shape[1] * width), states.mean(1)
    context = linear(tensors, "move", near) + linear(tensors, "table", table)[games]
    moves = linear(tensors, "mix", np.maximum(context + tensors["kind.weight"][MOVE_KINDS[actions]], 0))
    return near, table[games], np.maximum(moves, 0)


@on_one_thread
def card_net(
    tensors: dict[str, Array], hidden: list[int], boards: Mapping[str, Array], masks: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Evaluate the network on a batch.

    Args:
        tensors: The weights, by name.
        hidden: The widths of the layers.
        boards: A batch of n "board" observations.
        masks: Their action masks, of shape (n, 152).

    Returns:
        Scores of shape (n, 152), and values of shape (n,): the mean of the moves' values under the policy.
    """
    *_, moves = describe_moves(tensors, hidden, boards, *masks.nonzero())
    scores, values = np.full(masks.shape, MASKED_SCORE, np.float32), np.zeros(masks.shape, np.float32)
    scores[masks], values[masks] = linear(tensors, "out", moves).T
    weights = np.exp(scores - scores.max(1, keepdims=True))
    return scores, (weights * values).sum(1) / weights.sum(1)
