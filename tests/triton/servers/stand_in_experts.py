"""The expert kernel of both stand-ins. It takes its routing as the real servers' kernels do."""

import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def experts(
    a,
    b,
    b_tiles,
    bias,
    out,
    a_scale,
    b_scale,
    weights,
    sorted_ids,
    expert_ids,
    padded_count,
    n,
    k,
    id_count,
    TOP_K: tl.constexpr,
    SCALED: tl.constexpr,  # the side of a block of scales
    BLOCK_SIZE_M: tl.constexpr,
    BLOCK_SIZE_N: tl.constexpr,
    BLOCK_SIZE_K: tl.constexpr,
    GROUP_SIZE_M: tl.constexpr,
):
    tile, first_column = tl.program_id(0), tl.program_id(1) * BLOCK_SIZE_N
    if tile * BLOCK_SIZE_M >= tl.load(padded_count):
        return
    lanes, expert = tl.arange(0, BLOCK_SIZE_M), tl.load(expert_ids + tile)
    if sorted_ids is None:
        ids = tl.where(lanes == 0, tile, id_count)
    else:
        ids = tl.load(sorted_ids + tile * BLOCK_SIZE_M + lanes)
    rows, columns = ids // TOP_K, first_column + tl.arange(0, BLOCK_SIZE_N)
    is_row, is_column = ids < id_count, columns < n
    sums = tl.zeros((BLOCK_SIZE_M, BLOCK_SIZE_N), tl.float32)
    for first in range(0, k, BLOCK_SIZE_K):
        depths = first + tl.arange(0, BLOCK_SIZE_K)
        left = tl.load(a + rows[:, None] * k + depths, is_row[:, None] & (depths < k), 0.0)
        if b_tiles is None:
            lines = b + (expert * n + columns) * k
            right = tl.load(lines[:, None] + depths, is_column[:, None] & (depths < k), 0.0)
        else:
            right = b_tiles.load([expert, first_column, first]).reshape(BLOCK_SIZE_N, BLOCK_SIZE_K)
        part = tl.dot(left, right.T)
        if SCALED:
            block, blocks = first // SCALED, tl.cdiv(k, SCALED)
            part *= tl.load(a_scale + rows * blocks + block, is_row)[:, None]
            across = expert * tl.cdiv(n, SCALED) + columns // SCALED
            part *= tl.load(b_scale + across * blocks + block, is_column)
        sums += part
    if bias is not None:
        sums += tl.load(bias + expert * n + columns, is_column).to(tl.float32)
    if weights is not None:
        sums *= tl.load(weights + ids, is_row)[:, None]
    tl.store(out + ids[:, None] * n + columns, sums, is_row[:, None] & is_column)


def launch(kernel, bias, uses_tma, given):
    a, b, ids, config = (given[name] for name in ("A", "B", "sorted_token_ids", "config"))
    id_count, (_, n, k) = a.size(0) * given["top_k"], b.shape
    tile = [1, config["BLOCK_SIZE_N"], config["BLOCK_SIZE_K"]]
    tiles = id_count if ids is None else triton.cdiv(ids.size(0), config["BLOCK_SIZE_M"])
    kernel[lambda meta: (tiles, triton.cdiv(n, meta["BLOCK_SIZE_N"]))](
        *(a, b, TensorDescriptor.from_tensor(b, tile) if uses_tma else None, bias, given["C"]),
        *(given["A_scale"], given["B_scale"]),
        given["topk_weights"] if given["mul_routed_weight"] else None,
        *(ids, given["expert_ids"], given["num_tokens_post_padded"], n, k, id_count),
        TOP_K=given["top_k"],
        SCALED=given["block_shape"][0] if given["use_fp8_w8a8"] else 0,
        **config,
    )


def small_config(tokens):
    rows = 16 if tokens < 64 else 32
    return {"BLOCK_SIZE_M": rows, "BLOCK_SIZE_N": 64, "BLOCK_SIZE_K": 64, "GROUP_SIZE_M": 2}
