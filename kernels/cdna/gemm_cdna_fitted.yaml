# GEMM in tiles whose sides go in steps of 32, so that some grid fills the card's last round of
# workgroups. It also has the deep tiles and the splits of k that gemm_cdna lacks.
family: gemm_cdna_fitted
extends: common/gemm.yaml

params:
  BM: [128, 160, 192, 224, 256]
  BN: [64, 96, 128, 160, 192, 224, 256]
  KB: [128, 256]
  WM: [2, 4]
  WN: [2, 4]
  MFMA: {values: [16], default: 16}
  STAGES: [1, 2, 3]
  LOAD: [1, 2]
  SWIZZLE: {values: [1], default: 1}
  PINGPONG: {values: [0], default: 0}
  XCDS: [1, 6, 8]
  SPLIT: [1, 2, 3, 5, 6, 8]

let:
  slots_that_fit: shared_limit / ((BM + BN) * KB)
  in_gemm_cdna: KB == 128 && SPLIT == 1 && (BM == 128 || BM == 256) && (BN == 128 || BN == 256 || BM == 2 * BN)
  whole_card: cu_count == 228 || cu_count == 304 || cu_count == 256

valid:
  - "!in_gemm_cdna"
  - "waves == (BM * BN > 24576 ? 8 : 4)"
  - wave_m % 16 == 0 && wave_n % 16 == 0
  - WM == 2 || BN % 64 != 0
  - BM == 128 || BN >= 128
  - KB == 128 || BM == 128
  - BM * BN <= 32768 || registers_are_pooled
  - STAGES == min(slots_that_fit, 3)
  - "LOAD == (STAGES >= 2 && shared_limit > 65536 ? 2 : 1)"
  - SPLIT == 1 || BM == 128 && (BN == 128 && KB == 128 || BN == 96 && KB == 256)
  - (XCDS > 1) == (whole_card && SPLIT == 1)

supports:
  # gfx950's deep instruction for f8 doubles the operands, and then the widest deep tiles spill.
  - dtype != f8 || shared_limit == 65536 || KB == 128 || LOAD == 2 || BN < 224
