# The matrix family's main loop on buffer loads. They need no branches at the edges, so a whole tile
# of them stays in flight even when the product has fewer rows than the tile.
family: gemm_rdna
op: gemm
archs: ["gfx110[0-3]", "gfx115[0-3]", "gfx120[01]"]
extends: [common/matrix_loop.yaml, common/buffer_loads.yaml]
handles: [b_packing]

params:
  BM: [16, 32, 64, 128]
  BN: [64, 128]
  KB: [64, 128, 256]
  WM: [1, 2]
  WN: [2, 4]
  STAGES: {values: [2], default: 2}
  VB: {values: [16], default: 16}
  SPLIT: [1, 2, 3, 4, 6, 8]
  LOAD: {values: [1], default: 1}   # buffer loads

valid:
  - "BM <= 32 ? WM == 1 && WN == 4 && KB >= 128 : WM == 2 && wave_n >= 32 && KB <= 128"
  - (BM * BN + (BM + BN) * KB / 4) / threads <= 160
  - SPLIT == 1 || BM <= 64 && waves == 4 && KB >= 128

supports:
  - on_matrix_cores
  - load_bytes == 16
  - lines_end_on_16_bytes
  - tile_spans_under_2_gib
  - depth < 1073741824

worth_trying:
  - BM >= 64 || rows <= 128
