"""Importing, making and calling a user's `torch.nn.Module`, which is named as `module:Class@option=value`.

torch is imported only when such a module is made, so that our own networks play without it.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from yukon_agents.names import IMPORT_PATH, imported, split_options
from yukon_env.arrays import Array, BoolArray, FloatArray
from yukon_env.constants import ACTIONS, MAX_MOVES
from yukon_env.errors import YukonError
from yukon_env.observations.registry import Observations, observation_space, registered

if TYPE_CHECKING:
    import torch

NetworkFunction: TypeAlias = Callable[[Observations, BoolArray], tuple[FloatArray, FloatArray]]  # scores and values


def is_class_name(policy: str) -> bool:
    """Return whether the name of a policy is a user's `module:Class`."""
    return bool(IMPORT_PATH.fullmatch(split_options(policy)[0]))


def script_name() -> str:
    """Return the name under which another process would import the running script."""
    script = sys.modules["__main__"]
    if spec := getattr(script, "__spec__", None):
        return str(spec.name)
    stem = Path(getattr(script, "__file__", None) or "").stem
    return stem if stem.isidentifier() else "__main__"


def class_name(kind: type) -> str:
    """Return the `module:Class` under which another process can find a class.

    Raises:
        YukonError: If the class is defined inside a function.
    """
    if "<locals>" in kind.__qualname__:
        raise YukonError(f"a run stores only the name of its network: define {kind.__name__} at the top of a module")
    return f"{script_name() if kind.__module__ == '__main__' else kind.__module__}:{kind.__qualname__}"


def observation_module(observation: str) -> str | None:
    """Return the name of the module that defines a user's observation, or None for one of our observations."""
    kernel = registered(observation).kernel
    module = getattr(getattr(kernel, "py_func", kernel), "__module__", None) or "__main__"
    return None if module.startswith("yukon_env") else module


def import_part(name: str, noun: str) -> object:
    """Import an object that a run folder names, without running any program.

    Args:
        name: The object, as `module:attribute`.
        noun: What it should be, such as "network", for error messages.

    Raises:
        YukonError: If it cannot be imported, or if its module is the `__main__` of a package.
    """
    module, _, attribute = name.partition(":")
    if module.endswith(".__main__") or not IMPORT_PATH.fullmatch(name):
        raise YukonError(f"{name} is not a valid {noun}: {module} is not a module, or importing it would run a program")
    # Importing the running script would run it again.
    return imported(f"__main__:{attribute}" if module == script_name() else name, noun)


def make_module(policy: str, observation: str) -> "torch.nn.Module":
    """Make a new network of a user's class.

    Args:
        policy: The class and its options, as `module:Class@option=value`.
        observation: The name of the observation, whose space is passed to the class.

    Raises:
        YukonError: If the name is not that of a `torch.nn.Module`, or its constructor raises.
    """
    import torch

    name, options = split_options(policy)
    kind = import_part(name, "network")
    if not (isinstance(kind, type) and issubclass(kind, torch.nn.Module)):
        raise YukonError(f"{name} is not a valid network: it must be a subclass of torch.nn.Module")
    try:
        return kind(observation_space(observation), **options)
    except Exception as error:
        call = ", ".join(["observation_space", *(f"{key}={value!r}" for key, value in options.items())])
        raise YukonError(f"cannot make the network {name}({call}): {type(error).__name__}: {error}") from error


def call_module(
    module: "torch.nn.Module",
    observation: str,
    observations: Observations,
    masks: BoolArray,
    device: "torch.device | str" = "cpu",
) -> tuple["torch.Tensor", "torch.Tensor"]:
    """Call a network on a batch, and check what it returns.

    Args:
        module: The network. It gets copies of the arrays, so it may change them in place.
        observation: The name of the observation.
        observations: A batch of n observations.
        masks: Their action masks, of shape (n, 152).
        device: The device of the network.

    Returns:
        Scores of shape (n, 152), or (n, 20) if they are by row, and values of shape (n,).

    Raises:
        YukonError: If the network raises, or returns anything else.
    """
    import torch

    name, batch = f"{type(module).__name__}.forward(observation, action_mask)", len(masks)
    inputs = (
        {key: torch.tensor(part, device=device) for key, part in observations.items()}
        if isinstance(observations, dict)
        else torch.tensor(observations, device=device)
    )
    try:
        answer = module(inputs, torch.tensor(masks, device=device))
    except Exception as error:
        first_line = str(error).partition("\n")[0]
        cause = f"{type(error).__name__}: {first_line}"
        raise YukonError(f"{name} fails on the observation {observation}: {cause}") from error
    if not (isinstance(answer, tuple | list) and len(answer) == 2 and all(map(torch.is_tensor, answer))):
        raise YukonError(f"{name} must return two tensors, scores and values, got a {type(answer).__name__}")
    scores, values = answer
    shapes = [(batch, ACTIONS), (batch, MAX_MOVES)] if registered(observation).rows else [(batch, ACTIONS)]
    if tuple(scores.shape) not in shapes:
        expected = " or ".join(map(str, shapes))
        raise YukonError(f"{name} must return scores of shape {expected}, got {tuple(scores.shape)}")
    if tuple(values.shape) != (batch,):
        raise YukonError(f"{name} must return values of shape {(batch,)}, got {tuple(values.shape)}")
    return scores.float(), values.float()


def module_function(policy: str, observation: str, tensors: dict[str, Array], source: Path) -> NetworkFunction:
    """Make a user's network with stored weights, as a function of NumPy arrays.

    Args:
        policy: The class and its options, as `module:Class@option=value`.
        observation: The name of the observation.
        tensors: The network's `state_dict`.
        source: The file of those weights, for error messages.

    Raises:
        YukonError: If the network cannot be made, or the weights do not fit it.
    """
    import torch

    with torch.random.fork_rng([]):
        module = make_module(policy, observation).eval()
    try:
        module.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    except RuntimeError as error:
        cause = str(error).splitlines()[-1].strip()
        raise YukonError(f"{source} does not fit {policy}, which may have changed since: {cause}") from None

    def function(observations: Observations, masks: BoolArray) -> tuple[FloatArray, FloatArray]:
        with torch.no_grad():
            scores, values = call_module(module, observation, observations, masks)
        return scores.detach().numpy(), values.detach().numpy()

    return function
