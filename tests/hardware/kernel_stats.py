#!/usr/bin/env python3
"""Compiles the AMD instances and prints what they use, for each arch and family.

Every GEMM instance is compiled for gfx942 bf16 rcr, and a pairwise sample elsewhere. It needs a
build with the tests, and llvm-objdump and llvm-readelf beside the clang that it uses.
"""

import argparse
import itertools
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ARCHS = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]
PROBLEMS = [
    # Between them these offer every instance: large and thin, and each width of load.
    "gemm m=8192 n=8192 k=8192 dtype=bf16",
    "gemm m=16 n=512 k=65536 dtype=bf16",
    "gemm m=16 n=512 k=65538 dtype=bf16",
    "gemm m=16 n=512 k=65537 dtype=bf16",
    "gemm m=16 n=2048 k=65536 dtype=bf16",
    "gemm m=128 n=512 k=65536",
    "conv n=8 c=3 k=128 size=224x224 filter=7x7 stride=2 dtype=f16",
    "conv n=2 c=64 k=64 size=8x8 filter=3x3 pad=1 dtype=f16",
    "conv n=8 c=64 k=64 groups=64 size=28x28 filter=3x3 dtype=f16",
    "contraction m=8x16 n=32x32 k=8x32 dtype=f16",
    "pool n=8 c=64 size=56x56 window=3x3 stride=2 pad=1 dtype=f16",
    "pool n=8 c=64 size=7x7 window=7x7 dtype=f16",
]


@dataclass
class Usage:
    registers: int
    shared_bytes: int
    spills: bool
    matrix_share: float | None


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def matrix_share(listing: str) -> float | None:
    """Of the loop in which matrix instructions are densest. A loop is a branch backwards."""
    lines = re.findall(r"^\s+(\w+).*// ([0-9A-F]+):(?:.*<kernel\+0x(\w+)>)?", listing, re.MULTILINE)
    start = int(lines[0][1], 16)
    place = {int(address, 16) - start: i for i, (_, address, _) in enumerate(lines)}
    loops = [
        [name for name, _, _ in lines[place[int(target, 16)] : end + 1]]
        for end, (_, _, target) in enumerate(lines)
        if target and place[int(target, 16)] <= end
    ]
    shares = [sum(n.startswith(("v_mfma", "v_wmma")) for n in loop) / len(loop) for loop in loops]
    return max(shares, default=0) or None


def usage_of(code: str, dynamic_shared: int, clang: str) -> Usage:
    notes = output_of(clang.replace("clang", "llvm-readelf"), "--notes", code)
    kernel = next(part for part in notes.split("\n  - ") if re.search(r"\.name: +kernel\n", part))
    figures = {key: int(value) for key, value in re.findall(r"\.(\w+): +(\d+)\n", kernel)}
    objdump = clang.replace("clang", "llvm-objdump")
    return Usage(
        figures["vgpr_count"],
        figures["group_segment_fixed_size"] + dynamic_shared,
        figures["private_segment_fixed_size"] > 0,
        matrix_share(output_of(objdump, "--disassemble-symbols=kernel", code)),
    )


def measure(arch: str, op: str, options: argparse.Namespace) -> dict[str, dict[str, Usage]]:
    count = "all" if (arch, op) == ("gfx942", "gemm") and not options.problem else "pairs"
    problems = [text for text in options.problem or PROBLEMS if text.split()[0] == op]
    program = options.build / "tests/compile_sample"
    families: dict[str, dict[str, Usage]] = defaultdict(dict)
    for line in output_of(program, arch, options.instances, count, *problems).splitlines():
        name, code, shared, _ = line.split("\t")
        family = families[name.split(".")[0]]
        if name not in family:
            family[name] = usage_of(code, int(shared), options.clang)
    return families


def span(values: list[int]) -> str:
    return f"{min(values)}-{max(values)}"


def row(arch: str, family: str, usages: list[Usage]) -> str:
    shares = [usage.matrix_share for usage in usages if usage.matrix_share]
    cells = [
        arch,
        family,
        len(usages),
        span([usage.registers for usage in usages]),
        span([round(usage.shared_bytes / 1024) for usage in usages]),
        sum(usage.spills for usage in usages),
        f"{statistics.median(shares):.0%}, {max(shares):.0%}" if shares else "",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archs", nargs="*", default=ARCHS, metavar="ARCH")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--clang", default=os.environ.get("GFXTUNE_CLANG", "clang-22"))
    parser.add_argument("--instances", default="*", metavar="GLOBS")
    parser.add_argument(
        "--problem", action="append", help="sample this one instead; may be repeated"
    )
    parser.add_argument("--op", action="append", help="only this operation; may be repeated")
    parser.add_argument("--each", action="store_true", help="a row for each instance")
    options = parser.parse_args()
    os.environ["GFXTUNE_CLANG"] = options.clang
    print("| arch | family | compiled | registers | LDS KiB | spill | matrix share: median, best |")
    print("| --- " * 7 + "|")
    ops = dict.fromkeys(text.split()[0] for text in options.problem or PROBLEMS)
    for arch, op in itertools.product(
        options.archs, [op for op in ops if op in (options.op or ops)]
    ):
        for family, members in sorted(measure(arch, op, options).items()):
            if not options.each:
                print(row(arch, family, list(members.values())), flush=True)
            for name, usage in members.items():
                if options.each:
                    print(row(arch, name, [usage]), flush=True)
                elif usage.spills:
                    print(f"{arch}: {name} spills", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"kernel_stats: {error}")
