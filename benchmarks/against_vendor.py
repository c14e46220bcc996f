#!/usr/bin/env python3
"""Prints, for each workload and type in a database, our own winners against the vendor's best.

A ratio is the vendor's time over ours, from the one interleaved final that held both.
"""

import argparse
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

QUERY = """
WITH tried AS (
    SELECT run_id, problem,
           sum(provider = 'gfxtune' AND status = 'ok') AS verified,
           sum(provider = 'gfxtune' AND status NOT IN ('ok', 'unsupported')) AS failed
    FROM results GROUP BY run_id, problem)
SELECT DISTINCT w.workload, ours.problem, ours.time_us, ours.tflops, verified, failed,
       (SELECT min(time_us) FROM best_by_provider v
        WHERE v.run_id = ours.run_id AND v.problem = ours.problem
          AND v.provider NOT IN ('gfxtune', 'user'))
FROM best_by_provider ours JOIN tried USING (run_id, problem) JOIN workloads w USING (problem)
WHERE ours.provider = 'gfxtune' ORDER BY 1, 2
"""


@dataclass
class Row:
    workload: str
    problem: str
    time_us: float
    tflops: float
    verified: int
    failed: int
    vendor_us: float | None

    def group(self) -> str:
        op, *words = self.problem.split()
        fields = dict(word.split("=", 1) for word in words)
        types = fields.get("dtype", "f32") + (f" to {fields['out']}" if "out" in fields else "")
        thin = op == "gemm" and int(fields["m"]) <= 128
        return f"{self.workload}: {op} {types}{', m up to 128' if thin else ''}"


def summary(group: str, rows: list[Row]) -> str:
    ratios = [row.vendor_us / row.time_us for row in rows if row.vendor_us]
    against = f"{geometric_mean(ratios):.3f} | {min(ratios):.3f}" if ratios else "- | -"
    return (
        f"| {group} | {len(rows)} | {min(row.verified for row in rows)} "
        f"| {sum(row.failed for row in rows)} | {max(row.tflops for row in rows):.0f} "
        f"| {len(ratios)} | {against} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    uri = f"{parser.parse_args().database.resolve().as_uri()}?mode=ro"
    groups: dict[str, list[Row]] = defaultdict(list)
    for values in sqlite3.connect(uri, uri=True).execute(QUERY):
        row = Row(*values)
        groups[row.group()].append(row)
    print("| work | problems | fewest instances | failed | top TFLOP/s | compared | mean | worst |")
    print("| --- " * 8 + "|")
    for group, rows in sorted(groups.items()):
        print(summary(group, rows))


if __name__ == "__main__":
    main()
