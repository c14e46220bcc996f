#!/usr/bin/env python3
"""Kills runs at seeded random moments, and compares what they leave with one undisturbed run.

Other arguments go to `gfxtune run`. Each run is killed within its start-up and a quarter of the
sweep's time. The first have an empty compile cache, and up to a whole run's time. Whenever they
finish the sweep, it is compared and they start a new database.
"""

import argparse
import os
import random
import resource
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
SWEEP = "problems: [{op: gemm, m: [1, 2, 3, 5, 8, 13, 21, 34], n: [7, 16, 33], k: [5, 64]}]"
KILLED_AFTER_STORING = (
    "SELECT count(*) FROM runs WHERE finished_at IS NULL AND run_id IN (SELECT run_id FROM tunings)"
)


def results_of(database: Path) -> list[tuple[object, ...]]:
    with closing(sqlite3.connect(database)) as connection:
        if connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            raise SystemExit(f"{database} is damaged")
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            return []
        results = "SELECT problem, instance, status, detail FROM results ORDER BY 1, 2"
        winners = "SELECT problem FROM best ORDER BY 1"
        return [*connection.execute(results), *connection.execute(winners)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD)
    parser.add_argument("--kills", type=int, default=200)
    given, flags = parser.parse_known_args()
    moments, started = random.Random(5), time.perf_counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "sweep.yaml").write_text(SWEEP)

        def start(database: str, cache: str) -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                [
                    given.build.resolve() / "bin/gfxtune",
                    "run",
                    "sweep.yaml",
                    "--db",
                    database,
                    *flags,
                ],
                cwd=folder,
                env=os.environ | {"GFXTUNE_CACHE": cache, "TMPDIR": name},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

        if start("calm.db", "calm").wait():
            raise SystemExit("the undisturbed run failed")
        expected = results_of(folder / "calm.db")
        warm_at = time.perf_counter()
        start("warm.db", "calm").wait()
        idle_at = time.perf_counter()
        start("warm.db", "calm").wait()
        cold, warm, idle = warm_at - started, idle_at - warm_at, time.perf_counter() - idle_at
        kills = sweeps = fruitful = 0
        while True:
            database = f"disturbed{sweeps}.db"
            run = start(database, "disturbed")
            within = idle + warm / 4 if sweeps else cold
            try:
                status = run.wait(moments.uniform(0, within) if kills < given.kills else None)
            except subprocess.TimeoutExpired:
                run.kill()
                run.wait()
                kills += 1
                continue
            if status or results_of(folder / database) != expected:
                raise SystemExit(f"after {kills} kills: status {status}, or the results differ")
            sweeps += 1
            with closing(sqlite3.connect(folder / database)) as connection:
                fruitful += connection.execute(KILLED_AFTER_STORING).fetchone()[0]
            if kills == given.kills:
                break
    if 4 * fruitful < kills:
        raise SystemExit(f"only {fruitful} of the {kills} runs had stored something when killed")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{kills} kills, {fruitful} of runs that had stored something. Each of {sweeps} "
        f"databases has the same {len(expected)} rows as the "
        f"undisturbed run; {time.perf_counter() - started:.0f} s, of which "
        f"{usage.ru_utime + usage.ru_stime:.0f} s CPU, less that of the killed runs' workers"
    )


if __name__ == "__main__":
    main()
