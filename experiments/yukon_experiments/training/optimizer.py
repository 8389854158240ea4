"""The optimizers Adam and SOAP.

SOAP (Vyas et al., 2024, arXiv:2409.11321) runs Adam in the eigenbasis of each weight matrix's gradient covariances.
Many of our input features are nearly copies of each other. Adam is slow to tell such features apart, and SOAP's
rotation decorrelates them.
"""

from typing import cast

import torch
from torch import Tensor

MAX_GRADIENT_NORM = 0.5  # as in Stable-Baselines3
MAX_ROTATED_SIDE = 512  # a longer side of a matrix would take too long to rotate
SOAP_BETAS, ADAM_BETAS, EPSILON = (0.9, 0.99), (0.9, 0.999), 1e-5
BASIS_UPDATE_STEPS = 20  # the paper's preconditioning frequency


class _Rotation:
    """SOAP's preconditioner for one parameter.

    Adam never sees the parameter. It gets the rotated gradient and writes its step into `change`, which is then
    rotated back and added to the parameter.

    Args:
        weight: The parameter.
        sides: The dimensions to rotate: 0, 1, both or neither.
    """

    def __init__(self, weight: Tensor, sides: list[int]) -> None:
        self.weight, self.change = weight, weight.new_zeros(weight.shape)
        self.bases = {side: torch.eye(weight.shape[side]).to(weight) for side in sides}
        self.covariances = {side: torch.zeros_like(basis) for side, basis in self.bases.items()}

    def _rotated(self, matrix: Tensor) -> Tensor:
        for side, basis in self.bases.items():
            matrix = matrix @ basis if side else basis.T @ matrix
        return matrix.contiguous()

    def _rotated_back(self, matrix: Tensor) -> Tensor:
        for side, basis in self.bases.items():
            matrix = matrix @ basis.T if side else basis @ matrix
        return matrix

    def take_gradient(self) -> None:
        """Add the parameter's gradient to the covariances, and pass it to Adam in the rotated basis."""
        gradient, decay = cast(Tensor, self.weight.grad), SOAP_BETAS[1]
        for side, covariance in self.covariances.items():
            rows = gradient.T if side else gradient
            covariance.addmm_(rows, rows.T, beta=decay, alpha=1 - decay)
        self.change.grad = self._rotated(gradient)

    def apply_change(self) -> None:
        """Add Adam's step to the parameter."""
        self.weight += self._rotated_back(self.change)
        self.change.zero_()

    def start_bases(self) -> None:
        """Set the bases to the eigenvectors of the covariances, largest eigenvalue first."""
        for side, covariance in self.covariances.items():
            # Apple's GPU has no eigh. NaN would make it raise; divergence is reported after the update instead.
            eigenvectors = torch.linalg.eigh(covariance.cpu().double().nan_to_num()).eigenvectors
            self.bases[side].copy_(eigenvectors.flip(1))

    def update_bases(self, moments: dict[str, Tensor]) -> None:
        """Improve the bases by one step of orthogonal iteration, and carry Adam's moments over to the new bases."""
        momentum = self._rotated_back(moments["exp_avg"])
        for side, basis in self.bases.items():
            stretched = self.covariances[side] @ basis
            order = (basis * stretched).sum(0).argsort(descending=True)  # by estimated eigenvalue
            moments["exp_avg_sq"] = moments["exp_avg_sq"].index_select(side, order)
            basis.copy_(torch.linalg.qr(stretched[:, order].cpu()).Q)
        moments["exp_avg"] = self._rotated(momentum)


class Optimizer:
    """Adam or SOAP, with gradient clipping and a state that fits into a safetensors file.

    SOAP rotates each side of a matrix that is at most 512 long. Other parameters get plain Adam steps.

    Args:
        network: The network whose parameters are trained.
        kind: "adam" or "soap".
    """

    def __init__(self, network: torch.nn.Module, kind: str) -> None:
        self._weights = [weight for weight in network.parameters() if weight.requires_grad]
        self._rotations: dict[int, _Rotation] = {}
        self._steps, self._needs_bases = 0, kind == "soap"
        for number, weight in enumerate(self._weights):
            weight.grad = torch.zeros_like(weight)  # so that even an unused parameter has a state in Adam
            rotates = kind == "soap" and weight.ndim == 2
            sides = [side for side, size in enumerate(weight.shape) if rotates and size <= MAX_ROTATED_SIDE]
            # Fused Adam ignores strides, so it must only ever see contiguous tensors.
            if sides or not weight.is_contiguous():
                self._rotations[number] = _Rotation(weight, sides)
        moved = [
            self._rotations[number].change if number in self._rotations else weight
            for number, weight in enumerate(self._weights)
        ]
        self._adam = torch.optim.Adam(
            moved, betas=SOAP_BETAS if kind == "soap" else ADAM_BETAS, eps=EPSILON, fused=True
        )

    def descend(self, loss: Tensor, learning_rate: float) -> None:
        """Take one step against the gradient of `loss`. SOAP uses its first gradient only to find its bases."""
        for weight in self._weights:
            cast(Tensor, weight.grad).zero_()
        loss.backward()
        with torch.no_grad():
            torch.nn.utils.clip_grad_norm_(self._weights, MAX_GRADIENT_NORM, foreach=not loss.is_mps)
            for rotation in self._rotations.values():
                rotation.take_gradient()
            if self._needs_bases:
                for rotation in self._rotations.values():
                    rotation.start_bases()
                self._needs_bases = False
                return
            self._adam.param_groups[0]["lr"] = learning_rate
            self._adam.step()
            self._steps += 1
            for rotation in self._rotations.values():
                rotation.apply_change()
                if self._steps % BASIS_UPDATE_STEPS == 0:
                    rotation.update_bases(self._adam.state[rotation.change])

    def _rotation_state(self) -> dict[str, Tensor]:
        return {
            f"optimizer.{number}.{name}.{side}": tensor
            for number, rotation in self._rotations.items()
            for name, tensors in (("covariance", rotation.covariances), ("basis", rotation.bases))
            for side, tensor in tensors.items()
        }

    def state(self) -> dict[str, Tensor]:
        """Return the tensors that `restore` needs, by name. Before the first step there are none."""
        states = self._adam.state_dict()["state"].items()
        moments = {f"optimizer.{number}.{name}": tensor for number, state in states for name, tensor in state.items()}
        return moments | self._rotation_state() if moments else {}

    def restore(self, state: dict[str, Tensor]) -> None:
        """Continue from the result of `state`.

        Raises:
            ValueError: If the state does not fit the network. Fused Adam trusts shapes, and would write out of bounds.
        """
        if not state:
            return
        unused = dict(state)

        def take(key: str, like: Tensor) -> Tensor:
            tensor = unused.pop(key, None)
            if tensor is None or tensor.shape != like.shape or tensor.dtype != like.dtype:
                raise ValueError(f"{key} is missing, or does not fit the network")
            return tensor

        moments = {}
        for number, weight in enumerate(self._weights):
            likes = {"step": torch.zeros(()), "exp_avg": weight, "exp_avg_sq": weight}
            moments[number] = {name: take(f"optimizer.{number}.{name}", like) for name, like in likes.items()}
        for number, rotation in self._rotations.items():
            # A run of format 3 did not rotate a matrix with one long side, so its moments belong to no basis.
            if len(rotation.bases) == 1 and not any(f"optimizer.{number}.basis.{side}" in state for side in (0, 1)):
                rotation.bases, rotation.covariances = {}, {}
        for key, tensor in self._rotation_state().items():
            tensor.copy_(take(key, tensor))
        if unused:
            raise ValueError(f"{next(iter(unused))} does not belong in it")
        self._adam.load_state_dict(self._adam.state_dict() | {"state": moments})
        self._steps, self._needs_bases = int(moments[0]["step"]), False
