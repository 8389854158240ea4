"""Our optimizers against a plain version of the published algorithm, on least-squares problems."""

import numpy as np
import pytest
import torch

from yukon_experiments.training.optimizer import Optimizer


class Matrix(torch.nn.Module):
    def __init__(self, weight):
        super().__init__()
        self.weight = torch.nn.Parameter(weight)


def least_squares(rows, columns):
    """A loss for a matrix of this shape, whose inputs are correlated."""
    torch.manual_seed(0)
    inputs = torch.randn(64, 1, dtype=torch.float64) + 0.5 * torch.randn(64, columns, dtype=torch.float64)
    targets = inputs @ torch.randn(columns, rows, dtype=torch.float64)
    return lambda weight: (inputs @ weight.double().T - targets).square().mean()


def plain_soap(loss, shape, learning_rate, steps):
    """SOAP (Vyas et al., 2024), with the momentum kept in the original space and the gradient clipped as ours is."""

    def gradient(weight):
        weight = torch.tensor(weight, requires_grad=True)
        found = torch.autograd.grad(loss(weight), weight)[0].numpy()
        return found * min(1, 0.5 / (np.linalg.norm(found) + 1e-6))

    weight, momentum, variance = np.zeros((3, *shape))
    first, rotates = gradient(weight), [size <= 512 for size in shape]
    covariances = [0.01 * first @ first.T, 0.01 * first.T @ first]
    bases = [np.linalg.eigh(covariances[i])[1][:, ::-1] if rotates[i] else np.eye(shape[i]) for i in (0, 1)]
    for step in range(1, steps + 1):
        (left, right), now = bases, gradient(weight)
        momentum = 0.9 * momentum + 0.1 * now
        variance = 0.99 * variance + 0.01 * (left.T @ now @ right) ** 2
        direction = left.T @ momentum @ right / (1 - 0.9**step) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-5)
        weight = weight - learning_rate * left @ direction @ right.T
        covariances = [0.99 * covariances[0] + 0.01 * now @ now.T, 0.99 * covariances[1] + 0.01 * now.T @ now]
        for side in (0, 1):
            if rotates[side] and step % 20 == 0:
                order = np.argsort(-np.diag(bases[side].T @ covariances[side] @ bases[side]))
                variance = variance.take(order, side)
                bases[side] = np.linalg.qr(covariances[side] @ bases[side][:, order])[0]
    return weight


def trained(weight, loss, kind, steps, resume_at=None):
    network = Matrix(weight)
    optimizer = Optimizer(network, kind)
    for step in range(steps):
        if step == resume_at:
            stored = {name: tensor.contiguous().clone() for name, tensor in optimizer.state().items()}
            optimizer = Optimizer(network, kind)
            optimizer.restore(stored)
        optimizer.descend(loss(network.weight), 0.02)
    return network.weight.detach()


@pytest.mark.parametrize("shape", [(5, 5), (3, 513), (513, 3)], ids=["both sides", "left side", "right side"])
@pytest.mark.parametrize("steps", [2, 45])
def test_soap_is_the_published_algorithm(shape, steps):
    loss = least_squares(*shape)
    ours = trained(torch.zeros(shape, dtype=torch.float64), loss, "soap", 1 + steps, resume_at=30)
    assert ours.numpy() == pytest.approx(plain_soap(loss, shape, 0.02, steps), abs=1e-7) and ours.abs().max() > 0.01


@pytest.mark.parametrize("kind", ["adam", "soap"])
@pytest.mark.parametrize(
    "strided",
    [lambda base: base[:4].T, lambda base: base[::2], lambda base: base[:4].view(2, 2, 4).permute(2, 1, 0)],
    ids=["transposed", "sliced", "permuted"],
)
def test_the_layout_of_a_parameter_makes_no_difference_even_after_a_resume(kind, strided):
    def loss(weight, of_matrix=least_squares(4, 4)):  # noqa: B008
        return of_matrix(weight.reshape(4, 4))

    weight = strided(torch.zeros(8, 4, dtype=torch.float64))
    usual = trained(weight.contiguous(), loss, kind, 50)
    assert not weight.is_contiguous() and loss(usual) < loss(weight) / 2
    torch.testing.assert_close(trained(weight, loss, kind, 50, resume_at=25), usual)


def test_soap_separates_near_copies_sooner_than_adam():
    torch.manual_seed(0)
    inputs = torch.randn(256, 1) + 0.03 * torch.randn(256, 8)
    targets, losses = (inputs[:, :1] - inputs[:, 1:2]) * 5, {}
    for kind in ("adam", "soap"):
        layer = torch.nn.Linear(8, 1, bias=False)
        optimizer = Optimizer(layer, kind)
        for step in range(200):
            optimizer.descend(loss := (layer(inputs) - targets).square().mean(), 0.1 * (1 - step / 200))
        losses[kind] = loss.item()
    assert losses["soap"] < losses["adam"] / 2


def test_a_matrix_that_an_earlier_release_did_not_rotate_resumes_without_rotation():
    network, loss = Matrix(torch.zeros(3, 513)), least_squares(3, 513)
    adam, soap = Optimizer(network, "adam"), Optimizer(network, "soap")
    adam.descend(loss(network.weight), 0.02)
    soap.restore(adam.state())
    before = loss(network.weight)
    for _ in range(21):
        soap.descend(loss(network.weight), 0.02)
    assert soap.state().keys() == adam.state().keys() and loss(network.weight) < before
