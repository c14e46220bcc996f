#!/usr/bin/env python3
"""Tunes drawn expert layers, then times our winners against torch._grouped_mm or the floor.

A ratio is the rival's time over ours. In bf16 both sides get sorted rows and the same routing, and
a layer gives one of its two products. A quantized layer runs both, as a server does, and each has a
floor: its live weights over the speed of a copy, plus 2 us, or its flops over the card's nominal
peak if that is larger. expert_layers.py says how layers are drawn.
"""

import argparse
import shlex
import struct
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from expert_layers import BF16, BLOCK_FP8, INT4, MXFP4, Scheme, draw_layers
from tools import GFXTUNE, Retimer, output_of
from torch_timing import call_us, launches_for
from vendor_table import PEAKS, Fields, Judge, described, run_tuner

LAUNCH_US = 2
MOST_ROTATED_BYTES = 16 << 30  # as for our own launches
ROUTING = ("m", "groups", "top_k", "all_groups", "skew")
BITS = {"f32": 32, "bf16": 16, "f8": 8, "e8m0": 8, "f4": 4, "i4": 4}


@dataclass(frozen=True)
class Row:
    work: str
    fewest_tokens: int
    most_tokens: int
    schemes: tuple[Scheme, ...]

    @property
    def has_peer(self) -> bool:
        return self.schemes == (BF16,)

    def draw(self, seed: int, count: int) -> list[list[str]]:
        """The products of each of its problems."""
        layers = draw_layers(seed, count, self.fewest_tokens, self.most_tokens, self.schemes)
        if self.has_peer:
            return [[one.products(as_served=False)[i % 2]] for i, one in enumerate(layers)]
        return [list(one.products()) for one in layers]


ROWS = {
    "bf16-thin": Row("bf16", 1, 256, (BF16,)),
    "bf16-tall": Row("bf16", 257, 8192, (BF16,)),
    "fp8-thin": Row("block fp8", 1, 256, (BLOCK_FP8,)),
    "4-bit-thin": Row("MXFP4 and int4 weights", 1, 256, (MXFP4, INT4)),
    "fp8-tall": Row("block fp8", 257, 8192, (BLOCK_FP8,)),
}


def timed_ends(fields: Fields) -> list[int]:
    return ends_of(fields["groups"], *(f"{name}={fields[name]}" for name in ROUTING))


@cache
def ends_of(groups: int, *routing: str) -> list[int]:
    """The routing does not depend on n or k, so a tiny product on the CPU has the same."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--backend=cpu", "--instances=*portable*NR8*", "--cache=hot", "--load=burst"]
        problem = ["grouped_gemm", "n=1", "k=1", *routing]
        output_of(GFXTUNE, "profile", *problem, *options, f"--dump={folder}")
        data = Path(folder, "ends.npy").read_bytes()
    return list(struct.unpack(f"{groups}i", data[-4 * groups :]))


def grouped_mm_us(fields: Fields, ends: list[int], expected_us: float) -> float:
    import torch

    def uniform(*shape: int) -> Any:
        return torch.empty(shape, dtype=torch.bfloat16, device="cuda").uniform_(-1, 1)

    groups, n, k = fields["groups"], fields["n"], fields["k"]
    count = min(launches_for(expected_us), 1 + MOST_ROTATED_BYTES // (2 * groups * n * k))
    offsets = torch.tensor(ends, dtype=torch.int32, device="cuda")
    sets = [(uniform(ends[-1], k), uniform(groups, n, k).transpose(1, 2)) for _ in range(count)]
    time_us = call_us(lambda a, b: torch._grouped_mm(a, b, offs=offsets), sets)
    del sets
    torch.cuda.empty_cache()
    return time_us


def floor_us(fields: Fields, ends: list[int], copy_gbps: float, peak_tflops: float) -> float:
    columns, depth = map(int, fields["b_block"].split("x"))
    bits = BITS[fields["b_dtype"]] + BITS[fields["b_scale_dtype"]] / (columns * depth)
    live = sum(end > start for start, end in pairwise([0, *ends]))
    weights = fields["n"] * fields["k"]
    reading_us = live * weights * bits / 8 / copy_gbps / 1e3 + LAUNCH_US
    return float(max(reading_us, 2 * ends[-1] * weights / peak_tflops / 1e6))


def times_of(fields: Fields, row: Row, judge: Judge) -> tuple[float, float]:
    """Ours, and the rival's."""
    problem, ends = fields["problem"], timed_ends(fields)
    ours = judge.winner(problem, ours=True)
    entry = [f"gfxtune:{ours['instance']}"]
    if row.has_peer:
        turns = [
            (judge.retimer.times(problem, entry)[0], grouped_mm_us(fields, ends, ours["time_us"]))
            for _ in range(2)
        ]
        our_us, rival_us = (median(side) for side in zip(*turns, strict=True))
    else:
        our_us = judge.retimer.times(problem, entry)[0]
        peak = PEAKS[ours["device_name"]][fields["dtype"]]
        rival_us = floor_us(fields, ends, judge.copy_gbps, peak)
    print(f"{problem}: {entry[0]} {our_us:.2f} us, against {rival_us:.2f}", file=sys.stderr)
    return our_us, rival_us


def summary(row: Row, problems: list[list[str]], judge: Judge) -> str:
    ratios = []
    for products in problems:
        ours, rivals = zip(*(times_of(one, row, judge) for one in described(products)), strict=True)
        ratios.append(sum(rivals) / sum(ours))
    return (
        f"| {row.work} | {row.fewest_tokens} to {row.most_tokens} "
        f"| {'torch._grouped_mm' if row.has_peer else 'the floor'} "
        f"| {geometric_mean(ratios):.3f} | {min(ratios):.3f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["tune", "time", "both"])
    parser.add_argument("rows", nargs="*", help=f"all, unless some of: {', '.join(ROWS)}")
    parser.add_argument("--db", type=Path, default=Path("experts.db"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20, help="problems in each row")
    parser.add_argument("--run-options", default="", help="for gfxtune run, as in ='--try all'")
    given = parser.parse_args()
    if unknown := set(given.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(sorted(unknown))}")
    drawn = {ROWS[name]: ROWS[name].draw(given.seed, given.count) for name in given.rows or ROWS}
    problems = [one for row in drawn.values() for products in row for one in products]
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.map(timed_ends, described(problems) if given.step != "tune" else [])
        if given.step != "time":
            options = ["--db", str(given.db), "--providers", "gfxtune"]
            run_tuner(problems, options + shlex.split(given.run_options))
    if given.step == "tune":
        return
    print("| work | tokens | against | geometric mean | worst |")
    print("| --- " * 5 + "|", flush=True)
    with Retimer() as retimer:
        judge = Judge(given.db, "auto", retimer)
        for row, problems_of_row in drawn.items():
            print(summary(row, problems_of_row, judge), flush=True)


if __name__ == "__main__":
    main()
