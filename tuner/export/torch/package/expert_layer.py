"""The operator `experts`: a whole layer of routed experts, from the router's ids and weights."""

import ctypes
import functools
from typing import Any

import torch
from torch import Tensor

from . import bundle
from .bundle import LIBRARY, Problem
from .operators import arranged, check_tensors, describe, device_of, number_of, outline, register
from .problems import DTYPES, OPERANDS, OPERATIONS, WORDS, Fields, out_word, parse, per_byte
from .shapes import Given, Slots
from .weights import input_scale

STAGES = ("up", "down")
EXTRAS = (*OPERANDS, "b_scale", "b_zero")
PARAMETERS = [
    "input",
    "ids",
    "weights",
    "up_b",
    "down_b",
    "up_fields",
    "down_fields",
    "first_group",
]
PARAMETERS += [f"{stage}_{name}" for stage in STAGES for name in EXTRAS]
DEFAULTS = {"up_fields": "gate=silu(g)*u", "down_fields": "weight=last", "first_group": 0}
ROWS = {
    "up": {"a_rows": "token", "out_rows": "sorted"},
    "down": {"a_rows": "sorted", "out_rows": "pair"},
}


def describe_stage(
    stage: str, text: str, source: Given, given: dict[str, Given]
) -> tuple[Fields, Slots, dict[str, Given]]:
    """`source` is the stage's input. Also gives the caller's tensors of this stage."""
    tokens, top_k = given["ids"].shape
    fields = ROWS[stage] | {"dtype": WORDS[source.dtype]} | parse("grouped_gemm", text)
    fields = {"out": WORDS[given["input"].dtype]} | fields | {"top_k": top_k}
    own = {name: given[f"{stage}_{name}"] for name in ("b", *EXTRAS) if f"{stage}_{name}" in given}
    a = source._replace(shape=(source.shape[0], source.shape[1] // per_byte(fields["dtype"])))
    pairs = Given((tokens * top_k,), (1,), torch.int32)
    return fields, describe("grouped_gemm", fields, own | {"a": a, "pairs": pairs}), own


def describe_layer(texts: tuple[str, str], given: dict[str, Given]) -> list[Any]:
    source, ids, weights = given["input"], given["ids"], given["weights"]
    reals = (torch.float32, torch.float16, torch.bfloat16)
    if len(source.shape) != 2 or len(ids.shape) != 2 or ids.shape[0] != source.shape[0]:
        raise ValueError("experts: the input must be [tokens, k] and the ids [tokens, top_k]")
    if source.dtype not in reals or ids.dtype not in (torch.int32, torch.int64):
        raise ValueError("experts: the input must be f32, f16 or bf16, and the ids i32 or i64")
    if weights.shape != ids.shape or weights.dtype not in reals:
        raise ValueError("experts: the weights must be f32, f16 or bf16, and shaped as the ids")
    up = describe_stage("up", texts[0], source, given)
    hidden = Given(up[1]["out"].shape, (), DTYPES[out_word(up[0])])
    return [up, describe_stage("down", texts[1], hidden, given)]


class Layer:
    """The bundle's struct for a layer, checked against the tensors."""

    def __init__(
        self,
        texts: tuple[str, str],
        first_group: int,
        device: torch.device,
        outlines: tuple[tuple[str, Given], ...],
    ) -> None:
        given = dict(outlines)
        self.problems: list[Problem] = []
        self.slots: Slots = {}
        for stage, (fields, slots, own) in zip(STAGES, describe_layer(texts, given), strict=True):
            self.problems.append(Problem("grouped_gemm", fields, device))
            made = (
                None if "d0" in own and fields.get("d0_shape") == "scalar" else input_scale(fields)
            )
            theirs = {
                name: slots[name] for name in ("b", *EXTRAS) if name in slots and name != made
            }
            check_tensors(self.problems[-1], own, theirs)
            self.slots |= {f"{stage}_{name}": slot for name, slot in theirs.items()}
        up, down = self.problems
        self.columns, self.dtype = down.fields["n"], DTYPES[out_word(down.fields)]
        dtypes = [number_of(WORDS[given[name].dtype]) for name in ("input", "weights")]
        has_long_ids = int(given["ids"].dtype == torch.int64)
        members = (up.struct, down.struct, *dtypes, has_long_ids, ctypes.c_int64(first_group))
        self.struct = ctypes.create_string_buffer(
            LIBRARY.gfxtune_torch_make_experts(None, *members)
        )
        LIBRARY.gfxtune_torch_make_experts(self.struct, *members)
        self.bundle, self.room = up.bundle, ctypes.c_size_t()
        status = LIBRARY.gfxtune_experts_workspace(
            self.bundle, self.struct, ctypes.byref(self.room)
        )
        bundle.check(status, f"{up} and {down}")

    def run(self, tensors: dict[str, Tensor]) -> Tensor:
        input = tensors["input"].contiguous()
        out = input.new_empty(len(input), self.columns, dtype=self.dtype)
        held = {name: arranged(tensors[name], slot) for name, slot in self.slots.items()}
        names = OPERATIONS["grouped_gemm"]["tensors"]
        buffers = [
            input.clone() if input.data_ptr() % 16 else input,
            tensors["ids"].contiguous(),
            tensors["weights"].contiguous(),
            out,
            *[held.get(f"{stage}_{name}") for stage in STAGES for name in names],
        ]
        status = bundle.launch(
            LIBRARY.gfxtune_run_experts,
            self.bundle,
            self.struct,
            bundle.pointers(buffers),
            device=input.device,
            workspace_bytes=self.room.value,
        )
        bundle.check(status, "experts")
        return out


plan_layer = functools.lru_cache(maxsize=1 << 12)(Layer)


def call(is_fake: bool, *arguments: Any) -> Tensor:
    named: dict[str, Any] = DEFAULTS | dict(zip(PARAMETERS, arguments, strict=False))
    texts = named["up_fields"], named["down_fields"]
    tensors = {name: value for name, value in named.items() if isinstance(value, Tensor)}
    input = tensors["input"]
    if is_fake or not input.numel():
        fields = describe_layer(texts, dict(outline(tensors)))[1][0]
        return input.new_empty(input.shape[0], fields["n"], dtype=DTYPES[out_word(fields)])
    return plan_layer(texts, named["first_group"], device_of(tensors), outline(tensors)).run(
        tensors
    )


register(
    "experts(Tensor input, Tensor ids, Tensor weights, Tensor up_b, Tensor down_b, "
    'str up_fields="{up_fields}", str down_fields="{down_fields}", int first_group=0, '.format(
        **DEFAULTS
    )
    + ", ".join(f"Tensor? {stage}_{name}=None" for stage in STAGES for name in EXTRAS)
    + ") -> Tensor",
    lambda *arguments: call(False, *arguments),
    lambda *arguments: call(True, *arguments),
)
