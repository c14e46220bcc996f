#!/usr/bin/env python3
"""Measures a database of made-up results, and one of a tenth of its size."""

import argparse
import os
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

BUILD = Path(__file__).resolve().parents[1] / "build"
ONE_ROW = "SELECT * FROM best WHERE problem = 'gemm m=500 n=64 k=4096 dtype=bf16'"


def measure(*command: object) -> str:
    started = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    if status:
        raise SystemExit(f"{command} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return f"{wall:.2f} s ({cpu:.2f} s), {usage.ru_maxrss / 1024:.0f} MB"


def query(database: Path, sql: str, rows: int) -> str:
    """The median of five, each on a new connection, so that reading the schema counts."""
    walls, cpus = [], []
    for _ in range(5):
        wall, cpu = time.perf_counter(), time.process_time()
        connection = sqlite3.connect(database)
        found = sum(1 for _ in connection.execute(sql))
        connection.close()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        if found != rows:
            raise SystemExit(f"{sql} gave {found} rows, not {rows}")
    return f"{1e3 * median(walls):.1f} ms ({1e3 * median(cpus):.1f} ms)"


def figures(build: Path, folder: Path, results: int, instances: int) -> dict[str, str]:
    database, gfxtune, problems = folder / "big.db", build / "bin/gfxtune", results // instances
    return {
        "storing": measure(build / "tests/fill_database", database, problems, instances),
        "bytes a result": f"{database.stat().st_size / results:.1f}",
        "one row of `best`": query(database, ONE_ROW, 1),
        "all rows of `best`": query(database, "SELECT * FROM best", problems),
        "one problem's `current_results`": query(
            database, ONE_ROW.replace("best", "current_results"), instances
        ),
        "checking the file, as commands do": query(database, "PRAGMA integrity_check", 1),
        "exporting the header": measure(gfxtune, "export", "--db", database, "-o", folder / "t.h"),
        "`diff` with itself": measure(gfxtune, "diff", database, database),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD)
    parser.add_argument("--results", type=int, default=10_000_000)
    parser.add_argument("--instances", type=int, default=200, help="of each problem")
    given = parser.parse_args()
    sizes, columns = [given.results // 10, given.results], []
    for results in sizes:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(figures(given.build, Path(folder), results, given.instances))
    print(f"| wall (CPU), peak memory | {sizes[0]:,} results | {sizes[1]:,} results |")
    print("| --- | --- | --- |")
    for name in columns[0]:
        print(f"| {name} | {columns[0][name]} | {columns[1][name]} |")


if __name__ == "__main__":
    main()
