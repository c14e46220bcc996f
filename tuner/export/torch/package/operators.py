"""Registers the operators with torch.library: one for each operation, and `quantize`."""

import ctypes
import functools
import math
import re
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import bundle
from .bundle import Problem
from .problems import OPERATIONS, TABLE, WORDS, Fields, dtype_on, parse, per_byte
from .shapes import DESCRIBERS, Given, Slot, Slots, Tensors, blocks, matrix_order, scale_slots

library = torch.library.Library(TABLE["name"], "FRAGMENT")
ops = getattr(torch.ops, TABLE["name"])


def register(schema: str, real: Callable[..., Any] | None, fake: Callable[..., Any]) -> None:
    name = library.define(schema, tags=(torch.Tag.pt2_compliant_tag,))
    for key in ("CPU", "CUDA") if real else ():
        library.impl(name, real, key)
    torch.library.register_fake(f"{library.ns}::{name}", fake, lib=library)


def outline(tensors: dict[str, Tensor]) -> tuple[tuple[str, Given], ...]:
    """All that a plan depends on, as a key."""
    return tuple((name, Given(tuple(t.shape), t.stride(), t.dtype)) for name, t in tensors.items())


def device_of(tensors: dict[str, Tensor]) -> torch.device:
    devices = {tensor.device for tensor in tensors.values()}
    if len(devices) > 1:
        raise ValueError(f"the tensors are on {' and '.join(sorted(map(str, devices)))}")
    return devices.pop()


def describe(operation: str, fields: Fields, given: Tensors) -> Slots:
    """Completes the fields too."""
    try:
        for name in fields:
            if re.fullmatch(r"ld.|stride_.|.*_strides|align", name):
                raise ValueError(f"{name} is not for operators, whose tensors are packed")
        return DESCRIBERS[operation](fields, given)
    except ValueError as error:
        raise ValueError(f"{operation}: {error}") from None


def check_tensors(problem: Problem, given: Tensors, slots: Slots) -> None:
    """`slots` are the inputs."""
    for name in sorted(given.keys() ^ slots.keys()):
        raise ValueError(f"{problem}: {name} is {'missing' if name in slots else 'not used'}")
    for name, slot in slots.items():
        shape, dtype = given[name].shape, dtype_on(problem.device, slot.word)
        if given[name].dtype != dtype:
            raise ValueError(f"{problem}: {name} must be {dtype}, not {given[name].dtype}")
        if name == "b_scale" and slot.any_shape and problem.verdict.runs:  # packing may pad it
            slot = slot._replace(shape=(problem.packed_scale_bytes() // dtype.itemsize,))
        if (math.prod(shape),) != slot.shape if slot.any_shape else shape != slot.shape:
            raise ValueError(f"{problem}: {name} must be {list(slot.shape)}, not {list(shape)}")


def arranged(tensor: Tensor, slot: Slot) -> Tensor:
    """In the slot's order and aligned to 16 bytes. Usually it already is."""
    tensor = (tensor if slot.any_shape else tensor.permute(slot.order)).contiguous()
    return tensor.clone() if tensor.data_ptr() % 16 else tensor


def allocate(slot: Slot | None, like: Tensor) -> Tensor:
    if slot is None:
        return like.new_empty(0, dtype=torch.int32)
    dtype = dtype_on(like.device, slot.word)
    return torch.empty_permuted(slot.shape, slot.order, dtype=dtype, device=like.device)


def names_of(operation: str, role: str) -> list[str]:
    return [name for name, its in OPERATIONS[operation]["tensors"].items() if its == role]


@functools.lru_cache(maxsize=1 << 12)
def plan(
    operation: str, text: str, device: torch.device, given: tuple[tuple[str, Given], ...]
) -> tuple[Problem, Slots]:
    fields = parse(operation, text)
    slots = describe(operation, fields, dict(given))
    problem, outputs = Problem(operation, fields, device), names_of(operation, "output")
    check_tensors(problem, dict(given), {n: s for n, s in slots.items() if n not in outputs})
    return problem, slots


def run(problem: Problem, slots: Slots, tensors: dict[str, Tensor]) -> list[Tensor]:
    names = names_of(problem.operation, "output")
    outputs = {name: allocate(slots.get(name), tensors["a"]) for name in names}
    if problem.fields.get("all_groups", 0) > problem.fields.get("groups", math.inf):
        outputs["out"].view(torch.uint8).zero_()  # kernels may leave other ranks' pairs alone
    inputs = {name: arranged(tensor, slots[name]) for name, tensor in tensors.items()}
    if outputs["out"].numel():
        problem.run(inputs | {name: outputs[name] for name in names if name in slots})
    return list(outputs.values())


def register_operation(operation: str) -> None:
    required, optional, outputs = (
        names_of(operation, role) for role in ("required", "optional", "output")
    )

    def call(is_fake: bool, *arguments: Any) -> Any:
        named = dict(zip([*required, "fields", *optional], arguments, strict=False))
        text = named.pop("fields", "")
        tensors = {name: tensor for name, tensor in named.items() if tensor is not None}
        if is_fake:
            slots = describe(operation, parse(operation, text), dict(outline(tensors)))
            results = [allocate(slots.get(name), tensors["a"]) for name in outputs]
        else:
            results = run(*plan(operation, text, device_of(tensors), outline(tensors)), tensors)
        return tuple(results) if len(results) > 1 else results[0]

    parameters = [f"Tensor {name}" for name in required] + ['str fields=""']
    parameters += [f"Tensor? {name}=None" for name in optional]
    register(
        f"{operation}({', '.join(parameters)}) -> ({', '.join(['Tensor'] * len(outputs))})",
        lambda *arguments: call(False, *arguments),
        lambda *arguments: call(True, *arguments),
    )


class Quantization(ctypes.Structure):
    _fields_ = [
        *[(name, ctypes.c_int64) for name in ("rows", "k")],
        *[(name, ctypes.c_int) for name in ("input_dtype", "dtype")],
        ("block", ctypes.c_int64 * 2),
        *[(name, ctypes.c_int) for name in ("scale_dtype", "scale_layout", "is_static")],
    ]


def number_of(word: str, field: str = "dtype") -> int:
    return int(OPERATIONS["gemm"]["fields"][field]["words"].get(word, -1))


def quantized_like(input: Tensor, text: str, scale: Tensor | None = None) -> tuple[Tensor, Tensor]:
    fields = parse("gemm", text)
    if input.dim() != 2 or "dtype" not in fields:
        raise ValueError("quantize takes a matrix, and fields with a dtype=")
    rows, fields["k"] = input.shape
    word = fields["dtype"]
    codes = Slot((rows, blocks(fields["k"], per_byte(word))), word, matrix_order(2))
    single = Slot((int(scale is None),), fields.get("a_scale_dtype", "f32"), (0,))
    fields.pop("b_block", None)
    scales = scale_slots(fields, {}, codes.shape, codes).get("a_scale", single)
    return allocate(codes, input), allocate(scales, input)


def quantize(input: Tensor, text: str, scale: Tensor | None = None) -> tuple[Tensor, Tensor]:
    codes, scales = quantized_like(input, text, scale)
    if scale is not None and (scale.numel(), scale.dtype, scale.device) != (
        1,
        scales.dtype,
        input.device,
    ):
        raise ValueError(f"quantize: a static scale is one {scales.dtype} on {input.device}")
    fields, input = parse("gemm", text), input.contiguous()
    how = Quantization(
        *input.shape,
        number_of(WORDS.get(input.dtype, "")),
        number_of(fields["dtype"]),
        fields.get("a_block", (0, 0)),
        number_of(fields.get("a_scale_dtype", "f32"), "a_scale_dtype"),
        number_of(fields.get("a_scale_layout", "mk"), "a_scale_layout"),
        scale is not None,
    )
    if not len(input):
        return codes, scales.fill_(1)
    tensors = (input, codes, scales if scale is None else scale)
    status = bundle.launch(
        bundle.LIBRARY.gfxtune_quantize,
        bundle.open_on(input.device),
        ctypes.byref(how),
        *[ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors],
        device=input.device,
        workspace_bytes=0 if "a_block" in fields else 1024,
    )
    bundle.check(status, f"quantize {text}")
    return codes, scales


for each in OPERATIONS:
    register_operation(each)
register(
    "quantize(Tensor input, str fields, Tensor? scale=None) -> (Tensor, Tensor)",
    quantize,
    quantized_like,
)
