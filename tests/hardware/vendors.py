#!/usr/bin/env python3
"""On a GPU: the selftest, one run that ranks the vendor's solutions with a few of ours, and PyTorch
loading the tunableop export of that run.

usage: vendors.py [selftest] [rank | pytorch] [FLAG OF gfxtune run]...

With no part named, it does selftest and rank side by side. `pytorch` is rank cut down to the
library's solutions for PyTorch's calls. It checks that things work, and its times are no benchmark.
$GFXTUNE names the program, and the files stay in a new folder in $OUT, if that is set.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

GFXTUNE = str(Path(os.environ.get("GFXTUNE", "build/bin/gfxtune")).resolve())
INSTANCES = (
    "*blas*,cudnn*,miopen*,*_scalar.BM64.BN64.BK16.SPLIT1,"
    "*_matrix.BM64.BN64.KB64.WM2.WN2.STAGES3.*.SPLIT1"
)
M, N, K, BATCH = 256, 768, 512, 4
GEMM = {"op": "gemm", "m": M, "n": N, "k": K}
CONV = {"op": "conv", "n": 8, "c": 64, "k": 64, "size": "28x28", "filter": 3, "pad": 1}
SCALES = {"d0_shape": "scalar", "d0_dtype": "f32", "d1_shape": "scalar", "d1_dtype": "f32"}
PYTORCH_PROBLEMS: list[dict[str, Any]] = [
    GEMM | {"dtype": ["bf16", "f32", "f64"]},
    GEMM | {"dtype": "f16", "layout": "rrr", "batch": [1, BATCH]},
    GEMM | {"dtype": "bf16", "epilogue": "acc+bias"},
]
OTHER_PROBLEMS: list[dict[str, Any]] = [
    GEMM | {"dtype": ["i8", "f8"]},
    GEMM | {"dtype": "bf16", "epilogue": ["relu(acc+bias)", "gelu_tanh(acc+bias)"]},
    GEMM | {"dtype": "f8", "epilogue": "acc*d0*d1+bias"} | SCALES,
    GEMM | {"dtype": "i8", "out": "i8", "alpha": 0.0625},
    CONV | {"dtype": "f16", "direction": ["fwd", "bwd_data", "bwd_weight"]},
    CONV | {"dtype": "f32", "layout": "nchw"},
    CONV | {"dtype": "bf16", "groups": 2, "size": 100, "stride": 2},
    CONV | {"dtype": "f64", "size": "6x6x6", "n": 1, "pad_end": 0},
    CONV | {"dtype": "i8", "out": "i8"},
]


def print_ranking(database: Path) -> bool:
    """Gives whether every problem has a verified solution of a library's, and one of ours."""
    connection = sqlite3.connect(database)
    complete = True
    for (problem,) in connection.execute("SELECT DISTINCT problem FROM results").fetchall():
        print(problem)
        rows = connection.execute(
            "SELECT provider, status, count(*), min(time_us), instance, detail FROM results"
            " WHERE problem = ? AND (provider <> 'gfxtune' OR status <> 'unsupported')"
            " GROUP BY provider, status, substr(detail, 1, 24) ORDER BY provider, status",
            (problem,),
        ).fetchall()
        for provider, status, count, time_us, instance, detail in rows:
            outcome = f"{time_us:.1f} us {instance}" if time_us else detail[:110]
            print(f"  {provider} {count} {status}: {outcome}")
        complete &= len({row[0] for row in rows if row[1] == "ok"}) >= 2
    print(connection.execute("SELECT libraries FROM runs").fetchone()[0], flush=True)
    return complete


def call_gemms(torch: Any) -> int:
    """Makes PyTorch's calls that are among the problems, and one that is not. Gives the former."""

    def tensor(dtype: Any, *shape: int) -> Any:
        return torch.randn(*shape, device="cuda", dtype=dtype)

    linear, half, brain = torch.nn.functional.linear, torch.float16, torch.bfloat16
    results = [
        linear(tensor(dtype, M, K), tensor(dtype, N, K))
        for dtype in (brain, torch.float32, torch.float64)
    ]
    results.append(linear(tensor(brain, M, K), tensor(brain, N, K), tensor(brain, N)))
    results.append(tensor(half, M, K) @ tensor(half, K, N))
    results.append(tensor(half, BATCH, M, K) @ tensor(half, BATCH, K, N))
    linear(tensor(brain, M + 8, K), tensor(brain, N, K))
    torch.cuda.synchronize()
    return len(results)


def load_in_pytorch(torch: Any, database: Path) -> bool:
    base, table = Path("base.csv"), Path("table0.csv")
    validators = torch.cuda.tunable.get_validators()
    base.write_text("".join(f"Validator,{name},{value}\n" for name, value in validators))
    export = [GFXTUNE, "export", "--db", str(database), "--format", "tunableop"]
    if subprocess.run([*export, "--base", str(base), "-o", str(table)]).returncode:
        return False
    print(table.read_text(), end="", flush=True)
    # PyTorch reads the file when it first needs a result, and not at all if it is then recording.
    loaded = torch.cuda.tunable.get_results()
    torch.cuda.tunable.record_untuned_enable(True)
    calls = call_gemms(torch)
    missed = [key for log in Path().glob("tunableop_untuned*") for key in log.read_text().split()]
    print(f"PyTorch {torch.__version__} loaded {len(loaded)} rows and made {calls} tuned calls")
    print(f"keys that it missed, which must be only the one with {M + 8}: {missed}")
    return len(loaded) >= calls and len(missed) == 1 and f"_{M + 8}_" in missed[0]


def rank_and_load(only_pytorch: bool, flags: list[str]) -> bool:
    sweep, database = Path("vendors.yaml"), Path("vendors.db")
    problems = PYTORCH_PROBLEMS + ([] if only_pytorch else OTHER_PROBLEMS)
    sweep.write_text(json.dumps({"problems": problems}))
    instances = "*blas*" if only_pytorch else INSTANCES
    command = [GFXTUNE, "run", str(sweep), "--db", str(database), "--instances", instances]
    run = subprocess.Popen([*command, "--budget", "48s", *flags], stdout=subprocess.DEVNULL)
    for name, value in {"ENABLED": 1, "TUNING": 0, "RECORD_UNTUNED": 0}.items():
        os.environ[f"PYTORCH_TUNABLEOP_{name}"] = str(value)
    os.environ["PYTORCH_TUNABLEOP_FILENAME"] = "table.csv"
    import torch

    status = run.wait()
    ranked = only_pytorch or print_ranking(database)
    print(f"run: exit status {status}{'' if ranked else '; a problem lacks one side'}", flush=True)
    loaded = torch.cuda.is_available() and load_in_pytorch(torch, database)
    print(f"PyTorch found every key: {loaded}", flush=True)
    return status == 0 and ranked and loaded


def check(parts: list[str], flags: list[str]) -> bool:
    selftest = None
    if "selftest" in parts:
        with open("selftest.txt", "w") as report:
            selftest = subprocess.Popen([GFXTUNE, "selftest"], stdout=report, stderr=report)
    try:
        ok = parts == ["selftest"] or rank_and_load("pytorch" in parts, flags)
    finally:
        if selftest:
            selftest.wait()
            lines = Path("selftest.txt").read_text().splitlines()
            print("\n".join(line[:260] for line in lines if not line.startswith("[")))
    return ok and (not selftest or selftest.returncode == 0)


def main() -> int:
    parts = [word for word in sys.argv[1:] if word in ("selftest", "rank", "pytorch")]
    flags = [word for word in sys.argv[1:] if word not in parts]
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(tempfile.mkdtemp(prefix="vendors-", dir=os.environ.get("OUT", scratch)))
        ok = check(parts or ["selftest", "rank"], flags)
    print(f"{'passed' if ok else 'FAILED'} in {time.monotonic() - start:.0f} s")
    return 0 if ok else 1


if __name__ == "__main__":
    sys.exit(main())
