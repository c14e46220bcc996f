# The CDNA main loop for operations whose factors are gathered. cdna.yaml explains the parameters.
family: cdna
op: [conv, contraction]
source: cdna.hip
archs: [gfx908, gfx90a, gfx942, gfx950]
handles: [epilogue]

params:
  BM: [64, 128, 256]
  BN: [64, 128]
  KB: [64, 128]
  WM: [2, 4]
  WN: [2]
  MFMA: [16, 32]
  STAGES: [1, 2]
  LOAD: [0]
  SWIZZLE: [1]
  PINGPONG: [0, 1]
  XCDS: [1, 6, 8]
  SPLIT: [1, 8, 64]

let:
  waves: WM * WN
  ring: STAGES * (BM + BN) * KB
  tiles: ceil_div(rows, BM) * ceil_div(columns, BN) * products

valid: >-
  (WM == 4) == (BM == 256) && ring <= shared_limit && (!PINGPONG || waves == 8 && STAGES == 2) &&
  (XCDS == 1 || BM >= 128 && (cu_count == 38 * XCDS || cu_count == 32 * XCDS)) &&
  (SPLIT == 1 || XCDS == 1 && KB == 128 && STAGES == 1 && BM == BN)

supports: >-
  on_matrix_cores && load_bytes == 16 && (dtype != f64 || MFMA == 16 && BM * BN <= 16384) &&
  depth < 1073741824 && (XCDS == 1 || tiles > XCDS) &&
  (SPLIT == 1 || tiles * SPLIT <= 8 * cu_count && depth * in_bytes >= 2 * SPLIT * KB)

workspace_bytes: "SPLIT > 1 ? SPLIT * products * rows * columns * sum_bytes : 0"
launches:
  - block: waves * 64
    grid: tiles * SPLIT
    shared_bytes: max(ring, WM * 16 * (BN + 8) * sum_bytes)
  - entry: reduce
    when: SPLIT > 1
    block: 256
    grid: ["ceil_div(rows * ceil_div(columns, 4), 256)", products]
