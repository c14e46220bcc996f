#!/usr/bin/env python3
"""Measures how fast, and in how much memory, gfxtune reads a large log.

usage: log_speed.py [MEGABYTES]

Each log (1000 MB unless told) is written to a temporary file, with a rank and a time on every line,
and new addresses in every trace.
The peer is `grep -c` on the same file. $GFXTUNE names the program; measure an optimised build.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

GFXTUNE = os.environ.get("GFXTUNE", "build/bin/gfxtune")


def hipblaslt_call(tokens: int) -> str:
    return (
        f"hipblaslt-bench --api_method c -m 5120 -n {tokens} -k 3200 --lda 3200 --ldb 3200 "
        "--ldc 5120 --ldd 5120 --stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0 "
        "--alpha 1.000000 --beta 0.000000 --transA T --transB N --batch_count 1 --a_type bf16_r "
        "--b_type bf16_r --c_type bf16_r --d_type bf16_r --scale_type f32_r --compute_type f32_r"
    )


def miopen_call(images: int) -> str:
    return (
        f"MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver convfp16 -n {images} -c 64 "
        "-H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1 -u 1 -v 1 -l 1 -j 1 -m conv -g 1 -F 1 -t 1"
    )


def cublaslt_trace(tokens: int) -> str:
    def matrix(name: str, rows: int, columns: int) -> str:
        return f"{name}=@ {name}desc=[type=R_16BF rows={rows} cols={columns} ld={rows}]"

    return (
        f"[cublasLt][7][Trace][cublasLtMatmul] {matrix('A', 3200, 5120)} "
        f"{matrix('B', 3200, tokens)} {matrix('C', 5120, tokens)} {matrix('D', 5120, tokens)} "
        "computeDesc=[computeType=COMPUTE_32F scaleType=R_32F transa=OP_T] algo=[algoId=66] "
        "workSpace=@ workSpaceSizeInBytes=1048576 beta=0 outOfPlace=0 stream=0X0"
    )


def aiter_miss(tokens: int) -> str:
    return (
        f"[aiter] shape is M:{tokens}, N:5120, K:3200, q_dtype_w:torch.int8, not found tuned "
        "config in /tmp/a8w8_tuned_gemm.csv, will use default config!"
    )


def mostly_other_output(number: int) -> str:
    return hipblaslt_call(number) if number % 50 == 0 else f"step {number}: loss 0.{number}"


LOGS: list[tuple[str, Callable[[int], str], int]] = [
    ("hipblaslt-bench", hipblaslt_call, 20000),
    ("MIOpenDriver", miopen_call, 2000),
    ("cuBLASLt trace", cublaslt_trace, 20000),
    ("AITER misses", aiter_miss, 20000),
    ("mostly other output", mostly_other_output, 20000),
]


def write_log(path: Path, line_of: Callable[[int], str], kinds: int, size: int) -> None:
    lines = [line_of(number + 1) for number in range(kinds)]
    generator = random.Random(1)
    step = 0
    with path.open("w") as file:
        while file.tell() < size:
            for line in generator.choices(lines, k=1000):
                step += 1
                text = line.replace("@", f"0X7F{step:08X}00")
                file.write(f"[rank{step % 8}] {step * 1e-4:.4f} {text}\n")


def measure(command: list[str]) -> tuple[float, float, int]:
    """CPU seconds, which a busy machine does not stretch; peak megabytes; lines of output."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        lines = sum(1 for _ in child.stdout or [])
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, lines


def main() -> None:
    size = int(sys.argv[1] if len(sys.argv) > 1 else 1000) * 10**6
    print(f"{'log':20} {'problems':>8} {'MB/s':>6} {'peak MB':>8} {'time over grep':>15}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.log")
        for name, line_of, kinds in LOGS:
            write_log(path, line_of, kinds, size)
            peer, _, _ = measure(["grep", "-ciE", "t-bench|MIOpenDriver|Trace|shape is", str(path)])
            seconds, peak, lines = measure([GFXTUNE, "problems", str(path)])
            rate = path.stat().st_size / 1e6 / seconds
            print(
                f"{name:20} {lines - 1:8} {rate:6.0f} {peak:8.0f} {seconds / peer:15.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
