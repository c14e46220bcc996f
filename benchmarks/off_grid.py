#!/usr/bin/env python3
"""off_grid.py [SEED [COUNT]]: prints a sweep of layers that configs/llm-grid.yaml does not hold."""

import math
import random
import sys

# Hidden size, feed-forward size, and the widths of the attention's input and output projections.
MODELS = {
    "qwen2.5-1.5b": (1536, 8960, 2048, 1536),
    "gemma-2-2b": (2304, 9216, 4096, 2048),
    "phi-3-mini": (3072, 8192, 9216, 3072),
    "qwen2.5-7b": (3584, 18944, 4608, 3584),
    "llama-2-13b": (5120, 13824, 15360, 5120),
}


def shapes(seed: int, count: int) -> list[tuple[int, int, int]]:
    layers = [
        layer
        for hidden, inner, qkv, heads in MODELS.values()
        for layer in ((qkv, hidden), (hidden, heads), (2 * inner, hidden), (hidden, inner))
    ]
    generator = random.Random(seed)
    found: set[tuple[int, int, int]] = set()
    while len(found) < count:
        m = round(math.exp(generator.uniform(0, math.log(8192))))
        found.add((m, *generator.choice(layers)))
    return sorted(found)


def main(seed: int = 1, count: int = 100) -> None:
    print("name: off-grid\ndefaults: {op: gemm, dtype: bf16, layout: rcr}\nproblems:")
    for m, n, k in shapes(seed, count):
        print(f"  - {{m: {m}, n: {n}, k: {k}}}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
