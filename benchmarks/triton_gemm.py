# mypy: ignore-errors
"""A plain Triton GEMM, for timing its autotuner. Its annotations are Triton's, not Python's."""

import triton
import triton.language as tl


@triton.jit
def gemm(a, b, out, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """out[m, n] = a[m, k] * b[n, k], where BK divides k."""
    tile_rows = tl.cdiv(m, BM)
    rows = tl.program_id(0) % tile_rows * BM + tl.arange(0, BM)
    columns = tl.program_id(0) // tile_rows * BN + tl.arange(0, BN)
    left = a + (rows % m)[:, None] * k + tl.arange(0, BK)[None, :]
    right = b + (columns % n)[None, :] * k + tl.arange(0, BK)[:, None]
    sums = tl.zeros((BM, BN), tl.float32)
    for depth in range(0, k, BK):
        sums = tl.dot(tl.load(left + depth), tl.load(right + depth), sums)
    inside = (rows < m)[:, None] & (columns < n)[None, :]
    tl.store(out + rows[:, None] * n + columns[None, :], sums.to(out.dtype.element_ty), inside)
