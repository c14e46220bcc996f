"""Times PyTorch's calls as gfxtune times its own: cold, in a graph, with events."""

import math
from collections.abc import Callable
from statistics import median
from typing import Any

ROUNDS, SAMPLE_US, MOST_LAUNCHES = 9, 500, 32


def launches_for(expected_us: float) -> int:
    return min(MOST_LAUNCHES, math.ceil(SAMPLE_US / expected_us))


def call_us(call: Callable[..., Any], sets: list[tuple[Any, ...]]) -> float:
    """A sample calls it once on each set of arguments, which must share no memory."""
    import torch

    call(*sets[0])
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outputs = [call(*arguments) for arguments in sets]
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
