"""Runs sibling projections, such as a layer's q, k and v, as one product.

The model still calls each in turn. The first call of a round computes all their outputs, and the
others collect theirs if they bring the same input. A round that is left unfinished, as in
cross-attention, shows that the siblings do not share an input. They then run apart until they do.
"""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor

# The projections that gfxtune's importer fuses, by their names in a module, in its order.
SIBLINGS = (
    ("q_proj", "k_proj", "v_proj"),
    ("query", "key", "value"),
    ("q", "k", "v"),
    ("gate_proj", "up_proj"),
    ("w1", "w3"),
    ("wi_0", "wi_1"),
    ("q_a_proj", "kv_a_proj_with_mqa"),
    ("wq_a", "wkv"),
    ("wkv", "wgate"),
    ("in_proj_qkv", "in_proj_z"),
    ("in_proj_b", "in_proj_a"),
)


class Product(Protocol):
    def whole(self, input: Tensor) -> Tensor: ...

    def part(self, index: int, input: Tensor) -> Tensor: ...


def version_of(tensor: Tensor) -> int | None:
    """It counts the changes in place, where PyTorch keeps count."""
    return None if torch.compiler.is_compiling() or tensor.is_inference() else tensor._version


def may_wait(tensor: Tensor) -> bool:
    return not torch.compiler.is_compiling() and not (
        tensor.is_cuda and torch.cuda.is_current_stream_capturing()
    )


class Round:
    def __init__(
        self, input: Tensor, outputs: Sequence[Tensor] | None, copy: Tensor | None
    ) -> None:
        self.input, self.version, self.copy = input, version_of(input), copy
        self.outputs = outputs
        self.served: list[int] = []

    def admits(self, index: int, input: Tensor) -> bool:
        if input is not self.input or index in self.served or version_of(input) != self.version:
            return False
        return self.copy is None or not may_wait(input) or torch.equal(input, self.copy)


class Fusion:
    def __init__(self, product: Product, widths: list[int], gives_views: bool) -> None:
        self.product, self.widths, self.gives_views = product, widths, gives_views
        self.round: Round | None = None
        self.is_proven = False

    def start(self, input: Tensor, fuses: bool) -> Round:
        if not fuses:
            return Round(input, None, None)
        # With no count of changes, a copy shows once that the model leaves the input alone.
        is_on_trial = not self.is_proven and may_wait(input) and input.is_inference()
        outputs = self.product.whole(input).split(self.widths, -1)
        return Round(input, outputs, input.clone() if is_on_trial else None)

    def project(self, index: int, input: Tensor) -> Tensor:
        current = self.round  # another thread may replace it
        if current is None or not current.admits(index, input):
            current = self.start(input, fuses=current is None)
        current.served.append(index)
        is_finished = len(current.served) == len(self.widths)
        self.round = None if is_finished else current
        if is_finished and current.copy is not None:
            self.is_proven = True
        if current.outputs is None:
            return self.product.part(index, input)
        output = current.outputs[index]
        return output if self.gives_views else output.contiguous()
