"""Convolution layers, and the operator that runs one on whichever kernel is faster."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from . import bundle
from .bundle import Problem
from .forward import Forward, is_plain
from .operators import ops, outline, plan, register, run
from .problems import WORDS, spell, tuned
from .shapes import Given, Slots, image_layout

Axes = Sequence[int]
CLASSES = (torch.nn.Conv1d, torch.nn.Conv2d, torch.nn.Conv3d)


def memory_format(input: Tensor, weight: Tensor) -> torch.memory_format:
    given = dict(outline({"a": input, "b": weight}))
    if input.dim() != weight.dim() or input.dim() < 4 or image_layout(*given.values()) == "nchw":
        return torch.contiguous_format
    return torch.channels_last if input.dim() == 4 else torch.channels_last_3d


def by_pytorch(input: Tensor, weight: Tensor, *rest: Any) -> Tensor:
    function = getattr(torch.nn.functional, f"conv{weight.dim() - 2}d")
    return function(input, weight, *rest).contiguous(memory_format=memory_format(input, weight))


@functools.lru_cache(maxsize=1 << 12)
def choose(
    text: str, device: torch.device, given: tuple[tuple[str, Given], ...]
) -> tuple[Problem, Slots] | None:
    """A table with no kernel that adds a bias may have one that leaves it to us."""
    for tensors in (given, given[:2]):
        try:
            problem, slots = plan("conv", text, device, tensors)
        except ValueError:
            return None  # PyTorch will say what is wrong
        if problem.verdict.runs:
            return (problem, slots) if problem.verdict.beats_vendor else None
    return None


def convolution(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Axes,
    padding: Axes,
    dilation: Axes,
    groups: int,
) -> Tensor:
    tensors = {"a": input, "b": weight} | ({} if bias is None else {"bias": bias})
    layout = "nchw" if memory_format(input, weight) == torch.contiguous_format else "nhwc"
    axes = {"stride": tuple(stride), "pad": tuple(padding), "dilation": tuple(dilation)}
    kinds = {(tensor.device, tensor.dtype) for tensor in tensors.values()}
    is_real = input.is_floating_point() and input.itemsize > 1 and input.numel() and weight.numel()
    chosen = None
    if len(kinds) == 1 and is_real and input.device.type == bundle.DEVICE_TYPE:
        text = spell(axes | {"groups": groups, "layout": layout})
        chosen = choose(text, input.device, outline(tensors))
    if not chosen:
        bundle.python_calls["pytorch"] += 1
        return by_pytorch(input, weight, bias, stride, padding, dilation, groups)
    problem, slots = chosen
    (out,) = run(problem, slots, {name: tensors[name] for name in tensors if name in slots})
    if bias is not None and "bias" not in slots:
        out += bias.view(-1, *[1] * (out.dim() - 2))
    return out


register(
    "convolution(Tensor input, Tensor weight, Tensor? bias, int[] stride, int[] padding, "
    "int[] dilation, int groups) -> Tensor",
    convolution,
    by_pytorch,
)


class Convolution(Forward):
    def __init__(self, layer: torch.nn.Module, padding: Axes) -> None:
        super().__init__(layer)
        self.padding = padding

    def __call__(self, input: Tensor) -> Tensor:
        layer = self.layer
        if self.is_for_pytorch(input):
            return self.by_pytorch(input)
        return ops.convolution.default(
            input,
            layer.weight,
            layer.bias,
            layer.stride,
            self.padding,
            layer.dilation,
            layer.groups,
        )


def padding_of(layer: torch.nn.Module) -> Axes | None:
    """None if the two ends differ."""
    if not isinstance(layer.padding, str):
        return tuple(layer.padding)
    spans = [
        step * (taps - 1) for step, taps in zip(layer.dilation, layer.kernel_size, strict=True)
    ]
    spans = [span if layer.padding == "same" else 0 for span in spans]
    return None if any(span % 2 for span in spans) else tuple(span // 2 for span in spans)


def route_convolution(layer: torch.nn.Module) -> None:
    """The sizes of its input are not known yet, so any table of its type will do."""
    if type(layer) not in CLASSES or not is_plain(layer) or layer.padding_mode != "zeros":
        return
    padding, word = padding_of(layer), WORDS.get(layer.weight.dtype)
    if padding is not None and any(each.get("dtype", "f32") == word for each in tuned("conv")):
        layer.forward = Convolution(layer, padding)
