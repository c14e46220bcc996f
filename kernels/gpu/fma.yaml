# The matrix family's main loop on ordinary multiply-adds, for archs whose matrix cores take no f32.
family: fma
op: [gemm, conv, contraction]
source: matrix.hip
archs: ["gfx110[0-3]", "gfx115[0-3]", "gfx120[01]", "sm_*"]
handles: [epilogue]

# As in matrix.yaml.
params:
  BM: [32, 64, 128, 256]
  BN: [64, 128, 256]
  KB: [32, 64]
  WM: [1, 2, 4]
  WN: [1, 2, 4]
  STAGES: [2, 3]
  VB: [4, 16]
  SPLIT: [1, 2, 4]
  EARLY: {values: [0, 1], default: 0}

let:
  waves: WM * WN
  wave_m: BM / WM
  wave_n: BN / WN
  tiles: ceil_div(rows, BM) * ceil_div(columns, BN) * products
  is_large: products * rows * columns * depth >= 100000000000

valid: >-
  (waves == 4 || waves == 8) && wave_m >= 32 && wave_m <= 64 && wave_n >= 16 && wave_n <= 64 &&
  (wave_n == 16) == (BM == 32) && (KB == 64 || wave_m * wave_n >= 2048) &&
  (VB == 16 && SPLIT <= 2 || waves == 4 && wave_m * wave_n <= 1024 || BM == 128 && BN == 128 && WM == 2 && WN == 4 && KB == 32) &&
  (sm || wave_m * wave_n <= 2048) && (STAGES == 2 || sm && VB == 16 && SPLIT == 2 && KB == 64 && BM * BN == 8192) &&
  (!EARLY || sm >= 90 && BM == 32 && VB == 16)

supports: >-
  dtype == f32 && VB == max(load_bytes, 4) && (BM >= 64 || rows <= 128 || tiles <= cu_count) &&
  (!is_large || wave_m * wave_n >= 2048 && BM * BN >= 16384 || min(rows, columns) <= 64) &&
  (SPLIT == 1 || tiles * SPLIT <= 8 * cu_count && depth * in_bytes >= 2 * SPLIT * KB)

workspace_bytes: "SPLIT > 1 ? SPLIT * products * rows * columns * sum_bytes : 0"
launches:
  - block: waves * 32
    grid: tiles * SPLIT
    overlaps: sm >= 90
    shared_bytes: max(STAGES * (BM + BN + 8) * KB, WM * 16 * (BN + 8) * sum_bytes)
  - entry: reduce
    when: SPLIT > 1
    block: 256
    overlaps: sm >= 90
    grid: ["ceil_div(rows * ceil_div(columns, 4), 256)", products]
