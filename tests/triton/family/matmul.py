"""A Triton GEMM as people write them: with an autotuner, and a script around it."""

import triton
import triton.language as tl

DEVICE = triton.runtime.driver.active.get_active_torch_device()


@triton.jit
def tile_places(index, SIZE: tl.constexpr):
    return index * SIZE + tl.arange(0, SIZE)


@triton.autotune(configs=[triton.Config({"BM": 64, "BN": 64, "BK": 32, "on": DEVICE})], key=["m"])
@triton.heuristics({"EVEN_K": lambda arguments: arguments["k"] % arguments["BK"] == 0})
@triton.jit
def matmul(
    a,
    b,
    bias,
    out,
    m,
    n,
    k,
    lda,
    a_step,
    ldb,
    ldc,
    alpha,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    EVEN_K: tl.constexpr,
    PRECISION: tl.constexpr = "ieee",
):
    rows, columns = tile_places(tl.program_id(0), BM), tile_places(tl.program_id(1), BN)
    sums = tl.zeros((BM, BN), tl.float32)
    for step in range(tl.cdiv(k, BK)):
        depths = tile_places(step, BK)
        inside = (depths < k) | EVEN_K
        a_tile = a + rows[:, None] * lda + depths[None, :] * a_step
        b_tile = b + columns[None, :] * ldb + depths[:, None]
        left = tl.load(a_tile, (rows < m)[:, None] & inside[None, :], 0.0)
        right = tl.load(b_tile, (columns < n)[None, :] & inside[:, None], 0.0)
        sums = tl.dot(left, right, sums, input_precision=PRECISION)
    if bias is not None:
        sums += tl.load(bias + columns, columns < n)
    inside = (rows < m)[:, None] & (columns < n)[None, :]
    tl.store(out + rows[:, None] * ldc + columns[None, :], alpha * sums, inside)


raise SystemExit("the script has run")
