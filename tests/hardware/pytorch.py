#!/usr/bin/env python3
"""Checks seeded random problems of every operation against PyTorch in f64, on the CPU.

Quantized products are compared with the product of their dequantized factors.

Each case goes through `gfxtune profile --dump`, so an instance must first agree with gfxtune's own
reference, and its output then with PyTorch. Needs torch and numpy. $GFXTUNE names the program.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
import torch
from grouped_cases import draw_routing, expect_grouped
from torch.nn import functional

GFXTUNE = os.environ.get("GFXTUNE", "build/bin/gfxtune")
TYPES = ["f16", "i8", "f32", "bf16", "f8", "f64", "f16"]
OUTS = {"i8": ["i32", "i8", "f16"], "f8": ["bf16", "f8"], "f32": ["f32"]}
EPILOGUES = [
    "relu(acc+bias+d0)",
    "gelu(acc*d0*d1+bias)",
    "silu(acc)*d0-tanh(d1)",
    "min(max(gelu_tanh(acc/4+d0),-0.1),6)+sigmoid(bias)",
]
ROUNDOFF = {"f64": 2**-53, "f32": 2**-24, "f16": 2**-11, "bf16": 2**-8, "f8": 2**-4}
SMALLEST_STEP = {"f16": 2**-24, "f8": 2**-9, "i8": 1, "i32": 1}
# Of a sum, as a share of the sum of its terms' sizes.
SUM_ERROR = {"f64": 2e-15, "f32": 1e-6, "f16": 4e-6, "bf16": 4e-6, "f8": 1e-3, "i8": 0}
SUM_ERROR |= {"bf8": 1e-3, "f4": 1e-3}
SCHEMES = [
    "dtype=f8 a_block=1x128 b_block=128x128 out=bf16",
    "dtype=f16 b_dtype=i4 b_block=1x128 b_scale_dtype=f16 zero_points=1 out=f16",
    "dtype=f4 a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0 out=bf16",
    "dtype=bf16 b_dtype=f4 b_block=1x16 b_scale_dtype=f8 out=bf16",
    "dtype=f8 a_block=1x128 b_block=128x128 a_scale_layout=km out=f32",
    "dtype=bf16 b_dtype=i8 out=f32",
    "dtype=bf8 b_dtype=f8 a_block=3x40 b_block=5x24 a_scale_dtype=bf16 out=f32",
]

Fields = dict[str, Any]
Tensors = dict[str, Any]


def draw_gemm(rng: random.Random, turn: int) -> Fields:
    whole = rng.choice([1, 16])  # whole vectors reach the fastest families
    p: Fields = {name: whole * rng.randint(1, 200 // whole) for name in "mnk"}
    p |= {"layout": rng.choice(["rcr", "rcr", "rrr", "crr", "ccr", "rcc", "rrc", "crc", "ccc"])}
    p |= {"batch": rng.choice([1, 3]), "alpha": rng.choice([1, -2]), "beta": turn % 2}
    return p | rng.choice([{}, {"stride_b": 0}, {"lda": 208, "ldb": 224, "ldc": 240}])


def draw_quantized(rng: random.Random, turn: int) -> Fields:
    p: Fields = dict(word.split("=") for word in SCHEMES[turn % len(SCHEMES)].split())
    packings = ["none", "gfxtune"] + ([] if "zero_points" in p else ["aiter"])
    p |= {"b_packing": rng.choice(packings), "layout": "rcr", "batch": rng.choice([1, 1, 2])}
    n_step, k_step = (16, 64) if p["b_packing"] == "aiter" else rng.choice([(1, 2), (16, 128)])
    p |= {"m": rng.randint(1, 70), "n": n_step * rng.randint(1, 300 // n_step)}
    return p | {"k": k_step * rng.randint(1, 600 // k_step)}


def draw_grouped_gemm(rng: random.Random, turn: int) -> Fields:
    p = draw_quantized(rng, turn // 2)
    if turn % 2:
        p = {"m": p["m"], "n": p["n"], "k": p["k"], "dtype": rng.choice(["bf16", "f16", "f32"])}
    p.pop("batch", None)
    return p | {"n": 2 * p["n"], "layout": "rcr"} | draw_routing(rng)


def draw_sliding(rng: random.Random, axes: int, name: str, dilations: list[int]) -> Fields:
    p: Fields = {name: [rng.randint(1, 3) for _ in range(axes)], "n": rng.randint(1, 3)}
    p["stride"] = [rng.randint(1, 3) for _ in range(axes)]
    p["dilation"] = [rng.choice(dilations) for _ in range(axes)]
    p["size"] = [rng.randint(7, 6 + 24 // axes) for _ in range(axes)]
    for side in ("pad", "pad_end"):
        p[side] = [rng.randrange(taps + (name == "filter")) for taps in p[name]]
    return p | {"layout": rng.choice(["nhwc", "nchw"])}


def draw_conv(rng: random.Random, turn: int) -> Fields:
    p = draw_sliding(rng, 1 + (turn + turn // 3) % 3, "filter", [1, 1, 2, 3])
    groups, c, k = rng.choice([(1, 3, 21), (1, 32, 48), (2, 16, 16), (3, 5, 7), (16, 1, 1)])
    direction = ["fwd", "bwd_data", "bwd_weight"][turn % 3]
    return p | {"groups": groups, "c": groups * c, "k": groups * k, "direction": direction}


def draw_pool(rng: random.Random, turn: int) -> Fields:
    p = draw_sliding(rng, 1 + turn % 3, "window", [1] if turn % 2 else [1, 2])
    p |= {"c": rng.choice([7, 16, 40]), "ceil_mode": rng.randint(0, 1)}
    if turn % 5 == 3:
        p |= {"window": p["size"], "dilation": [1] * len(p["size"])}
        p["pad"] = p["pad_end"] = [0] * len(p["size"])
    if turn % 2:
        return p | {"mode": "avg", "count_pad": rng.randint(0, 1)}
    return p | {"mode": "max", "indices": int(turn % 8 != 6), "propagate_nan": rng.randint(0, 1)}


def draw_pool_backward(rng: random.Random, turn: int) -> Fields:
    return {k: v for k, v in draw_pool(rng, turn).items() if k not in ("indices", "propagate_nan")}


def draw_strides(rng: random.Random, extents: list[int]) -> list[int]:
    strides, step = [0] * len(extents), 1
    for axis in rng.sample(range(len(extents)), len(extents)):
        strides[axis] = step
        step = step * extents[axis] + rng.choice([0, 0, 0, 3])
    return strides


def draw_contraction(rng: random.Random, turn: int) -> Fields:
    sizes = rng.choice([[2, 3, 5, 7], [4, 8]])
    p: Fields = {name: rng.choices(sizes, k=rng.choice([2, 2, 3])) for name in "mnk"}
    for tensor, sides in {"a": "mk", "b": "nk", "c": "mn", "out": "mn"}.items():
        p[f"{tensor}_strides"] = draw_strides(rng, p[sides[0]] + p[sides[1]])
    return p | {"alpha": rng.choice([1, -2]), "beta": turn % 2}


DRAWS = {"conv": draw_conv, "pool": draw_pool, "gemm": draw_gemm, "contraction": draw_contraction}
DRAWS |= {"pool_backward": draw_pool_backward, "quantized": draw_quantized}  # the last is gemm
DRAWS |= {"grouped_gemm": draw_grouped_gemm}


def draw_case(rng: random.Random, op: str, turn: int) -> Fields:
    p = DRAWS[op](rng, turn)
    dtype = p.setdefault("dtype", TYPES[(turn + len(op)) % len(TYPES)])
    p.setdefault("out", rng.choice(OUTS.get(dtype, [dtype, dtype, "f32"])))
    if not op.startswith(("pool", "grouped")) and rng.random() < 0.5:
        p["epilogue"] = rng.choice(EPILOGUES)
        for name in ("bias", "d0", "d1"):
            if name in p["epilogue"]:
                p[f"{name}_shape"] = rng.choice(["scalar", "m", "n", "mn", "nm"])
                p[f"{name}_dtype"] = rng.choice(["f32", "f16", "bf16"])
    return p


def channels_first(p: Fields, tensor: Any) -> Any:
    return tensor.movedim(-1, 1) if p["layout"] == "nhwc" else tensor


def in_layout(p: Fields, tensor: Any) -> Any:
    return tensor.movedim(1, -1) if p["layout"] == "nhwc" else tensor


def padded(p: Fields, image: Any, value: float) -> Any:
    """PyTorch pads both ends alike, so the padding is done for it."""
    ends = zip(p["pad"][::-1], p["pad_end"][::-1], strict=True)
    return functional.pad(image, [amount for pair in ends for amount in pair], value=value)


def convolve(p: Fields, a: Any, b: Any) -> Any:
    def forward(image: Any, weight: Any) -> Any:
        function = getattr(functional, f"conv{len(p['size'])}d")
        sliding = {name: p[name] for name in ("stride", "dilation", "groups")}
        return function(padded(p, image, 0), weight, **sliding)

    a, b = channels_first(p, a), channels_first(p, b)
    if p["direction"] == "fwd":
        return in_layout(p, forward(a, b))
    for_data = p["direction"] == "bwd_data"
    image, weight = [p["n"], p["c"], *p["size"]], [p["k"], p["c"] // p["groups"], *p["filter"]]
    wanted = torch.zeros(image if for_data else weight, dtype=torch.float64, requires_grad=True)
    (forward(wanted, b) if for_data else forward(b, wanted)).backward(a)
    return in_layout(p, wanted.grad)


def multiply(op: str, p: Fields, a: Any, b: Any) -> Any:
    if op == "contraction":
        summed = list(range(-len(p["k"]), 0))
        return torch.tensordot(a, b, (summed, summed))
    return convolve(p, a, b) if op == "conv" else a @ b


def spread(op: str, p: Fields, operand: Any, shape: str, out: Any) -> Any:
    """An epilogue's operand, in a shape that broadcasts to the output's."""
    if shape == "scalar":
        return operand
    if shape in ("mn", "nm"):
        return operand.reshape(out.shape)
    along_n = [out.dim() - 1]
    if op == "contraction":
        along_n = list(range(len(p["m"]), out.dim()))
    elif p.get("direction") == "bwd_weight":
        along_n = list(range(1, out.dim()))
    elif p["layout"] == "nchw":
        along_n = [1]
    first = out.dim() - 2 if op == "gemm" else 0
    kept = [i for i in range(first, out.dim()) if (i in along_n) == (shape == "n")]
    return operand.reshape([out.shape[i] if i in kept else 1 for i in range(out.dim())])


def dequantize(p: Fields, t: Tensors) -> None:
    """Applies the zero points and scales in `t` to its factors."""

    def per_element(blocks: Any, name: str) -> Any:
        lines, depth = map(int, p[f"{name}_block"].split("x"))
        down, across = (lines, depth) if name == "a" else (depth, lines)
        whole = blocks.repeat_interleave(down, -2).repeat_interleave(across, -1)
        return whole[..., : t[name].shape[-2], : t[name].shape[-1]]

    if "b_zero" in t:
        t["b"] = t["b"] - per_element(t["b_zero"], "b")
    for name in "ab":
        if f"{name}_scale" in t:
            t[name] = t[name] * per_element(t[f"{name}_scale"], name)


def share_of_error(p: Fields) -> float:
    is_widened = "b_block" in p and p["dtype"] in ("f16", "bf16")
    return SUM_ERROR[p["dtype"]] + (ROUNDOFF[p["dtype"]] if is_widened else 0)


def expect_experts(p: Fields, t: Tensors) -> tuple[Any, Any]:
    tokens = {name: t[name] for name in ("a", "a_scale") if name in t}
    dequantize(p, tokens)
    return expect_grouped(p, t | tokens, share_of_error(p), ROUNDOFF[p["out"]])


def expect_product(op: str, p: Fields, t: Tensors) -> tuple[Any, Any]:
    """The output before it is rounded, and how far from it a kernel may be by then."""
    dequantize(p, t)
    alpha, addend = p.get("alpha", 1), p.get("beta", 0) * t.get("c", torch.zeros(()))
    acc = alpha * multiply(op, p, t["a"], t["b"]) + addend
    if p["out"] == "i32" and "epilogue" not in p:
        return acc, 0 * acc
    step = 8 * ROUNDOFF["f64" if p["dtype"] == "f64" else "f32"]
    slack = abs(alpha) * share_of_error(p) * multiply(op, p, t["a"].abs(), t["b"].abs())
    slack = slack + step * (acc.abs() + addend.abs())
    if "epilogue" not in p:
        return acc, slack
    names = {name: getattr(functional, name) for name in ("relu", "gelu", "silu", "sigmoid")}
    names |= {"tanh": torch.tanh, "gelu_tanh": lambda x: functional.gelu(x, approximate="tanh")}
    names |= {"min": lambda x, y: x.clamp(max=y), "max": lambda x, y: x.clamp(min=y)}
    for name in {"bias", "d0", "d1"} & t.keys():
        names[name] = spread(op, p, t[name], p[f"{name}_shape"], acc)
    # No epilogue of ours is steeper than this, and each is also an expression in Python.
    return eval(p["epilogue"], names | {"acc": acc}), 1.2 * slack + 8 * step * (1 + acc.abs())


def expect_pool(p: Fields, t: Tensors) -> tuple[Any, Any]:
    """Adds the expected indices to `t`."""
    image, axes = channels_first(p, t["a"]), len(p["size"])
    sliding = {"kernel_size": p["window"], "stride": p["stride"], "ceil_mode": bool(p["ceil_mode"])}
    # PyTorch would drop these windows too, had it done the padding itself.
    starts = zip(p["size"], p["pad"], p["stride"], strict=True)
    kept = (..., *(slice(-(-(size + pad) // stride)) for size, pad, stride in starts))
    if p["mode"] == "avg":
        average, ones = getattr(functional, f"avg_pool{axes}d"), torch.ones_like(image)
        share = average(padded(p, ones, p["count_pad"]), **sliding)
        out = in_layout(p, (average(padded(p, image, 0), **sliding) / share)[kept])
        return out, 32 * ROUNDOFF["f64" if p["dtype"] == "f64" else "f32"] * image.abs().max()
    # Finite stand-ins: -inf must beat the padding, and PyTorch would take the last NaN.
    ranked = image.nan_to_num(nan=1e300 if p["propagate_nan"] else -1e300, neginf=-1e300)
    out, where = getattr(functional, f"max_pool{axes}d")(
        padded(p, ranked, -math.inf), dilation=p["dilation"], return_indices=True, **sliding
    )
    places = padded(p, torch.arange(math.prod(p["size"])).reshape(p["size"]), -1).flatten()
    t["expected_indices"] = in_layout(p, places[where][kept])
    out = out.masked_fill(out == 1e300, math.nan).masked_fill(out == -1e300, -math.inf)
    return in_layout(p, out[kept]), 0


def expect_pool_gradient(p: Fields, t: Tensors) -> tuple[Any, Any]:
    def backward(gradient: Any) -> Any:
        image = torch.zeros([p["n"], p["c"], *p["size"]], dtype=torch.float64)
        if p["mode"] == "max":
            places, values = (channels_first(p, x).flatten(2) for x in (t["indices"], gradient))
            return in_layout(
                p, image.flatten(2).scatter_add(2, places.long(), values).view_as(image)
            )
        expect_pool(p, {"a": in_layout(p, image.requires_grad_())})[0].backward(gradient)
        return in_layout(p, image.grad)

    step = ROUNDOFF["f64" if p["dtype"] == "f64" else "f32"]
    return backward(t["a"]), 32 * step * backward(t["a"].abs())


def disagreement(op: str, p: Fields, folder: Path, fnuz: bool) -> str | None:
    t = {path.stem: torch.from_numpy(numpy.load(path)).double() for path in folder.glob("*.npy")}
    own = {
        "pool": expect_pool,
        "pool_backward": expect_pool_gradient,
        "grouped_gemm": expect_experts,
    }
    expected, slack = own[op](p, t) if op in own else expect_product(op, p, t)
    out = t["out"]
    if out.shape != expected.shape:
        return f"the output is {list(out.shape)}, not {list(expected.shape)}"
    if p.get("indices") and not torch.equal(t["indices"], t["expected_indices"].double()):
        return "the indices differ"
    most = 240 if fnuz else 448
    ranges = {"i8": (-128, 127), "i32": (-(2**31), 2**31 - 1), "f8": (-most, most)}
    ranges["f16"] = (-65520, 65520)  # from here on it is infinite
    if p["out"] in ranges:
        out, expected = out.clamp(*ranges[p["out"]]), expected.clamp(*ranges[p["out"]])
    allowed = slack + ROUNDOFF.get(p["out"], 0) * (expected.abs() + slack)
    allowed = allowed.nan_to_num(0, 0) + SMALLEST_STEP.get(p["out"], 0) / 2
    right = ((out - expected).abs() <= allowed) | (out == expected) | out.isnan() & expected.isnan()
    if right.all():
        return None
    at = tuple((~right).nonzero()[0].tolist())
    return f"{(~right).sum()} elements differ; out{list(at)} is {out[at]}, not {expected[at]}"


def gfxtune(*words: str) -> Any:
    command = [GFXTUNE, *words, "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"status {done.returncode}: {done.stderr.strip()} {done.stdout[:600]}")
    return json.loads(done.stdout)


def check_case(options: argparse.Namespace, number: int) -> str:
    if time.monotonic() > options.deadline:
        return "not started"
    rng = random.Random(f"{options.seed} {number}")
    op = options.ops[number % len(options.ops)]
    p = draw_case(rng, op, number // len(options.ops))
    op = "gemm" if op == "quantized" else op
    texts = {name: "x".join(map(str, v)) if isinstance(v, list) else v for name, v in p.items()}
    problem = [op, *(f"{name}={text}" for name, text in texts.items())]
    choice = [*problem, f"--backend={options.backend}", f"--providers={options.providers}"]
    names: list[str] = []
    try:
        listed = gfxtune("instances", *choice, f"--instances={options.instances}")
        names = [row["instance"] for row in listed if row["applies"]]
        if not names:
            return "no instance"
        # A family first, so that the small ones get their turn.
        family = rng.choice(sorted({name.split(".")[0] for name in names}))
        names = [name for name in names if name.split(".")[0] == family]
        names = rng.sample(names, min(options.draw, len(names)))
        with tempfile.TemporaryDirectory() as folder:
            # The integers are the inputs that hold NaNs and ties.
            init = "int" if p.get("mode") == "max" and rng.random() < 0.7 else "decimal"
            flags = [f"--instances={','.join(names)}", f"--init={init}", f"--dump={folder}"]
            rows = gfxtune("profile", *choice, *flags, "--cache=hot")
            failed = [str(row) for row in rows if row["verdict"] not in ("ok", "unsupported")]
            fault = "; ".join(failed) or disagreement(op, p, Path(folder), options.fnuz)
    except RuntimeError as error:
        fault = str(error)
    line = f"{number} {','.join(names)}: {' '.join(problem)}"
    print(f"FAILED {line}\n    {fault}" if fault else f"ok {line}", flush=True)
    return "failed" if fault else "agreed"


def main() -> int:
    formatter = argparse.ArgumentDefaultsHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    add = parser.add_argument
    add("--backend", default="auto", help="as for gfxtune")
    add("--providers", default="gfxtune", help="as for gfxtune")
    add("--instances", default="*", metavar="GLOB", help="those to draw from")
    add("--draw", type=int, default=1, help="instances a case; PyTorch checks the fastest")
    add("--cases", type=int, default=48, help="over all operations")
    add("--ops", nargs="+", default=list(DRAWS), choices=DRAWS, help="taken in turn")
    add("--seed", type=int, default=1, help="of the problems")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cases at a time")
    add("--seconds", type=float, default=math.inf, help="start no case after this long")
    add("--fnuz", action="store_true", help="the device's f8 is gfx942's")
    options = parser.parse_args()
    options.deadline = time.monotonic() + options.seconds
    torch.set_num_threads(1)
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda number: check_case(options, number), range(options.cases)))
    print(", ".join(f"{outcomes.count(kind)} {kind}" for kind in sorted(set(outcomes))))
    return int("failed" in outcomes or "agreed" not in outcomes)


if __name__ == "__main__":
    sys.exit(main())
