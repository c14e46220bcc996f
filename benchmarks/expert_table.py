#!/usr/bin/env python3
"""expert_table.py CONFIG FOLDER [STEP...]: from a model's config.json to vLLM's file, and back.

It needs PyTorch, Triton and vLLM's files, which are read as gfxtune reads them, so $PYTHONPATH may
name a copy of just those. The steps share FOLDER, and by default are all but the last.

  tune     Times a run from a cold cache, and its export.
  jit      Reads the file with vLLM's loader, and times it and vLLM's defaults with vLLM's launcher
           and Triton's JIT, beside the stored times: over whole seconds, and in short samples.
  script   Times configurations as vLLM's benchmark_moe.py does, for the seconds that each takes.
  own      Tunes our own kernels on the same problems, against vLLM's best in the same finals.
  compile  Needs no GPU. Counts the compilations for sm_90 and times a sample, drawn by $SEED.
"""

import functools
import json
import os
import random
import re
import resource
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

from tools import GFXTUNE, output_of

# Those of vLLM's script. The last three need code of their own, which is compiled meanwhile.
TOKENS = "4096,3072,2048,1536,1024,512,256,128,96,64,48,32,24,16,8,4,2,1"
CONFIG, FOLDER = sys.argv[1], Path(sys.argv[2]).resolve()
TABLE, CACHE = FOLDER / "table", FOLDER / "cache"
EXPERTS = (CONFIG, "--tokens", os.environ.get("TOKENS", TOKENS), "--only", "grouped_gemm *")
RANDOM = random.Random(int(os.environ.get("SEED", "1")))

Row = dict[str, Any]


def rows_of(*arguments: str) -> list[Row]:
    return list(json.loads(output_of(GFXTUNE, *arguments, "--format", "json")))


def query(database: str, sql: str, *values: object) -> list[Any]:
    return sqlite3.connect(FOLDER / database).execute(sql, values).fetchall()


def run(database: str, *chosen: str) -> None:
    output_of(GFXTUNE, "run", *EXPERTS, *chosen, "--db", str(FOLDER / database))


@functools.cache
def layers() -> list[tuple[str, str]]:
    """Each token count's two products."""
    problems = output_of(GFXTUNE, "run", *EXPERTS, "--list").splitlines()
    problems.sort(key=lambda text: (tokens_of(text), "a_rows=token" not in text))
    return list(zip(problems[::2], problems[1::2], strict=True))


def tokens_of(problem: str) -> int:
    return int(re.findall(r" m=(\d+)", problem)[0])


def name_of(config: Row) -> str:
    return "vllm" + "".join(f".{key}{value:d}" for key, value in config.items())


def config_of(instance: str) -> Row:
    return {key: int(value) for key, value in re.findall(r"\.(\D+)(\d+)", instance)}


def instances_of(problem: str, *device: str) -> list[str]:
    listed = rows_of("instances", *problem.split(), "--providers", "vllm", *device)
    return [row["instance"] for row in listed if row["applies"]]


def tune() -> None:
    if CACHE.exists():
        print("the cache is not cold: this run resumes an earlier one")
    started = time.perf_counter()
    run("vllm.db", "--providers", "vllm")
    output_of(GFXTUNE, "export", "--db", f"{FOLDER}/vllm.db", "--format", "vllm", "-o", str(TABLE))
    seconds = time.perf_counter() - started
    passed = "SELECT sum(status = 'ok') FROM current_results GROUP BY problem"
    counts = [count for (count,) in query("vllm.db", passed)]
    print(f"{seconds:.0f} s on {len(os.sched_getaffinity(0))} cores, for {len(counts)} problems")
    print(f"verified on each: {min(counts)} to {max(counts)} configurations")
    print(f"{2 * seconds / sum(counts):.4f} s for a configuration at one token count")
    print(dict(query("vllm.db", "SELECT status, count(*) FROM current_results GROUP BY 1")))


def stored_time(problem: str, instance: str) -> float:
    sql = "SELECT time_us FROM current_results WHERE problem = ? AND instance = ?"
    return float(query("vllm.db", sql, problem, instance)[0][0])


def our_code() -> list[bytes]:
    return [path.read_bytes() for path in CACHE.glob("*/triton/*.bin")]


def print_ratios(method: str, table: list[tuple[float, ...]]) -> None:
    for place, what in enumerate(("our stored times", "vLLM's default", "its untuned default"), 1):
        ratios = [row[place] / row[0] for row in table]
        print(f"{method}, {what} over our picks: {geometric_mean(ratios):.3f}", end=" ")
        print(f"({min(ratios):.3f} to {max(ratios):.3f})")


def jit() -> None:
    from vllm_layer import Layer, Vllm

    vllm, ours = Vllm(), our_code()
    tables: dict[str, list[tuple[float, ...]]] = {}
    print("tokens    pick_us  stored_us default_us untuned_us same_code  method")
    for problems in layers():
        layer = Layer(vllm, problems)
        pick = layer.config_from(TABLE)
        times = layer.times_us((pick, layer.config_from(None), layer.untuned_config()))
        stored = sum(stored_time(problem, name_of(pick)) for problem in problems)
        same = all(code in ours for code in layer.compiled(pick))
        for method, (pick_us, *defaults_us) in times.items():
            row = (pick_us, stored, *defaults_us)
            tables.setdefault(method, []).append(row)
            columns = (f"{us:10.1f}" for us in row)
            print(f"{layer.tokens:6}", *columns, f"{same!s:>9}  {method}", flush=True)
    for method, table in tables.items():
        print_ratios(method, table)


def script() -> None:
    """The real script also makes weights, routes, quantizes and sums, so this flatters it."""
    from vllm_layer import Layer, Vllm

    vllm, every = Vllm(), layers()
    names, first, later = instances_of(every[0][0]), [], []
    for problems in every[len(every) // 6 :: max(1, len(every) // 3)]:
        layer = Layer(vllm, problems)
        for name in RANDOM.sample(names, 6):
            first.append(layer.seconds_as_script(config_of(name)))
            later.append(layer.seconds_as_script(config_of(name)))
    print(f"vLLM's method: {mean(first):.3f} s for a configuration that it compiles", end=", ")
    print(f"{mean(later):.3f} s for one that it has compiled, and it checks neither")


def own() -> None:
    winners = [name for (name,) in query("vllm.db", "SELECT DISTINCT instance FROM best")]
    names = ",".join(["grouped_*", *winners])
    run("own.db", "--providers", "gfxtune,vllm", "--instances", names)
    ratios = []
    print("tokens  ours_us  vllm_us")
    for problems in layers():
        sql = "SELECT min(time_us) FROM current_results WHERE place AND problem=? AND provider=?"
        ours, theirs = (
            sum(query("own.db", sql, problem, provider)[0][0] for problem in problems)
            for provider in ("gfxtune", "vllm")
        )
        ratios.append(theirs / ours)
        print(f"{tokens_of(problems[0]):6} {ours:8.1f} {theirs:8.1f}")
    print(f"vLLM's best over ours: {geometric_mean(ratios):.3f}, at worst {min(ratios):.3f}")


def compile_sample(names: list[str], texts: list[str]) -> float:
    """The CPU seconds of compiling them for the problems. `compile` takes no --only."""
    sweep = FOLDER / "experts.json"
    problems = [text.split() for text in texts]
    fields = [{"op": op} | dict(word.split("=") for word in words) for op, *words in problems]
    sweep.write_text(json.dumps({"problems": fields}))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    chosen = ("--providers", "vllm", "--instances", ",".join(names))
    subprocess.run([GFXTUNE, "compile", sweep, "--arch", "sm_90", *chosen], check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compile_only() -> None:
    from vllm_layer import Layer, Vllm

    plan = rows_of("run", *EXPERTS, "--dry-run", "--arch", "sm_90", "--providers", "vllm")
    total = sum(row["to_compile"] for row in plan)
    print(f"{len(plan)} problems, {min(row['instances'] for row in plan)} configurations or more")
    print(f"{total} compilations")
    names = RANDOM.sample(instances_of(layers()[0][0], "--arch", "sm_90"), 14)
    compared, timed = names[:2], names[2:]
    distinct = [row["problem"] for row in plan if row["to_compile"]]
    compile_sample(compared, distinct)
    ours = our_code()
    cold, warm = (compile_sample(timed, distinct) for _ in range(2))
    seconds = (cold - warm) / (len(our_code()) - len(ours))
    print(f"{seconds:.2f} CPU seconds each, so {total * seconds / 60:.0f} CPU minutes in all")
    vllm, theirs = Vllm(sm=90), []
    for problems in layers():
        layer = Layer(vllm, problems)
        theirs += [code for name in compared for code in layer.compiled(config_of(name))]
    print(f"{sum(code in ours for code in theirs)} of {len(theirs)} launches by vLLM", end=" ")
    print(f"get code that we compiled, byte for byte; {len(set(theirs))} are different")


def main() -> None:
    steps = {"tune": tune, "jit": jit, "script": script, "own": own, "compile": compile_only}
    FOLDER.mkdir(parents=True, exist_ok=True)
    os.environ["GFXTUNE_PYTHON"], os.environ["GFXTUNE_CACHE"] = sys.executable, str(CACHE)
    os.environ["TRITON_CACHE_DIR"] = str(FOLDER / "jit-cache")
    for name in sys.argv[3:] or list(steps)[:-1]:
        steps[name]()


main()
