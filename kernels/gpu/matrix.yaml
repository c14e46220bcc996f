family: matrix
op: [gemm, contraction]   # and conv_matrix.yaml
extends: common/matrix_loop.yaml

params:
  BM: [16, 32, 64, 128, 256]
  BN: [64, 128, 256]
  KB: [64, 128, 256]
  WM: [1, 2, 4]
  WN: [1, 2, 4]
  STAGES: [2, 3, 4, 5]
  VB: [1, 4, 16]
  SPLIT: [1, 2, 4, 8, 64]
  EARLY: {values: [0, 1], default: 0}   # lets the next launch set itself up at once

let:
  thin: BM <= 32 && WM == 1 && WN == 4 && BN <= 128 && STAGES <= 4
  square: BM >= 64 && KB <= 128 && min(wave_m, wave_n) >= 32 && max(wave_m, wave_n) <= 64
  deep: sm >= 90 && KB == 256 && wave_m == 32 && wave_n == 32 && STAGES <= 3 && SPLIT == 1   # for f64
  modest: waves == 4 && max(BM, BN) <= 128 && (thin || WM == 2)
  held_registers: (BM * BN + (BM + BN) * KB / 4) / threads
  widest_load: "load_bytes > in_bytes ? load_bytes : 1"
  # There the Hopper family is much faster, and only the largest wave tiles come near it.
  left_to_hopper: >-
    sm == 90 && in_bytes <= 2 && wave_m * wave_n != 4096 &&
    products * rows * columns * depth >= 1200000000000

valid:
  - waves == 4 || waves == 8
  - thin || square || deep
  - STAGES <= 4 || KB == 64
  - "VB == 16 ? !thin || KB >= 128 : modest && KB == 64 && STAGES == 2 + VB / 4"
  - "SPLIT == 1 || modest && (VB == 16 ? KB >= 128 : SPLIT >= 8)"
  - SPLIT <= 8 || STAGES <= 3
  - copies_async || STAGES == 2 || VB == 4
  - copies_async || held_registers <= 176
  - sm || wave_size == 64 || VB > 1 || BM <= 64   # these spill on RDNA
  - EARLY == 0 || sm >= 90
  - "EARLY == 0 || (thin ? BM == 32 && BN == 64 && KB == 128 && STAGES == 4 && SPLIT == 1 : deep)"

supports:
  - on_matrix_cores
  - VB <= widest_load
  - wave_m * wave_n * sum_bytes <= 16384

worth_trying:
  - "!left_to_hopper"
  - VB == widest_load
  - BM >= 64 || rows <= 128 || tiles <= cu_count
  - "!deep || thin || dtype == f64"
