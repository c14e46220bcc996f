family: my_gemm_cdna
op: gemm
source: cdna.hip
archs: [gfx908, gfx90a, gfx942, gfx950]
handles: [epilogue]

params:
  BM: [16, 32, 64, 128, 256]   # a workgroup's tile of the output
  BN: [64, 128, 256]
  KB: [64, 128, 256]           # bytes of k in a tile
  WM: [1, 2, 4]                # waves down and across the tile
  WN: [2, 4]
  MFMA: [16, 32]               # the instruction's side
  STAGES: [1, 2, 3]            # tiles in shared memory
  LOAD: [0, 1, 2]              # global loads, buffer loads, or those straight to shared memory
  SWIZZLE: [0, 1]              # lines are swizzled, or padded
  PINGPONG: [0, 1]             # half of the waves multiply while the others read
  XCDS: [1, 6, 8]              # dies among which the tiles are shared out
  SPLIT: [1, 4, 16]            # slices of k

let:
  waves: WM * WN
  wave_m: BM / WM
  wave_n: BN / WN
  thin: BM <= 32 && WM == 1 && WN == 4 && BN <= 128 && KB >= 128 && min(BM, wave_n) >= MFMA
  square: >-
    BM >= 64 && KB <= 128 && max(BM, BN) <= 2 * min(BM, BN) &&
    (WM == 2 && WN == 2 || min(BM, BN) >= 128 && waves == 8 && (WM == 4) == (BM > BN))
  large: BM * BN >= 16384
  ring: "STAGES * (BM + BN) * (SWIZZLE ? KB : KB + 16)"
  # Of each lane, beside its sums.
  operand_registers: "(wave_m + wave_n + (LOAD == 2 ? 0 : (BM + BN) / waves)) * KB / 256"
  # The largest tile's sums take half of a SIMD's registers. That spills with the largest fragments,
  # and on gfx908 (the one without f64), whose halves are separate.
  sums_fit: BM * BN < 65536 || matrix_dtypes / 2 % 2 == 1 && (waves == 8 || MFMA == 16)
  # The late waves of a ping-pong await a direct load only after the early ones have moved on.
  slots: "PINGPONG && LOAD == 2 ? 3 : 2"
  tiles: ceil_div(rows, BM) * ceil_div(columns, BN) * products

valid: >-
  (thin || square) && ring <= shared_limit && operand_registers <= (waves == 4 ? 160 : 96) &&
  sums_fit && (STAGES == slots || STAGES == 1 && LOAD == 1 && !PINGPONG) &&
  (!PINGPONG || waves == 8) && (SWIZZLE || LOAD == 1) && (LOAD > 0 || !large) &&
  (XCDS == 1 || large && SWIZZLE && (cu_count == 38 * XCDS || cu_count == 32 * XCDS)) &&
  (SPLIT == 1 || LOAD == 1 && SWIZZLE && KB >= 128 && waves == 4 && max(BM, BN) <= 128)

supports: >-
  on_matrix_cores && load_bytes == 16 && (BM >= 64 || rows <= 128) &&
  (a_row_major ? k : m) * in_bytes % 16 == 0 && (b_row_major ? n : k) * in_bytes % 16 == 0 &&
  max(lda, ldb) * in_bytes < 8388608 && k < 1073741824 &&
  (dtype != f64 || MFMA == 16 && wave_m * wave_n <= 4096) &&
  (XCDS == 1 || tiles > XCDS) &&
  (SPLIT == 1 || tiles * SPLIT <= 8 * cu_count && k * in_bytes >= 2 * SPLIT * KB)

workspace_bytes: "SPLIT > 1 ? SPLIT * products * rows * columns * sum_bytes : 0"
launches:
  - block: waves * 64
    grid: tiles * SPLIT
    shared_bytes: max(ring, WM * 16 * (BN + 8) * sum_bytes)
  - entry: reduce
    when: SPLIT > 1
    block: 256
    grid: ["ceil_div(rows * ceil_div(columns, 4), 256)", products]
