"""Message passing for card-net: `gather` collects each card's input to a layer, and `scatter` is its transpose.

A card's input is its own state, followed by one message of MESSAGE numbers for each relation. A state is divided into
blocks of that size, and the relations use those blocks in rotation. If a relation links to two cards, their messages
are added. All arrays must be contiguous, and are indexed by game and card.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from yukon_agents.networks.card_graph import NOBODY, RELATIONS
from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.native.jit import inline, jit

MESSAGE = 16
HEARD = len(RELATIONS) * MESSAGE  # the length of a card's input, not counting its own state
_FIRST_PAIR = RELATIONS.index("parents")


@intrinsic
def _send(_: Any, source: Any, start: Any, target: Any, to: Any, real: Any, add: Any) -> Any:
    """Copy or add one message between flat float32 arrays, as one vector. Unless it is `real`, the message is zeros.

    In a loop, Numba would move the numbers one at a time, and the processor could not predict a branch on `real`.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), MESSAGE)

        def address(argument: int) -> Any:
            data = context.make_array(signature.args[argument])(context, builder, values[argument]).data
            return builder.bitcast(builder.gep(data, [values[argument + 1]]), vector.as_pointer())

        message = builder.select(values[4], builder.load(address(0), align=4), vector(None))
        total = builder.fadd(builder.load(address(2), align=4), message)
        builder.store(builder.select(values[5], total, message), address(2), align=4)

    return types.void(source, types.int64, target, types.int64, types.boolean, types.boolean), generate


@inline
def _carry(states: Array, start: int, heard: Array, slot: int, real: bool, add: bool, backward: bool) -> None:
    if backward:
        _send(heard, slot, states, start, real, True)
    else:
        _send(states, start, heard, slot, real, add)


@inline
def _pass_messages(states: Array, links: Array, heard: Array, backward: bool) -> None:
    width = states.shape[-1]
    for game in range(len(links)):
        for card in range(CARDS):
            own, slot, block = (game * CARDS + card) * width, (game * CARDS + card) * (width + HEARD), 0
            for offset in range(0, width, MESSAGE):
                _carry(states, own + offset, heard, slot + offset, True, False, backward)
            for relation in range(len(RELATIONS)):
                for side in range(1 + (relation >= _FIRST_PAIR)):
                    other = links[game, card, relation, side]
                    start = (game * CARDS + min(other, NOBODY - 1)) * width + block
                    _carry(states, start, heard, slot + width + relation * MESSAGE, other < NOBODY, side > 0, backward)
                block = block + MESSAGE if block + MESSAGE < width else 0


@jit
def gather(states: Array, links: Array, heard: Array) -> None:
    """Fill `heard`, of shape (n, 52, width + HEARD), from the cards' `states` and the `links` of `describe`."""
    _pass_messages(states, links, heard, False)


@jit
def scatter(by_heard: Array, links: Array, by_states: Array) -> None:
    """Backpropagate through `gather`: add the gradient with respect to `heard` to the one with respect to `states`."""
    _pass_messages(by_states, links, by_heard, True)
