"""What the benchmarks of tuning share: their options, their folder and their calls to gfxtune."""

import argparse
import json
import os
import sqlite3
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Benchmark:
    build: Path
    folder: Path
    sweep: Path
    flags: list[str]

    def environment(self) -> dict[str, str]:
        return os.environ | {"GFXTUNE_CACHE": str(self.folder / "cache")}

    def call(self, program: str | Path, *words: object, statuses: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            [str(word) for word in (self.build / program, *words)],
            env=self.environment(),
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


Parts = Mapping[str, Callable[[Benchmark], None]]


def main(description: str, known: Parts) -> int:
    parser = argparse.ArgumentParser(
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--parts", default=",".join(known), help="joined by commas")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/tuning-speed")
    parser.add_argument("--sweep", type=Path, default=ROOT / "configs/llm-layers.yaml")
    given, flags = parser.parse_known_args()
    parts = given.parts.split(",")
    if not set(parts) <= set(known):
        parser.error(f"the parts are {', '.join(known)}")
    given.folder.mkdir(parents=True, exist_ok=True)
    bench = Benchmark(given.build.resolve(), given.folder.resolve(), given.sweep, flags)
    status = 0
    for name in (name for name in known if name in parts):
        print(f"== {name}", flush=True)
        try:
            known[name](bench)
        except RuntimeError as failure:
            print(failure)
            status = 1
    return status
