#!/usr/bin/env python3
"""Times the winners of two builds side by side, each with its own kernels and its own `retime`.

The ratio is the other build's time over this one's. Both builds need their tests.
"""

import argparse
import sqlite3
import statistics
from contextlib import closing
from pathlib import Path

from tools import Retimer


def winners(database: Path) -> dict[str, str]:
    query = "SELECT problem, instance FROM best_by_provider WHERE provider = 'gfxtune'"
    with closing(sqlite3.connect(database)) as connection:
        return dict(connection.execute(query))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other_build", type=Path)
    parser.add_argument("other_database", type=Path)
    parser.add_argument("database", type=Path)
    given = parser.parse_args()
    picks = [winners(given.other_database), winners(given.database)]
    ratios = []
    with Retimer(build=given.other_build) as other, Retimer() as own:
        for problem in sorted(picks[0]):
            times = [0.0, 0.0]
            # In this order, a card that warms or cools favours neither.
            for side in (0, 1, 1, 0):
                rival = f"gfxtune:{picks[side][problem]}"
                times[side] += (other, own)[side].times(problem, [rival])[0] / 2
            ratios.append(times[0] / times[1])
            print(f"{ratios[-1]:.3f} {times[0]:8.1f} {times[1]:8.1f} {problem} {picks[1][problem]}")
    mean = statistics.geometric_mean(ratios)
    print(f"{len(ratios)} problems: geometric mean {mean:.4f}, worst {min(ratios):.3f}")


if __name__ == "__main__":
    main()
