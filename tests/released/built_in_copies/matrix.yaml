family: my_matrix
op: [gemm, conv, contraction]
source: matrix.hip
archs: [gfx908, gfx90a, gfx942, gfx950, "gfx110[0-3]", "gfx115[0-3]", "gfx120[01]", "sm_8?", sm_90, "sm_1??"]
handles: [epilogue]

params:
  BM: [16, 32, 64, 128, 256]   # a workgroup's tile of the output
  BN: [64, 128, 256]
  KB: [64, 128, 256]           # bytes of k in a tile
  WM: [1, 2, 4]                # waves down and across the tile
  WN: [1, 2, 4]
  STAGES: [2, 3, 4, 5]         # tiles in shared memory
  VB: [1, 4, 16]               # bytes in one global load; 1 is a single element
  SPLIT: [1, 2, 4, 8, 64]      # slices of k
  EARLY: {values: [0, 1], default: 0}   # lets the next launch set itself up at once

let:
  waves: WM * WN
  wave_m: BM / WM
  wave_n: BN / WN
  ring: STAGES * (BM + BN) * KB
  thin: BM <= 32 && WM == 1 && WN == 4 && BN <= 128 && STAGES <= 4
  square: >-
    BM >= 64 && KB <= 128 && min(wave_m, wave_n) >= 32 && max(wave_m, wave_n) <= 64 &&
    (STAGES <= 4 || KB == 64)
  deep: sm >= 90 && KB == 256 && wave_m == 32 && wave_n == 32 && STAGES <= 3 && SPLIT == 1   # for f64
  modest: waves == 4 && max(BM, BN) <= 128 && (thin || WM == 2)
  # Elsewhere a copy waits in registers, so only one tile is ever on its way.
  copies_async: sm >= 80
  held_registers: (BM * BN + (BM + BN) * KB / 4) / (waves * wave_size)
  tiles: ceil_div(rows, BM) * ceil_div(columns, BN) * products
  widest_load: "load_bytes > in_bytes ? load_bytes : 1"
  # There the Hopper family is much faster, and only the largest wave tiles come near it.
  left_to_hopper: >-
    sm == 90 && in_bytes <= 2 && wave_m * wave_n != 4096 &&
    products * rows * columns * depth >= 1200000000000

valid: >-
  (waves == 4 || waves == 8) && ring <= shared_limit && (thin || square || deep) &&
  (VB == 16 ? !thin || KB >= 128 : modest && KB == 64 && STAGES == 2 + VB / 4) &&
  (SPLIT == 1 || modest && (VB == 16 ? KB >= 128 : SPLIT >= 8)) && (SPLIT <= 8 || STAGES <= 3) &&
  (copies_async || (STAGES == 2 || VB == 4) && held_registers <= 176) &&
  (!EARLY || sm >= 90 && (thin ? BM == 32 && BN == 64 && KB == 128 && STAGES == 4 && SPLIT == 1 : deep))

supports: >-
  on_matrix_cores && !left_to_hopper && VB == widest_load && (BM >= 64 || rows <= 128 || tiles <= cu_count) &&
  wave_m * wave_n * sum_bytes <= 16384 && (!deep || thin || dtype == f64) &&
  (SPLIT == 1 || tiles * SPLIT <= 8 * cu_count && depth * in_bytes >= 2 * SPLIT * KB)

workspace_bytes: "SPLIT > 1 ? SPLIT * products * rows * columns * sum_bytes : 0"
launches:
  - block: waves * wave_size
    grid: tiles * SPLIT
    overlaps: sm >= 90
    shared_bytes: max(ring, WM * 16 * (BN + 8) * sum_bytes)
  - entry: reduce
    when: SPLIT > 1
    block: 256
    overlaps: sm >= 90
    grid: ["ceil_div(rows * ceil_div(columns, 4), 256)", products]
