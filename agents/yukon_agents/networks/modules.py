"""A user's `torch.nn.Module`, named as `module:Class@option=value`. torch is imported only when one is made."""

import sys
from pathlib import Path
from typing import Any

from yukon_agents.names import IMPORT_PATH, imported, split_options
from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS, MAX_MOVES
from yukon_env.errors import YukonError
from yukon_env.observations.registry import observation_space, registered


def is_class_name(policy: str) -> bool:
    """Whether a policy is a user's `module:Class`."""
    return bool(IMPORT_PATH.fullmatch(split_options(policy)[0]))


def script_name() -> str:
    """The name by which another process would import the running script."""
    script = sys.modules["__main__"]
    if spec := getattr(script, "__spec__", None):
        return str(spec.name)
    stem = Path(getattr(script, "__file__", None) or "").stem
    return stem if stem.isidentifier() else "__main__"


def class_name(kind: type) -> str:
    """The `module:Class` by which another process finds it."""
    if "<locals>" in kind.__qualname__:
        raise YukonError(f"a run stores only the name of its network: define {kind.__name__} at the top of a module")
    return f"{script_name() if kind.__module__ == '__main__' else kind.__module__}:{kind.__qualname__}"


def import_part(name: str, noun: str) -> Any:
    """What a run folder names as `module:attribute`. No program is run for it."""
    module, _, attribute = name.partition(":")
    if module.endswith(".__main__") or not IMPORT_PATH.fullmatch(name):
        raise YukonError(f"{name} is no {noun}: {module} is no module, or importing it would run a program")
    # Importing the running script would run it again.
    return imported(f"__main__:{attribute}" if module == script_name() else name, noun)


def _network_class(name: str) -> Any:
    import torch

    found = import_part(name, "network")
    if not (isinstance(found, type) and issubclass(found, torch.nn.Module)):
        raise YukonError(f"{name} is no network: it must be a subclass of torch.nn.Module")
    return found


def make_module(policy: str, observation: str) -> Any:
    """A new network of a user's class, for the observation of this name."""
    name, options = split_options(policy)
    kind = _network_class(name)
    try:
        return kind(observation_space(observation), **options)
    except Exception as error:
        call = ", ".join(["observation_space", *(f"{key}={value!r}" for key, value in options.items())])
        raise YukonError(f"cannot make the network {name}({call}): {type(error).__name__}: {error}") from error


def as_tensors(arrays: Any, device: Any = "cpu") -> Any:
    """A copy, as a network may change its input in place."""
    import torch

    if isinstance(arrays, dict):
        return {name: as_tensors(array, device) for name, array in arrays.items()}
    return torch.tensor(arrays, device=device)


def checked_answer(module: Any, observation: str, inputs: Any, masks: Any) -> tuple[Any, Any]:
    """The module's scores and values. Whatever is wrong with them, or with the call, is said in a line."""
    import torch

    name, batch = f"{type(module).__name__}.forward(observation, action_mask)", len(masks)
    try:
        answer = module(inputs, masks)
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
        raise YukonError(f"{name} fails on the observation {observation}: {cause}") from error
    if not (isinstance(answer, tuple | list) and len(answer) == 2 and all(map(torch.is_tensor, answer))):
        raise YukonError(f"{name} must give two tensors, scores and values, not a {type(answer).__name__}")
    (scores, values), widths = answer, [ACTIONS, *[MAX_MOVES] * bool(registered(observation).rows)]
    if tuple(scores.shape) not in (shapes := [(batch, width) for width in widths]):
        raise YukonError(f"{name} must give scores of shape {' or '.join(map(str, shapes))}, not {tuple(scores.shape)}")
    if tuple(values.shape) != (batch,):
        raise YukonError(f"{name} must give values of shape {(batch,)}, not {tuple(values.shape)}")
    return scores.float(), values.float()


def module_function(policy: str, observation: str, tensors: dict[str, Array], source: Path) -> Any:
    """The module with these weights, as a function of NumPy's observations and masks."""
    import torch

    with torch.random.fork_rng([]):
        module = make_module(policy, observation).eval()
    try:
        module.load_state_dict(as_tensors(tensors))
    except RuntimeError as error:
        cause = str(error).splitlines()[-1].strip()
        raise YukonError(f"{source} does not fit {policy}, which may have changed since: {cause}") from None

    def function(observations: Any, masks: Array) -> tuple[Array, Array]:
        with torch.no_grad():
            scores, values = checked_answer(module, observation, as_tensors(observations), as_tensors(masks))
        return scores.detach().numpy(), values.detach().numpy()

    return function
