#!/usr/bin/env python3
"""Measures how fast and how well gfxtune tunes a sweep of bf16 `rcr` GEMMs.

  race          seconds a candidate, with a cold and a warm compile cache, and the floor
  retune        three runs of --retune finalists, each diffed with the others
  quality       the race's winners against those of --search full, by a separate judge
  triton        Triton's autotuner on the same problems
  kernel-tuner  Kernel Tuner on our `matrix` family; it must be importable

Every part builds on `race`, whose results stay in the folder. Other arguments go to `gfxtune run`.
"""

import argparse
import json
import math
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from statistics import geometric_mean, median, stdev
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
# The least that a comparison reads for an element: the output, an f64 reference and a tolerance.
COMPARED_BYTES = 2 + 8 + 4


@dataclass
class Bench:
    build: Path
    folder: Path
    sweep: Path
    flags: list[str]

    def call(self, program: str, *words: object, statuses: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            [str(word) for word in (self.build / program, *words)],
            env=os.environ | {"GFXTUNE_CACHE": str(self.folder / "cache")},
            capture_output=True,
            text=True,
        )
        if done.returncode not in statuses:
            raise RuntimeError(f"{program} gave {done.returncode}: {done.stderr[-2000:]}")
        return done.stdout

    def run(self, database: str, *words: str, fresh: bool = True) -> float:
        """Wall seconds, from the start of the process to its end."""
        if fresh:
            for old in self.folder.glob(f"{database}*"):
                old.unlink()
        started = time.perf_counter()
        self.call(
            "bin/gfxtune", "run", self.sweep, "--db", self.folder / database, *words, *self.flags
        )
        return time.perf_counter() - started

    def rows(self, database: str, sql: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self.folder / database)) as connection, connection:
            return connection.execute(sql, values).fetchall()

    def diff(self, database: str, old: str, new: str) -> list[dict[str, Any]]:
        words = ("diff", old, new, "--db", self.folder / database, "--all", "--format", "json")
        changes: list[dict[str, Any]] = json.loads(
            self.call("bin/gfxtune", *words, statuses=(0, 1))
        )
        return changes


@dataclass
class Tuned:
    problem: str
    shape: tuple[int, int, int]
    candidates: int
    launch_seconds: float  # of one launch of each candidate
    seconds: float

    def each(self) -> float:
        return self.seconds / self.candidates


def tuned_problems(bench: Bench) -> list[Tuned]:
    """Each problem has an equal share of the wall time for which the card held no problem."""
    wall = json.loads((bench.folder / "walls.json").read_text())["warm"]
    rows = bench.rows(
        "race.db",
        "SELECT problem, m, n, k, count(*), sum(r.time_us) / 1e6, seconds FROM tunings"
        " JOIN gemm_results r USING (problem) WHERE status = 'ok'"
        " GROUP BY problem ORDER BY m, n, k",
    )
    share = (wall - sum(row[6] for row in rows)) / len(rows)
    return [Tuned(row[0], row[1:4], row[4], row[5], row[6] + share) for row in rows]


def race(bench: Bench) -> None:
    shutil.rmtree(bench.folder / "cache", ignore_errors=True)
    walls = {"cold": bench.run("race.db"), "warm": bench.run("race.db")}
    (bench.folder / "walls.json").write_text(json.dumps(walls))
    problems = tuned_problems(bench)
    counts = [tuned.candidates for tuned in problems]
    ((name, gbps),) = bench.rows("race.db", "SELECT device_name, max(gbps) FROM best")
    launches = 2 * sum(tuned.launch_seconds for tuned in problems)
    elements = sum(tuned.shape[0] * tuned.shape[1] * tuned.candidates for tuned in problems)
    comparisons = 2 * elements * COMPARED_BYTES / (gbps * 1e9)
    print(
        f"{name}: {sum(counts)} candidates, {min(counts)} to {max(counts)} a problem\n"
        f"{walls['warm']:.1f} s, or {walls['cold']:.1f} s with a cold compile cache; "
        f"{1e3 * geometric_mean(tuned.each() for tuned in problems):.2f} ms a candidate\n"
        f"floor: {launches:.2f} s of launches and {comparisons:.2f} s of comparisons at the best "
        f"winner's {gbps:.0f} GB/s; the total is {walls['warm'] / (launches + comparisons):.2f}x"
    )


def planted_verdicts(bench: Bench, old: str, new: str) -> list[str]:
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


def retune(bench: Bench) -> None:
    shutil.copy(bench.folder / "race.db", bench.folder / "retune.db")
    tags = ["first", "second", "third"]
    for tag in tags:
        wall = bench.run("retune.db", "--retune", "finalists", "--tag", tag, fresh=False)
        print(f"{tag}: {wall:.1f} s")
    for old, new in permutations(tags, 2):
        print(
            f"{old} to {new}: {tally([row['change'] for row in bench.diff('retune.db', old, new)])}"
        )
    print(f"10% planted in each problem in turn: {tally(planted_verdicts(bench, *tags[1:]))}")


def quality(bench: Bench) -> None:
    print(f"--search full: {bench.run('full.db', '--search', 'full'):.1f} s")
    raced, full = (
        dict(bench.rows(name, "SELECT problem, instance FROM best"))
        for name in ("race.db", "full.db")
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


def compare(bench: Bench, peer: str, problems: list[Tuned]) -> None:
    """The peer runs in a process of its own, which prints a line for each problem."""
    shapes = ["x".join(map(str, tuned.shape)) for tuned in problems]
    script = Path(__file__).with_name("tuning_peers.py")
    output = subprocess.run(
        [sys.executable, script, peer, bench.build, *shapes], stdout=subprocess.PIPE, text=True
    ).stdout
    theirs = [json.loads(line) for line in output.splitlines() if line.startswith('{"candidates"')]
    if len(theirs) != len(problems):
        raise RuntimeError(f"{peer} finished {len(theirs)} of {len(problems)} problems")
    each = [row["seconds"] / row["candidates"] for row in theirs]
    ratios = [their / tuned.each() for their, tuned in zip(each, problems, strict=True)]
    count, seconds, compiling = (
        sum(row[key] for row in theirs) for key in ("candidates", "seconds", "compiling")
    )
    ours = sum(tuned.seconds for tuned in problems) / sum(tuned.candidates for tuned in problems)
    walls = json.loads((bench.folder / "walls.json").read_text())
    our_compiling = (walls["cold"] - walls["warm"]) / sum(
        t.candidates for t in tuned_problems(bench)
    )
    print(
        f"{count} candidates on {len(problems)} problems: {seconds:.1f} s and {compiling:.1f} s of "
        f"compiling; {1e3 * geometric_mean(each):.0f} ms a candidate\n"
        f"its seconds a candidate over ours: {geometric_mean(ratios):.1f}x (from {min(ratios):.1f} "
        f"to {max(ratios):.1f}); of totals {seconds / count / ours:.1f}x; with cold compile caches "
        f"{(seconds + compiling) / count / (ours + our_compiling):.1f}x"
    )


def triton(bench: Bench) -> None:
    compare(bench, "triton", tuned_problems(bench))


def kernel_tuner(bench: Bench) -> None:
    """It compiles again for every problem, so it gets only a small, a middling and a large one."""
    problems = tuned_problems(bench)
    compare(bench, "kernel-tuner", [problems[i * len(problems) // 8] for i in (1, 4, 6)])


PARTS = {
    "race": race,
    "retune": retune,
    "quality": quality,
    "triton": triton,
    "kernel-tuner": kernel_tuner,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--parts", default=",".join(PARTS), help="joined by commas")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/tuning-speed")
    parser.add_argument("--sweep", type=Path, default=ROOT / "configs/llm-layers.yaml")
    given, flags = parser.parse_known_args()
    parts = given.parts.split(",")
    if not set(parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    given.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(given.build.resolve(), given.folder.resolve(), given.sweep, flags)
    if not (bench.folder / "walls.json").exists():
        parts.append("race")
    status = 0
    for name in (name for name in PARTS if name in parts):
        print(f"== {name}", flush=True)
        try:
            PARTS[name](bench)
        except RuntimeError as failure:
            print(failure)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
