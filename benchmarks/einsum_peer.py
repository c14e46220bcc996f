"""Times torch.einsum on a contraction."""

from typing import Any

from torch_timing import call_us, launches_for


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
        for _ in range(launches_for(expected_us))
    ]
    return call_us(lambda a, b: torch.einsum(equation, a, b), sets)
