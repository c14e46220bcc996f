#!/usr/bin/env python3
"""Measures how fast and how well gfxtune tunes a sweep of bf16 `rcr` GEMMs.

  triton        times Triton's autotuner on the same problems
  kernel-tuner  times Kernel Tuner on our `matrix` family; it must be importable
  cold          a run with an empty compile cache
  race          seconds a candidate under each --load, the floor, and the ratios to those peers
  edge          the cost of checking the finalists on edge values
  retune        three runs of --retune finalists, each diffed with the others
  quality       the race's winners against those of --search full, by a separate judge

A part uses what those above it have left in the folder. Other arguments go to `gfxtune run`.
"""

import json
import math
import shutil
import subprocess
import sys
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from statistics import geometric_mean, median, stdev

from tuning_tools import Benchmark, main

LOADS = ("burst", "sustained")
PEERS = ("triton", "kernel-tuner")
# The least that a comparison reads for an element: the output, an f64 reference and a tolerance.
COMPARED_BYTES = 2 + 8 + 4


@dataclass
class Tuned:
    problem: str
    shape: tuple[int, int, int]
    candidates: int
    launch_seconds: float  # of one launch of each candidate
    seconds: float

    def each(self) -> float:
        return self.seconds / self.candidates


def wall_seconds(bench: Benchmark, run: str) -> float:
    return float((bench.folder / f"wall-{run}").read_text())


def timed_run(bench: Benchmark, name: str, load: str) -> None:
    (bench.folder / f"wall-{name}").write_text(str(bench.run(f"{name}.db", "--load", load)))


def tuned_problems(bench: Benchmark, load: str) -> list[Tuned]:
    """Each problem has an equal share of the wall time for which the card held no problem."""
    rows = bench.rows(
        f"{load}.db",
        "SELECT problem, m, n, k, count(*), sum(r.time_us) / 1e6, seconds FROM tunings"
        " JOIN gemm_results r USING (problem) WHERE status = 'ok'"
        " GROUP BY problem ORDER BY m, n, k",
    )
    share = (wall_seconds(bench, load) - sum(row[6] for row in rows)) / len(rows)
    return [Tuned(row[0], row[1:4], row[4], row[5], row[6] + share) for row in rows]


def cold(bench: Benchmark) -> None:
    shutil.rmtree(bench.folder / "cache", ignore_errors=True)
    timed_run(bench, "cold", "burst")
    print(f"{wall_seconds(bench, 'cold'):.1f} s with --load burst")


def print_floor(bench: Benchmark) -> None:
    problems = tuned_problems(bench, "burst")
    counts = [tuned.candidates for tuned in problems]
    ((name, gbps),) = bench.rows("burst.db", "SELECT device_name, max(gbps) FROM best")
    launches = 2 * sum(tuned.launch_seconds for tuned in problems)
    elements = sum(tuned.shape[0] * tuned.shape[1] * tuned.candidates for tuned in problems)
    comparisons = 2 * elements * COMPARED_BYTES / (gbps * 1e9)
    print(
        f"{name}: {sum(counts)} candidates, {min(counts)} to {max(counts)} a problem\n"
        f"floor: {launches:.2f} s of launches and {comparisons:.2f} s of comparisons at the best "
        f"winner's {gbps:.0f} GB/s; a burst run takes "
        f"{wall_seconds(bench, 'burst') / (launches + comparisons):.2f}x that"
    )


def race(bench: Benchmark) -> None:
    if not (bench.folder / "cache").exists():
        cold(bench)
    for load in LOADS:
        timed_run(bench, load, load)
        problems = tuned_problems(bench, load)
        each = geometric_mean(tuned.each() for tuned in problems)
        print(f"--load {load}: {wall_seconds(bench, load):.1f} s; {1e3 * each:.2f} ms a candidate")
        for peer in PEERS:
            print_ratios(bench, peer, problems)
    print_floor(bench)
    pairs = zip(*(tuned_problems(bench, load) for load in LOADS), strict=True)
    extra = [sustained.seconds - burst.seconds for burst, sustained in pairs]
    print(f"warming: {sum(extra):.1f} s; a problem's is {median(extra):.2f} s, or {max(extra):.2f}")


def edge(bench: Benchmark) -> None:
    finals = bench.rows(
        "burst.db",
        "SELECT problem, group_concat(instance) FROM results WHERE place GROUP BY problem",
    )
    words = [word for final in finals for word in final]
    seconds = sum(map(float, bench.call("tests/tuning_edge_cost", *bench.flags, *words).split()))
    print(f"{seconds:.2f} s, or {seconds / wall_seconds(bench, 'burst'):.1%} of the burst run")


def planted_verdicts(bench: Benchmark, old: str, new: str) -> list[str]:
    """Adds 10% to one problem's stored times at a time, so the noise is the card's own."""
    scale = (
        "UPDATE measurements SET time_us = time_us * ? WHERE trial_id IN (SELECT t.id FROM trials t"
        " JOIN run_log r ON r.id = run JOIN problems p ON p.id = problem_id"
        " WHERE tag = ? AND text = ?)"
    )
    verdicts = []
    shutil.copy(bench.folder / "retune.db", bench.folder / "planted.db")
    for (problem,) in bench.rows("planted.db", "SELECT problem FROM best"):
        bench.rows("planted.db", scale, 1.1, new, problem)
        changes = bench.diff("planted.db", old, new)
        verdicts += [change["change"] for change in changes if change.get("problem") == problem]
        bench.rows("planted.db", scale, 1 / 1.1, new, problem)
    (bench.folder / "planted.db").unlink()
    return verdicts


def tally(verdicts: list[str]) -> str:
    return ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts)))


def retune(bench: Benchmark) -> None:
    shutil.copy(bench.folder / "sustained.db", bench.folder / "retune.db")
    tags = ["first", "second", "third"]
    for tag in tags:
        wall = bench.run("retune.db", "--retune", "finalists", "--tag", tag, fresh=False)
        print(f"{tag}: {wall:.1f} s")
    for old, new in permutations(tags, 2):
        print(
            f"{old} to {new}: {tally([row['change'] for row in bench.diff('retune.db', old, new)])}"
        )
    print(f"10% planted in each problem in turn: {tally(planted_verdicts(bench, *tags[1:]))}")


def quality(bench: Benchmark) -> None:
    print(f"--search full: {bench.run('full.db', '--search', 'full'):.1f} s")
    raced, full = (
        dict(bench.rows(name, "SELECT problem, instance FROM best"))
        for name in ("sustained.db", "full.db")
    )
    disputed = [problem for problem in raced if raced[problem] != full[problem]]
    words = [word for problem in disputed for word in (problem, raced[problem], full[problem])]
    lines = bench.call("tests/judge", *bench.flags, 0.4, *words).splitlines()
    ratios = [1.0] * (len(raced) - len(disputed))
    for problem, line in zip(disputed, lines, strict=True):
        turns = [float(word) for word in line.split()]
        # Neighbouring turns share the card's state, so the noise is that between whole stretches.
        stretches = [
            median(turns[i * len(turns) // 6 : (i + 1) * len(turns) // 6]) for i in range(6)
        ]
        ratios.append(median(turns))
        noise = 3 * stdev(stretches) / math.sqrt(len(stretches))
        print(f"  {problem}: {ratios[-1]:.3f} +- {noise:.3f}, from {len(turns)} turns")
    print(
        f"the race's winner over the full winner: {geometric_mean(ratios):.4f}, at worst "
        f"{max(ratios):.3f}; the same instance in {len(raced) - len(disputed)} of {len(raced)}"
    )


def print_ratios(bench: Benchmark, peer: str, problems: list[Tuned]) -> None:
    path = bench.folder / f"{peer}.json"
    if not path.exists():
        return
    theirs = json.loads(path.read_text())
    ours = {"x".join(map(str, tuned.shape)): tuned for tuned in problems}
    ratios = [r["seconds"] / r["candidates"] / ours[shape].each() for shape, r in theirs.items()]
    their_mean, our_mean = (
        sum(row["seconds"] for row in rows) / sum(row["candidates"] for row in rows)
        for rows in (list(theirs.values()), [vars(ours[shape]) for shape in theirs])
    )
    print(
        f"  {peer}'s seconds a candidate over ours: {geometric_mean(ratios):.1f}x (from "
        f"{min(ratios):.1f} to {max(ratios):.1f}); of totals {their_mean / our_mean:.1f}x"
    )


def time_peer(bench: Benchmark, peer: str, shapes: list[str]) -> None:
    """The peer runs in a process of its own, which prints a line for each problem."""
    script = Path(__file__).with_name("tuning_peers.py")
    output = subprocess.run(
        [sys.executable, script, peer, bench.build, *shapes], stdout=subprocess.PIPE, text=True
    ).stdout
    rows = [json.loads(line) for line in output.splitlines() if line.startswith('{"candidates"')]
    if len(rows) != len(shapes):
        raise RuntimeError(f"{peer} finished {len(rows)} of {len(shapes)} problems")
    (bench.folder / f"{peer}.json").write_text(json.dumps(dict(zip(shapes, rows, strict=True))))
    count, seconds, compiling = (
        sum(row[key] for row in rows) for key in ("candidates", "seconds", "compiling")
    )
    each = geometric_mean(row["seconds"] / row["candidates"] for row in rows)
    print(
        f"{count} candidates on {len(shapes)} problems: {seconds:.1f} s and {compiling:.1f} s of "
        f"compiling; {1e3 * each:.0f} ms a candidate"
    )


def shapes_of(bench: Benchmark) -> list[str]:
    problems = json.loads(bench.call("bin/gfxtune", "problems", bench.sweep, "--format", "json"))
    return [f"{m}x{n}x{k}" for m, n, k in sorted((p["m"], p["n"], p["k"]) for p in problems)]


def triton(bench: Benchmark) -> None:
    time_peer(bench, "triton", shapes_of(bench))


def kernel_tuner(bench: Benchmark) -> None:
    """It compiles again for every problem, so it gets only a small, a middling and a large one."""
    shapes = shapes_of(bench)
    time_peer(bench, "kernel-tuner", [shapes[i * len(shapes) // 8] for i in (1, 4, 6)])


PARTS = {
    "triton": triton,
    "kernel-tuner": kernel_tuner,
    "cold": cold,
    "race": race,
    "edge": edge,
    "retune": retune,
    "quality": quality,
}

if __name__ == "__main__":
    sys.exit(main(__doc__, PARTS))
