# The matrix family's main loop on ordinary multiply-adds, for archs whose matrix cores take no f32.
family: fma
op: [gemm, conv, contraction]
archs: ["gfx110[0-3]", "gfx115[0-3]", "gfx120[01]", "sm_*"]
extends: [common/matrix_loop.yaml, ../common/any_layout.yaml]

params:
  BM: [32, 64, 128, 256]
  BN: [64, 128, 256]
  KB: [32, 64]
  WM: [1, 2, 4]
  WN: [1, 2, 4]
  STAGES: [2, 3]
  VB: [4, 16]
  SPLIT: [1, 2, 4]
  EARLY: {values: [0, 1], default: 0}   # lets the next launch set itself up at once

let:
  ring: STAGES * (BM + BN + 8) * KB
  small: waves == 4 && wave_m * wave_n <= 1024
  all_round: BM == 128 && BN == 128 && WM == 2 && WN == 4 && KB == 32
  is_large: products * rows * columns * depth >= 100000000000

valid:
  - waves == 4 || waves == 8
  - wave_m >= 32 && wave_m <= 64
  - wave_n >= 16 && wave_n <= 64
  - (wave_n == 16) == (BM == 32)
  - KB == 64 || wave_m * wave_n >= 2048
  - VB == 16 && SPLIT <= 2 || small || all_round
  - sm || wave_m * wave_n <= 2048
  - STAGES == 2 || sm && VB == 16 && SPLIT == 2 && KB == 64 && BM * BN == 8192
  - EARLY == 0 || sm >= 90 && BM == 32 && VB == 16

supports:
  - dtype == f32
  - VB <= max(load_bytes, 4)

worth_trying:
  - VB == max(load_bytes, 4)
  - BM >= 64 || rows <= 128 || tiles <= cu_count
  - "!is_large || wave_m * wave_n >= 2048 && BM * BN >= 16384 || min(rows, columns) <= 64"
