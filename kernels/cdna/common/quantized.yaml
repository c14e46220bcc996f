# What the quantized and the grouped families on cdna.hip share.
extends: gemm.yaml

params:
  BM: [16, 32, 48, 64, 80, 96, 128, 192, 256]
  BN: [64, 128, 256]
  KB: [128, 256]
  WM: [1, 2, 4]
  WN: [2, 4]
  MFMA: {values: [16], default: 16}
  STAGES: [1, 2, 3, 4]
  LOAD: [1, 2]
  SWIZZLE: {values: [1], default: 1}
  PINGPONG: {values: [0], default: 0}
  XCDS: [1, 6, 8]
  SPLIT: [1, 2, 3, 4, 6, 8]

let:
  usual_waves: "BM <= 96 ? WM == 1 && WN == 4 : WM == 2 && WN == (BM * BN > 16384 ? 4 : 2)"
  whole_card: cu_count == 228 || cu_count == 304 || cu_count == 256

valid:
  - usual_waves
  - BM <= 128 || BN >= 128
  - KB == 128 || BM <= 64 && BN <= 128
  - "LOAD == 1 ? STAGES <= 2 : STAGES >= 3 || STAGES == 2 && BM >= 128"
  - STAGES > 1 || BM >= 64
  - (XCDS > 1) == (whole_card && BM >= 128)
  - SPLIT == 1 || BM <= 96 && (BN <= 128 || BM == 64) && (STAGES == 2 || STAGES == 4)
  - SPLIT % 3 != 0 || BN == 128 && KB == 128
