"""The programs that benchmarks call, from the build tree that $BUILD_DIR names."""

import os
import subprocess
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build"))
GFXTUNE = str(BUILD / "bin/gfxtune")


def output_of(*command: str, given: str = "") -> str:
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


class Retimer:
    """Asks retime.c, which says what a rival may be."""

    def __init__(self, backend: str = "auto", build: Path = BUILD) -> None:
        self.process = subprocess.Popen(
            [build / "tests/retime", backend],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def times(self, problem: str, rivals: list[str]) -> list[float]:
        assert self.process.stdin and self.process.stdout
        print(problem, *rivals, sep="|", file=self.process.stdin, flush=True)
        times = [float(word) for word in self.process.stdout.readline().split()]
        if len(times) != len(rivals):
            raise SystemExit(f"{problem} could not be timed")
        return times
