"""Each operation's problem, as its tensors give it, and the tensors that the problem needs.

A kernel trusts its pointers, so every tensor is checked against what is worked out here. Sizes may
be symbolic: torch.compile learns the shapes of outputs from these same functions.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from .problems import WORDS, Fields, operands_of, out_word, per_byte

Shape = tuple[Any, ...]


class Given(NamedTuple):
    shape: Shape
    strides: Shape
    dtype: torch.dtype

    def is_packed_in(self, order: Sequence[int]) -> bool:
        expected = 1
        for axis in reversed(order):
            if self.shape[axis] != 1 and self.strides[axis] != expected:
                return False
            expected *= self.shape[axis]
        return True


class Slot(NamedTuple):
    shape: Shape
    word: str
    order: tuple[int, ...]  # of the axes in memory, slowest first
    any_shape: bool = False  # only the number of elements must agree


Tensors = dict[str, Given]
Slots = dict[str, Slot]


def blocks(length: Any, block: int) -> Any:
    return (length + block - 1) // block


def matrix_order(axes: int, row_major: bool = True) -> tuple[int, ...]:
    order = tuple(range(axes))
    return order if row_major else (*order[:-2], axes - 1, axes - 2)


def image_order(axes: int, layout: str) -> tuple[int, ...]:
    return (0, *range(2, axes), 1) if layout == "nhwc" else tuple(range(axes))


def vector(count: Any, word: str) -> Slot:
    return Slot((count,), word, (0,), any_shape=True)


def take_word(fields: Fields, field: str, given: Tensors, name: str, default: str = "f32") -> str:
    """The field's word, which is set from the tensor if it was not given. Bytes name no type."""
    if field not in fields and name in given:
        follows_a = name == "b" and fields["dtype"] == "f4"
        fields[field] = WORDS.get(given[name].dtype) or need(
            fields, "dtype" if follows_a else field
        )
    return str(fields.get(field, default))


def take_sizes(fields: Fields, **sizes: Any) -> None:
    for name, size in sizes.items():
        if name in fields and fields[name] != size:
            raise ValueError(f"{name} is {size} by the tensors, not {fields[name]}")
        fields[name] = size


def need(fields: Fields, name: str) -> Any:
    if name not in fields:
        raise ValueError(f"give {name}=")
    return fields[name]


def need_axes(given: Tensors, name: str, *counts: int) -> Shape:
    if len(given[name].shape) not in counts:
        raise ValueError(f"{name} must have {' or '.join(map(str, counts))} axes")
    return given[name].shape


def operand_slots(fields: Fields, given: Tensors, shapes: dict[str, Any], own: str) -> Slots:
    """`shapes` has a count or a slot for each X_shape. `own` is the default of d0 to d3."""
    if "bias" in given:
        fields.setdefault("epilogue", "acc+bias")
    slots = {}
    for name in operands_of(fields):
        word = take_word(fields, f"{name}_dtype", given, name, out_word(fields))
        shape = shapes.get(fields.get(f"{name}_shape", "n" if name == "bias" else own))
        if shape is None:
            raise ValueError(f"{name}_shape must be one of {', '.join(shapes)}")
        slots[name] = shape._replace(word=word) if isinstance(shape, Slot) else vector(shape, word)
    return slots


def scale_slots(fields: Fields, given: Tensors, a: Shape, b: Slot, halves: int = 1) -> Slots:
    """`a` is the shape of A. Blocks of B's columns count from each of its halves."""
    slots, k = {}, fields["k"]
    if any(len(block) != 2 or min(block) < 1 for block in block_fields(fields)):
        raise ValueError("a block is two numbers above 0, such as 1x128")
    if "a_block" in fields:
        rows, depth = fields["a_block"]
        slots["a_scale"] = Slot(
            (*a[:-2], blocks(a[-2], rows), blocks(k, depth)),
            take_word(fields, "a_scale_dtype", given, "a_scale"),
            matrix_order(len(a), fields.get("a_scale_layout") != "km"),
        )
    if "b_block" in fields:
        columns, depth = fields["b_block"]
        shape = (*b.shape[:-2], blocks(k, depth), halves * blocks(fields["n"] // halves, columns))
        words = {"b_scale": take_word(fields, "b_scale_dtype", given, "b_scale")}
        words |= {"b_zero": "i8"} if fields.get("zero_points") else {}
        for name, word in words.items():
            packed = vector(math.prod(shape), word)
            slots[name] = packed if "b_packing" in fields else Slot(shape, word, b.order)
    return slots


def block_fields(fields: Fields) -> list[Shape]:
    return [fields[name] for name in ("a_block", "b_block") if name in fields]


def major(tensor: Given, preferred: str) -> str:
    other = "c" if preferred == "r" else "r"
    fits = {m: tensor.is_packed_in(matrix_order(len(tensor.shape), m == "r")) for m in "rc"}
    return other if fits[other] and not fits[preferred] else preferred


def gemm(fields: Fields, given: Tensors) -> Slots:
    *batch, m, stored_k = a = need_axes(given, "a", 2, 3)
    n = need_axes(given, "b", len(a))[-1]
    word, b_word = take_word(fields, "dtype", given, "a"), take_word(fields, "b_dtype", given, "b")
    take_sizes(fields, m=m, n=n, k=stored_k * per_byte(word), batch=math.prod(batch))
    layout = fields.setdefault("layout", major(given["a"], "r") + major(given["b"], "c") + "r")
    orders = [matrix_order(len(a), letter == "r") for letter in layout]
    b = Slot((*batch, fields["k"] // per_byte(b_word), n), b_word, orders[1])
    out = Slot((*batch, m, n), out_word(fields), orders[2])
    both = {
        shape: out._replace(order=matrix_order(len(a), shape == "mn")) for shape in ("mn", "nm")
    }
    own = "mn" if layout[2] == "r" else "nm"
    return {
        "a": Slot(a, word, orders[0]),
        "b": b,
        "out": out,
        **({"c": out} if fields.get("beta") else {}),
        **operand_slots(fields, given, {"scalar": 1, "m": m, "n": n, **both}, own),
        **scale_slots(fields, given, a, b),
    }


def grouped_gemm(fields: Fields, given: Tensors) -> Slots:
    stored_k = need_axes(given, "a", 2)[1]
    groups, _, n = need_axes(given, "b", 3)
    word, b_word = take_word(fields, "dtype", given, "a"), take_word(fields, "b_dtype", given, "b")
    top_k = max(fields.get("top_k", 1), 1)
    m = math.prod(given["pairs"].shape) // top_k
    take_sizes(fields, m=m, n=n, k=stored_k * per_byte(word), groups=groups)
    layout = fields.setdefault("layout", f"r{major(given['b'], 'c')}r")
    a = (m if fields.get("a_rows") == "token" else m * top_k, stored_k)
    b = Slot((groups, fields["k"] // per_byte(b_word), n), b_word, matrix_order(3, layout == "rrr"))
    halves = 2 if "gate" in fields and fields.get("gate_layout") != "interleaved" else 1
    operands = {"scalar": 1, "m": a[0], "n": groups * n, "group": groups}
    return {
        "a": Slot(a, word, (0, 1)),
        "b": b,
        "out": Slot((m * top_k, n // 2 if "gate" in fields else n), out_word(fields), (0, 1)),
        "ends": vector(groups, "i32"),
        "pairs": vector(m * top_k, "i32"),
        **({"weights": vector(m * top_k, "f32")} if "weight" in fields else {}),
        **operand_slots(fields, given, operands, "n"),
        **scale_slots(fields, given, a, b, halves),
    }


def image_layout(*tensors: Given) -> str:
    """Channels are last if they clearly are in any of these, as for PyTorch's own convolution."""
    for tensor in tensors:
        axes = len(tensor.shape)
        if tensor.is_packed_in(image_order(axes, "nhwc")) and not tensor.is_packed_in(range(axes)):
            return "nhwc"
    return "nchw"


def slide(fields: Fields, window: str) -> Shape:
    """The output's extents. One value in a field stands for every axis, and is written out."""
    size = fields["size"]
    for name in (window, "stride", "dilation", "pad", "pad_end"):
        default = fields["pad"] if name == "pad_end" else (int(name != "pad"),)
        values = fields.get(name) or default
        fields[name] = values * len(size) if len(values) == 1 else values
        if len(fields[name]) != len(size) or min(values) < int(not name.startswith("pad")):
            raise ValueError(f"{name} needs a valid value for each of {len(size)} axes")
    extents = []
    for axis, length in enumerate(size):
        stride, pad = fields["stride"][axis], fields["pad"][axis]
        reach = fields["dilation"][axis] * (fields[window][axis] - 1) + 1
        travel = length + pad + fields["pad_end"][axis] - reach
        if travel < 0:
            raise ValueError(f"the {window} does not fit the padded input")
        overhangs = fields.get("ceil_mode") and blocks(travel, stride) * stride < length + pad
        extents.append((blocks(travel, stride) if overhangs else travel // stride) + 1)
    return tuple(extents)


def conv(fields: Fields, given: Tensors) -> Slots:
    a = need_axes(given, "a", 3, 4, 5)
    b = need_axes(given, "b", len(a))
    word, groups = take_word(fields, "dtype", given, "a"), max(fields.get("groups", 1), 1)
    direction = fields.get("direction", "fwd")
    if direction == "fwd":
        take_sizes(fields, n=a[0], c=a[1], k=b[0], size=a[2:], filter=b[2:])
    elif direction == "bwd_data":
        take_sizes(fields, n=a[0], c=b[1] * groups, k=a[1], size=need(fields, "size"), filter=b[2:])
    else:
        take_sizes(fields, n=a[0], c=b[1], k=a[1], size=b[2:], filter=need(fields, "filter"))
    layout = fields.setdefault("layout", image_layout(given["a"], given["b"]))
    extents, n, c, k = slide(fields, "filter"), fields["n"], fields["c"], fields["k"]

    def image(shape: Shape, field: str) -> Slot:
        return Slot(shape, word, image_order(len(shape), fields.get(field) or layout))

    source = image((n, c, *fields["size"]), "layout")
    weight = image((k, c // groups, *fields["filter"]), "filter_layout")
    result = image((n, k, *extents), "out_layout")
    left, right, out = {
        "fwd": (source, weight, result),
        "bwd_data": (result, weight, source),
        "bwd_weight": (result, source, weight),
    }[direction]
    out = out._replace(word=out_word(fields))
    rows = k if direction == "bwd_weight" else math.prod(out.shape) // out.shape[1]
    own = "mn" if direction == "bwd_weight" or out.order[-1] == 1 else "nm"
    operands = {"scalar": 1, "m": rows, "n": math.prod(out.shape) // rows, own: out}
    return {"a": left, "b": right, "out": out, **operand_slots(fields, given, operands, own)}


def pooled_images(fields: Fields, given: Tensors, size: Shape) -> tuple[Slot, Slot]:
    n, c = need_axes(given, "a", 3, 4, 5)[:2]
    take_sizes(fields, n=n, c=c, size=size, window=need(fields, "window"))
    word = take_word(fields, "dtype", given, "a")
    order = image_order(len(size) + 2, fields.setdefault("layout", image_layout(given["a"])))
    return Slot((n, c, *size), word, order), Slot((n, c, *slide(fields, "window")), word, order)


def pool(fields: Fields, given: Tensors) -> Slots:
    source, pooled = pooled_images(fields, given, given["a"].shape[2:])
    indices = {"indices": pooled._replace(word="i32")} if fields.get("indices") else {}
    return {"a": source, "out": pooled._replace(word=out_word(fields)), **indices}


def pool_backward(fields: Fields, given: Tensors) -> Slots:
    source, pooled = pooled_images(fields, given, need(fields, "size"))
    indices = {} if fields.get("mode") == "avg" else {"indices": pooled._replace(word="i32")}
    return {"a": pooled, "out": source._replace(word=out_word(fields)), **indices}


def contraction(fields: Fields, given: Tensors) -> Slots:
    k, word = need(fields, "k"), take_word(fields, "dtype", given, "a")
    counts = range(len(k) + 1, len(k) + 5)
    m, n = (need_axes(given, name, *counts)[: -len(k)] for name in "ab")
    take_sizes(fields, m=m, n=n)
    out = Slot(m + n, out_word(fields), matrix_order(len(m + n)))
    operands = {"scalar": 1, "m": math.prod(m), "n": math.prod(n), "mn": out}
    return {
        "a": Slot(m + k, word, matrix_order(len(m + k))),
        "b": Slot(n + k, word, matrix_order(len(n + k))),
        "out": out,
        **({"c": out} if fields.get("beta") else {}),
        **operand_slots(fields, given, operands, "mn"),
    }


DESCRIBERS: dict[str, Callable[[Fields, Tensors], Slots]] = {
    each.__name__: each for each in (gemm, grouped_gemm, conv, pool, pool_backward, contraction)
}
