#!/usr/bin/env python3
"""How many of AITER's tuned GEMM winners have a tile, depth and split of k that we also offer.

It reads the tables under a checkout's aiter/configs, and needs no GPU. A winner counts if its
kernel's name states a tile. AITER's assembly kernels state no depth, so any depth matches them.
"""

import argparse
import csv
import io
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tools import GFXTUNE, output_of

ARCHS = ["gfx942", "gfx950"]
# A word in a table's file name, with our fields for its rows and the bytes of an element.
KINDS = {
    "a8w8_blockscale": ("dtype=f8 a_block=1x128 b_block=128x128", 1),
    "a8w8": ("dtype=f8", 1),
    "bf16": ("dtype=bf16", 2),
}
# So deep that every split of k can run it.
PROBLEM = "gemm m=4096 n=4096 k=65536 layout=rcr"


class Tiling(NamedTuple):
    rows: int
    columns: int
    k_bytes: int | None
    split: int


def tiling_of(row: dict[str, str], element_bytes: int) -> Tiling | None:
    name = row.get("kernelName") or ""
    split = int(float(row.get("splitK") or 0))
    # Composable Kernel's names start with their type, and its splits are powers of two.
    split = 2**split if name.startswith(("a8w8", "bf16")) else max(split, 1)
    # Scale blocks and CK-Tile's flags look like tiles too, and threads may come first.
    name = re.sub(r"_1x128x128(?=_\d)|(\dx){9}\d", "", name)
    if found := re.search(r"_t?(?:\d+x)?(\d+)x(\d+)x(\d+)_", name):
        return Tiling(int(found[1]), int(found[2]), int(found[3]) * element_bytes, split)
    found = re.search(r"_(\d+)x(\d+)", name)
    return Tiling(int(found[1]), int(found[2]), None, split) if found else None


def winners(tables: Path) -> Iterator[tuple[str, str, Tiling]]:
    for path in sorted(tables.rglob("*_tuned_*gemm*.csv")):
        kind = next((word for word in KINDS if word in path.name), None)
        with path.open(newline="") as file:
            for row in csv.DictReader(file):
                if kind and row.get("gfx") in ARCHS and (found := tiling_of(row, KINDS[kind][1])):
                    yield row["gfx"], kind, found


def offered(arch: str, fields: str) -> tuple[int, set[Tiling]]:
    """The number of instances that can run the problem, and the matrix cores' tilings."""
    options = f"--arch {arch} --providers gfxtune --format csv {PROBLEM} {fields}"
    rows = csv.DictReader(io.StringIO(output_of(GFXTUNE, "instances", *options.split())))
    names = [row["instance"] for row in rows if row["applies"] == "true"]
    tilings = set()
    for name in names:
        values = {key: int(value) for key, value in re.findall(r"\.([A-Z_]+)(\d+)", name)}
        if "KB" in values:
            for depth in (values["KB"], None):
                tilings.add(Tiling(values["BM"], values["BN"], depth, values["SPLIT"]))
    return len(names), tilings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="aiter/configs of a checkout of ROCm/aiter")
    parser.add_argument("--missing", type=int, default=0, help="list this many that we lack")
    options = parser.parse_args()
    groups: dict[tuple[str, str], Counter[Tiling]] = defaultdict(Counter)
    for arch, kind, tiling in winners(options.tables):
        groups[arch, kind][tiling] += 1
    if not groups:
        sys.exit(f"aiter_tiles: {options.tables} holds no tuned GEMM table")
    print("| arch | tables | winners | offered | our instances |\n" + "| --- " * 5 + "|")
    for (arch, kind), counts in sorted(groups.items()):
        instances, ours = offered(arch, KINDS[kind][0])
        missing = Counter({key: count for key, count in counts.items() if key not in ours})
        share = 1 - missing.total() / counts.total()
        print(f"| {arch} | {kind} | {counts.total()} | {share:.1%} | {instances} |", flush=True)
        for tiling, count in missing.most_common(options.missing):
            print(f"  {count} of {tiling}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"aiter_tiles: {error}")
