#!/usr/bin/env python3
"""Tunes each row of work, then times our stored winners against their rivals and prints a table.

A ratio is the rival's time over ours, from fresh samples, cold and interleaved. A vendor enters
its best verified algorithm. The floor is the larger of flops over the card's peak and bytes over
the speed of a device copy. The database is kept, so rows can be tuned apart and timed together.

The rows named drawn-* take their shapes from --seed; see drawn.py and drawn_convolutions.py.
Develop on some seeds, and publish another.
"""

import argparse
import json
import os
import shlex
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from drawn import Population, all_layers, quantized_layers
from drawn_convolutions import Conv, ConvPopulation
from einsum_peer import einsum_us
from tools import GFXTUNE, ROOT, Retimer, output_of

Fields = dict[str, Any]

# Dense T(FL)OP/s, from NVIDIA's data sheets of the SXM cards.
HOPPER_PEAKS = {"f64": 67, "f32": 67, "f16": 989, "bf16": 989, "f8": 1979, "i8": 1979}
PEAKS = {"NVIDIA H100 80GB HBM3": HOPPER_PEAKS, "NVIDIA H200": HOPPER_PEAKS}
EPILOGUE = " epilogue=silu(acc+bias)*d0"
VENDORS = {"cuda": "cublaslt", "hip": "hipblaslt,rocblas"}
BLOCK_FP8 = "dtype=f8 out=bf16 a_block=1x128 b_block=128x128"
FOUR_BITS = tuple(
    f"dtype=bf16 {weights} b_packing=gfxtune"
    for weights in (
        "b_dtype=i4 b_block=1x128 b_scale_dtype=bf16",
        "b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0",
        "b_dtype=f4 b_block=1x16 b_scale_dtype=f8",
    )
)
DENSE_MODELS = ("Qwen3-32B", "Meta-Llama-3.1-70B")
LARGE_COPY = "pool n=64 c=1024 size=64x64 window=1x1"


def described(problems: list[str]) -> list[Fields]:
    """Every field of each problem, with its canonical text as `problem`."""
    command = [GFXTUNE, "problems", "-", "--format", "json"]
    rows: list[Fields] = json.loads(output_of(*command, given=sweep_of(problems)))
    return rows


def sweep_of(problems: list[str]) -> str:
    entries = []
    for op, *words in map(str.split, problems):
        entries.append({"op": op} | dict(word.split("=", 1) for word in words))
    return json.dumps({"problems": entries})


def config(name: str, wanted: Callable[[Fields], bool] = lambda _: True) -> list[str]:
    listing = output_of(GFXTUNE, "problems", f"{ROOT}/configs/{name}.yaml", "--format", "json")
    return [row["problem"] for row in json.loads(listing) if wanted(row)]


def gemms(shapes: str, rest: str) -> list[str]:
    return ["gemm m={} n={} k={} ".format(*shape.split("x")) + rest for shape in shapes.split()]


@dataclass
class Row:
    work: str
    problems: list[str]
    against: str = "the vendor"  # or "unfused", "a copy", "torch.einsum"
    backend: str = "auto"
    # The problem that the vendor is given in place of ours.
    vendor_problem: Callable[[str], str] = str


def canonical(problem: str) -> str:
    return str(described([problem])[0]["problem"])


def without_epilogue(problem: str) -> str:
    return problem.replace(EPILOGUE, "")


def as_cublaslt_takes_block_fp8(problem: str) -> str:
    """It needs m rounded up to 4, and A's scales with m contiguous."""
    fields = described([problem])[0]
    sizes = f"m={-(-fields['m'] // 4) * 4} n={fields['n']} k={fields['k']}"
    return f"gemm {sizes} {BLOCK_FP8} a_scale_layout=km"


def in_bf16(problem: str) -> str:
    return "gemm m={m} n={n} k={k} dtype=bf16".format(**described([problem])[0])


def drawn_rows(seed: int, count: int) -> dict[str, Row]:
    def bf16(fewest: int, most: int, with_gradients: bool = False) -> list[str]:
        population = Population(all_layers(), fewest, most, ("dtype=bf16",), with_gradients)
        return population.draw(seed, count)

    def fp8(fewest: int, most: int) -> Row:
        # cuBLASLt takes B's scales only in fours along k.
        layers = [one for one in quantized_layers(*DENSE_MODELS, "DeepSeek-R1") if one.k % 512 == 0]
        problems = Population(layers, fewest, most, (BLOCK_FP8,)).draw(seed, count)
        work = f"block fp8, m from {fewest} to {most}"
        return Row(work, problems, vendor_problem=as_cublaslt_takes_block_fp8)

    def four_bits(fewest: int, most: int) -> Row:
        problems = Population(quantized_layers(*DENSE_MODELS), fewest, most, FOUR_BITS)
        work = f"int4, MXFP4 and NVFP4 weights against bf16, m from {fewest} to {most}"
        return Row(work, problems.draw(seed, count), vendor_problem=in_bf16)

    return {
        "drawn-thin": Row("bf16 layers, m to 128", bf16(1, 128)),
        "drawn-middle": Row("bf16 layers, m from 129 to 1024", bf16(129, 1024)),
        "drawn-tall": Row(
            "bf16 layers, m from 1025 to 8192, and training's two gradients",
            bf16(1025, 8192, with_gradients=True),
        ),
        "drawn-fp8-thin": fp8(1, 128),
        "drawn-fp8-tall": fp8(129, 8192),
        "drawn-4-bit-thin": four_bits(1, 16),
        "drawn-4-bit-middle": four_bits(17, 128),
        "drawn-4-bit-tall": four_bits(129, 8192),
    }


def drawn_conv_rows(seed: int, count: int) -> dict[str, Row]:
    def is_dense(layer: Conv) -> bool:
        return layer.groups == 1

    every_direction = ("fwd", "bwd_data", "bwd_weight")
    populations = {
        "forward": ("forward NHWC, two and three axes", ConvPopulation(is_dense, ("fwd",))),
        "data": ("`bwd_data`", ConvPopulation(is_dense, ("bwd_data",))),
        "weight": ("`bwd_weight`", ConvPopulation(is_dense, ("bwd_weight",))),
        "nchw": ("NCHW, all directions", ConvPopulation(lambda _: True, every_direction, "nchw")),
        "grouped": (
            "grouped and depthwise, all directions",
            ConvPopulation(lambda layer: not is_dense(layer), every_direction),
        ),
    }
    return {
        f"drawn-conv-{name}": Row(work, population.draw(seed, count))
        for name, (work, population) in populations.items()
    }


def listed_rows() -> dict[str, Row]:
    layers = config("llm-layers")

    def server(dtype: str) -> list[str]:
        return config("inference-server", lambda row: row["dtype"] == dtype)

    pools = [
        f"pool layout={layout} {rest}"
        for layout in ("nhwc", "nchw")
        for rest in (
            "n=256 c=64 size=112x112 window=3 stride=2 pad=1 dtype=f16",
            "n=256 c=64 size=112x112 window=3 stride=2 pad=1 dtype=f16 mode=avg",
            "n=32 c=64 size=224x224 window=2 stride=2 dtype=f32",
            "n=256 c=256 size=28x28 window=3 pad=1 dtype=bf16 mode=avg",
            "n=1024 c=2048 size=7x7 window=7 dtype=f16 mode=avg",
        )
    ]
    squares = " ".join(f"{size}x{size}x{size}" for size in (256, 512, 1024, 2048))
    thin = " ".join(f"{m}x2048x2048" for m in (1, 4, 16, 64))
    return {
        "thin": Row("llm-layers, m up to 128", config("llm-layers", lambda row: row["m"] <= 128)),
        "tall": Row("llm-layers, m from 256", config("llm-layers", lambda row: row["m"] >= 256)),
        "f16": Row("inference-server, f16 to f16 and to f32", server("f16")),
        "8-bit": Row(
            "the same in i8; llm-layers in f8",
            server("i8") + [problem.replace("bf16", "f8") for problem in layers],
        ),
        "wide": Row(
            "the same in f32; 8192^3 in f64", server("f32") + gemms("8192x8192x8192", "dtype=f64")
        ),
        "unaligned": Row("unaligned bf16", gemms("1024x50257x768 4095x4097x4099", "dtype=bf16")),
        "ragged": Row("ragged bf16", gemms("197x2304x768 1000x3000x776", "dtype=bf16")),
        "epilogue": Row(
            "`silu(acc + bias) * d0` on llm-layers",
            [problem + EPILOGUE for problem in layers],
            "unfused",
            vendor_problem=without_epilogue,
        ),
        "conv": Row("ResNet-50 convolutions", config("resnet50", lambda row: row["op"] == "conv")),
        "pool": Row("pooling of inputs over 100 MB", pools, "a copy"),
        "pool-backward": Row(
            "the gradients of the same",
            [problem.replace("pool", "pool_backward", 1) for problem in pools],
            "a copy",
        ),
        "contraction": Row("contraction", config("contraction"), "torch.einsum"),
        "cpu": Row(
            "CPU f32, 256^3 to 2048^3 and m = 1 to 64",
            gemms(f"{squares} {thin}", "layout=rcr") + gemms(f"{squares} {thin}", "layout=rrr"),
            backend="cpu",
        ),
    }


def gpu_backend() -> str:
    devices = json.loads(output_of(GFXTUNE, "devices", "--format", "json"))
    return next(str(one["backend"]) for one in devices if one["usable"])


def run_tuner(problems: list[str], options: list[str]) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as sweep:
        print(sweep_of(problems), file=sweep, flush=True)
        command = [GFXTUNE, "run", sweep.name, *options]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def tune(rows: list[Row], options: list[str]) -> None:
    """In one run, so that compiling overlaps with measuring. Then the vendor's other problems."""
    problems = [problem for row in rows for problem in row.problems]
    run_tuner(problems, options)
    for_vendor = {row.vendor_problem(problem) for row in rows for problem in row.problems}
    if others := sorted(for_vendor - set(problems)):
        run_tuner(others, [*options, "--providers", VENDORS[gpu_backend()]])


@dataclass
class Match:
    rival: str
    ours_us: float
    rival_us: float
    floor_us: float | None


class Judge:
    def __init__(self, database: Path, backend: str, retimer: Retimer) -> None:
        self.connection = sqlite3.connect(database)
        self.connection.row_factory = sqlite3.Row
        self.on_cpu, self.retimer = backend == "cpu", retimer
        self.copy_gbps = 0.0
        if not self.on_cpu:
            self.copy_gbps = 2 * 2**30 / retimer.times(LARGE_COPY, ["copy"])[0] / 1e3

    def winner(self, problem: str, ours: bool) -> Any:
        rows = self.connection.execute(
            "SELECT * FROM best_by_provider b WHERE problem = ? AND (provider = 'gfxtune') = ?"
            " AND (SELECT backend = 'cpu' FROM runs r WHERE r.run_id = b.run_id) = ?"
            " ORDER BY time_us",
            (problem, ours, self.on_cpu),
        ).fetchall()
        if len({row["device_name"] for row in rows}) != 1:
            side = "our" if ours else "a vendor's"
            sys.exit(f"{problem} needs {side} verified time, from exactly one kind of device")
        return rows[0]

    def floor_us(self, ours: Any, dtype: str) -> float | None:
        peak = PEAKS.get(ours["device_name"], {}).get(dtype)
        if not peak:
            return None
        return float(ours["time_us"] * max(ours["tflops"] / peak, ours["gbps"] / self.copy_gbps))

    def hold(self, fields: Fields, row: Row) -> Match:
        problem, against = fields["problem"], row.against
        ours = self.winner(problem, ours=True)
        entries, floor = [f"gfxtune:{ours['instance']}"], self.floor_us(ours, fields["dtype"])
        if against == "torch.einsum":
            turns = [
                (self.retimer.times(problem, entries)[0], einsum_us(fields, ours["time_us"]))
                for _ in range(3)
            ]
            return Match(against, median(t[0] for t in turns), median(t[1] for t in turns), floor)
        if against == "a copy":
            entries.append("copy")
        else:
            theirs = canonical(row.vendor_problem(problem))
            vendor = self.winner(theirs, ours=False)
            unfused = against == "unfused"
            suffix = f":{theirs}" if unfused else f"@{theirs}" if theirs != problem else ""
            entries.append(f"{vendor['provider']}:{vendor['instance']}{suffix}")
            against = vendor["provider"] + unfused * ", then one element-wise kernel"
        ours_us, rival_us = self.retimer.times(problem, entries)
        return Match(against, ours_us, rival_us, floor)


def summary(row: Row, judge: Judge) -> str:
    matches = []
    for fields in described(row.problems):
        match = judge.hold(fields, row)
        matches.append(match)
        times = f"{match.ours_us:.2f} us, against {match.rival_us:.2f}"
        print(f"{fields['problem']}: {times}", file=sys.stderr)
    ratios = [match.rival_us / match.ours_us for match in matches]
    shares = [match.floor_us / match.ours_us for match in matches if match.floor_us]
    share = f"{geometric_mean(shares):.0%}" if shares else "-"
    return (
        f"| {row.work} | {len(ratios)} | {matches[0].rival} | {geometric_mean(ratios):.3f} "
        f"| {min(ratios):.3f} | {share} |"
    )


def give_openblas_its_best_kernels() -> None:
    """Its fallback on a new processor, or an inherited choice of kernels, would flatter us."""
    words = Path("/proc/cpuinfo").read_text().split()
    if "avx512vl" in words:
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"
    elif "avx2" in words:
        os.environ["OPENBLAS_CORETYPE"] = "Zen" if "AuthenticAMD" in words else "Haswell"


def main() -> None:
    give_openblas_its_best_kernels()
    names = [*drawn_rows(0, 0), *drawn_conv_rows(0, 0), *(listed := listed_rows())]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["tune", "time", "both"])
    parser.add_argument("rows", nargs="*", help=f"all, unless some of: {', '.join(names)}")
    parser.add_argument("--db", type=Path, default=Path("vendor-table.db"))
    parser.add_argument("--seed", type=int, default=1, help="of the drawn rows")
    parser.add_argument("--count", type=int, default=20, help="problems in each drawn row")
    parser.add_argument("--run-options", default="", help="for gfxtune run, as in ='--try all'")
    given = parser.parse_args()
    rows = drawn_rows(given.seed, given.count) | drawn_conv_rows(given.seed, given.count) | listed
    if unknown := set(given.rows) - set(rows):
        parser.error(f"there is no row {', '.join(sorted(unknown))}")
    chosen = [rows[name] for name in given.rows or rows]
    backends = dict.fromkeys(row.backend for row in chosen)
    for backend in backends if given.step != "time" else []:
        options = ["--db", str(given.db), "--backend", backend, *shlex.split(given.run_options)]
        tune([row for row in chosen if row.backend == backend], options)
    if given.step == "tune":
        return
    print("| work | problems | against | geometric mean | worst | share of floor |")
    print("| --- " * 6 + "|", flush=True)
    for backend in backends:
        with Retimer(backend) as retimer:
            judge = Judge(given.db, backend, retimer)
            for row in (row for row in chosen if row.backend == backend):
                print(summary(row, judge), flush=True)


if __name__ == "__main__":
    main()
