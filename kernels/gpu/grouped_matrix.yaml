# Grouped GEMM on global loads, for every arch with matrix cores, at any alignment and size.
family: grouped_matrix
extends: [common/matrix_loop.yaml, common/grouped.yaml]

params:
  BM: [16, 32, 64, 128]
  BN: [64, 128]
  KB: [64, 128, 256]
  WM: [1, 2]
  WN: [2, 4]
  STAGES: [2, 3, 4]
  VB: [1, 4, 16]

let:
  widest_load: "load_bytes > in_bytes ? load_bytes : 1"
  load_run: max(VB / in_bytes, 1)

valid:
  - "BM <= 32 ? WM == 1 && WN == 4 : WM == 2 && WN == (BM * BN > 8192 && !sm ? 4 : 2) && KB <= 128"
  - "VB == 16 ? BM > 32 || KB >= 128 : KB == 64 && BN == 64 && BM <= 64 && SPLIT == 1"
  - "copies_async && VB > 1 ? STAGES >= 3 : STAGES == 2"
  - SPLIT == 1 || BM <= 32 && BN == 64

supports:
  - on_matrix_cores
  - VB <= widest_load
  - wave_m * wave_n * sum_bytes <= 16384

worth_trying:
  - VB == widest_load
