"""Adam, and SOAP: Adam in the eigenbasis of each weight matrix's gradients (Vyas et al., 2024, arXiv:2409.11321).

Our inputs are many near copies of each other. Adam is slow to tell them apart, and SOAP's rotation does that for it.
"""

from typing import Any

import torch
from torch import Tensor

_LARGEST_GRADIENT = 0.5  # its norm, as in Stable-Baselines3
_WIDEST = 512  # a side of a matrix; a larger one would take too long to rotate, and is left to Adam

_MEMORY, _REFRESH = 0.99, 20  # of the covariances; and the steps between two updates of the bases


class _Rotation:
    """For each side of one matrix: the covariance of its gradients, and that matrix's eigenvectors."""

    def __init__(self, weight: Tensor) -> None:
        self.weight, self.change = weight, torch.zeros_like(weight)  # Adam moves `change`, in the rotated basis
        self.covariances = [weight.new_zeros(size, size) for size in weight.shape]
        self.bases = [torch.eye(size).to(weight) for size in weight.shape]

    def rotate_gradient(self) -> None:
        gradient: Any = self.weight.grad
        for covariance, side in zip(self.covariances, (gradient, gradient.T), strict=True):
            covariance.addmm_(side, side.T, beta=_MEMORY, alpha=1 - _MEMORY)
        self.change.grad = self.bases[0].T @ gradient @ self.bases[1]

    def apply_change(self) -> None:
        self.weight.addmm_(self.bases[0] @ self.change, self.bases[1].T)
        self.change.zero_()

    def refresh(self, moments: dict[str, Tensor]) -> None:
        """One step of orthogonal iteration. Adam's moments move with the bases."""
        mean = self.bases[0] @ moments["exp_avg"] @ self.bases[1].T
        for side, (covariance, basis) in enumerate(zip(self.covariances, self.bases, strict=True)):
            order = (basis * (stretched := covariance @ basis)).sum(0).argsort(descending=True)
            moments["exp_avg_sq"] = moments["exp_avg_sq"].index_select(side, order)
            basis.copy_(torch.linalg.qr(stretched[:, order].cpu()).Q)
        moments["exp_avg"] = self.bases[0].T @ mean @ self.bases[1]


class Optimizer:
    """Trains a network's weights by "adam" or "soap"."""

    def __init__(self, network: torch.nn.Module, kind: str) -> None:
        self._weights, self._steps = [weight for weight in network.parameters() if weight.requires_grad], 0
        self._rotations: dict[int, _Rotation] = {}
        for number, weight in enumerate(self._weights):
            weight.grad = torch.zeros_like(weight)  # so that Adam has a state even for those not in use
            if kind == "soap" and weight.ndim == 2 and max(weight.shape) <= _WIDEST:
                self._rotations[number] = _Rotation(weight)
        moved = [self._rotations[n].change if n in self._rotations else w for n, w in enumerate(self._weights)]
        betas = 0.9, _MEMORY if kind == "soap" else 0.999
        self._adam = torch.optim.Adam(moved, betas=betas, eps=1e-5, fused=True)

    def descend(self, loss: Tensor, learning_rate: float) -> None:
        """One step against the gradient of the loss."""
        for weight in self._weights:
            weight.grad.zero_()  # type: ignore[union-attr]
        loss.backward()
        self._adam.param_groups[0]["lr"], self._steps = learning_rate, self._steps + 1
        with torch.no_grad():
            torch.nn.utils.clip_grad_norm_(self._weights, _LARGEST_GRADIENT, foreach=not loss.is_mps)
            for rotation in self._rotations.values():
                rotation.rotate_gradient()
            self._adam.step()
            for rotation in self._rotations.values():
                rotation.apply_change()
                if self._steps % _REFRESH == 1:
                    rotation.refresh(self._adam.state[rotation.change])

    def _rotation_state(self) -> dict[str, Tensor]:
        return {
            f"optimizer.{number}.{name}.{side}": tensor
            for number, rotation in self._rotations.items()
            for name, tensors in (("covariance", rotation.covariances), ("basis", rotation.bases))
            for side, tensor in enumerate(tensors)
        }

    def state(self) -> dict[str, Tensor]:
        """All that `restore` needs."""
        states = self._adam.state_dict()["state"].items()
        moments = {f"optimizer.{number}.{name}": tensor for number, state in states for name, tensor in state.items()}
        return moments and moments | self._rotation_state()

    def restore(self, state: dict[str, Tensor]) -> None:
        """Raises ValueError if the state does not fit. Fused Adam trusts shapes, and would write past their ends."""
        if not state:
            return

        def take(key: str, like: Tensor) -> Tensor:
            tensor = state.pop(key, None)
            if tensor is None or tensor.shape != like.shape or tensor.dtype != like.dtype:
                raise ValueError(f"{key} is missing, or does not fit the network")
            return tensor

        moments = {}
        for number, weight in enumerate(self._weights):
            likes = {"step": torch.zeros(()), "exp_avg": weight, "exp_avg_sq": weight}
            moments[number] = {name: take(f"optimizer.{number}.{name}", like) for name, like in likes.items()}
        for key, tensor in self._rotation_state().items():
            tensor.copy_(take(key, tensor))
        if state:
            raise ValueError(f"{next(iter(state))} does not belong in it")
        self._adam.load_state_dict(self._adam.state_dict() | {"state": moments})
