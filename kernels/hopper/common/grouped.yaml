# What the families on <gfxtune/hopper/grouped_workgroup.h> share. docs/hopper.md explains the parameters.
op: grouped_gemm
source: ../grouped_hopper.hip
extends: ../../common/any_routing.yaml
archs: [sm_90]

params:
  BM: [64, 128, 256]                              # columns of B
  BN: [8, 16, 32, 64, 96, 128, 160, 192, 256]     # rows of a group: the tokens
  KS: [1, 2]
  KIB: [113, 227]
  WIDTHS: [1, 2, 4]
  PINGPONG: [0, 1]

let:
  line: 128 / in_bytes   # positions of k
  warp_groups: "BM > 64 || PINGPONG ? 2 : 1"
  lane_sums: "BM * BN / 128 / (PINGPONG ? 1 : warp_groups)"
  has_halves: is_gated && gate_layout == halves
  widens: 0
  b_box_bytes: 128
  b_element_bytes: in_bytes   # as TMA sees them; it counts 4-bit elements by the byte
  b_per_element: 1
  b_line: k / b_per_element
  # Of an even routing. With a skew, the busiest group has about this many rows.
  tiles: products * ceil_div(rows, BN) * ceil_div(n, BM)
  busiest: "min(m, skew > 0.5 ? max(2 * rows, m / 4) : 2 * rows)"
  workgroups: min(cu_count, (most_rows / BN + most_groups) * ceil_div(n, BM) * ceil_div(k, KS * line))

tile: [BN, BM]

valid:
  - lane_sums <= 128
  - BM > 64 || BN <= 64
  - BM < 256 || BN >= 16 || widens
  - KIB == 227 || BM == 64 && BN <= 16 && !PINGPONG
  - "WIDTHS == (BN <= 16 ? 1 : BN == 32 ? 2 : 4)"
  - "!PINGPONG || BM == 128 && BN >= 32"

supports:
  - in_bytes <= 2
  - load_bytes == 16
  - groups <= 1024
  - groups * n < 2000000000 && k < 2000000000
  - (most_rows / BN + most_groups) * ceil_div(n, BM) < 2000000000
  - out_bytes != 2 || out_columns % 8 == 0
  - "!b_row_major || in_bytes == 2 && !has_halves"

worth_trying:
  - BN <= 8 || BN < 2 * busiest + 8 && BN < 2 * m
  - 3 * BN >= rows || BM * BN >= 16384
  - BM > 64 || rows <= 32 && products * n <= 512 * cu_count
  - BM < 256 || tiles >= cu_count / 2
  - "!PINGPONG || k <= 32 * line && tiles >= 4 * cu_count"

workspace_bytes: "PINGPONG ? 0 : workgroups * (128 + 4 * BM * BN)"

tensor_maps:
  - tensor: a
    element_bytes: in_bytes
    extents: [k, a_row_count, 1]
    strides: [k, a_row_count * k]
    box: [line, BN]
    swizzle_bytes: 128
  - tensor: b   # with halves, the groups are joined and the second axis is the half
    element_bytes: b_element_bytes
    extents:
      - "b_row_major ? n : b_line"
      - "has_halves ? 2 : b_row_major ? k : n"
      - "has_halves ? groups * n - n / 2 : groups"
    strides:
      - "has_halves ? n / 2 * b_line : b_row_major ? n : b_line"
      - "has_halves ? b_line : n * b_line"
    box:
      - b_box_bytes / b_element_bytes
      - "has_halves ? 2 : b_row_major ? KS * line : BM"
      - "has_halves ? BM / 2 : 1"
    swizzle_bytes: b_box_bytes
  - tensor: out   # the kernels' argument has room for it
    when: 0
    element_bytes: 1
    extents: [1]
    box: [1]
    swizzle_bytes: 16

overlaps: 1
block: 128 * (warp_groups + 1)
grid: workgroups
shared_bytes: KIB * 1024
