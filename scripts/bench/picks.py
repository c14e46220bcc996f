#!/usr/bin/env python3
"""Judges what exported tables pick, against the winners of an exhaustive search.

picks.py unseen GRID.db OFF_GRID.db [--fresh]   a header of the grid, on the other's GEMMs
picks.py eight GRID.db WORKLOAD [--fresh]       --max-kernels 8, on one workload

With --fresh the rivals are timed again on this machine's device; without, the stored times serve.
"""

import json
import math
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
GFXTUNE = str(BUILD / "bin/gfxtune")

Picks = dict[str, str]  # an instance for each problem
Times = dict[tuple[str, str], float]

ASK = r"""
#include "table.h"
#include <stdio.h>
int main(void) {
    gfxtune_gemm p = {.dtype = GFXTUNE_BF16};
    for (long m, n, k; scanf("%ld %ld %ld", &m, &n, &k) == 3;) {
        p.m = m, p.n = n, p.k = k;
        gfxtune_match match = gfxtune_find_gemm(0, &p);
        puts(!match.instance ? "none" : match.exact ? "tuned" : match.instance);
    }
}
"""


def output_of(*command: str, given: str = "") -> str:
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def export(database: str, *options: str) -> str:
    return output_of(GFXTUNE, "export", "--db", database, "--providers", "gfxtune", *options)


def winners(database: str, *options: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(export(database, "--format", "json", *options))
    return rows


def picks_of(rows: list[dict[str, Any]]) -> Picks:
    return {row["problem"]: row["instance"] for row in rows}


def stored_times(database: str) -> Times:
    query = "SELECT problem, instance, time_us FROM results WHERE status = 'ok'"
    rows = sqlite3.connect(database).execute(query)
    return {(problem, instance): time for problem, instance, time in rows}


def header_picks(grid: str, shapes: list[dict[str, Any]]) -> Picks:
    with tempfile.TemporaryDirectory() as folder:
        export(grid, "-o", f"{folder}/table.h")
        output_of("cc", "-O1", f"-I{folder}", "-xc", "-", "-o", f"{folder}/ask", given=ASK)
        asked = "".join("{m} {n} {k}\n".format(**shape) for shape in shapes)
        answers = output_of(f"{folder}/ask", given=asked).split()
    if {"none", "tuned"} & set(answers):
        sys.exit("every shape must be off the grid, and have an answer")
    return {shape["problem"]: answer for shape, answer in zip(shapes, answers, strict=True)}


def nearest_pick(tuned: list[dict[str, Any]], shape: dict[str, Any], times: Times) -> str:
    """The winner of the nearest shape, in logarithms, of those that can run this one."""
    able = [row for row in tuned if (shape["problem"], row["instance"]) in times]
    nearest = min(able, key=lambda row: sum(math.log(row[x] / shape[x]) ** 2 for x in "mnk"))
    return str(nearest["instance"])


def fresh_times(*rivals: Picks) -> Times:
    entries = {problem: sorted({picks[problem] for picks in rivals}) for problem in rivals[0]}
    lines = "".join("|".join([problem, *names]) + "\n" for problem, names in entries.items())
    answers = output_of(str(BUILD / "tests/retime"), given=lines).splitlines()
    return {
        (problem, name): float(time)
        for (problem, names), line in zip(entries.items(), answers, strict=True)
        for name, time in zip(names, line.split(), strict=True)
    }


def judge(best: Picks, rivals: dict[str, Picks], times: Times, fresh: bool) -> None:
    if fresh:
        times = fresh_times(best, *rivals.values())
    for name, picks in rivals.items():
        # A stored time from before the final may lie below the winner's, though it lost.
        floor = 0 if fresh else 1
        ratios = {p: max(times[p, picks[p]] / times[p, best[p]], floor) for p in best}
        total = sum(ratios[p] * times[p, best[p]] for p in best) / sum(
            map(times.__getitem__, best.items())
        )
        worst = max(ratios, key=ratios.__getitem__)
        print(
            f"{name}, {len(ratios)} problems, {'fresh' if fresh else 'stored'} times:"
            f" geometric mean {statistics.geometric_mean(ratios.values()) - 1:+.2%},"
            f" total {total - 1:+.2%}, worst {ratios[worst] - 1:+.1%} on {worst}",
            flush=True,
        )


def unseen(grid: str, off_grid: str, fresh: bool) -> None:
    shapes, tuned, times = winners(off_grid), winners(grid), stored_times(off_grid)
    print(f"{len(tuned)} tuned shapes, {len({name for _, name in stored_times(grid)})} instances")
    nearest = {shape["problem"]: nearest_pick(tuned, shape, times) for shape in shapes}
    rivals = {"header": header_picks(grid, shapes), "nearest neighbour": nearest}
    judge(picks_of(shapes), rivals, times, fresh)


def eight(grid: str, workload: str, fresh: bool) -> None:
    few = picks_of(winners(grid, "--workload", workload, "--max-kernels", "8"))
    best = picks_of(winners(grid, "--workload", workload))
    judge(best, {f"{len(set(few.values()))} kernels": few}, stored_times(grid), fresh)


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[1] not in ("unseen", "eight"):
        sys.exit(__doc__)
    {"unseen": unseen, "eight": eight}[sys.argv[1]](sys.argv[2], sys.argv[3], "--fresh" in sys.argv)
