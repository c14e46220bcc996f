# GEMM with few rows, as in decoding. One row of waves streams B through a deep ring, and k is split
# finely to fill the card.
family: gemm_cdna_thin
extends: common/gemm.yaml

params:
  BM: [16, 32, 48, 64, 80, 96, 112]
  BN: [16, 32, 64, 128, 192, 256]
  KB: [64, 128, 256, 512]
  WM: {values: [1], default: 1}
  WN: [1, 2, 4]
  MFMA: {values: [16], default: 16}
  STAGES: [1, 2, 3, 4, 6, 8]
  LOAD: [1, 2]
  SWIZZLE: {values: [1], default: 1}
  PINGPONG: {values: [0], default: 0}
  XCDS: {values: [1], default: 1}
  SPLIT: [1, 2, 3, 4, 5, 6, 7, 8, 12, 16]

let:
  slots_that_fit: shared_limit / ((BM + BN) * KB)
  # Four slots of direct loads where they fit, else as many as do.
  usual_ring: "STAGES == min(slots_that_fit, 4) && LOAD == (STAGES >= 3 ? 2 : 1)"
  other_ring: "LOAD == 2 ? STAGES >= 3 && BM <= 64 && BN <= 64 : STAGES == 2 && SPLIT == 1"
  # Loads that wait in registers take this many of each lane's.
  load_registers: (BM + BN) * KB / threads / 4

valid:
  - WN == min(BN / 16, 4)
  - BN >= 64 || BM <= 32
  - KB > 64 || BN == 32 || BN == 256 && BM <= 64
  - KB < 512 || BM <= 64 && BN <= 128
  - usual_ring || other_ring && (SPLIT == 1 || BN == 64 && (SPLIT == 2 || SPLIT == 4 || SPLIT == 8) && BM != 48)
  - SPLIT == 1 || BN <= 128 && BM <= 96 && KB > 64
  - SPLIT <= 8 || BN == 64 && KB == 128
  - BN >= 64 && KB <= 256 || SPLIT == 1 || SPLIT == 2 || SPLIT == 4 || SPLIT == 8
  - BN < 128 || KB == 128 || SPLIT == 1 || BM <= 32
  - load_registers <= 96

worth_trying:
  - rows <= 8 * BM
