#!/usr/bin/env python3
"""Judges what exported tables pick, against the winners of an exhaustive search.

picks.py unseen GRID.db OFF_GRID.db [TIMES.json]   a header of the grid, on the other's GEMMs
picks.py eight GRID.db WORKLOAD [TIMES.json]       --max-kernels 8, on one workload

Without TIMES.json the stored times serve. If that file is missing, the picks and all that came near
a winner are timed again on this machine's device, and it is written. So another chooser can be
judged on the same fresh samples, with no card.
"""

import json
import math
import sqlite3
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from tools import GFXTUNE, Retimer, output_of

NEAR, MOST_RIVALS = 1.25, 28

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


def export(database: str, *options: str) -> str:
    return output_of(GFXTUNE, "export", "--db", database, "--providers", "gfxtune", *options)


def winners(database: str, *options: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(export(database, "--format", "json", *options))
    return rows


def picks_of(rows: list[dict[str, Any]]) -> Picks:
    return {row["problem"]: row["instance"] for row in rows}


def stored_times(database: str) -> Times:
    query = "SELECT problem, instance, time_us FROM results WHERE time_us AND provider = 'gfxtune'"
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
    alike = [row for row in tuned if row["dtype"] == shape["dtype"]]
    able = [row for row in alike if (shape["problem"], row["instance"]) in times]
    nearest = min(able, key=lambda row: sum(math.log(row[x] / shape[x]) ** 2 for x in "mnk"))
    return str(nearest["instance"])


def time_again(path: Path, best: Picks, rivals: list[Picks], stored: Times) -> None:
    near: dict[str, list[str]] = {problem: [] for problem in best}
    for problem, name in sorted(stored, key=stored.__getitem__):
        if problem in best and stored[problem, name] <= NEAR * stored[problem, best[problem]]:
            near[problem].append(name)
    fresh = {}
    with Retimer() as retimer:
        for problem, names in near.items():
            picked = [picks[problem] for picks in (best, *rivals)]
            entries = list(dict.fromkeys(picked + names[:MOST_RIVALS]))
            times = retimer.times(problem, [f"gfxtune:{name}" for name in entries])
            fresh[problem] = dict(zip(entries, times, strict=True))
    path.write_text(json.dumps(fresh))


def judge(best: Picks, rivals: dict[str, Picks], stored: Times, path: Path | None) -> None:
    if path and not path.exists():
        time_again(path, best, list(rivals.values()), stored)
    fresh = json.loads(path.read_text()) if path else {}

    def ratio(problem: str, pick: str) -> float:
        times: dict[str, float] = fresh.get(problem, {})
        if pick in times:
            return times[pick] / times[best[problem]]
        # A stored time from before the final may lie below the winner's, though it lost.
        return max(stored[problem, pick] / stored[problem, best[problem]], 1)

    for name, picks in rivals.items():
        ratios = {problem: ratio(problem, picks[problem]) for problem in best}
        winning = {problem: stored[problem, winner] for problem, winner in best.items()}
        total = sum(ratios[p] * winning[p] for p in best) / sum(winning.values())
        retimed = sum(picks[problem] in fresh.get(problem, {}) for problem in best)
        worst = max(ratios, key=ratios.__getitem__)
        print(
            f"{name}, {len(ratios)} problems, {retimed} on fresh samples:"
            f" geometric mean {statistics.geometric_mean(ratios.values()) - 1:+.2%},"
            f" total {total - 1:+.2%}, worst {ratios[worst] - 1:+.1%} on {worst}",
            flush=True,
        )


def unseen(grid: str, off_grid: str, fresh: Path | None) -> None:
    shapes, tuned, times = winners(off_grid), winners(grid), stored_times(off_grid)
    print(f"{len(tuned)} tuned shapes, {len({name for _, name in stored_times(grid)})} instances")
    nearest = {shape["problem"]: nearest_pick(tuned, shape, times) for shape in shapes}
    rivals = {"header": header_picks(grid, shapes), "nearest neighbour": nearest}
    judge(picks_of(shapes), rivals, times, fresh)


def eight(grid: str, workload: str, fresh: Path | None) -> None:
    few = picks_of(winners(grid, "--workload", workload, "--max-kernels", "8"))
    best = picks_of(winners(grid, "--workload", workload))
    judge(best, {f"{len(set(few.values()))} kernels": few}, stored_times(grid), fresh)


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[1] not in ("unseen", "eight"):
        sys.exit(__doc__)
    times_file = Path(sys.argv[4]) if len(sys.argv) > 4 else None
    {"unseen": unseen, "eight": eight}[sys.argv[1]](sys.argv[2], sys.argv[3], times_file)
