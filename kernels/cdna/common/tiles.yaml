# What the families on cdna.hip share. Each gives its own values.
source: ../cdna.hip
archs: [gfx908, gfx90a, gfx942, gfx950]
extends: ../../gpu/common/staged.yaml

params:
  BM: []         # a workgroup's tile of the output
  BN: []
  KB: []         # bytes of k in a tile
  WM: []         # waves down and across the tile
  WN: []
  MFMA: []       # the instruction's side
  STAGES: []     # tiles in shared memory
  LOAD: []       # 0: global loads. 1: buffer loads. 2: buffer loads straight to shared memory
  SWIZZLE: []    # 0: lines are padded. 1: they are swizzled
  PINGPONG: []   # half of the waves multiply while the others read
  XCDS: []       # dies among which the tiles are shared out
  SPLIT: []      # slices of k

let:
  has_instruction: on_matrix_cores
  ring: "STAGES * (BM + BN) * (SWIZZLE ? KB : KB + 16)"
  # gfx908, the one without f64, keeps sums in a separate half of its registers.
  registers_are_pooled: matrix_dtypes / 2 % 2 == 1

valid:
  - XCDS == 1 || cu_count == 38 * XCDS || cu_count == 32 * XCDS

supports:
  - has_instruction
  - load_bytes == 16
  - dtype != f64 || MFMA == 16
  - dtype != f64 || wave_m * wave_n <= 4096
  - depth < 1073741824

worth_trying:
  - XCDS == 1 || tiles > XCDS
