"""Times torch.einsum on a contraction as gfxtune times its own: cold, in a graph, with events."""

import math
from statistics import median
from typing import Any

ROUNDS, SAMPLE_US, MOST_LAUNCHES = 9, 500, 32


def axes_of(value: object) -> list[int]:
    return [int(word) for word in str(value).split("x")]


def einsum_us(fields: dict[str, Any], expected_us: float) -> float:
    """Only the product is timed, in whatever layout PyTorch prefers: no alpha, beta or C."""
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    dtype = {"f32": torch.float32, "f64": torch.float64}[fields["dtype"]]
    m, n, k = (axes_of(fields[name]) for name in "mnk")
    rows, columns, summed = "abcd"[: len(m)], "efgh"[: len(n)], "ijkl"[: len(k)]
    equation = f"{rows}{summed},{columns}{summed}->{rows}{columns}"

    def factor(extents: list[int], strides: list[int]) -> Any:
        span = 1 + sum((size - 1) * step for size, step in zip(extents, strides, strict=True))
        return (2 * torch.rand(span, dtype=dtype, device="cuda") - 1).as_strided(extents, strides)

    sets = [
        (factor(m + k, axes_of(fields["a_strides"])), factor(n + k, axes_of(fields["b_strides"])))
        for _ in range(min(MOST_LAUNCHES, math.ceil(SAMPLE_US / expected_us)))
    ]
    torch.einsum(equation, *sets[0])
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outputs = [torch.einsum(equation, a, b) for a, b in sets]
    scratch = torch.ones(torch.cuda.get_device_properties(0).L2_cache_size // 2, device="cuda")

    def sample() -> float:
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        scratch.sum()
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        return float(1e3 * start.elapsed_time(stop) / len(outputs))

    sample()
    return median(sample() for _ in range(ROUNDS))
