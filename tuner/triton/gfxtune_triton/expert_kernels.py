"""What surrounds a server's expert kernel: our routing in its form, and the gate after it."""

# Annotations mean something to Triton.
# mypy: disable-error-code="no-untyped-def, misc"

import triton
import triton.language as tl


@triton.jit(do_not_specialize=["groups", "ids", "block_m", "capacity"])
def align_rows(
    ends,
    pairs,
    sorted_ids,
    expert_ids,
    padded_count,
    groups,
    ids,
    block_m,
    capacity,
    GROUPS: tl.constexpr,
    MOST_BLOCK_M: tl.constexpr,
    BY_ROW: tl.constexpr,
):
    """Pads each group's rows to whole tiles. A program fills one tile; padding has the id `ids`."""
    tile = tl.program_id(0)
    group = tl.arange(0, GROUPS)
    end = tl.load(ends + group, mask=group < groups, other=0)
    start = tl.load(ends + group - 1, mask=(group > 0) & (group < groups), other=0)
    tiles = tl.cdiv(end - start, block_m)
    first_tile = tl.cumsum(tiles, 0) - tiles
    is_ours = (first_tile <= tile) & (tile < first_tile + tiles)
    lane = tl.arange(0, MOST_BLOCK_M)
    row = tl.sum(tl.where(is_ours, start + (tile - first_tile) * block_m, 0)) + lane
    is_row = (lane < block_m) & (row < tl.sum(tl.where(is_ours, end, 0)))
    name = row if BY_ROW else tl.load(pairs + row, mask=is_row, other=0)
    place = tile * block_m + lane
    tl.store(sorted_ids + place, tl.where(is_row, name, ids), (lane < block_m) & (place < capacity))
    tl.store(expert_ids + tile, tl.max(tl.where(is_ours, group, -1)))
    if tile == 0:
        tl.store(padded_count, tl.sum(tiles) * block_m)


@triton.jit(do_not_specialize=["groups", "ids", "block_m"])
def list_experts(
    ends,
    pairs,
    expert_ids,
    padded_count,
    groups,
    ids,
    block_m,
    GROUPS: tl.constexpr,
    BY_ROW: tl.constexpr,
):
    """Gives each pair a tile of its own. A program takes one row; every pair must have one."""
    row = tl.program_id(0)
    group = tl.arange(0, GROUPS)
    end = tl.load(ends + group, mask=group < groups, other=ids)
    name = row if BY_ROW else tl.load(pairs + row)
    tl.store(expert_ids + name, tl.sum((end <= row).to(tl.int32)))
    if row == 0:
        tl.store(padded_count, ids * block_m)


@triton.jit(do_not_specialize=["groups", "width", "row_stride", "column_stride"])
def order_by_pair(
    ends, pairs, source, target, groups, width, row_stride, column_stride, BLOCK: tl.constexpr
):
    row = tl.program_id(0).to(tl.int64)
    column = tl.program_id(1).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    if row < tl.load(ends + groups - 1):
        values = tl.load(source + row * row_stride + column * column_stride, mask=column < width)
        pair = tl.load(pairs + row).to(tl.int64)
        tl.store(target + pair * width + column, values, mask=column < width)


@triton.jit(do_not_specialize=["groups"])
def apply_gate(
    ends,
    pairs,
    sums,
    out,
    groups,
    width,
    out_stride,
    SUMS_BY_ROW: tl.constexpr,
    OUT_BY_ROW: tl.constexpr,
    INTERLEAVED: tl.constexpr,
    BLOCK: tl.constexpr,
):
    row = tl.program_id(0).to(tl.int64)
    column = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    if row < tl.load(ends + groups - 1):
        pair = tl.load(pairs + row).to(tl.int64)
        line = sums + (row if SUMS_BY_ROW else pair) * 2 * width
        if INTERLEAVED:
            both = tl.program_id(1) * 2 * BLOCK + tl.arange(0, 2 * BLOCK)
            g, u = tl.split(tl.reshape(tl.load(line + both, mask=both < 2 * width), (BLOCK, 2)))
        else:
            g = tl.load(line + column, mask=column < width)
            u = tl.load(line + width + column, mask=column < width)
        value = gate(g.to(tl.float32), u.to(tl.float32))
        tl.store(out + (row if OUT_BY_ROW else pair) * out_stride + column, value, column < width)


@triton.jit
def gate(g, u):
    """A problem's own gate takes this one's place. It may call the functions below."""
    return silu(g) * u


@triton.jit
def relu(x):
    return tl.maximum(x, 0.0)


@triton.jit
def sigmoid(x):
    return 1 / (1 + tl.exp(-x))


@triton.jit
def silu(x):
    return x * sigmoid(x)


@triton.jit
def tanh(x):
    """Near 0 it takes the Taylor series."""
    s = x * x
    series = 1 - s * (1 / 3 - s * (2 / 15 - s * (17 / 315 - s * (62 / 2835))))
    return tl.where(s < 0.0625, x * series, 2 * sigmoid(2 * x) - 1)


@triton.jit
def gelu(x):
    return 0.5 * x * (1 + tl.erf(x * 0.7071067811865476))


@triton.jit
def gelu_tanh(x):
    return x * sigmoid(1.5957691216057308 * x * (1 + 0.044715 * x * x))
