"""The cases of grouped_gemm for pytorch.py: a loop over the groups, as a model would run it."""

import random
from typing import Any

import torch
from torch.nn import functional

Fields = dict[str, Any]
Tensors = dict[str, Any]


def draw_routing(rng: random.Random) -> Fields:
    groups = rng.choice([1, 3, 8, 40])
    p: Fields = {"groups": groups, "all_groups": groups * rng.choice([1, 1, 2])}
    p |= {"top_k": rng.randint(1, min(groups, 4)), "skew": rng.randint(0, 1)}
    p["a_rows"] = rng.choice(["sorted", "token", "pair"])
    p |= {"out_rows": rng.choice(["sorted", "pair"]), "weight": rng.choice(["none", "last"])}
    if rng.random() < 0.6:
        p |= {"gate": "silu(g)*(u+1)", "gate_layout": rng.choice(["halves", "interleaved"])}
        p["weight"] = rng.choice([p["weight"], "before_gate"])
    return p | rng.choice(
        [{}, {"epilogue": "acc*d0*d1+bias", "d0_shape": "m", "d1_shape": "group"}]
    )


def dequantized_weights(p: Fields, t: Tensors) -> Any:
    if "b_scale" not in t:
        return t["b"]
    columns, depth = map(int, p["b_block"].split("x"))
    halves = 2 if p.get("gate_layout") == "halves" else 1

    def per_element(blocks: Any) -> Any:
        blocks = blocks.repeat_interleave(depth, 1)[:, : p["k"]]
        parts = [half.repeat_interleave(columns, 2) for half in blocks.chunk(halves, 2)]
        return torch.cat([part[..., : p["n"] // halves] for part in parts], 2)

    zeros = per_element(t["b_zero"]) if "b_zero" in t else 0
    return (t["b"] - zeros) * per_element(t["b_scale"])


def expect_grouped(p: Fields, t: Tensors, share: float, gate_roundoff: float) -> tuple[Any, Any]:
    """A is dequantized already. A sum may be off by `share` of the sum of its terms' sizes."""
    weights, ends = dequantized_weights(p, t), t["ends"].long().tolist()
    expected, slack = t["out"].where(t["out"].isnan(), 0), torch.zeros_like(t["out"])
    for group, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        pairs = t["pairs"][start:end].long()
        rows = {"sorted": torch.arange(start, end), "pair": pairs, "token": pairs // p["top_k"]}
        a_rows = rows[p["a_rows"]]
        value = t["a"][a_rows] @ weights[group]
        error = share * t["a"][a_rows].abs() @ weights[group].abs()
        if "gate" in p:
            error = error + gate_roundoff * value.abs()
        if "epilogue" in p:  # whose factors are below 1
            value = value * t["d0"][a_rows, None] * t["d1"][group] + t["bias"][group]
        weight = t["weights"][pairs, None] if "weights" in t else 1
        value = value * (weight if p["weight"] == "before_gate" else 1)
        if "gate" in p:
            error = error + gate_roundoff * value.abs()
            g, u = split(p, value)
            g_error, u_error = split(p, error)
            value = functional.silu(g) * (u + 1)
            error = 1.1 * g_error * (u.abs() + 1 + u_error) + u_error * g.abs()
        out_rows = rows[p["out_rows"]]
        expected[out_rows] = value * (weight if p["weight"] == "last" else 1)
        slack[out_rows] = error + 2**-20 * (1 + value.abs())
    return expected, slack


def split(p: Fields, columns: Any) -> Any:
    if p["gate_layout"] == "halves":
        return columns.chunk(2, 1)
    return columns[:, 0::2], columns[:, 1::2]
