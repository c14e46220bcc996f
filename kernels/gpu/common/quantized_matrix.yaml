# What the quantized families on matrix.hip share. CDNA has its own.
op: gemm
archs: ["gfx110[0-3]", "gfx115[0-3]", "gfx120[01]", "sm_8?", sm_90, "sm_1??"]
extends: [matrix_loop.yaml, buffer_loads.yaml]

params:
  BM: [16, 32, 64, 128]
  BN: [64, 128]
  KB: [128, 256]
  WM: [1, 2, 4]
  WN: [2, 4]
  STAGES: [2, 3]
  VB: {values: [16], default: 16}
  SPLIT: [1, 2, 4, 8]
  LOAD: {values: [0, 1], default: 0}   # buffer loads

valid:
  - LOAD == !sm
  - "STAGES == (copies_async ? 3 : 2)"
  - SPLIT == 1 || BM <= 64 && BN == 64

supports:
  - on_matrix_cores
  - load_bytes == 16
  - LOAD == 0 || lines_end_on_16_bytes
  - LOAD == 0 || tile_spans_under_2_gib
  - depth < 1073741824

worth_trying:
  - BM >= 64 || rows <= 128
