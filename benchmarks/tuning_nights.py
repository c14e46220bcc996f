#!/usr/bin/env python3
"""Measures whether a stored time means the same every night, and in a program that uses it.

  nights  three nights of scripts/nightly on unchanged code, compared with each other
  bundle  the last night's bundle, called without pause, against its stored times

The sweep must be of bf16 `rcr` GEMMs. Other arguments go to `gfxtune run`.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

from tuning_tools import ROOT, Benchmark, main

DATABASE = "nightly/gfxtune.db"
NIGHTS = 3


def run_night(bench: Benchmark) -> None:
    started = time.perf_counter()
    done = subprocess.run(
        [ROOT / "scripts/nightly", bench.folder / "nightly", bench.sweep, *bench.flags],
        env=bench.environment() | {"GFXTUNE": str(bench.build / "bin/gfxtune")},
        capture_output=True,
        text=True,
    )
    if done.returncode not in (0, 1):
        raise RuntimeError(f"the night gave {done.returncode}: {done.stderr[-2000:]}")
    verdicts = [line for line in done.stderr.splitlines() if "regress" in line]
    print(f"{time.perf_counter() - started:.1f} s, status {done.returncode}", *verdicts, flush=True)


def nights(bench: Benchmark) -> None:
    shutil.rmtree(bench.folder / "nightly", ignore_errors=True)
    for _ in range(NIGHTS):
        run_night(bench)
    totals = [
        total
        for (total,) in bench.rows(
            DATABASE,
            "SELECT sum(count * time_us) FROM tunings JOIN workloads USING (problem) GROUP BY tag",
        )
    ]
    gaps = bench.rows(
        DATABASE,
        "SELECT problem, max(time_us) / min(time_us) - 1 AS gap, count(DISTINCT instance),"
        " group_concat(printf('%.2f', time_us), ' ') FROM tunings"
        " GROUP BY problem ORDER BY gap DESC",
    )
    for problem, gap, _, times in gaps[:5]:
        print(f"  {problem}: {times} us, {gap:.1%} apart")
    print(
        f"the weighted totals are {max(totals) / min(totals) - 1:.2%} apart, and a problem's times "
        f"at most {gaps[0][1]:.1%}; {sum(row[2] == 1 for row in gaps)} of {len(gaps)} problems "
        "kept their winner"
    )


def build_caller(bench: Benchmark) -> Path:
    folder, program = bench.folder / "bundle", bench.folder / "sustained"
    shutil.rmtree(folder, ignore_errors=True)
    database = bench.folder / DATABASE
    bench.call("bin/gfxtune", "export", "--db", database, "--format", "bundle", "-o", folder)
    cuda = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    rocm = os.environ.get("ROCM_PATH", "/opt/rocm")
    ((backend,),) = bench.rows(DATABASE, "SELECT DISTINCT backend FROM runs")
    runtime = {
        "cuda": [f"-I{cuda}/include", f"-L{cuda}/lib64/stubs", "-lcuda"],
        "hip": [f"-I{rocm}/include", f"-L{rocm}/lib", "-lamdhip64"],
        "cpu": [],
    }[backend]
    sources = [str(ROOT / "benchmarks/tuning_sustained.c"), str(folder / "gfxtune_bundle.c")]
    command = ["cc", "-O1", f"-I{folder}", *sources, *runtime, "-lm", "-o", str(program)]
    subprocess.run(command, check=True)
    return program


def bundle(bench: Benchmark) -> None:
    """$SHAPES limits it to so many problems, drawn by $SEED."""
    stored = bench.rows(
        DATABASE,
        "SELECT m, n, k, s.time_us FROM best_by_provider s JOIN gemm_best USING (problem)"
        " WHERE s.provider = 'gfxtune' ORDER BY m, n, k",
    )
    count = min(len(stored), int(os.environ.get("SHAPES", len(stored))))
    drawn = sorted(random.Random(int(os.environ.get("SEED", "1"))).sample(stored, count))
    lines = bench.call(build_caller(bench), *(size for row in drawn for size in row[:3]))
    ratios = []
    for (m, n, k, time_us), line in zip(drawn, lines.splitlines(), strict=True):
        plain, replayed = (float(word) / time_us for word in line.split())
        print(f"  {m}x{n}x{k}: stored {time_us:.2f} us, plain {plain:.3f}, replayed {replayed:.3f}")
        ratios.append((plain, replayed))
    ways = ("plain calls", "calls, the short ones in a graph,")
    for way, column in zip(ways, zip(*ratios, strict=True), strict=True):
        print(
            f"sustained {way} over the stored time: {geometric_mean(column):.3f}, from "
            f"{min(column):.3f} to {max(column):.3f}, on {count} problems"
        )


if __name__ == "__main__":
    sys.exit(main(__doc__, {"nights": nights, "bundle": bundle}))
