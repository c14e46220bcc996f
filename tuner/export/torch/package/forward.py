"""What `apply` puts in place of a layer's `forward`."""

from collections.abc import Iterable
from typing import Any

import torch

from .bundle import DEVICE_TYPE, Problem
from .problems import Fields

# Whether the table has a kernel for a layer is asked for these numbers of tokens.
TOKEN_COUNTS = (1, 3, 16, 129, 2048, 8191)


class Forward:
    def __init__(self, layer: torch.nn.Module) -> None:
        self.layer = layer

    def is_for_pytorch(self, *inputs: torch.Tensor) -> bool:
        """The operators have no gradients, and autocast does not know them."""
        if torch.is_grad_enabled():
            tensors: Iterable[torch.Tensor] = [*inputs, *self.layer.parameters()]
            if any(tensor.requires_grad for tensor in tensors):
                return True
        return bool(torch.is_autocast_enabled(DEVICE_TYPE) or inputs[0].is_nested)

    def by_pytorch(self, *inputs: torch.Tensor) -> Any:
        return type(self.layer).forward(self.layer, *inputs)


def is_plain(layer: torch.nn.Module) -> bool:
    """Nothing else has taken it over, and its weights are ordinary tensors on our backend."""
    parameters = dict(layer.named_parameters(recurse=False))
    return (
        "forward" not in vars(layer)
        and not isinstance(vars(layer).get("weight"), torch.Tensor)  # a hook computes it
        and bool(parameters)
        and all(type(each) is torch.nn.Parameter for each in parameters.values())
        and all(each.layout == torch.strided for each in parameters.values())
        and all(each.device.type == DEVICE_TYPE for each in parameters.values())
    )


def is_of_transformers(layer: torch.nn.Module, name: str | None = None) -> bool:
    kind = type(layer)
    return kind.__module__.startswith("transformers.") and name in (None, kind.__name__)


def coverage(operation: str, fields: Fields, device: torch.device) -> list[bool]:
    return [bool(Problem(operation, fields | {"m": m}, device).verdict.runs) for m in TOKEN_COUNTS]
