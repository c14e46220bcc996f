"""A layer's weights in a quantized scheme: made from wide ones or a checkpoint's, and packed."""

import torch
from torch import Tensor

from . import bundle
from .bundle import Problem
from .operators import arranged, check_tensors, describe, device_of, outline
from .problems import (
    DTYPES,
    Fields,
    b_word,
    dtype_on,
    is_narrow,
    operands_of,
    out_word,
    parse,
    per_byte,
    spell,
)
from .shapes import Given, blocks

Tensors = dict[str, Tensor]
F4_SIZES = (0, 0.5, 1, 1.5, 2, 3, 4, 6)


def pack(
    b: Tensor, fields: str, b_scale: Tensor | None = None, b_zero: Tensor | None = None
) -> Tensors:
    """B of `gemm`, or with three axes of `grouped_gemm`, in the order of the fields' b_packing.

    The fields need their `dtype`. The result has `b`, and any `b_scale` and `b_zero`.
    """
    operation = "gemm" if b.dim() == 2 else "grouped_gemm"
    named = {"b": b, "b_scale": b_scale, "b_zero": b_zero}
    tensors = {name: tensor for name, tensor in named.items() if tensor is not None}
    problem_fields, device = parse(operation, fields), device_of(tensors)
    packing = problem_fields.pop("b_packing", None)
    if not packing or "dtype" not in problem_fields:
        raise ValueError("pack needs fields with a dtype= and a b_packing=")
    word = problem_fields["dtype"]
    k = b.shape[-2] * per_byte(b_word(problem_fields)) // per_byte(word)
    one_token = {
        "a": Given((1, k), (k, 1), dtype_on(device, word)),
        "pairs": Given((problem_fields.get("top_k", 1),), (1,), torch.int32),
    }
    problem_fields.setdefault("layout", "rcr")
    given = dict(outline(tensors))
    slots = describe(operation, problem_fields, given | one_token)
    problem = Problem(operation, problem_fields | {"b_packing": packing}, device)
    check_tensors(problem, given, {name: slots[name] for name in named if name in slots})

    plain = {name: arranged(tensor, slots[name]).cpu() for name, tensor in tensors.items()}
    counts = {name: tensor.nbytes for name, tensor in plain.items()}
    counts |= {"b_scale": problem.packed_scale_bytes()} if b_scale is not None else {}
    packed = {name: torch.zeros(counts[name], dtype=torch.uint8, device="cpu") for name in plain}
    structs = [bundle.pointers([each.get(name) for name in named]) for each in (plain, packed)]
    status = problem.function("gfxtune_pack_{}")(problem.bundle, problem.struct, *structs)
    bundle.check(status, problem)
    result = {name: packed[name].view(plain[name].dtype).to(device) for name in packed}
    return result | {"b": result["b"].view(plain["b"].shape).mT}


def input_scale(fields: Fields) -> str | None:
    """The tensor that holds the activations' scales, if they are quantized."""
    if not is_narrow(fields.get("dtype", "f32")):
        return None
    return "a_scale" if "a_block" in fields else "d0"


def weight_operands(fields: Fields) -> list[str]:
    return [name for name in operands_of(fields) if name not in ("bias", input_scale(fields))]


def takes(fields: Fields, dtype: torch.dtype) -> bool:
    """Whether the problem serves a model whose activations have this type."""
    word = fields.get("dtype", "f32")
    return DTYPES[out_word(fields)] == dtype and (is_narrow(word) or DTYPES[word] == dtype)


def is_quantized(fields: Fields) -> bool:
    return is_narrow(b_word(fields))


def is_layer(fields: Fields, has_bias: bool) -> bool:
    """Whether the problem computes a layer and no more, with scales as the importer states them."""
    scales = [name for name in operands_of(fields) if name != "bias"]
    epilogue = "*".join(["acc", *scales]) + "+bias" * has_bias
    extras = {"alpha", "beta", "batch", "lda", "ldb", "ldc", "align", "bias_shape"} & fields.keys()
    if extras or fields.get("epilogue", "acc") != epilogue:
        return False
    if input_scale(fields) == "d0" and fields.get("d0_shape") not in ("m", "scalar"):
        return False
    if not is_quantized(fields):
        return not scales and not {"a_block", "b_block", "b_packing"} & fields.keys()
    outer, own = weight_operands(fields), "n" if "groups" in fields else "mn"
    return (
        len(outer) <= 1
        and bool(outer or "b_block" in fields)
        and all(fields.get(f"{name}_shape", own) in ("scalar", "n", "group") for name in outer)
        and ("a_block" not in fields or input_scale(fields) is not None)
    )


def largest_of(word: str, device: torch.device) -> float:
    return {"f4": 6.0, "i4": 7.0, "i8": 127.0}.get(word) or torch.finfo(dtype_on(device, word)).max


def rounded_scales(scales: Tensor, word: str) -> Tensor:
    """Never zero. A power of two is rounded up, so that nothing saturates."""
    dtype = dtype_on(scales.device, word)
    scales = scales.clamp(max(torch.finfo(dtype).tiny, 2.0**-126), torch.finfo(dtype).max)
    if word == "e8m0":
        return ((scales.view(torch.int32) + 0x7FFFFF) >> 23).to(torch.uint8).view(dtype)
    return scales.to(dtype)


def encode(values: Tensor, word: str) -> Tensor:
    largest = largest_of(word, values.device)
    if word == "f4":
        sizes = values.new_tensor(F4_SIZES)
        codes = torch.bucketize(values.abs(), (sizes[1:] + sizes[:-1]) / 2) + 8 * (values < 0)
    elif word.startswith("i"):
        codes = values.round().clamp(-largest - 1, largest).to(torch.int8)
    else:
        codes = values.clamp(-largest, largest).to(dtype_on(values.device, word))
    if per_byte(word) == 1:
        return codes
    codes = (codes & 15).to(torch.uint8)
    return codes[..., ::2] | codes[..., 1::2] << 4


def quantize_matrix(matrix: Tensor, word: str, fields: Fields) -> Tensors:
    """Of f32 [n, k], rounded to nearest. The results have n first too."""
    if "b_block" not in fields:
        return {"b": encode(matrix, word)}
    (n, k), (height, depth) = matrix.shape, fields["b_block"]
    height, depth, largest = min(height, n), min(depth, k), largest_of(word, matrix.device)
    tiles = torch.nn.functional.pad(matrix, (0, -k % depth, 0, -n % height))
    tiles = tiles.view(blocks(n, height), height, -1, depth)
    low = tiles.amin((1, 3), keepdim=True).clamp(max=0)
    high = tiles.amax((1, 3), keepdim=True).clamp(min=0)
    has_zeros = fields.get("zero_points")
    steps = (high - low) / (2 * largest + 1) if has_zeros else torch.maximum(high, -low) / largest
    scales = rounded_scales(steps, fields.get("b_scale_dtype", "f32"))
    tiles, result = tiles / scales.float(), {"b_scale": scales.squeeze((1, 3))}
    if has_zeros:
        zeros = (-largest - 1 - low / scales.float()).round().clamp(-largest - 1, largest)
        tiles, result["b_zero"] = tiles + zeros, zeros.to(torch.int8).squeeze((1, 3))
    return result | {
        "b": encode(tiles.view(-1, blocks(k, depth) * depth)[:n, :k].contiguous(), word)
    }


def outer_scales(weight: Tensor, word: str, fields: Fields, name: str) -> Tensor:
    """The operand's scales, for each row of the weight. Block scales then use their whole range."""
    largest = torch.maximum(weight.amax(-1), -weight.amin(-1)).float()
    shape = fields.get(f"{name}_shape", "n")
    if shape != "n":
        largest = largest.amax(-1 if shape == "group" else (), keepdim=True)
    room = largest_of("f8", weight.device) if fields.get("b_scale_dtype") == "f8" else 1
    steps = largest / largest_of(word, weight.device) / room
    return rounded_scales(steps, fields.get(f"{name}_dtype") or out_word(fields))


def quantize_weights(weight: Tensor, fields: Fields) -> Tensors:
    """From [n, k] or [groups, n, k], to tensors in that order. One expert at a time is widened."""
    word, result = b_word(fields), {}
    divisors = weight.new_ones(weight.shape[:-1], dtype=torch.float32)
    for name in weight_operands(fields):
        result[name] = outer_scales(weight, word, fields, name)
        divisors = divisors * result[name].float()
    halves = 2 if "gate" in fields and fields.get("gate_layout") != "interleaved" else 1
    matrices = zip(
        weight.reshape(-1, *weight.shape[-2:]), divisors.view(-1, weight.shape[-2], 1), strict=True
    )
    parts = [
        quantize_matrix(half, word, fields)
        for matrix, divisor in matrices
        for half in (matrix / divisor).contiguous().chunk(halves)
    ]
    for name in parts[0]:
        whole = join([part[name] for part in parts])
        result[name] = whole.view(*weight.shape[:-2], -1, whole.shape[-1])
    return result


def join(parts: list[Tensor]) -> Tensor:
    """As bytes, since not every type can be joined."""
    whole = torch.cat([part.contiguous().view(torch.uint8) for part in parts])
    return whole.view(parts[0].dtype)


def matches_checkpoint(layer: torch.nn.Module, fields: Fields) -> bool:
    """Whether the problem is block fp8, as in transformers' FP8Linear or FP8Experts."""
    block = tuple(layer.block_size or ())
    return (
        layer.activation_scheme == "dynamic"
        and fields.get("dtype") == fields.get("b_dtype", "f8") == "f8"
        and (fields.get("b_block"), fields.get("a_block")) == (block, (1, *block[1:]))
        and fields.get("b_scale_dtype", "f32") == "f32"
        and not weight_operands(fields)
    )


def checkpoint_weights(codes: Tensor, scales: Tensor) -> Tensors:
    """On gfx942 the same bits are worth half, and those of -0 are NaN."""
    dtype = dtype_on(codes.device, "f8")
    if dtype == codes.dtype:
        return {"b": codes, "b_scale": scales.float()}
    bits = codes.view(torch.uint8)
    return {"b": bits.masked_fill(bits == 0x80, 0).view(dtype), "b_scale": 2 * scales.float()}


def ready(tensors: Tensors, fields: Fields) -> Tensors:
    """From the order of a layer's weights, n first, to the operators' own."""
    factor = {name: tensors[name].mT for name in ("b", "b_scale", "b_zero") if name in tensors}
    if "b_packing" in fields:
        factor = pack(fields=spell(fields), **factor)
    elif fields.get("layout") == "rrr":
        factor = {name: tensor.contiguous() for name, tensor in factor.items()}
    return tensors | factor
