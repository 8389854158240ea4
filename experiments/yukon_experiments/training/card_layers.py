"""card-net's layers, from the cards' facts to their last states: plainly, and arranged for a CPU's cache.

`weights` are the weight and the bias of the embedding, and then of each layer.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear, pad

from yukon_agents.networks.card_graph import RELATIONS
from yukon_agents.networks.messages import HEARD, MESSAGE, gather, scatter
from yukon_env.core.cards import CARDS

_AT_ONCE = 16  # games that go through all the layers together


def plain_layers(facts: Tensor, links: Tensor, *weights: Tensor) -> Tensor:
    games, relations = (torch.arange(size, device=facts.device) for size in (len(facts), len(RELATIONS)))
    states, links = linear(facts, *weights[:2]).relu(), links.long()
    for weight, bias in zip(weights[2::2], weights[3::2], strict=True):
        blocks = pad(states, (0, 0, 0, 1)).unflatten(2, (-1, MESSAGE))  # a row of zeros for NOBODY
        messages = blocks[games[:, None, None, None], links, relations[:, None] % blocks.shape[2]].sum(3)
        states = states + linear(torch.cat([states, messages.flatten(2)], 2), weight, bias).relu()
    return states


class _CachedLayers(torch.autograd.Function):
    """Messages are seven times the size of the states, so they are gathered again for the gradient, and not kept."""

    @staticmethod
    def forward(context: Any, facts: Tensor, links: Tensor, *weights: Tensor) -> Tensor:
        width, layers = (
            len(weights[0]),
            list(zip([w.t().contiguous() for w in weights[::2]], weights[1::2], strict=True)),
        )
        scratch, context.parts, results = torch.empty(_AT_ONCE * CARDS, width + HEARD), [], []
        for known, near in zip(facts.flatten(0, 1).split(len(scratch)), links.split(_AT_ONCE), strict=True):
            heard, linked = scratch[: len(known)], near.numpy()
            trail = [torch.addmm(layers[0][1], known, layers[0][0]).relu_()]
            for weight, bias in layers[1:]:
                gather(trail[-1].numpy(), linked, heard.numpy())
                trail.append(torch.addmm(bias, heard, weight).relu_().add_(trail[-1]))
            results.append(trail[-1])
            if any(context.needs_input_grad):
                context.parts.append((known, linked, trail))
        context.save_for_backward(*weights)
        return torch.cat(results).view(len(facts), CARDS, width)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        weights, where_positive = context.saved_tensors, torch.ops.aten.threshold_backward
        totals = [torch.zeros_like(weight) for weight in weights]
        scratch, ones = torch.empty(_AT_ONCE * CARDS, gradient.shape[2] + HEARD), torch.ones(_AT_ONCE * CARDS)
        for (known, linked, trail), given in zip(context.parts, gradient.split(_AT_ONCE), strict=True):
            heard, each = scratch[: len(known)], ones[: len(known)]
            by_states = given.flatten(0, 1).clone(memory_format=torch.contiguous_format)
            for layer in range(len(trail) - 1, 0, -1):
                inner = where_positive(by_states, trail[layer] - trail[layer - 1], 0)
                gather(trail[layer - 1].numpy(), linked, heard.numpy())
                totals[2 * layer].addmm_(across := inner.t(), heard)
                totals[2 * layer + 1].addmv_(across, each)
                scatter(torch.mm(inner, weights[2 * layer], out=heard).numpy(), linked, by_states.numpy())
            across = where_positive(by_states, trail[0], 0).t()
            totals[0].addmm_(across, known)
            totals[1].addmv_(across, each)
        return None, None, *totals


def card_states(facts: Tensor, links: Tensor, *weights: Tensor) -> Tensor:
    if not facts.is_cpu or weights[0].dtype != torch.float32:
        return plain_layers(facts, links, *weights)
    # A Function is not told that gradients are off, and would keep all that they need.
    needed = weights if torch.is_grad_enabled() else [weight.detach() for weight in weights]
    return _CachedLayers.apply(facts, links.contiguous(), *needed)
