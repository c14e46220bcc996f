# Makes a family of GEMM on cdna.hip or matrix.hip into one of grouped GEMM: <gfxtune/gpu/grouped.h>.
# It goes last under `extends`.
op: grouped_gemm
extends: ../../common/any_routing.yaml

params:
  SPLIT: [1, 2, 4, 8]
  PERSISTENT: {values: [0, 1], default: 0}   # spares a rank the workgroups for other ranks' rows

let:
  dies: 1
  # A rank seldom gets twice its share of the rows.
  likely_rows: 2 * local_rows + 8
  grid_rows: "PERSISTENT ? likely_rows : most_rows"
  row_tiles: (grid_rows + min(groups, grid_rows) * (BM - 1)) / BM
  workgroups: "round_up(row_tiles * ceil_div(n, BN) * SPLIT, dies > 1 ? 16 * dies : 1)"
  has_halves: is_gated && gate_layout == halves
  # The elements in one load, which must lie in one half of a row-major B.
  load_run: 16 / in_bytes

valid:
  # Compilers keep much of the way out in registers, for the next tile.
  - "!PERSISTENT || SPLIT == 1 && BM * BN <= 16384"

supports:
  - "!PERSISTENT || likely_rows < most_rows"
  - workgroups * threads < 4294967296
  - "!has_halves || !b_row_major || n / 2 % load_run == 0"
  - a_block_rows <= 1
  - "!a_block_k || a_row_count * ceil_div(k, 32) < 536870912"
  - (most_rows / BM + groups) * ceil_div(n, BN) * SPLIT < 2147483648
  - SPLIT == 1 || SPLIT * most_rows * n < 268435456

worth_trying:
  - BM <= 32 || BM < 4 * rows

workspace_bytes: "SPLIT > 1 ? SPLIT * most_rows * n * sum_bytes : 0"
launches:
  - block: threads
    grid: workgroups
    shared_bytes: dynamic_shared_bytes
    overlaps: launches_overlap
  - entry: reduce
    when: SPLIT > 1
    block: 256
    grid: ceil_div(most_rows * ceil_div(n, 8), 256)
    overlaps: launches_overlap
