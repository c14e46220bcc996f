#!/usr/bin/env python3
"""tuning_peers.py triton|kernel-tuner BUILD MxNxK...: another tuner's time on bf16 `rcr` GEMMs.

Each runs with its default measurement and checks no result. Importing it and opening the device
are not counted. tuning_speed.py reads the line that is printed for each problem.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import Any

Shape = tuple[int, int, int]

SIGNATURE = "void kernel(gfxtune_args p) {"
# Kernel Tuner cannot pass a struct.
UNPACKED = """void kernel(const unsigned short *a, const unsigned short *b, unsigned short *out,
                          int m, int n, int k) {
    gfxtune_args p = {};
    p.a = a, p.b = b, p.c = p.out = out;
    p.m = m, p.n = p.ldc = n, p.k = p.lda = p.ldb = k, p.batch = 1, p.alpha = 1;"""
PARAMETERS = {"BM": [64, 128], "BN": [64, 128], "KB": [64], "WM": [2], "WN": [2], "STAGES": [3]}
PARAMETERS |= {"VB": [16], "SPLIT": [1], "block_size_x": [128]}


def report(candidates: int, seconds: float, compiling: float) -> None:
    print(
        json.dumps({"candidates": candidates, "seconds": seconds, "compiling": compiling}),
        flush=True,
    )


def time_triton(shapes: list[Shape]) -> None:
    import torch
    import triton
    from triton_gemm import gemm

    configs = [
        triton.Config({"BM": bm, "BN": bn, "BK": 64}, num_stages=stages, num_warps=4)
        for bm, bn, stages in product((32, 64, 128), (64, 128), (3, 4))
    ]
    tuned = triton.autotune(configs, key=["m", "n", "k"])(gemm)

    def time_problem(m: int, n: int, k: int) -> None:
        def grid(meta: dict[str, int]) -> tuple[int]:
            return (math.ceil(m / meta["BM"]) * math.ceil(n / meta["BN"]),)

        def now() -> float:
            torch.cuda.synchronize()
            return time.perf_counter()

        started = now()
        a, b, out = (
            torch.rand(size, dtype=torch.bfloat16, device="cuda") * 2 - 1
            for size in ((m, k), (n, k), (m, n))
        )
        filled = now()
        for config in configs:
            gemm[grid](a, b, out, m, n, k, **config.all_kwargs())
        compiled = now()
        tuned[grid](a, b, out, m, n, k)
        report(len(configs), now() - compiled + filled - started, compiled - filled)

    torch.rand(1, dtype=torch.bfloat16, device="cuda").mul(2).sub(1).item()
    for shape in shapes:
        time_problem(*shape)


def matrix_source(build: Path) -> str:
    command = [str(build / "tests/kernel_source"), "gpu/matrix.hip", "gemm m=8 n=8 k=8 dtype=bf16"]
    source = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    if source.count(SIGNATURE) != 1:
        raise SystemExit(f"matrix.hip no longer has {SIGNATURE}")
    return source.replace(SIGNATURE, UNPACKED)


def time_kernel_tuner(build: Path, shapes: list[Shape]) -> None:
    import kernel_tuner
    import numpy
    from kernel_tuner.backends.nvcuda import CudaFunctions

    source, generator = matrix_source(build), numpy.random.default_rng(123)

    def inputs(count: int) -> Any:
        """bf16 values of either sign, from 1/2 to 1 in size."""
        return generator.integers(0, 1 << 16, count, dtype=numpy.uint16) & 0x807F | 0x3F00

    def time_problem(m: int, n: int, k: int) -> None:
        arrays = [inputs(m * k), inputs(n * k), numpy.zeros(m * n, numpy.uint16)]
        started = time.perf_counter()
        results, _ = kernel_tuner.tune_kernel(
            "kernel",
            lambda _: source,
            lambda meta: math.ceil(m / meta["BM"]) * math.ceil(n / meta["BN"]),
            [*arrays, *map(numpy.int32, (m, n, k))],
            PARAMETERS,
            grid_div_x=[],
            smem_args={"size": 48 << 10},
            lang="NVCUDA",
            compiler_options=["--std=c++17", "--disable-warnings"],
            quiet=True,
        )
        seconds = time.perf_counter() - started
        compiling = sum(result["compile_time"] for result in results) / 1e3
        timed = sum(isinstance(result.get("time"), float) for result in results)
        report(timed, seconds - compiling, compiling)

    opened = CudaFunctions()
    for shape in shapes:
        time_problem(*shape)
    del opened


def main() -> None:
    peer, build, *words = sys.argv[1:]
    shapes = [(int(m), int(n), int(k)) for m, n, k in (word.split("x") for word in words)]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        if peer == "triton":
            time_triton(shapes)
        else:
            time_kernel_tuner(Path(build), shapes)


if __name__ == "__main__":
    main()
