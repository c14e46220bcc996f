family: gemm_matrix
op: gemm
source: gemm_matrix.hip
archs: [gfx908, gfx90a, gfx942, gfx950, "gfx110[0-3]", "gfx115[0-3]", "gfx120[01]", "sm_8?", sm_90, "sm_1??"]

params:
  BM: [16, 32, 64, 128, 256]   # a workgroup's tile of the output
  BN: [64, 128, 256]
  BK: [32, 64, 128]
  WM: [1, 2, 4]                # waves down and across the tile
  WN: [1, 2, 4]
  STAGES: [2, 3, 4, 5]         # tiles in shared memory
  VEC: [1, 2, 8]               # elements in one global load
  SPLIT: [1, 2, 4, 8]          # slices of k

let:
  waves: WM * WN
  wave_m: BM / WM
  wave_n: BN / WN
  shared: max(STAGES * (BM + BN) * BK * 2, WM * 16 * (BN + 8) * 4)
  thin: BM <= 32 && WM == 1 && WN == 4 && BN <= 128 && STAGES <= 4
  square: >-
    BM >= 64 && BK <= 64 && min(wave_m, wave_n) >= 32 && max(wave_m, wave_n) <= 64 &&
    (STAGES <= 4 || BK == 32)
  modest: waves == 4 && max(BM, BN) <= 128 && (thin || WM == 2)

  # The kernel turns a column-major output on its side.
  rows: "out_row_major ? m : n"
  columns: "out_row_major ? n : m"
  tiles: ceil_div(rows, BM) * ceil_div(columns, BN) * batch
  by_eight: align >= 16 && lda % 8 == 0 && ldb % 8 == 0 && (batch == 1 || stride_a % 8 == 0 && stride_b % 8 == 0)
  by_two: align >= 4 && lda % 2 == 0 && ldb % 2 == 0 && (batch == 1 || stride_a % 2 == 0 && stride_b % 2 == 0)
  widest_load: "by_eight ? 8 : by_two ? 2 : 1"

valid: >-
  (waves == 4 || waves == 8) && shared <= shared_limit && (thin || square) &&
  (VEC == 8 ? !thin || BK >= 64 : modest && BK == 32 && STAGES == VEC + 1 && SPLIT == 1) &&
  (SPLIT == 1 || modest && BK >= 64)

supports: >-
  in_bytes == 2 && VEC == widest_load && (BM >= 64 || rows <= 128) &&
  (SPLIT == 1 || tiles * SPLIT <= 8 * cu_count && k >= 2 * SPLIT * BK)

workspace_bytes: "SPLIT > 1 ? SPLIT * batch * m * n * 4 : 0"
launches:
  - block: waves * wave_size
    grid: tiles * SPLIT
    shared_bytes: shared
  - entry: reduce
    when: SPLIT > 1
    block: 256
    grid: ["ceil_div(rows * ceil_div(columns, 4), 256)", batch]
