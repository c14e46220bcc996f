family: scalar
op: [gemm, conv, contraction]
source: scalar.hip
archs: ["*"]
handles: [epilogue]

params:
  BM: [16, 32, 64, 128]   # a workgroup's tile of the output
  BN: [32, 64, 128]
  BK: [8, 16, 32]
  SPLIT: [1, 8, 64]       # slices of k

let:
  tiles: ceil_div(rows, BM) * ceil_div(columns, BN) * products
  # There other families are much faster, and this one would be most of the run.
  left_to_fma: sm && dtype == f32 && products < 65536 && products * rows * columns * depth >= 100000000000
  left_to_matrix_cores: >-
    on_matrix_cores && products < 65536 &&
    (products * rows * columns * depth > 4000000000 || sm == 90 && max(rows, columns) * depth > 8000000)

valid: >-
  max(BM, BN) <= 4 * min(BM, BN) && (min(BM, BN) >= 64 ? BK <= 16 : BK == 32) &&
  (SPLIT == 1 || BM == BN && BK >= 16 && BM <= 64)

supports: >-
  !left_to_matrix_cores && !left_to_fma && (min(BM, BN) >= 64 || min(rows, columns) <= 1024) &&
  BM * BN * sum_bytes <= 65536 &&
  (SPLIT == 1 || tiles * SPLIT <= 8 * cu_count && depth >= 2 * SPLIT * BK)

workspace_bytes: "SPLIT > 1 ? SPLIT * products * rows * columns * sum_bytes : 0"
launches:
  - block: 256
    grid: min(tiles * SPLIT, 1048576)
  - entry: reduce
    when: SPLIT > 1
    block: 256
    grid: ["ceil_div(rows * ceil_div(columns, 4), 256)", products]
